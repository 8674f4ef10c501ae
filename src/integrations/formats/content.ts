import { type MessageEdit, newResult } from "../../agent/edits.js";
import type { Fields } from "../../core/objects.js";
import { fieldsOf, stringOf } from "../../transcripts/values.js";

// Edits to a message's `content`, in the formats where that is a text or a list of typed blocks.

const THINKING = /^(?:(?:redacted_)?thinking|reasoning(?:_content)?)$/;
const TEXT = /^(?:input_|output_)?text$/;

export const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

const isOfType = (type: RegExp, block: unknown): boolean => type.test(stringOf(fieldsOf(block).type) ?? "");
const isThinking = (block: unknown): boolean => isOfType(THINKING, block) || fieldsOf(block).thought === true;
const isResult = (block: unknown): block is Fields => fieldsOf(block).type === "tool_result";

/** The same value if it holds no thinking. */
export const withoutThinkingBlocks = (content: unknown): unknown =>
  Array.isArray(content) && content.some(isThinking) ? content.filter((block) => !isThinking(block)) : content;

export const isEmptyContent = (content: unknown): boolean => !content || (content as unknown[]).length === 0;

export const changesWords = ({ memories, words, results }: MessageEdit): boolean => !!(memories || words || results);

/** The texts that an edit puts at the start of a user's message. */
export const textsAhead = ({ memories, words }: MessageEdit): string[] =>
  [memories, words?.text].flatMap((text) => text || []);

/** The content of a user's message. `textType` is the type of a block of text. */
export function editedWords(content: unknown, edit: MessageEdit, textType = "text"): unknown {
  const { words } = edit;
  const texts = textsAhead(edit);
  if (typeof content !== "object" || content === null) return (words ? texts : [...texts, content]).join("\n\n");
  const blocks = [content].flat();
  // Anthropic's results come as blocks of the user's message, and must be its first.
  const results = blocks.filter(isResult).flatMap((block) => {
    const value = newResult(edit, stringOf(block.tool_use_id));
    return value === null ? [] : [value === undefined ? block : { ...block, content: asText(value) }];
  });
  const isText = (block: unknown): boolean => typeof block === "string" || isOfType(TEXT, block);
  const kept = blocks.filter((block) => !isResult(block) && (!words || (words.keepsFiles && !isText(block))));
  return [...results, ...texts.map((text) => ({ type: textType, text })), ...kept];
}
