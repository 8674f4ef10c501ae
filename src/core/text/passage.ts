import type { Span } from "./fold.js";
import { lastWordEnd, sentenceStarts, trimmed } from "./sentences.js";
import { queryWords, searchTerms } from "./terms.js";

const GAP = "…";
/** What the marks at its ends add to a passage. */
const MARKS = 2 * `${GAP} `.length;

/** A text in whole sentences, and a sentence that is longer than `longest` in runs of words. */
function piecesOf(text: string, longest: number): Span[] {
  const pieces: Span[] = [];
  let start = 0;
  for (const end of [...sentenceStarts(text), text.length]) {
    while (start < end) {
      const cut =
        end - start <= longest ? end : Math.max(start + 1, lastWordEnd(text, [start, start + (longest >> 1)]));
      pieces.push([start, cut]);
      start = cut;
    }
  }
  return pieces;
}

/** A text in consecutive parts of at most this length, which end with a sentence where they can. */
export function splitText(text: string, longest: number): Span[] {
  if (text.length <= longest) return [[0, text.length]];
  const parts: Span[] = [];
  for (const [start, end] of piecesOf(text, longest)) {
    const last = parts.at(-1);
    if (last && end - last[0] <= longest) parts[parts.length - 1] = [last[0], end];
    else parts.push([start, end]);
  }
  return parts.map((part) => trimmed(text, part));
}

/** For each piece, how much of the query it holds. A word counts the less, the more pieces hold it. */
function scoresOf(text: string, pieces: readonly Span[], query: string): number[] {
  const held = pieces.map((piece) => new Set(searchTerms(text.slice(...piece))));
  const scores = pieces.map(() => 0);
  for (const { terms } of queryWords(query)) {
    const holders = held.flatMap((each, i) => (terms.some((term) => each.has(term)) ? i : []));
    for (const i of holders) scores[i] = (scores[i] as number) + 1 / Math.sqrt(holders.length);
  }
  return scores;
}

/** The sentences around the one that best matches the query. If none does, those from the offset `otherwise`. */
export function passageIn(text: string, query: string, longest: number, otherwise = 0): Span {
  const room = longest - MARKS;
  const pieces = piecesOf(text, room);
  const scores = scoresOf(text, pieces, query);
  const top = scores.reduce((most, score) => Math.max(most, score), 0);
  const best = top > 0 ? scores.indexOf(top) : pieces.findLastIndex(([start]) => start <= otherwise);
  let [start, end] = pieces[best] as Span;
  // What follows comes first, because it may take the sentence back.
  for (let step = 1, grown = true; grown; step++) {
    const [after, before] = [pieces[best + step], top > 0 ? pieces[best - step] : undefined];
    const length = end - start;
    if (after?.[0] === end && after[1] - start <= room) end = after[1];
    if (before?.[1] === start && end - before[0] <= room) start = before[0];
    grown = end - start > length;
  }
  return trimmed(text, [start, end]);
}

/** A part of a text, marked where the text goes on. */
export function passageText(text: string, span: Span): string {
  const [start, end] = trimmed(text, span);
  return `${start > 0 ? `${GAP} ` : ""}${text.slice(start, end)}${end < text.trimEnd().length ? ` ${GAP}` : ""}`;
}

/** A hit with only this part of its content. */
export function withPassage<Hit extends { content: string; excerpt: string }>(
  hit: Hit,
  span: Span,
): Hit & { passage: { start: number; end: number } } {
  const content = passageText(hit.content, span);
  const excerpt = content.includes(hit.excerpt) ? hit.excerpt : hit.content.slice(...trimmed(hit.content, span));
  return { ...hit, content, excerpt, passage: { start: span[0], end: span[1] } };
}
