import type { Citation } from "./citations.js";
import { addToGroup } from "./groups.js";
import { isSameKey } from "./keys.js";
import { cutEverywhere, cutWords, type Withdrawn } from "./text/cut.js";
import { Phrase } from "./text/phrases.js";
import { STOP_WORDS } from "./text/stop-words.js";
import { indexTerms } from "./text/terms.js";

// What the erasure of one memory means for the memories that stay.

export interface Words {
  content: string;
  excerpt: string;
}

export interface Keyed extends Words {
  key: string | null;
}

const wordsOf = (text: string): string => new Phrase(text).joined;
const holds = (outer: string, inner: string): boolean => wordsOf(outer).includes(wordsOf(inner));
const hasWords = (text: string): boolean => new Phrase(text).words.length > 0;

/**
 * Whether two memories state one fact. Equal content is not enough, since one sentence can be quoted for two facts.
 * Nor is an equal excerpt: "Leeds" can be where the user lives, or where their sister does.
 */
export function isCopy(a: Keyed, b: Keyed): boolean {
  const [contentA, contentB] = [wordsOf(a.content), wordsOf(b.content)];
  const [excerptA, excerptB] = [wordsOf(a.excerpt), wordsOf(b.excerpt)];
  const bothKeyed = a.key !== null && b.key !== null;
  if (excerptA === excerptB)
    return contentA === contentB || contentA === excerptA || contentB === excerptB || isSameKey(a.key, b.key);
  const nested = excerptA.includes(excerptB) || excerptB.includes(excerptA);
  return contentA === contentB && nested && !(bothKeyed && !isSameKey(a.key, b.key));
}

/** Whether a copy was quoted for more than the other memory, which may be another fact. It is then cut, not destroyed. */
export function saysMore(copy: Keyed, other: Keyed): boolean {
  if (isSameKey(copy.key, other.key)) return false;
  const rest = new Phrase(cutEverywhere(copy.excerpt, [other.excerpt]));
  return holds(copy.excerpt, other.excerpt) && rest.words.some((word) => !STOP_WORDS.has(word));
}

export interface Redacted extends Words {
  /** An untrusted context chose words from within a sentence, and they may have been its "not". */
  doubtful: boolean;
}

/**
 * A quote without the words of erased quotes. Its own excerpt is spared, unless that holds a whole erased excerpt.
 * `undefined` if nothing of its excerpt is left.
 */
export function redactQuote(quote: Words, erased: readonly (Words & Withdrawn)[]): Redacted | undefined {
  const inside = erased.filter(({ excerpt }) => hasWords(excerpt) && holds(quote.excerpt, excerpt));
  const beside = erased.filter((each) => !inside.includes(each));
  const safelyCut = cutWords(quote, beside);
  const fullyCut = cutWords(
    { content: safelyCut, excerpt: quote.excerpt },
    beside.map(({ excerpt }) => ({ excerpt, trusted: true })),
  );
  const excerpts = inside.map(({ excerpt }) => excerpt);
  const excerpt = cutEverywhere(quote.excerpt, excerpts);
  if (inside.length > 0 && !hasWords(excerpt)) return undefined;
  const partOfSentence = inside.some((each) => !each.trusted && !holds(each.excerpt, each.content));
  return { content: cutEverywhere(fullyCut, excerpts), excerpt, doubtful: partOfSentence || fullyCut !== safelyCut };
}

/** Models begin most notes with "The user", which says nothing of what a note is about. */
const SUBJECT = new Set(indexTerms("user"));
const topicOf = (text: string): Set<string> => new Set(indexTerms(text).filter((term) => !SUBJECT.has(term)));

/** A test of whether a text holds this share of the search terms of any of these. */
export function resemblanceTo(erased: readonly string[], share = 0.5): (text: string) => boolean {
  const topicsByTerm = new Map<string, Set<string>[]>();
  for (const topic of [...new Set(erased)].map(topicOf))
    for (const term of topic) addToGroup(topicsByTerm, term, topic);
  return (text) => {
    const shared = new Map<Set<string>, number>();
    for (const term of topicOf(text)) {
      for (const topic of topicsByTerm.get(term) ?? []) {
        const count = (shared.get(topic) ?? 0) + 1;
        if (count >= share * topic.size) return true;
        shared.set(topic, count);
      }
    }
    return false;
  };
}

/** A learnt fact's evidence without the erased words of each message. */
export const redactEvidence = (citations: readonly Citation[], erasedFrom: (message: number) => string[]): Citation[] =>
  citations.map(({ message, quote }) => ({ message, quote: cutEverywhere(quote, erasedFrom(message)) }));

/** Whether a learnt fact rests on nothing but words that this quote was made for. */
export const restsOn = (citations: readonly Citation[], excerpt: string): boolean =>
  citations.length > 0 && citations.every(({ quote }) => hasWords(quote) && holds(excerpt, quote));

/** Whether a quote was made for a part of a learnt fact's evidence, and says nothing that the fact does not. */
export const isPartOf = (excerpt: string, fact: string, citations: readonly Citation[]): boolean =>
  citations.some(({ quote }) => holds(quote, excerpt)) && resemblanceTo([excerpt], 1)(fact);
