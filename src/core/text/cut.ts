import type { Span } from "./fold.js";
import { Phrase } from "./phrases.js";
import { NEGATION, sentenceStarts, trimmed } from "./sentences.js";
import { CUT } from "./widen-prose.js";

/** A quote that is no longer current. */
export interface Withdrawn {
  excerpt: string;
  /** Whether the context that proposed it was trusted. */
  trusted: boolean;
}

const LOOKS_LIKE_JSON = /"\s*:|^[\s…]*\[/;
const JSON_STRING_OR_SEPARATOR = /"[^"\\]*(?:\\.[^"\\]*)*"?|([,{}[\]])/gs;
const JSON_KEY = /^"(?:[^"\\]|\\.)*"\s*:/s;
const ITEM = String.raw`(?: [\p{L}\p{N}-]{1,30}){1,2}`;
/** Not what parts the items of a list, as in "never pork, beef or lamb" and "no pork and beef". */
const CLAUSE_END = new RegExp(
  String.raw`,(?!(?:${ITEM},){0,20}(?:${ITEM})? (?:n?or|oder|noch|ni|ou|или) )|[;，；]|\b(?:but|so|because)\b|\band\b(?! \p{L}{1,30}(?:[.!?]|$))`,
  "giu",
);
const CLOSING_PUNCTUATION = /[.,;!?。，！？]*/y;

const overlaps = (a: Span, b: Span): boolean => a[0] < b[1] && b[0] < a[1];
const isLeadIn = (text: string, [, end]: Span): boolean => /[:：]/.test(text[end - 1] ?? "");

/** The sentences of a text. In JSON, each scalar member counts as one, and so does the key of an object or array. */
function sentencesOf(text: string): Span[] {
  const breaks = sentenceStarts(text).map((at: number): Span => [at, at]);
  for (const { 1: separator, index } of LOOKS_LIKE_JSON.test(text) ? text.matchAll(JSON_STRING_OR_SEPARATOR) : []) {
    if (separator) breaks.push([index, index + 1]);
  }
  breaks.sort((a: Span, b: Span): number => a[0] - b[0]).push([text.length, text.length]);
  return breaks
    .map(([end]: Span, i: number): Span => trimmed(text, [breaks[i - 1]?.[1] ?? 0, end]))
    .filter(([start, end]: Span): boolean => start < end);
}

/** Another quote may hold only some of an excerpt's sentences, so each is looked for by itself. */
function phrasesOf(excerpt: string): Phrase[] {
  const sentences = sentencesOf(excerpt);
  const isPath = (span: Span): boolean => sentences.length > 1 && /"\s*:$/.test(excerpt.slice(...span));
  const parts = sentences.filter((span) => !isPath(span)).map((span) => excerpt.slice(...span));
  return [...new Set(parts)].map((part) => new Phrase(part));
}

const parsed = new WeakMap<Withdrawn, { whole: Phrase; parts: Phrase[] }>();

/** One withdrawn quote is cut from each of the others of its event, so it is read once. */
function parse(withdrawn: Withdrawn): { whole: Phrase; parts: Phrase[] } {
  const words = parsed.get(withdrawn) ?? { whole: new Phrase(withdrawn.excerpt), parts: phrasesOf(withdrawn.excerpt) };
  parsed.set(withdrawn, words);
  return words;
}

/** How far a quote is searched, on each side of a gap, for words that run on into the gap. */
const NEAR_GAP = 500;

/** Where a long sentence was shortened, the content holds only the start, the end or the middle of the words. */
function brokenOff(content: string, sentence: Span, { joined }: Phrase): Span[] {
  const found: Span[] = [];
  const parts = content.slice(...sentence).split(CUT);
  let [offset] = sentence;
  parts.forEach((part: string, index: number): void => {
    const { words, spans } = new Phrase(part);
    const add = (first: number, end: number): number =>
      found.push([offset + (spans[first] as Span)[0], offset + (spans[end - 1] as Span)[1]]);
    const run = (first: number, end: number): string => ` ${words.slice(first, end).join(" ")} `;
    if (words.length > 1 && part.length <= NEAR_GAP && joined.includes(run(0, words.length))) add(0, words.length);
    for (let count = 2; count <= Math.min(words.length, NEAR_GAP / 5); count++) {
      const first = words.length - count;
      if (index > 0 && joined.endsWith(run(0, count))) add(0, count);
      if (index < parts.length - 1 && joined.startsWith(run(first, words.length))) add(first, words.length);
    }
    offset += part.length + CUT.length;
  });
  return found;
}

/** What the excerpt would mean something else without: its JSON key, and a negation before it in its clause. */
function qualifiers(content: string, [start, end]: Span, [from]: Span): Span[] {
  const before = content.slice(start, Math.max(start, from));
  const clauseEnds = [...content.slice(start, end).matchAll(CLAUSE_END)];
  const clause = clauseEnds.findLast(({ index }) => index < before.length)?.index ?? 0;
  const negations = [...before.matchAll(NEGATION)].filter(({ index }) => index >= clause);
  const key = JSON_KEY.exec(before)?.[0] ?? "";
  return [
    [start, start + key.length],
    ...negations.map(({ 0: word, index }): Span => [start + index, start + index + word.length]),
  ];
}

