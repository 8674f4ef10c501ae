import type { Span } from "./fold.js";
import { STOP_WORDS } from "./stop-words.js";

// A missed end keeps more text, while a false one could cut off a "not". So only a sure end counts.
const ABBREVIATION = String.raw`\b(?:vs|cf|etc|approx|incl|excl|resp|Messrs|Mrs?|Ms|Dr|Prof|St)\.`;
const GAP = String.raw`["'”’)]?\s{1,8}`;
const CAPITAL = String.raw`(?=["'“‘(]?[\p{Lu}\p{Lo}])`;
const OPENER = `(?=(?:[Ii]|[Mm]y|[Ww]e|[Oo]ur|You|Your|He|She|It|They|The|This|That|There|Please|Also)[ ,'’])`;
const FIELD = String.raw`[ \t]{0,16}\p{L}[\p{L}\p{N} _-]{0,30}: \S`;
export const NEGATION =
  /(?<![\p{L}\p{N}])(?:not?|never|none|neither|nor|cannot|without|unless|except|false|nicht|kein\p{L}{0,2}|nie|pas|jamais|non|nunca|não|niet|не|нет)(?![\p{L}\p{N}])|n['’]t\b|[不没未無无非]|ない|ません/giu;

/** In a chat, a line break, an emoji or an ellipsis stands for a full stop before the speaker turns to themselves. */
const CHAT_BREAK = /(?:\r?\n|(?:\p{Extended_Pictographic}\ufe0f?|\.\.\.) )(?=(?:I|My|We|Our)[ '’])/gu;
/** A longer line may have been wrapped. */
const LONGEST_CHAT_LINE = 60;
const GOVERNS_NEXT =
  /[,:;：(-]\s*$|\b(?:if|when|whether|that|these|following|say|says|said|claims?|thinks?|suppose|imagine|pretend)\b/i;

function chatBreaks(text: string): number[] {
  return Array.from(text.matchAll(CHAT_BREAK)).flatMap(({ 0: gap, index }): number[] => {
    const line = text
      .slice(Math.max(0, index - LONGEST_CHAT_LINE - 1), index)
      .split("\n")
      .at(-1) as string;
    const lastWord = line.trim().split(" ").at(-1)?.toLowerCase() ?? "";
    const isOpen = lastWord === "" || STOP_WORDS.has(lastWord) || GOVERNS_NEXT.test(line) || line.search(NEGATION) >= 0;
    return isOpen || line.length > LONGEST_CHAT_LINE ? [] : [index + gap.length];
  });
}

const SENTENCE_END = new RegExp(
  [
    // A full stop after a number, or after a word too long for "Mr." or "Prof.".
    String.raw`\.(?<=(?:\p{Ll}{4}|\p{L}{5}|\s\p{Ll}{2,3}|[\d)])\.)(?<!${ABBREVIATION})${GAP}${CAPITAL}`,
    // After a short name, or in lower case, it takes a word that opens sentences.
    String.raw`(?:\.(?<=(?:\p{L}{2}|[\d)])\.)(?<!${ABBREVIATION})|[!?])${GAP}${OPENER}`,
    // Before a number, it takes a word too long for "Sept." or "para.".
    String.raw`\.(?<=\p{Ll}{5}\.)(?<!${ABBREVIATION}) (?=\d)`,
    `[!?]${GAP}${CAPITAL}`,
    "[。！？।]",
    // A list item, a table row, or one "Name: value" line after another.
    String.raw`\n(?=[ \t]{0,16}(?:[-*+•|]|\d{1,3}[.)])[ \t])`,
    String.raw`\n(?=${FIELD})(?<=(?:^|\n)${FIELD}[^\n]{0,200}\n)`,
    // One JSON object a line.
    String.raw`\n(?=\{)(?<=\}\r?\n)`,
    String.raw`\n[ \t\r]{0,16}\n`,
  ].join("|"),
  "gu",
);

/** The offsets in `text` at which a sentence or a list item starts, other than the first. */
export function sentenceStarts(text: string): number[] {
  const starts = Array.from(text.matchAll(SENTENCE_END), (end: RegExpExecArray): number => end.index + end[0].length);
  const inChat = chatBreaks(text);
  return inChat.length === 0 ? starts : [...new Set([...starts, ...inChat])].sort((a, b) => a - b);
}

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
