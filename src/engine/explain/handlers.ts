import type { Handlers } from "../handler.js";
import { withAsOf } from "../past/past.js";
import { why, whyForModel } from "./why.js";

export const EXPLAIN_HANDLERS = {
  "conversation.why": whyForModel,
  "memories.why": withAsOf(why),
} satisfies Partial<Handlers>;
