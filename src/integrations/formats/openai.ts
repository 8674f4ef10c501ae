import { type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import type { Fields } from "../../core/objects.js";
import { speakerOf } from "../../transcripts/message.js";
import { callIdOf, isAbsent, stringOf } from "../../transcripts/values.js";
import { asText, changesWords, editedWords, isEmptyContent, withoutThinkingBlocks } from "./content.js";

const hasRole = (message: Fields, speaker: string): boolean =>
  !isAbsent(message.role) && speakerOf(message.role) === speaker;

function withResult(message: Fields, field: string, callId: unknown, edit: MessageEdit): Fields | undefined {
  const value = newResult(edit, callIdOf(callId));
  if (value === undefined) return message;
  return value === null ? undefined : { ...message, [field]: asText(value) };
}

function withWords(message: Fields, edit: MessageEdit, textType?: string): Fields | undefined {
  if (!changesWords(edit)) return message;
  const content = editedWords(message.content, edit, textType);
  return isEmptyContent(content) ? undefined : { ...message, content };
}

function withoutThinking(message: Fields): Fields | undefined {
  // Gateways such as LiteLLM keep a provider's thinking in these fields.
  const { thinking_blocks: _blocks, reasoning_content: _text, ...rest } = message;
  const content = withoutThinkingBlocks(message.content);
  const isEmptied = content !== message.content && isEmptyContent(content) && isEmptyContent(message.tool_calls);
  if (isEmptied) return undefined;
  return content === undefined ? rest : { ...rest, content };
}

/** For Chat Completions, and for Anthropic's Messages, whose blocks gateways pass through it. */
export const chatEditor: MessageEditor<Fields> = {
  isInstruction: (message) => hasRole(message, "system"),
  isUsers: (message) => hasRole(message, "user") && !message.tool_call_id,
  create: (speaker, content) => ({ role: speaker === "user" ? "user" : "assistant", content }),
  edit(message, edit) {
    if (hasRole(message, "model")) return edit.dropsThinking ? withoutThinking(message) : message;
    const isResult = hasRole(message, "tool") || message.tool_call_id;
    return isResult ? withResult(message, "content", message.tool_call_id, edit) : withWords(message, edit);
  },
};

const isOutput = ({ type }: Fields): boolean => stringOf(type)?.endsWith("_call_output") ?? false;

/** The Responses API gives one reply as several items, such as its reasoning, its text and each call. */
export const isPartOfReply = (item: Fields): boolean =>
  isAbsent(item.role) ? !isOutput(item) && item.type !== "mcp_approval_response" : hasRole(item, "model");

export const responsesEditor: MessageEditor<Fields> = {
  ...chatEditor,
  edit(item, edit) {
    if (isOutput(item)) return withResult(item, "output", item.call_id ?? item.id, edit);
    return hasRole(item, "user") ? withWords(item, edit, "input_text") : item;
  },
};

/** OpenAI refuses an item that it knows by its id unless the reasoning before it is there, so the ids go too. */
export function withoutReasoning(reply: Fields[]): Fields[] {
  const rest = reply.filter(({ type }) => type !== "reasoning");
  if (rest.length === reply.length) return reply;
  return rest.map((item) => {
    const { id: _, ...anonymous } = item;
    return item.type === "message" || item.type === "function_call" ? anonymous : item;
  });
}
