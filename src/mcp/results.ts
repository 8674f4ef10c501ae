import { isDeepStrictEqual } from "node:util";
import { withoutPayloads } from "../transcripts/payloads.js";
import { decodeJson, fieldsOf, stringOf } from "../transcripts/values.js";

function plainText(block: unknown): string | undefined {
  const { type, text } = fieldsOf(block);
  return type === "text" ? stringOf(text) : undefined;
}

/** All of a result, as evidence: plain text where that says everything, and otherwise with a digest for each payload. */
export function evidenceOf(content: unknown, structuredContent?: unknown): unknown {
  const texts = Array.isArray(content) ? content.map(plainText) : [undefined];
  const text = texts.includes(undefined) ? undefined : texts.join("\n\n");
  if (structuredContent === undefined) return text ?? withoutPayloads(content);
  const saysAll = text !== undefined && isDeepStrictEqual(decodeJson(text), structuredContent);
  return saysAll ? text : withoutPayloads({ content: text ?? content, structuredContent });
}
