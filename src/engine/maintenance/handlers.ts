import type { Handlers } from "../handler.js";
import { status } from "./status.js";
import { sweep } from "./sweep.js";

export const MAINTENANCE_HANDLERS = {
  "store.status": status,
  "store.sweep": (session, _request, checkpoints) => sweep(session, checkpoints),
} satisfies Partial<Handlers>;
