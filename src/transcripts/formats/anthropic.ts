import type { Fields } from "../../core/objects.js";
import {
  type Block,
  callBlock,
  contentBlocks,
  type Message,
  opaqueBlock,
  requireContent,
  resultBlock,
  speakerOf,
} from "../message.js";
import { messageTime } from "../timestamps.js";
import { expectFields, fieldsOf, stringOf } from "../values.js";

export const isAnthropicPart = ({ type }: Fields): boolean =>
  typeof type === "string" && /(?:^|_)(?:tool_use|tool_result|thinking)$/.test(type);

/** Gateways and LangChain pass these blocks through inside their own messages, so other decoders end here too. */
export function decodeAnthropicPart(part: Fields): Block | Block[] {
  const type = stringOf(part.type) ?? "";
  if (type === "thinking" || type === "redacted_thinking") return [];
  if (type === "compaction") return { type: "summary", text: stringOf(part.content) ?? "" };
  if (!isAnthropicPart(part)) return opaqueBlock(part);
  if (type.endsWith("tool_use")) return callBlock(part.id, part.name, part.input, type !== "tool_use");
  if (!type.endsWith("tool_result")) return opaqueBlock(part);
  const content = fieldsOf(part.content);
  const failed = part.is_error === true || stringOf(content.type)?.endsWith("_error");
  return resultBlock(part.tool_use_id, undefined, part.content, {
    error: failed || (part.is_error === false ? false : undefined),
    finalUrl: content.type === "web_fetch_result" ? stringOf(content.url) : undefined,
  });
}

export function decodeAnthropic(value: unknown): Message {
  const message = expectFields(value, "The message");
  const speaker = speakerOf(message.role);
  return { speaker, blocks: contentBlocks(requireContent(message), decodeAnthropicPart), at: messageTime(message) };
}
