import type { Handlers } from "../handler.js";
import { dismissAlert, listAlerts } from "./list.js";

export const ALERT_HANDLERS = {
  "alerts.list": listAlerts,
  "alerts.dismiss": dismissAlert,
} satisfies Partial<Handlers>;
