import { LIMITS } from "../limits.js";
import { contains, type Evidence } from "./evidence.js";
import { fold, type Span } from "./fold.js";
import type { Haystack } from "./haystack.js";
import { eachMember, type Member, readable, stringOf } from "./json-view.js";
import { Pairs } from "./pairs.js";
import { lastWordEnd, sentenceStarts, trimmed } from "./sentences.js";
import { indexTerms, queryTerms } from "./terms.js";

const MAX_MATCHES = 3;
/** More than are offered, because a passage may turn out to be an echo of the arguments. */
const MAX_CANDIDATES = 12;
const MAX_TWINS = 3;
const MAX_PASSAGE = 240;
/** A passage is near if it has this share of the content's terms, or the content this share of the passage's. */
const MIN_SHARE = 1 / 3;

interface Candidate {
  readonly passage: string;
  readonly score: number;
  readonly evidence: Evidence;
}

function eachSentence(text: string, visit: (passage: string) => void): void {
  let start = 0;
  for (const end of [...sentenceStarts(text), text.length]) {
    while (start < end) {
      const window: Span = [start, start + MAX_PASSAGE];
      const cut = end <= window[1] ? end : lastWordEnd(text, window);
      const passage = text.slice(...trimmed(text, [start, cut]));
      if (passage !== "") visit(passage);
      start = cut;
    }
  }
}

function eachPassage({ view, isJson }: Haystack, end: number, visit: (passage: string) => void): void {
  if (!isJson) {
    eachSentence(view.slice(0, end), visit);
    return;
  }
  eachMember(view, (member: Member): void => {
    if (!member.scalar || member.start >= end) return;
    const inside = stringOf(view, member);
    // A short value says little without its key.
    if (member.end - member.start <= MAX_PASSAGE / 3) visit(readable(view.slice(member.start, member.end)));
    else if (inside !== null) eachSentence(view.slice(inside[0], Math.min(inside[1], end)), visit);
  });
}

/** What is offered of an event. */
interface Passages {
  each(haystack: Haystack, end: number, visit: (passage: string) => void): void;
  isQuote(event: Evidence, passage: string): boolean;
}

const TEXT: Passages = { each: eachPassage, isQuote: (event, passage) => contains(event, fold(passage)) };

const objectsLike = (proposed: Pairs): Passages => ({
  each({ view, isJson }, end, visit) {
    if (isJson) proposed.eachAlike(view, end, (json) => json.length <= MAX_PASSAGE && visit(json));
  },
  isQuote(event, passage) {
    const pairs = Pairs.of(passage);
    return pairs?.find(event) !== undefined && !pairs.areEchoed(event);
  },
});

/**
 * Up to three short, quotable passages that share words with `content`: best first, then the later event's.
 * For a JSON object they are objects with its keys, if there are any, since single pairs would mix records.
 */
export function nearMatches(content: string, evidence: readonly Evidence[]): string[] {
  const pairs = Pairs.of(content);
  const objects = pairs ? nearest(content, evidence, objectsLike(pairs)) : [];
  return objects.length > 0 ? objects : nearest(content, evidence, TEXT);
}

function nearest(content: string, evidence: readonly Evidence[], passages: Passages): string[] {
  const wanted = new Set(queryTerms(content.slice(0, LIMITS.nearMatchLength)));
  const best: Candidate[] = [];
  let left = LIMITS.nearMatchLength;
  for (const event of evidence.toReversed()) {
    if (left <= 0) break;
    // One huge result leaves room for the events before it.
    const end = Math.min(event.haystack.view.length, Math.max(left / 2, MAX_PASSAGE));
    left -= end;
    passages.each(event.haystack, end, (passage: string): void => {
      const terms = indexTerms(passage);
      const hits = terms.filter((term: string): boolean => wanted.has(term));
      if (hits.length === 0) return;
      const shared = new Set(hits).size;
      if (shared < MIN_SHARE * Math.min(wanted.size, terms.length)) return;
      const score = shared + shared / (terms.length + 1);
      if (score <= (best[MAX_CANDIDATES - 1]?.score ?? 0)) return;
      const twins = best.filter((other: Candidate): boolean => other.passage === passage);
      if (twins.length >= MAX_TWINS || twins.at(-1)?.evidence === event) return;
      best.push({ passage, score, evidence: event });
      best.sort((a: Candidate, b: Candidate): number => b.score - a.score).splice(MAX_CANDIDATES);
    });
  }
  const matches = new Map<string, string>();
  for (const { passage, evidence: event } of best) {
    const folded = fold(passage);
    if (matches.size < MAX_MATCHES && !matches.has(folded) && passages.isQuote(event, passage))
      matches.set(folded, passage);
  }
  return [...matches.values()];
}
