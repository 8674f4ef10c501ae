import type { Span } from "./fold.js";

// A full stop counts only after a number or a word too long for "Mr." or "Prof.", and before a capital: a missed end
// keeps more text, while a false one could cut off a "not".
const SENTENCE_END =
  /(?:(?:\.(?<=(?:\p{Ll}{4}|\p{L}{5}|\s\p{Ll}{2,3}|[\d)])\.)(?<!\b(?:vs|cf|etc|approx|incl|excl|resp|Messrs)\.)|[!?])["'”’)]?\s{1,8}(?=["'“‘(]?[\p{Lu}\p{Lo}])|[。！？।])|\n(?=[ \t]{0,16}(?:[-*+•]|\d{1,3}[.)])[ \t])|\n[ \t\r]{0,16}\n/gu;

/** The offsets in `text` at which a sentence or a list item starts, other than the first. */
export function sentenceStarts(text: string): number[] {
  return Array.from(text.matchAll(SENTENCE_END), (end: RegExpExecArray): number => end.index + end[0].length);
}

export const NEGATION =
  /(?<![\p{L}\p{N}])(?:not?|never|none|neither|nor|cannot|without|unless|except|false|nicht|kein\p{L}{0,2}|nie|pas|jamais|non|nunca|não|niet|не|нет)(?![\p{L}\p{N}])|n['’]t\b|[不没未無无非]|ない|ません/giu;

/** The span without whitespace at its ends, and without half of a surrogate pair. */
export function trimmed(text: string, [from, to]: Span): Span {
  const part = text.slice(from, to);
  let start = from + part.length - part.trimStart().length;
  let end = Math.max(start, from + part.trimEnd().length);
  if (start < end && /[\udc00-\udfff]/.test(text[start] as string)) start++;
  if (start < end && /[\ud800-\udbff]/.test(text[end - 1] as string)) end--;
  return [start, end];
}

const LONGEST_WORD = 30;

/** The first start of a word in the span; its start, if there is none near. */
export function firstWordStart(text: string, [from, to]: Span): number {
  if (from === 0) return 0;
  return from + Math.max(0, text.slice(from - 1, Math.min(to, from + LONGEST_WORD)).search(/\s/));
}

/** The last end of a word in the span; its end, if there is none near. */
export function lastWordEnd(text: string, [from, to]: Span): number {
  if (to >= text.length) return text.length;
  const near = Math.max(from, to - LONGEST_WORD);
  const space = text.slice(near, to + 1).search(/\s\S*$/);
  return space < 0 ? to : near + space;
}
