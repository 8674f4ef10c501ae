import { type BaseMessage, type BaseMessageLike, coerceMessageLikeToMessage } from "@langchain/core/messages";
import type { Shown } from "../../agent/history.js";
import { decodeLangChain } from "../../transcripts/formats/langchain.js";
import { decodeInHistory } from "../formats/langchain.js";

type AnyMessage = BaseMessage & { tool_calls?: unknown; tool_call_id?: unknown; status?: unknown };

/** An id alone will not do: a summary takes the id of the first message that it replaces. */
const viewOf = (message: AnyMessage): unknown[] => [
  message.id,
  message.type,
  message.content,
  message.tool_calls,
  message.tool_call_id,
  message.status,
];

export function shownIn(all: readonly BaseMessage[], system?: BaseMessage): Shown {
  const messages = all.filter(({ type }) => type !== "system");
  const instructions = [...(system ? [system] : []), ...all.filter(({ type }) => type === "system")];
  return {
    instructions: instructions.map(({ text }) => text),
    views: messages.map(viewOf),
    decode: (index) => decodeInHistory(messages[index]),
    read: (message) => decodeLangChain(coerceMessageLikeToMessage(message as BaseMessageLike)),
  };
}
