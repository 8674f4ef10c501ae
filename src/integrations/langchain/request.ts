import { AIMessage, type BaseMessage, type ContentBlock, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import { stringOf } from "../../transcripts/values.js";

// Each edit makes a copy for the one request, so that it never enters the graph's state.

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

const THINKING = /^(?:(?:redacted_)?thinking|reasoning(?:_content)?)$/;
const isThinking = (block: ContentBlock): boolean => THINKING.test(block.type) || block.thought === true;

/** OpenAI's model resends a reply from its metadata and by its id, and needs the reasoning item for both. */
function withoutThinking(message: AIMessage): AIMessage | undefined {
  const { id, name, tool_calls, invalid_tool_calls } = message;
  const {
    reasoning,
    reasoning_content,
    __openai_function_call_ids__: _,
    ...additional_kwargs
  } = message.additional_kwargs;
  const { output: _output, ...response_metadata } = message.response_metadata;
  const thinks = typeof message.content !== "string" && message.content.some(isThinking);
  if (!thinks && !reasoning && !reasoning_content) return message;
  const content =
    typeof message.content === "string" ? message.content : message.content.filter((block) => !isThinking(block));
  if (content.length === 0 && !tool_calls?.length) return undefined;
  const fields = { name, content, tool_calls, invalid_tool_calls, additional_kwargs, response_metadata };
  return new AIMessage({ ...fields, id: reasoning ? undefined : id });
}

function withResult(message: ToolMessage, value: unknown): ToolMessage | undefined {
  if (value === undefined) return message;
  if (value === null) return undefined;
  const { id, name, tool_call_id, status } = message;
  return new ToolMessage({ id, name, tool_call_id, status, content: asText(value) });
}

function withWords(message: BaseMessage, edit: MessageEdit): HumanMessage {
  const { id, name, content, additional_kwargs, response_metadata } = message;
  const { memories, words } = edit;
  const texts = [memories, words?.text].filter((text) => text !== undefined && text !== "");
  const fields = { id, name, additional_kwargs, response_metadata };
  if (typeof content === "string")
    return new HumanMessage({ ...fields, content: (words ? texts : [...texts, content]).join("\n\n") });
  // Anthropic's results come as blocks of the user's message.
  const blocks = content.flatMap((block): ContentBlock[] => {
    if (block.type !== "tool_result") return !words || (block.type !== "text" && words.keepsFiles) ? [block] : [];
    const value = newResult(edit, stringOf(block.tool_use_id));
    return value === null ? [] : [value === undefined ? block : { ...block, content: asText(value) }];
  });
  return new HumanMessage({ ...fields, content: [...texts.map((text) => ({ type: "text", text })), ...blocks] });
}

export const messageEditor: MessageEditor<BaseMessage> = {
  isInstruction: ({ type }) => type === "system",
  isUsers: (message) => !AIMessage.isInstance(message) && !ToolMessage.isInstance(message),
  create: (speaker, text) => (speaker === "user" ? new HumanMessage(text) : new AIMessage(text)),
  edit(message, edit) {
    if (AIMessage.isInstance(message)) return edit.dropsThinking ? withoutThinking(message) : message;
    if (ToolMessage.isInstance(message)) return withResult(message, newResult(edit, message.tool_call_id));
    return edit.memories || edit.words || edit.results ? withWords(message, edit) : message;
  },
};
