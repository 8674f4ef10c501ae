import { HAN_FUNCTION_WORDS, STOP_WORDS } from "./stop-words.js";

/** What is stored in place of private text. */
export const PRIVATE = "[private]";

const TAG = /<(\/?)private(?:\s[^<>]{0,200})?>/gi;
const HAS_TAG = /<private[\s>\\]/i;

/** Where the private text that opens at `start` ends. `undefined` if it is never closed. */
export function privateEnd(text: string, start: number): number | undefined {
  const tags = new RegExp(TAG);
  tags.lastIndex = start;
  let depth = 0;
  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    depth += tag[1] ? -1 : 1;
    if (depth <= 0) return tags.lastIndex;
  }
  return undefined;
}

/**
 * Cuts out what stands between `<private>` tags. In what a person `typed`, a tag that is never closed hides the rest,
 * unless it is in backticks. Elsewhere such a tag is only mentioned.
 */
export function cutPrivate(text: string, typed: boolean): { text: string; cut: string[] } {
  if (!HAS_TAG.test(text)) return { text, cut: [] };
  const spans: { start: number; end: number }[] = [];
  const open: number[] = [];
  const add = (start: number, end: number): void => {
    while ((spans.at(-1)?.start ?? -1) > start) spans.pop();
    spans.push({ start, end });
  };
  for (const { 0: tag, 1: closes, index } of text.matchAll(TAG)) {
    if (!closes) open.push(index);
    else if (open.length > 0) add(open.pop() as number, index + tag.length);
  }
  const unclosed = typed ? open.find((start) => text[start - 1] !== "`") : undefined;
  if (unclosed !== undefined) add(unclosed, text.length);
  const kept = spans.map(({ start }, i) => text.slice(spans[i - 1]?.end ?? 0, start));
  return {
    text: [...kept, text.slice(spans.at(-1)?.end ?? 0)].join(PRIVATE),
    cut: spans.map(({ start, end }) => text.slice(start, end).replace(TAG, " ")),
  };
}

/** Changes a text. If it is JSON, changes each string and number in it, so that it stays JSON. */
function mapText(text: string, change: (text: string) => string): string {
  if (!/^\s*[[{]/.test(text)) return change(text);
  let changed = false;
  const changeScalar = (value: string | number): string | number => {
    const result = typeof value === "string" ? mapText(value, change) : change(String(value));
    changed ||= result !== String(value);
    return result === String(value) ? value : result;
  };
  try {
    const value: unknown = JSON.parse(text, (_, each: unknown) =>
      typeof each === "string" || typeof each === "number" ? changeScalar(each) : each,
    );
    return changed ? JSON.stringify(value) : text;
  } catch {
    return change(text);
  }
}

export const withoutPrivate = (text: string): string =>
  HAS_TAG.test(text) ? mapText(text, (each) => cutPrivate(each, false).text) : text;

/** Whether a text held nothing but private words. */
export const isAllPrivate = (text: string): boolean =>
  text.includes(PRIVATE) && !/[\p{L}\p{N}]/u.test(text.replaceAll(PRIVATE, ""));

interface Word {
  text: string;
  /** Without case or inner punctuation, so that 91,000 equals 91000. */
  key: string;
  start: number;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const LETTERS = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){1,64}`;
/** The first branches pass over our own mark, the escapes of a URL, and the ends of contractions. */
const WORD = new RegExp(
  String.raw`\[private\]|%[0-9A-F]{2}|['’](?:s|m|d|t|re|ve|ll)\b|([${UNSPACED}]|${LETTERS}(?:(?:[.@]|(?<=\d)[,-](?=\d))${LETTERS}){0,8})`,
  "gu",
);
/** In a passage of so few words, any one of them may be the secret. */
const SHORT_PASSAGE = 4;

function* wordsIn(text: string): Generator<Word> {
  for (const { 1: word, index } of text.matchAll(WORD)) {
    const key = word?.normalize("NFKC").toLowerCase().replace(/[,-]/g, "");
    if (word && key && !STOP_WORDS.has(key) && !HAN_FUNCTION_WORDS.has(key)) yield { text: word, key, start: index };
  }
}

/** FNV-1a. It is short on purpose: many other words have the same one. */
function fingerprint(seed: string, key: string): number {
  const text = seed + key;
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

/** A number, an address, or a name in the middle of a sentence. */
const isDistinctive = ({ text, start }: Word): boolean => /[\d@]/.test(text) || (start > 0 && /^\p{Lu}/u.test(text));

/** What lets a repeat of private text be known without keeping it: each pair of words, and each telling word. */
export function fingerprintsOf(passages: readonly string[], seed: string): number[] {
  const keys = new Set<string>();
  for (const passage of passages) {
    const isShort = [...wordsIn(passage)].length <= SHORT_PASSAGE;
    for (const sentence of passage.split(/[.!?]\s|\n/)) {
      const words = [...wordsIn(sentence.trim())];
      words.forEach((word, i) => {
        if (i > 0) keys.add(`${words[i - 1]?.key} ${word.key}`);
        if (word.key.length >= 3 && (isShort || isDistinctive(word))) keys.add(word.key);
      });
    }
  }
  return [...keys].map((key) => fingerprint(seed, key)).sort((a, b) => a - b);
}

export const parseFingerprints = (json: string | null | undefined): number[] => (json ? JSON.parse(json) : []);

export interface PrivateWords {
  seed: string;
  has(fingerprint: number): boolean;
  /** Whether the user has also said this word in the open. */
  isPublic(word: string): boolean;
}

/** Puts `PRIVATE` in place of each word that repeats private text. */
export function withoutRepeats(whole: string, { seed, has, isPublic }: PrivateWords): string {
  return mapText(whole, (text) => {
    const hidden = new Set<Word>();
    let previous: Word | undefined;
    for (const word of wordsIn(text)) {
      if (previous && has(fingerprint(seed, `${previous.key} ${word.key}`))) hidden.add(previous).add(word);
      else if (has(fingerprint(seed, word.key))) hidden.add(word);
      previous = word;
    }
    let done = 0;
    let kept = "";
    for (const word of hidden) {
      if (isPublic(word.text)) continue;
      kept += text.slice(done, word.start) + PRIVATE;
      done = word.start + word.text.length;
    }
    return kept + text.slice(done);
  });
}
