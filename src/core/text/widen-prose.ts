import type { Span } from "./fold.js";
import { firstWordStart, lastWordEnd, NEGATION, sentenceStarts, trimmed } from "./sentences.js";

/** About how many characters a quote gains on each side. */
export const MARGIN = 400;
export const CUT = "…";

const NEGATION_CONTEXT = 40;
const MAX_LEAD_INS = 3;
const LIST_ITEM = /^[ \t]*(?:[-*+•◦‣–|]|\(?(?:\d{1,3}|[a-zA-Z])[.)])[ \t]/;
const HEADING = /^(?:#{1,6} |\*\*[^*]*\*\*\s*$)/;

/** Words by which a sentence with no colon, or one in the middle of a line, shows that it governs what follows. */
const POINTS_AHEAD = /\b(?:these|following|below)\b/i;

/** How much of the prose around its words a quote takes. */
export type Extent = "sentences" | "paragraph";

interface Widened {
  /** The stretch that the quote stands for. What is not kept of it is marked as cut. */
  block: Span;
  kept: Span[];
}

function introduces(line: string): boolean {
  return HEADING.test(line) || /[:：][*_]{0,2}$/.test(line.trimEnd());
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** The lines of the paragraphs that the match touches. A blank line parts no list, nor a text from its lead-in. */
function blockAround(text: string, [from, to]: Span): Span[] {
  let block: Span[] = [];
  let previous = "";
  let afterBlank = false;
  let inList = false;
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    const line = text.slice(start, end);
    if (line.trim() === "") {
      afterBlank = true;
      continue;
    }
    const isItem: boolean = LIST_ITEM.test(line) || (inList && indentOf(line) > 0);
    if (afterBlank && !isItem && !introduces(previous)) {
      if (start >= to) break;
      if (start <= from) block = [];
    }
    block.push([start, end]);
    inList = isItem || (inList && !afterBlank);
    previous = line;
    afterBlank = false;
  }
  return block;
}

/** The lines that introduce the last of `lines`, nearest first: the items it is nested in, then the list's lead-in. */
function leadIns(text: string, lines: readonly Span[]): Span[] {
  const found: Span[] = [];
  const own = text.slice(...(lines.at(-1) as Span));
  let inList = LIST_ITEM.test(own);
  let indent = indentOf(own);
  for (let index = lines.length - 2; index >= 0; index--) {
    const span = lines[index] as Span;
    const line = text.slice(...span);
    if (LIST_ITEM.test(line)) {
      if (indentOf(line) < indent) found.push(span);
      indent = Math.min(indent, indentOf(line));
      inList = true;
    } else if (introduces(line) || (inList && indentOf(line) === 0 && (found.length === 0 || index === 0))) {
      // A lead-in may be wrapped over several lines.
      while (index > 0 && !LIST_ITEM.test(text.slice(...(lines[index - 1] as Span)))) index--;
      const lead: Span = [(lines[index] as Span)[0], span[1]];
      if (introduces(line) || index === 0) return [...found.slice(0, MAX_LEAD_INS - 1), lead];
      found.push(lead);
    }
  }
  return found.slice(0, MAX_LEAD_INS);
}

/** The words around the negation nearest to one end of a part of a sentence that is about to be cut. */
function negationIn(text: string, [from, to]: Span, nearest: "first" | "last"): Span[] {
  let at = -1;
  for (const negation of text.slice(from, to).matchAll(NEGATION)) {
    at = from + negation.index;
    if (nearest === "first") break;
  }
  if (at < 0) return [];
  const start = at - NEGATION_CONTEXT <= from ? from : firstWordStart(text, [at - NEGATION_CONTEXT, at]);
  return [[start, at + NEGATION_CONTEXT >= to ? to : lastWordEnd(text, [at, at + NEGATION_CONTEXT])]];
}

/** What to keep of a span that leads up to the match: whole sentences, or else words and the negation before them. */
function keepEnd(text: string, [from, to]: Span, room: number): Span[] {
  if (to - from <= room) return [[from, to]];
  // A little past the end, since a sentence is known to start by its first letter.
  const starts = sentenceStarts(text.slice(from, to + 8)).map((start: number): number => from + start);
  const whole = starts.find((start: number): boolean => start >= to - room && start <= to);
  if (whole !== undefined) return [[whole, to]];
  const sentence = starts.findLast((start: number): boolean => start <= to) ?? from;
  const cut = firstWordStart(text, [to - Math.max(NEGATION_CONTEXT, room - 2 * NEGATION_CONTEXT), to]);
  return [...negationIn(text, [sentence, cut], "last"), [cut, to]];
}

/** The same for a span that follows the match. */
export function keepStart(text: string, [from, to]: Span, room: number): Span[] {
  if (to - from <= room) return [[from, to]];
  const before = Math.max(0, from - 8);
  const starts = sentenceStarts(text.slice(before, to)).map((start: number): number => before + start);
  const whole = starts.findLast((start: number): boolean => start >= from && start <= from + room);
  if (whole !== undefined) return [[from, whole]];
  const sentenceEnd = starts.find((start: number): boolean => start >= from) ?? to;
  const cut = lastWordEnd(text, [from, from + Math.max(NEGATION_CONTEXT, room - 2 * NEGATION_CONTEXT)]);
  return [[from, cut], ...negationIn(text, [cut, sentenceEnd], "first")];
}

/** The whole sentences of `within` that a span touches. The marker of a list item is part of its first. */
function sentencesAround(text: string, within: Span, [from, to]: Span): Span {
  const starts = sentenceStarts(text.slice(...within))
    .map((start: number): number => within[0] + start)
    .filter((start: number): boolean => !/(?:^|\n)[ \t]*\d{1,3}\. +$/.test(text.slice(Math.max(0, start - 24), start)));
  const first = starts.findLast((start: number): boolean => start <= from) ?? within[0];
  return trimmed(text, [first, starts.find((start: number): boolean => start >= to) ?? within[1]]);
}

/** Such as "Never do this:", earlier in the line in which a sentence starts. */
function leadInOfLine(text: string, [lineStart]: Span, sentenceStart: number): Span[] {
  const colon = lineStart + text.slice(lineStart, sentenceStart).lastIndexOf(": ");
  if (colon < lineStart) return [];
  const lead = sentencesAround(text, [lineStart, colon + 1], [colon, colon + 1]);
  const words = text.slice(...lead);
  return POINTS_AHEAD.test(words) || words.search(NEGATION) >= 0 ? [lead] : [];
}

/** The first row of the table that the last of `lines` is a later row of. */
function tableHead(text: string, lines: readonly Span[]): Span[] {
  const first = lines.findLastIndex((line: Span): boolean => !/^\s*\|/.test(text.slice(...line))) + 1;
  return lines.slice(first, -1).slice(0, 1);
}

function widenToSentences(text: string, match: Span, lines: readonly Span[], block: Span, room: number): Widened {
  const [start, end] = sentencesAround(text, block, match);
  const above = lines.filter(([lineStart]: Span, index: number): boolean => index === 0 || lineStart <= start);
  const governs = (lead: string): boolean => LIST_ITEM.test(lead) || introduces(lead) || POINTS_AHEAD.test(lead);
  const leads = leadIns(text, above)
    .map((lead: Span): Span => {
      const [, last] = trimmed(text, lead);
      return sentencesAround(text, lead, [last - 1, last]);
    })
    .filter((lead: Span): boolean => governs(text.slice(...lead)))
    .concat(tableHead(text, above), leadInOfLine(text, above.at(-1) as Span, start))
    .flatMap((lead: Span): Span[] => keepEnd(text, lead, room / MAX_LEAD_INS));
  return {
    block: [Math.min(start, ...leads.map(([leadStart]: Span): number => leadStart)), end],
    kept: [...leads, ...keepEnd(text, [start, match[0]], room), match, ...keepStart(text, [match[1], end], room)],
  };
}

function widenToParagraph(text: string, match: Span, lines: readonly Span[], block: Span, room: number): Widened {
  const [from, to] = match;
  const kept = [match, ...keepStart(text, [to, block[1]], room)];
  const above = lines.filter(([start]: Span): boolean => start <= from);
  const leads = from - block[0] > room ? leadIns(text, above) : [];
  if (leads.length === 0) return { block, kept: [...kept, ...keepEnd(text, [block[0], from], room)] };
  const leadSpans = leads.flatMap((lead: Span): Span[] => keepEnd(text, lead, room / (leads.length + 1)));
  const left = leadSpans.reduce((rest: number, [start, end]: Span): number => rest - (end - start), room);
  // Earlier items are left out, because they may belong under another lead-in.
  const item = above.findLast((line: Span): boolean => LIST_ITEM.test(text.slice(...line))) ?? [0, 0];
  const start = Math.min(from, Math.max(item[0], (leads[0] as Span)[1]));
  return { block, kept: [...kept, ...leadSpans, ...keepEnd(text, [start, from], Math.max(left, room / 4))] };
}

export function widenProse(text: string, match: Span, extent: Extent, room: number = MARGIN): Widened {
  const [from, to] = match;
  const lines = blockAround(text, match);
  if (lines.length === 0) return { block: match, kept: [match] };
  const block: Span = [Math.min(from, (lines[0] as Span)[0]), Math.max(to, (lines.at(-1) as Span)[1])];
  return (extent === "sentences" ? widenToSentences : widenToParagraph)(text, match, lines, block, room);
}

/** The kept spans of a block in order, with what `mark` gives for each gap. */
export function stitch(text: string, block: Span, kept: readonly Span[], mark: (gap: Span) => string): string {
  let result = "";
  let at = block[0];
  for (const span of kept.toSorted((a: Span, b: Span): number => a[0] - b[0])) {
    const [start, end] = trimmed(text, span);
    if (end <= at || start === end) continue;
    if (start > at) result += mark([at, start]);
    result += text.slice(Math.max(at, start), end);
    at = end;
  }
  return at < block[1] ? result + mark([at, block[1]]) : result;
}

export function markProseGap(gap: string): string {
  if (gap.trim() === "") return gap.length > 16 ? " " : gap;
  return `${/^\r?\n/.test(gap) ? "\n" : " "}${CUT}${/\n[ \t]*$/.test(gap.slice(-16)) ? "\n" : " "}`;
}

export function quoteProse(text: string, match: Span, extent: Extent): string {
  const { block, kept } = widenProse(text, match, extent);
  return stitch(text, block, kept, (gap: Span): string => markProseGap(text.slice(...gap))).trim();
}
