import { type BaseMessage, type BaseMessageLike, coerceMessageLikeToMessage } from "@langchain/core/messages";
import type { Shown } from "../../agent/history.js";
import { decodeLangChain } from "../../transcripts/formats/langchain.js";
import type { Message } from "../../transcripts/message.js";
import { fieldsOf } from "../../transcripts/values.js";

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

/** LangChain's own stand-ins for a result: a person's refusal of the call, and the placeholder of a cleared one. */
function isStandIn({ status, additional_kwargs, response_metadata }: AnyMessage): boolean {
  const rejected = status === "error" && additional_kwargs?.lc_source === "hitl_interrupt_decision";
  return rejected || fieldsOf(fieldsOf(response_metadata).context_editing).cleared === true;
}

function decode(message: AnyMessage): Message {
  const decoded = decodeLangChain(message);
  if (!isStandIn(message)) return decoded;
  return {
    ...decoded,
    blocks: decoded.blocks.map((block) => (block.type === "result" ? { ...block, relay: true } : block)),
  };
}

export function shownIn(all: readonly BaseMessage[], system?: BaseMessage): Shown {
  const messages = all.filter(({ type }) => type !== "system");
  const instructions = [...(system ? [system] : []), ...all.filter(({ type }) => type === "system")];
  return {
    instructions: instructions.map(({ text }) => text),
    views: messages.map(viewOf),
    decode: (index) => decode(messages[index] as AnyMessage),
    read: (message) => decodeLangChain(coerceMessageLikeToMessage(message as BaseMessageLike)),
  };
}
