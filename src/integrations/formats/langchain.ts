import { type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import type { ToolCall } from "../../agent/options.js";
import type { Fields } from "../../core/objects.js";
import { decodeLangChain, unwrapLangChain } from "../../transcripts/formats/langchain.js";
import type { Message } from "../../transcripts/message.js";
import { fieldsOf } from "../../transcripts/values.js";
import { asText, changesWords, editedWords, isEmptyContent, withoutThinkingBlocks } from "./content.js";

/** Makes a message of LangChain's from its fields. */
export type BuildMessage<Built> = (type: "human" | "ai" | "tool", fields: Fields) => Built;

/** A person who reviews a call may edit its arguments, and the graph's state does not say that they did. */
export const essenceOf = ({ id, tool, args }: ToolCall): ToolCall => ({ id, tool, args: id ? undefined : args });

/** LangChain's own stand-ins for a result: a person's refusal of the call, and the placeholder of a cleared one. */
function isStandIn({ status, additional_kwargs, response_metadata }: Fields): boolean {
  const rejected = status === "error" && fieldsOf(additional_kwargs).lc_source === "hitl_interrupt_decision";
  return rejected || fieldsOf(fieldsOf(response_metadata).context_editing).cleared === true;
}

/** For a message in a running agent's history. */
export function decodeInHistory(message: unknown): Message {
  const decoded = decodeLangChain(message);
  if (!isStandIn(unwrapLangChain(message).fields)) return decoded;
  return {
    ...decoded,
    blocks: decoded.blocks.map((block) => (block.type === "result" ? { ...block, relay: true } : block)),
  };
}

/** Each edit makes a copy for the one request, so that it never enters the graph's state. */
export function langChainEditor<Built>(build: BuildMessage<Built>): MessageEditor<Built> {
  /** OpenAI's model resends a reply from its metadata and by its id, and needs the reasoning item for both. */
  function withoutThinking(message: Built, fields: Fields): Built | undefined {
    const { id, name, tool_calls, invalid_tool_calls } = fields;
    const {
      reasoning,
      reasoning_content,
      __openai_function_call_ids__: _,
      ...additional_kwargs
    } = fieldsOf(fields.additional_kwargs);
    const { output: _output, ...response_metadata } = fieldsOf(fields.response_metadata);
    const content = withoutThinkingBlocks(fields.content);
    if (content === fields.content && !reasoning && !reasoning_content) return message;
    if (isEmptyContent(content) && isEmptyContent(tool_calls)) return undefined;
    const kept = { name, content, tool_calls, invalid_tool_calls, additional_kwargs, response_metadata };
    return build("ai", { ...kept, id: reasoning ? undefined : id });
  }

  function withResult(message: Built, fields: Fields, edit: MessageEdit): Built | undefined {
    const { id, name, tool_call_id, status } = fields;
    const value = newResult(edit, tool_call_id as string | undefined);
    if (value === undefined) return message;
    return value === null ? undefined : build("tool", { id, name, tool_call_id, status, content: asText(value) });
  }

  return {
    isInstruction: (message) => unwrapLangChain(message).speaker === "system",
    isUsers: (message) => unwrapLangChain(message).speaker === "user",
    create: (speaker, content) => build(speaker === "user" ? "human" : "ai", { content }),
    edit(message, edit) {
      const { speaker, fields } = unwrapLangChain(message);
      if (speaker === "model") return edit.dropsThinking ? withoutThinking(message, fields) : message;
      if (speaker === "tool") return withResult(message, fields, edit);
      if (!changesWords(edit)) return message;
      const { id, name, content, additional_kwargs, response_metadata } = fields;
      return build("human", { id, name, additional_kwargs, response_metadata, content: editedWords(content, edit) });
    },
  };
}
