import { type Fields, isObject } from "../../core/objects.js";
import {
  type Block,
  callBlock,
  contentBlocks,
  type Message,
  requireContent,
  resultBlock,
  sourcesBlock,
  speakerOf,
} from "../message.js";
import { messageTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, stringOf } from "../values.js";
import { decodeGeminiPart } from "./adk.js";
import { chatCalls, decodeChatPart } from "./openai-chat.js";
import { decodeResponsesItem, isResponsesItem } from "./openai-responses.js";

const TYPES = /^(?:human|ai|system|tool|function|generic|chat|remove)$/;
const FRAGMENT = /^(?:tool_call_chunk|server_tool_call_chunk|input_json_delta|reasoning|reasoning_content)$/;
const GEMINI = /^(?:functionCall|executableCode|codeExecutionResult|inlineData)$/;

/** `HumanMessage` and `AIMessageChunk` are the types `human` and `ai`. */
const typeNamed = (name: unknown): string => (stringOf(name) ?? "").replace(/Message(?:Chunk)?$/, "").toLowerCase();

export const isLangChainMessage = (message: Fields): boolean =>
  (message.type === "constructor" && "lc" in message) || TYPES.test(typeNamed(message.type));

/** Content holds LangChain's standard blocks, or the provider's own. */
function decodePart(part: Fields): Block | Block[] {
  const type = stringOf(part.type) ?? "";
  if (FRAGMENT.test(type)) return [];
  if (type === "tool_call" || type === "server_tool_call" || type === "invalid_tool_call") {
    return callBlock(part.id, part.name ?? "unknown-tool", part.args, type === "server_tool_call");
  }
  if (type === "server_tool_call_result" || type === "server_tool_result") {
    return resultBlock(part.toolCallId ?? part.tool_call_id, undefined, part.output, {
      error: part.status === "error",
    });
  }
  if (GEMINI.test(type)) return decodeGeminiPart(part);
  return isResponsesItem(part) ? decodeResponsesItem(part) : decodeChatPart(part);
}

function modelBlocks(message: Fields): Block[] {
  const extra = fieldsOf(message.additional_kwargs);
  const metadata = fieldsOf(message.response_metadata);
  const grounding = fieldsOf(metadata.groundingMetadata ?? metadata.grounding_metadata ?? extra.groundingMetadata);
  const hosted = expectList(extra.tool_outputs, "tool_outputs").flatMap((item) => decodeResponsesItem(fieldsOf(item)));
  const broken = expectList(message.invalid_tool_calls, "invalid_tool_calls").filter((call) => fieldsOf(call).name);
  const parsed = chatCalls({ tool_calls: [...expectList(message.tool_calls, "tool_calls"), ...broken] });
  const calls = parsed.length > 0 ? parsed : chatCalls(extra);
  // One call can be in the content, in `tool_calls` and in `additional_kwargs`.
  const ids = new Set(calls.map((call) => call.id));
  const repeated = (block: Block): boolean =>
    block.type === "call" &&
    (block.id === undefined ? calls.some(({ tool }) => tool === block.tool) : ids.has(block.id));
  return [
    ...(Object.keys(grounding).length > 0 ? [sourcesBlock(grounding)] : []),
    ...[...hosted, ...contentBlocks(message.content, decodePart)].filter((block) => !repeated(block)),
    ...calls,
  ];
}

interface Unwrapped {
  fields: Fields;
  speaker: Message["speaker"];
  /** It only tells LangGraph to delete another message. */
  removes: boolean;
}

/** Takes a live message object, or any of the three stored layouts: constructor, `{ type, data }` and flat. */
export function unwrapLangChain(value: unknown): Unwrapped {
  const outer = expectFields(value, "The message");
  const serialized = outer.type === "constructor";
  const fields = serialized ? expectFields(outer.kwargs, '"kwargs"') : isObject(outer.data) ? outer.data : outer;
  const type = typeNamed(serialized ? expectList(outer.id, "id").at(-1) : outer.type);
  if (type === "remove") return { fields, speaker: "system", removes: true };
  const speaker = speakerOf(type === "" || type === "generic" || type === "chat" ? fields.role : type);
  return { fields, speaker, removes: false };
}

export function decodeLangChain(value: unknown): Message {
  const { fields: message, speaker, removes } = unwrapLangChain(value);
  if (removes) return { speaker, blocks: [] };
  const at = messageTime(fieldsOf(value)) ?? messageTime(message);
  if (speaker === "model") return { speaker, blocks: modelBlocks(message), at };
  const content = requireContent(message);
  if (speaker === "tool") {
    const error = message.status === "error" || undefined;
    return { speaker, blocks: [resultBlock(message.tool_call_id ?? message.id, message.name, content, { error })], at };
  }
  const blocks = contentBlocks(content, decodePart);
  // It marks what LangChain wrote in a person's place: a summary, or a notice such as a background task's result.
  const source = stringOf(fieldsOf(message.additional_kwargs).lc_source);
  if (source === undefined) return { speaker, blocks, at };
  const unsaid = (text: string): Block =>
    source === "summarization" ? { type: "summary", text } : { type: "injected", source: "injected-text", text };
  return { speaker, blocks: blocks.map((block) => (block.type === "text" ? unsaid(block.text) : block)), at };
}
