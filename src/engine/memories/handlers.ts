import type { Handlers } from "../handler.js";
import { withAsOf } from "../past/past.js";
import { importConversation } from "./import.js";
import { list } from "./list.js";
import { peek, recall } from "./recall.js";
import { recalled } from "./recalled.js";
import { remember } from "./remember.js";

export const MEMORY_HANDLERS = {
  "conversation.remember": remember,
  "conversation.recall": recall,
  "conversation.recalled": recalled,
  "conversation.import": importConversation,
  "memories.recall": peek,
  "memories.list": withAsOf(list),
} satisfies Partial<Handlers>;
