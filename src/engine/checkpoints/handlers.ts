import type { Handlers } from "../handler.js";
import { listEntries, prove } from "./entries.js";

export const CHECKPOINT_HANDLERS = {
  "ledger.checkpoint": (_session, _request, checkpoints) => checkpoints.checkpoint(),
  "ledger.entries": listEntries,
  "ledger.prove": prove,
} satisfies Partial<Handlers>;
