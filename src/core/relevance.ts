import { bm25, holdsWord, type WeighedWord } from "./bm25.js";
import { termCount } from "./ranking.js";
import type { Period } from "./text/period.js";
import type { Similar, Similarities } from "./vectors.js";

export interface Candidate {
  id: number;
  /** The memory whose words or meaning matched: itself, or an older value that it replaced. */
  matched_id: number;
  conv: number;
  /** Its position among the memories of its conversation. */
  seq: number;
  at: number;
  terms: string;
}

export interface Question {
  words: readonly WeighedWord[];
  /** How many memories were searched. */
  total: number;
  meaning: Similarities | undefined;
  period: Period | undefined;
}

export interface Scores {
  /** From 0 to 1, where 1 is the best BM25 score of this search. */
  words: number;
  /** From 0, at the floor, to `MEANING_WEIGHT`. */
  meaning: number;
  /** What the matches near it in its conversation add. */
  context: number;
  total: number;
}

export interface Scored<T> {
  candidate: T;
  words: WeighedWord[];
  similar: Similar | undefined;
  inPeriod: boolean;
  scores: Scores;
}

const MEANING_WEIGHT = 0.7;
/** What a memory takes of the score of the one so many places on. An answer follows its question, in other words. */
const NEIGHBOUR_SHARES: readonly [offset: number, share: number][] = [
  [-2, 0.2],
  [-1, 0.4],
  [1, 0.2],
  [2, 0.2],
];
export const NEIGHBOUR_REACH = 2;
/** What it takes of the best score in its conversation. */
const CONVERSATION_SHARE = 0.25;
const PERIOD_FACTOR = 2;

/** In fewer memories than this, that a word is missing says nothing about the query. */
const LARGE_SCOPE = 100;
/** In a memory of so few terms, any one of them is its subject. */
const SHORT_MEMORY = 8;

/** Whether most of the query's telling words occur nowhere, although there are many memories. */
function isOffTopic({ words, total }: Question): boolean {
  const telling = words.filter(({ everyday }) => !everyday);
  const missing = telling.filter(({ holders }) => holders === 0).length;
  return total >= LARGE_SCOPE && missing > 0 && 2 * missing >= telling.length;
}

/** The floor on relevance by words. */
function sharesEnough({ candidate, words }: Scored<Candidate>, asked: number, offTopic: boolean): boolean {
  const sharesHalf = words.length > 0 && 2 * words.length >= asked;
  const [first, second] = words.filter(({ everyday }) => !everyday);
  if (!first) return sharesHalf && !offTopic;
  if (second || sharesHalf || !offTopic) return true;
  return termCount(candidate.terms) <= SHORT_MEMORY || /\d{3}/.test(first.written);
}

function scoreAlone<T extends Candidate>(candidates: readonly T[], question: Question): Scored<T>[] {
  const { meaning, period } = question;
  const byWords = bm25(
    candidates.map(({ terms }) => terms),
    question.words,
  );
  const bestByWords = byWords.reduce((most, score) => Math.max(most, score), 0) || 1;
  const similar = candidates.map(({ matched_id }) => meaning?.found.get(matched_id));
  const margins = similar.map((each) => (each && meaning ? each.similarity - meaning.floor : 0));
  // A match that barely clears the floor gets little, even if it is the best.
  const widest = margins.reduce((most, margin) => Math.max(most, margin), meaning?.clearMargin ?? 1);
  return candidates.map((candidate, i) => {
    const words = (byWords[i] as number) / bestByWords;
    const byMeaning = (MEANING_WEIGHT * (margins[i] as number)) / widest;
    const inPeriod = period !== undefined && candidate.at >= period.since && candidate.at < period.until;
    return {
      candidate,
      words: question.words.filter((word) => holdsWord(candidate.terms, word)),
      similar: similar[i],
      inPeriod,
      scores: { words, meaning: byMeaning, context: 0, total: (words + byMeaning) * (inPeriod ? PERIOD_FACTOR : 1) },
    };
  });
}

function addContext(scored: readonly Scored<Candidate>[]): void {
  const conversations = new Map<number, { best: number; bySeq: Map<number, number> }>();
  for (const { candidate, scores } of scored) {
    const conversation = conversations.get(candidate.conv) ?? { best: 0, bySeq: new Map() };
    conversation.best = Math.max(conversation.best, scores.total);
    conversation.bySeq.set(candidate.seq, scores.total);
    conversations.set(candidate.conv, conversation);
  }
  for (const { candidate, scores } of scored) {
    const { best, bySeq } = conversations.get(candidate.conv) ?? { best: 0 };
    scores.context = NEIGHBOUR_SHARES.reduce(
      (sum, [offset, share]) => sum + share * (bySeq?.get(candidate.seq + offset) ?? 0),
      CONVERSATION_SHARE * best,
    );
    scores.total += scores.context;
  }
}

export const byScore = (a: Scored<Candidate>, b: Scored<Candidate>): number =>
  b.scores.total - a.scores.total || b.candidate.at - a.candidate.at || b.candidate.id - a.candidate.id;

/** The candidates that clear the floor by words or by meaning, best first. */
export function relevant<T extends Candidate>(candidates: readonly T[], question: Question): Scored<T>[] {
  const scored = scoreAlone(candidates, question);
  addContext(scored);
  const offTopic = isOffTopic(question);
  return scored.filter((each) => each.similar || sharesEnough(each, question.words.length, offTopic)).sort(byScore);
}
