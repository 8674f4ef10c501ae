import type { Handlers } from "../handler.js";
import { verify } from "./verify.js";

export const VERIFY_HANDLERS = {
  "ledger.verify": (session, request, checkpoints) => verify(session, checkpoints, request),
} satisfies Partial<Handlers>;
