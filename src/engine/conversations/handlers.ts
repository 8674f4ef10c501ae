import type { Handlers } from "../handler.js";
import { witness } from "./witness.js";

export const CONVERSATION_HANDLERS = {
  "conversation.witness": witness,
} satisfies Partial<Handlers>;
