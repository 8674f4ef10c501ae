import { type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { decodeLangChain } from "../../transcripts/formats/langchain.js";
import type { Shown } from "../shared/history.js";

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
    decode: (index) => decodeLangChain(messages[index]),
  };
}

/** A copy for this one request, so that the memories never enter the graph's state. */
export function withMemories(messages: BaseMessage[], text: string): BaseMessage[] {
  const place = messages.findLastIndex(({ type }) => type === "human");
  const asked = messages[place];
  if (!text || !asked) return messages;
  const { id, name, content, additional_kwargs, response_metadata } = asked;
  const both = typeof content === "string" ? `${text}\n\n${content}` : [{ type: "text", text }, ...content];
  return messages.with(place, new HumanMessage({ id, name, content: both, additional_kwargs, response_metadata }));
}
