import type { Handlers } from "../handler.js";
import { isKnown, witness } from "./witness.js";

export const CONVERSATION_HANDLERS = {
  "conversation.witness": witness,
  "conversation.known": isKnown,
} satisfies Partial<Handlers>;
