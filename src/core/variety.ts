import { groupBy } from "./groups.js";
import { byScore, type Candidate, type Scored } from "./relevance.js";
import { DAY } from "./time.js";

/** So many hits are put in order with care, whatever the limit, so that a smaller limit gives the first of them. */
const ARRANGED = 10;
const CONSIDERED = 40;
/** The characters of stored terms that are compared. */
const COMPARED = 1024;
/** What a memory loses for each hit before it that has all the same words. */
const REPEAT_PENALTY = 0.5;
/** A memory with this share of another's score, for the same words, answers the query as well. */
const AS_GOOD = 0.6;

type Hit = Scored<Candidate>;

const scoreAlone = ({ scores }: Hit): number => scores.total - scores.context;

/** The square of the cosine of two sets. */
function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared === 0 ? 0 : (shared * shared) / (a.size * b.size);
}

/** Maximal marginal relevance. The best match in its own right comes first, however well the others' neighbours do. */
function varied<T extends Hit>(ranked: readonly T[]): T[] {
  const best = ranked.reduce((a, b) => (scoreAlone(b) > scoreAlone(a) ? b : a));
  const waiting = [...new Set([best, ...ranked.slice(0, CONSIDERED)])].map((hit) => ({
    hit,
    score: hit.scores.total,
    terms: new Set(hit.candidate.terms.slice(0, COMPARED).trimEnd().split(" ")),
  }));
  const chosen: T[] = [];
  for (let next = waiting.shift(); next && chosen.push(next.hit) < ARRANGED; next = waiting.shift()) {
    for (const each of waiting) each.score *= 1 - REPEAT_PENALTY * overlap(each.terms, next.terms);
    waiting.sort((a, b) => b.score - a.score || byScore(a.hit, b.hit));
  }
  return chosen;
}

/** Hits that answer the query equally well swap places, so that the one from the latest day comes first. */
function newerFirst<T extends Hit>(hits: readonly T[]): T[] {
  const dayOf = ({ candidate }: Hit): number => Math.floor(candidate.at / DAY);
  const replacements = new Map<T, T>();
  const alike = groupBy(hits, ({ words, inPeriod }) => `${inPeriod} ${words.map(({ written }) => written)}`);
  for (const group of alike.values()) {
    const best = Math.max(...group.map(scoreAlone));
    const peers = group.filter((hit) => scoreAlone(hit) >= AS_GOOD * best);
    for (const [place, hit] of peers.toSorted((a, b) => dayOf(b) - dayOf(a)).entries())
      replacements.set(peers[place] as T, hit);
  }
  return hits.map((hit) => replacements.get(hit) ?? hit);
}

/** The final order of hits that are ranked by score. */
export function arranged<T extends Hit>(ranked: readonly T[]): T[] {
  return ranked.length < 2 ? [...ranked] : [...new Set([...newerFirst(varied(ranked)), ...ranked])];
}
