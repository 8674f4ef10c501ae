import * as z from "zod";
import { alert, alertsInput, dismissInput } from "../alerts.js";
import { defineCall } from "../define.js";

export const alertsCalls = {
  /** The open alerts, the most serious first. Their counts are those within the caller's scopes. */
  list: defineCall({
    summary: "List the open alerts",
    input: alertsInput,
    result: z.array(alert),
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** Closes an alert for the caller's scopes, until it covers something new. */
  dismiss: defineCall({
    summary: "Dismiss an alert until it covers something new",
    input: dismissInput,
    result: alert,
    roles: [],
    retry: "once",
    effects: [],
    method: "id",
  }),
};
