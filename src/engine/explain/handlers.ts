import type { Handlers } from "../handler.js";
import { why, whyForModel } from "./why.js";

export const EXPLAIN_HANDLERS = {
  "conversation.why": whyForModel,
  "memories.why": why,
} satisfies Partial<Handlers>;
