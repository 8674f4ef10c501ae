import { encodeTerms, rank, rarity, roughOrder } from "../../core/ranking.js";
import { queryTerms } from "../../core/text/terms.js";
import { type Reader, yieldToEventLoop } from "../../store/database.js";
import { findPostings, type Match, readCandidates } from "../../store/queries/search.js";
import { allOf, type Query } from "../../store/sql.js";

const TERMS_USED = 64;
const RERANKED = 60;

/** Reads those of the ids that may be returned. `isMatch` is for a candidate whose terms are not the indexed ones. */
export type CandidateReader = (ids: number[], isMatch: (candidate: Match) => boolean) => Promise<Match[]>;

export interface Search {
  query: string;
  /** A condition on the scope and owner of `m`. */
  partitions: Query;
  /** Any other condition on `m`, or a reader that applies its own, the partitions included. */
  condition: Query | CandidateReader;
  limit: number;
  /** Count equal texts, and the witnesses of one fact, once. */
  distinct?: boolean;
}

/** What two memories share if they are shown as one. */
export const identityOf = ({ fact, digest }: { fact: number | null; digest: string | null }): string | number | null =>
  fact ?? digest;

function take(ids: Iterator<number>, count: number): number[] {
  const taken: number[] = [];
  for (let next = ids.next(); !next.done; next = ids.next()) if (taken.push(next.value) === count) break;
  return taken;
}

/** Of the matches with one identity, the best, or else the best that has an authority. */
function onceEach(ranked: readonly Match[], identify: (match: Match) => unknown): Match[] {
  const chosen = new Map<unknown, Match>();
  for (const match of ranked) {
    const shown = chosen.get(identify(match));
    if (!shown || (shown.authority === "note" && match.authority !== "note")) chosen.set(identify(match), match);
  }
  return [...chosen.values()];
}

/** The best matches, best first. The index gives a rough order, and only its top is scored in full. */
export async function searchMemories(
  reader: Reader,
  { query, partitions, condition, limit, distinct }: Search,
): Promise<Match[]> {
  // Of a very long query, the longer words are the likelier to be rare.
  const terms = queryTerms(query)
    .sort((a, b) => b.length - a.length)
    .slice(0, TERMS_USED);
  if (terms.length === 0) return [];
  const codes = terms.map((term) => encodeTerms([term]));
  const { lists, total } = await findPostings(
    reader,
    partitions,
    codes.map((code) => code.trimEnd()),
  );
  const weights = lists.map((ids) => rarity(ids.length, total));

  const isMatch = ({ terms: held }: Match): boolean => codes.some((code) => held.includes(code));
  const read: CandidateReader =
    typeof condition === "function" ? condition : (ids) => readCandidates(reader, ids, allOf(partitions, condition));

  const order = roughOrder(lists, weights);
  const candidates: Match[] = [];
  const found = new Set<unknown>();
  for (let size = Math.max(RERANKED, 2 * limit); ; size = Math.min(4 * size, 10_000)) {
    const ids = take(order, size);
    for (const match of ids.length > 0 ? await read(ids, isMatch) : []) {
      candidates.push(match);
      found.add(distinct ? identityOf(match) : match.id);
    }
    if (ids.length < size || found.size >= limit) break;
    await yieldToEventLoop();
  }
  const ranked = rank(candidates, codes, weights);
  if (!distinct) return onceEach(ranked, ({ id }) => id).slice(0, limit);
  const facts = onceEach(ranked, identityOf);
  return onceEach(facts, ({ digest }) => digest).slice(0, limit);
}
