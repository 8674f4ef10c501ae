import type { Handlers } from "../handler.js";
import { describeContext, reset } from "./reset.js";
import { shorten } from "./shorten.js";
import { isKnown, witness } from "./witness.js";

export const CONVERSATION_HANDLERS = {
  "conversation.witness": witness,
  "conversation.known": isKnown,
  "conversation.reset": reset,
  "conversation.shorten": shorten,
  "conversation.context": describeContext,
} satisfies Partial<Handlers>;
