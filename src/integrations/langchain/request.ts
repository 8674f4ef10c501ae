import { AIMessage, type BaseMessage, HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { withoutDocuments } from "../../agent/documents.js";
import type { MessageEditor } from "../../agent/edits.js";
import { langChainEditor } from "../formats/langchain.js";

const CLASSES = { human: HumanMessage, ai: AIMessage, tool: ToolMessage };

/** A document may run over several blocks of a system message, so one that changes becomes plain text. */
export function withoutWithdrawn<Message extends BaseMessage>(
  message: Message,
  withdrawn: readonly string[],
): Message | SystemMessage {
  if (withdrawn.length === 0 || message.type !== "system") return message;
  const text = withoutDocuments(message.text, withdrawn);
  return text === message.text ? message : new SystemMessage(text);
}

export const messageEditor: MessageEditor<BaseMessage> = langChainEditor<BaseMessage>(
  (type, fields) => new (CLASSES[type] as new (fields: object) => BaseMessage)(fields),
);
