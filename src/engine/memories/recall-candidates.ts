import { termsOf } from "../../core/ranking.js";
import { fold } from "../../core/text/fold.js";
import { isRecalled } from "../../core/vocabulary.js";
import { IS_RECALLED_OR_HISTORY, readMemories } from "../../store/queries/memories.js";
import type { Rules } from "../../store/queries/rules.js";
import { type Match, readCandidates } from "../../store/queries/search.js";
import { readLiveReplacements, readNewestValues } from "../../store/queries/successors.js";
import { allOf, type Query } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import type { CandidateReader } from "../search/candidates.js";
import { ExhaustedKeys } from "./recall-keys.js";
import { contentWithout, needsNarrowing, readOtherQuotes } from "./shown.js";
import { textDigest } from "./writes.js";

/** A search asks for more candidates than this at once when its first ones were of little use. */
const LONG_BATCH = 100;

const isSuperseded = ({ status }: Match): boolean => status === "superseded";
const eventsOf = (matches: Match[]): number[] => matches.flatMap(({ widened_from }) => widened_from ?? []);
const idsOf = (matches: Match[]): number[] => matches.map(({ id }) => id);

/**
 * The index holds a quote as it is stored, so each is judged again by what is shown of it. An older value is judged
 * without its current neighbours too, since their words say nothing about its successor.
 */
async function withShownTerms(store: Store, rules: Rules, matches: Match[]): Promise<Match[]> {
  const quotes = await readOtherQuotes(store.reader, eventsOf(matches), eventsOf(matches.filter(isSuperseded)));
  const cutFrom = (match: Match): ReturnType<typeof quotes.get> =>
    quotes
      .get(match.widened_from ?? 0)
      ?.filter(({ id, withdrawn }) => id !== match.id && (withdrawn || isSuperseded(match)));
  const changed = matches.filter(
    (match) => match.widened_from !== null && (needsNarrowing(match) || cutFrom(match)?.length),
  );
  const memories = new Map((await readMemories(store.reader, idsOf(changed))).map((memory) => [memory.id, memory]));
  return matches.map((match) => {
    const memory = memories.get(match.id);
    const content = memory && contentWithout(memory, cutFrom(match) ?? [], rules);
    if (!memory || !content || content === memory.content) return match;
    return { ...match, terms: termsOf(content, memory.key), digest: textDigest(store, fold(content)) };
  });
}

/** Each superseded match as its live successor, ranked by the words that matched. One without a successor is left out. */
async function asSuccessors(store: Store, rules: Rules, old: Match[], condition: Query): Promise<Match[]> {
  if (old.length === 0) return [];
  const { reader } = store;
  const oneForEachKey = new Map(old.flatMap(({ key_digest, id }) => (key_digest === null ? [] : [[key_digest, id]])));
  const newest = await readNewestValues(reader, [...oneForEachKey.values()], condition, 1);
  const latestOf = ({ id, key_digest }: Match): number =>
    newest.get(oneForEachKey.get(key_digest ?? "") ?? 0)?.[0] ?? id;
  const read = (ids: number[]): Promise<Match[]> => readCandidates(reader, [...new Set(ids)], condition);
  const current = (await read([...newest.values()].flat())).filter(({ status }) => status === "live");
  const currentIds = new Set(idsOf(current));
  const ended = old.map(latestOf).filter((id) => !currentIds.has(id));
  const replacements = await readLiveReplacements(reader, [...new Set(ended)]);
  const successorOf = (match: Match): number => replacements.get(latestOf(match)) ?? latestOf(match);
  const successors = [...current, ...(await read([...replacements.values()]))];
  const byId = new Map((await withShownTerms(store, rules, successors)).map((match) => [match.id, match]));
  return old.flatMap((match) => {
    const successor = byId.get(successorOf(match));
    return successor
      ? [{ ...successor, matched_id: match.id, conv: match.conv, seq: match.seq, terms: match.terms }]
      : [];
  });
}

export interface Wanted {
  condition: Query;
  /** Whether superseded and expired memories are candidates themselves. */
  history: boolean;
  limit: number;
  /** Judges a candidate by what is shown of it. */
  isMatch(candidate: Match): boolean;
}

/** The candidates of one recall: live memories that meet the condition, found by their own text or an older value's. */
export function recallCandidates(store: Store, rules: Rules, wanted: Wanted): CandidateReader {
  const { condition, history, limit, isMatch } = wanted;
  const exhausted = new ExhaustedKeys(store.reader, limit);
  return async (ids) => {
    const isLong = ids.length > LONG_BATCH;
    const rows = await readCandidates(
      store.reader,
      isLong ? await exhausted.without(ids) : ids,
      allOf(exhausted.isUnfollowed, condition, isLong && IS_RECALLED_OR_HISTORY),
    );
    const standing = rows.filter(
      (row) => isRecalled(row.status) || isSuperseded(row) || (history && row.status === "expired"),
    );
    const matches = (await withShownTerms(store, rules, standing)).filter(isMatch);
    const old = matches.filter(isSuperseded);
    const successors = await asSuccessors(store, rules, old, condition);
    exhausted.addMatches(matches);
    if (history) return [...matches, ...successors];
    exhausted.addFollowed(old);
    return [...matches.filter((match) => !isSuperseded(match)), ...successors];
  };
}
