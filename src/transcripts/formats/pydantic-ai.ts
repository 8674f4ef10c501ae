import type { Fields } from "../../core/objects.js";
import {
  type Block,
  callBlock,
  contentBlocks,
  type Message,
  opaqueBlock,
  resultBlock,
  sourcesBlock,
  systemBlocks,
  textBlock,
} from "../message.js";
import { messageTime } from "../timestamps.js";
import { expectFields, expectList, expectText, invalid, isAbsent, stringOf } from "../values.js";

/** Parts that add no source. */
const SILENT: ReadonlySet<unknown> = new Set(
  "thinking instruction-baseline tool-availability-delta capability-load-delta model-settings-delta".split(" "),
);

export const isPydanticAiMessage = ({ kind, parts }: Fields): boolean =>
  (kind === "request" || kind === "response") && Array.isArray(parts);

/** The framework's own answer to the call that carries a run's structured output. */
const isOutputReceipt = ({ tool_kind: kind, tool_name: tool, content }: Fields): boolean =>
  content === "Final result processed." && (kind === "output" || String(stringOf(tool)).startsWith("final_result"));

const isToolAnswer = (part: Fields): boolean =>
  (part.part_kind === "tool-return" && !isOutputReceipt(part)) || part.part_kind === "retry-prompt";

function promptItem(item: Fields): Block | Block[] {
  if (item.kind === "cache-point") return [];
  if (item.kind === "text-content") return textBlock(item.content);
  const isFile = /^(?:binary|uploaded-file|\w+-url)$/.test(stringOf(item.kind) ?? "");
  return opaqueBlock(item, isFile ? "file" : item.kind);
}

function decodePart(part: Fields): Block | Block[] {
  const { part_kind: kind, tool_call_id: id, tool_name: tool, content } = part;
  switch (kind) {
    case "system-prompt":
    case "instruction-delta":
      return systemBlocks(expectText(content ?? "", "content"));
    case "user-prompt":
      return contentBlocks(content, promptItem);
    case "text": {
      const citations = expectList(part.citations, "citations");
      return [...(citations.length > 0 ? [sourcesBlock(citations)] : []), textBlock(content)];
    }
    case "speech":
      return stringOf(part.transcript) ? textBlock(part.transcript) : opaqueBlock(part, "audio");
    case "compaction":
      return { type: "summary", text: stringOf(content) ?? "" };
    case "tool-call":
    case "builtin-tool-call":
      return callBlock(id, tool, part.args, kind === "builtin-tool-call");
    case "tool-return":
    case "builtin-tool-return":
      return resultBlock(id, tool, content, {
        error: (part.outcome ?? "success") !== "success",
        relay: isOutputReceipt(part),
      });
    case "retry-prompt":
    case "retry-feedback":
      return resultBlock(id, tool ?? "retry-prompt", content, { error: true, uncalled: isAbsent(tool) });
    default:
      return SILENT.has(kind) ? [] : opaqueBlock(part, kind);
  }
}

/** Reads a `ModelRequest` or a `ModelResponse`, as `all_messages_json()` writes them. */
export function decodePydanticAi(value: unknown): Message {
  const message = expectFields(value, "The message");
  if (!isPydanticAiMessage(message))
    throw invalid(
      'The message needs "parts", and a "kind" of request or response. Give the right format, or leave the format out to have it detected.',
    );
  const parts = expectList(message.parts, "parts").map((part) => expectFields(part, "A part"));
  const blocks = parts.flatMap(decodePart);
  if (message.kind === "response") return { speaker: "model", blocks, at: messageTime(message) };

  const instructions = systemBlocks(expectText(message.instructions ?? "", "instructions"));
  const prompt = parts.find((part) => part.part_kind === "user-prompt");
  // What a tool returns as `content` is sent as a user prompt, and only the result beside it shows that.
  const speaker = parts.some(isToolAnswer) ? "tool" : "user";
  // Every request repeats the instructions. Within a run, only the memories in them can add a source.
  const fresh = prompt && speaker === "user" ? instructions : instructions.filter(({ type }) => type !== "notice");
  const at = messageTime(prompt ?? parts[0] ?? {}) ?? messageTime(message);
  return { speaker, blocks: [...fresh, ...blocks], at };
}