/** One flag for each of the spans, which are in order: whether any of `marks` overlaps it. */
function touchedBy(spans: readonly Span[], marks: readonly Span[]): boolean[] {
  const sorted = marks.filter(([start, end]) => start < end).sort((a, b) => a[0] - b[0]);
  let next = 0;
  return spans.map((span: Span): boolean => {
    while (next < sorted.length && (sorted[next] as Span)[1] <= span[0]) next++;
    return next < sorted.length && overlaps(sorted[next] as Span, span);
  });
}

/** The stretches to take out: runs of cut words, each within one sentence, and the whole sentence if none is left. */
function gapsFor(content: string, sentences: readonly Span[], words: readonly Span[], isCut: boolean[]): Span[] {
  const gaps: Span[] = [];
  let next = 0;
  for (const sentence of sentences) {
    const first = next;
    while (next < words.length && (words[next] as Span)[0] < sentence[1]) next++;
    for (let at = first; at < next; at++) {
      if (!isCut[at]) continue;
      const from = at;
      while (at + 1 < next && isCut[at + 1]) at++;
      const end = (words[at] as Span)[1];
      CLOSING_PUNCTUATION.lastIndex = end;
      const closed = Math.min(sentence[1], end + (CLOSING_PUNCTUATION.exec(content)?.[0].length ?? 0));
      gaps.push(from === first && at + 1 === next ? sentence : [(words[from] as Span)[0], closed]);
    }
  }
  return gaps;
}

function withGaps(content: string, gaps: readonly Span[]): string {
  const isJson = LOOKS_LIKE_JSON.test(content);
  let result = "";
  let at = 0;
  for (const [start, end] of gaps) {
    const removed = content.slice(start, end).replace(/\\./gs, "");
    // A JSON string keeps both of its quotation marks, so that none of it can pass for structure.
    const unpaired = isJson && removed.split('"').length % 2 === 0;
    result += content.slice(at, start) + (!unpaired ? CUT : removed.startsWith('"') ? `"${CUT}` : `${CUT}"`);
    at = end;
  }
  return (result + content.slice(at)).replace(/…(?:,?\s{0,16}…)+/g, CUT);
}

/**
 * The content of a quote without the words of other quotes of its event, each gap marked with "…". Its own excerpt is
 * spared. A quote from an untrusted context takes out only whole sentences, and neither those that the excerpt touches
 * nor a lead-in, or a steered model could have a "not" removed. If nothing is cut, the result is the content itself.
 */
export function cutWords(quote: { content: string; excerpt: string }, withdrawn: readonly Withdrawn[]): string {
  const { content, excerpt } = quote;
  if (withdrawn.length === 0 || content === excerpt) return content;
  const text = new Phrase(content);
  const readings = content.includes("\\") ? [text, new Phrase(content, "literal")] : [text];
  const find = (phrase: Phrase): Span[] => readings.flatMap((reading) => reading.find(phrase));
  const sentences = sentencesOf(content);

  const [first] = find(new Phrase(excerpt));
  const own = first ? [first] : phrasesOf(excerpt).flatMap((phrase) => find(phrase).slice(0, 1));
  const isOwn = touchedBy(sentences, own);
  const spared = own.flatMap((span): Span[] => {
    const sentence = sentences.find((each) => overlaps(each, span));
    return [span, ...(sentence ? qualifiers(content, sentence, span) : [])];
  });

  const shortened = sentences.filter((sentence) => content.slice(...sentence).includes(CUT));
  const wordsOf = (other: Withdrawn): Span[] => {
    const { whole, parts } = parse(other);
    return [...parts.flatMap(find), ...shortened.flatMap((sentence) => brokenOff(content, sentence, whole))];
  };
  const isNamed = touchedBy(sentences, withdrawn.filter(({ trusted }) => !trusted).flatMap(wordsOf));
  const unwanted = [
    ...withdrawn.filter(({ trusted }) => trusted).flatMap(wordsOf),
    ...sentences.filter((sentence, i) => isNamed[i] && !isOwn[i] && !isLeadIn(content, sentence)),
  ];
  const isSpared = touchedBy(text.spans, spared);
  const isCut = touchedBy(text.spans, unwanted).map((touched, i) => touched && !isSpared[i]);
  if (!isCut.includes(true)) return content;
  return own.length === 0 ? excerpt : withGaps(content, gapsFor(content, sentences, text.spans, isCut));
}

/** The text without these excerpts, wherever they occur. Unlike `cutWords`, it spares nothing. */
export function cutEverywhere(content: string, excerpts: readonly string[]): string {
  const text = new Phrase(content);
  const readings = content.includes("\\") ? [text, new Phrase(content, "literal")] : [text];
  const found = excerpts.flatMap(phrasesOf).flatMap((phrase) => readings.flatMap((reading) => reading.find(phrase)));
  if (found.length === 0) return content;
  return withGaps(content, gapsFor(content, sentencesOf(content), text.spans, touchedBy(text.spans, found)));
}
