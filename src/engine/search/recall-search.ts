import type { Matched } from "../../api/memories.js";
import { holdsWord, soughtWords } from "../../core/bm25.js";
import { groupBy } from "../../core/groups.js";
import type { IdSet } from "../../core/id-set.js";
import { NEIGHBOUR_REACH, type Question, relevant, type Scored } from "../../core/relevance.js";
import { type Period, periodIn } from "../../core/text/period.js";
import { arranged } from "../../core/variety.js";
import type { Similarities } from "../../core/vectors.js";
import { IS_NOT_PROVISIONAL, IS_PROVISIONAL } from "../../store/queries/memories.js";
import { listNewest, type Match, readNeighbours, writtenIn } from "../../store/queries/search.js";
import type { Session } from "../../store/session.js";
import { allOf, type Query } from "../../store/sql.js";
import { type CandidateReader, Candidates, identityOf } from "./candidates.js";
import { type Lookup, onlyNotes, withoutNotes } from "./tiers.js";
import { lookUpWords } from "./words.js";

/** The best few hits have their neighbours scored too, however low those are in the rough order. */
const HITS_WITH_NEIGHBOURS = 5;

export interface RecallSearch {
  query: string;
  /** A condition on the scope and owner of `m`. */
  partitions: Query;
  /** What the caller has narrowed the search by. A query with no subject then lists the newest. */
  filter: Query | undefined;
  /** Reads the candidates that may be recalled and meet a further condition. `isMatch` sees them as they are shown. */
  readerFor(condition: Query, isMatch: (candidate: Match) => boolean): CandidateReader;
  limit: number;
  /** Count equal texts, and the witnesses of one fact, once. */
  distinct: boolean;
  explain: boolean;
  /** The provisional notes of these partitions. */
  provisional: IdSet;
}

export interface Ranked {
  id: number;
  matched: Matched;
  /** Of a long memory that matched by meaning, the nearest part. */
  part?: number;
}

export const foundBy = (id: number, by: Matched["by"][number]): Ranked => ({ id, matched: { by: [by], words: [] } });

function explained({ candidate, words, similar, inPeriod, scores }: Scored<Match>, withScores: boolean): Ranked {
  const matched: Matched = { by: [], words: words.map(({ written }) => written) };
  const isSuccessor = candidate.matched_id !== candidate.id;
  if (words.length > 0) matched.by.push("words");
  if (similar) matched.by.push("meaning");
  if (inPeriod) matched.by.push("time");
  if (isSuccessor) matched.by.push("older-value");
  if (withScores) matched.scores = { ...scores, ...(similar && { similarity: similar.similarity }) };
  return { id: candidate.id, matched, part: isSuccessor ? undefined : similar?.part };
}

const identifierFor = ({ distinct }: RecallSearch): ((match: Match) => unknown) =>
  distinct ? identityOf : ({ id }) => id;

/** Of the matches with one identity, the best, or else the best that has an authority. */
function onceEach<T extends { candidate: Match }>(ranked: readonly T[], identify: (match: Match) => unknown): T[] {
  const chosen = new Map<unknown, T>();
  for (const each of ranked) {
    const { candidate } = each;
    const shown = chosen.get(identify(candidate)) ?? each;
    const hasMoreAuthority = shown.candidate.authority === "note" && candidate.authority !== "note";
    chosen.set(identify(candidate), hasMoreAuthority ? { ...shown, candidate } : shown);
  }
  return [...chosen.values()];
}

/** Values that cannot hide one another all stay live, so a key could fill the limit with them. They count as one. */
const subjectFor =
  (search: RecallSearch) =>
  (match: Match): unknown =>
    search.distinct && match.key_digest !== null && match.key_is_trusted === 0
      ? match.key_digest
      : identifierFor(search)(match);

/** The best match of each subject first, and then the rest. */
function subjectsFirst<T extends { candidate: Match }>(ranked: readonly T[], search: RecallSearch): T[] {
  const subjectOf = subjectFor(search);
  const groups = groupBy(ranked, ({ candidate }) => subjectOf(candidate));
  const best = new Set([...groups.values()].map(([first]) => first));
  return [...ranked.filter((each) => best.has(each)), ...ranked.filter((each) => !best.has(each))];
}

function distinctAmong<T extends { candidate: Match }>(ranked: readonly T[], search: RecallSearch): T[] {
  const facts = onceEach(ranked, identifierFor(search));
  return search.distinct ? onceEach(facts, ({ digest }) => digest) : facts;
}

/** "The dentist last week" has a subject, and "What did I say last week?" has none. */
const hasSubject = (text: string): boolean => soughtWords(text).some(({ everyday }) => !everyday);

/** "OK, thanks" is faintly near to anything, and asks for nothing. */
const isSmallTalk = (text: string): boolean => !text.includes("?") && !hasSubject(text);

function nearestFirst(meaning: Similarities | undefined): Iterator<number> {
  const sorted = [...(meaning?.found ?? [])].sort((a, b) => b[1].similarity - a[1].similarity || b[0] - a[0]);
  return sorted.map(([id]) => id).values();
}

async function lookUp({ store, embeddings }: Session, search: RecallSearch, text: string): Promise<Lookup> {
  const { partitions, provisional } = search;
  const [index, meaning] = await Promise.all([
    lookUpWords(store.reader, partitions, text),
    embeddings && !isSmallTalk(text)
      ? embeddings.similarTo(text, partitions, { uncounted: provisional.size })
      : undefined,
  ]);
  return { index, meaning };
}

/** The indexes give rough orders, and only their tops are scored in full. */
async function bestMatches(
  session: Session,
  search: RecallSearch,
  { index, meaning }: Lookup,
  period?: Period,
): Promise<Ranked[]> {
  const { reader } = session.store;
  const question: Question = { words: index.words, total: index.total, meaning, period };
  const isNear = (id: number): boolean => meaning?.found.has(id) === true;
  const isMatch = ({ id, terms }: Match): boolean => isNear(id) || index.words.some((word) => holdsWord(terms, word));
  const read = search.readerFor(allOf(), isMatch);

  const candidates = new Candidates(search.limit, subjectFor(search));
  if (period)
    await candidates.addBest([index.order(), nearestFirst(meaning)], search.readerFor(writtenIn(period), isMatch));
  await candidates.addBest([index.order(), nearestFirst(meaning)], read);
  let ranked = relevant(candidates.matches, question);
  if (candidates.partial && ranked.length > 0) {
    const best = ranked.slice(0, HITS_WITH_NEIGHBOURS).map(({ candidate }) => candidate.matched_id);
    const neighbours = (await readNeighbours(reader, best, NEIGHBOUR_REACH)).filter(
      (id) => isNear(id) || index.has(id),
    );
    if ((await candidates.add(neighbours, read)).length > 0) ranked = relevant(candidates.matches, question);
  }
  return subjectsFirst(arranged(distinctAmong(ranked, search)), search).map((scored) =>
    explained(scored, search.explain),
  );
}

async function newest({ store }: Session, search: RecallSearch, period?: Period): Promise<Ranked[]> {
  const within = writtenIn(period ?? {});
  const ids = await listNewest(store.reader, search.partitions, allOf(search.filter, within));
  const candidates = new Candidates(search.limit, subjectFor(search));
  await candidates.addBest(
    [ids.values()],
    search.readerFor(within, () => true),
  );
  const sorted = candidates.matches.sort((a, b) => b.at - a.at || b.id - a.id).map((candidate) => ({ candidate }));
  return subjectsFirst(distinctAmong(sorted, search), search).map(({ candidate }) =>
    foundBy(candidate.id, period ? "time" : "filter"),
  );
}

/**
 * What an agent should be shown, best first: by words, by meaning, and by the time that the query names. Provisional
 * notes take the places that are left.
 */
export async function searchForRecall(session: Session, search: RecallSearch): Promise<Ranked[]> {
  const { query, filter, provisional } = search;
  const isBlank = query.trim() === "";
  if (isBlank && !filter) return [];
  const period = periodIn(query, session.store.clock());
  const onlyTime = period !== undefined && !hasSubject(period.rest);
  const text = period?.relative ? period.rest : query;
  const lookup = isBlank || (onlyTime && period.relative) ? undefined : await lookUp(session, search, text);

  async function rank(kind: Query, ofKind: Lookup | undefined, limit: number): Promise<Ranked[]> {
    const narrowed: RecallSearch = {
      ...search,
      limit,
      readerFor: (condition, isMatch) => search.readerFor(allOf(kind, condition), isMatch),
    };
    const matches = ofKind ? await bestMatches(session, narrowed, ofKind, period) : [];
    const found = new Set(matches.map(({ id }) => id));
    const listed = isBlank || onlyTime ? await newest(session, narrowed, period) : [];
    return [...matches, ...listed.filter(({ id }) => !found.has(id))].slice(0, limit);
  }

  const first = await rank(IS_NOT_PROVISIONAL, lookup && withoutNotes(lookup, provisional), search.limit);
  const left = search.limit - first.length;
  if (left === 0 || provisional.size === 0) return first;
  return [...first, ...(await rank(IS_PROVISIONAL, lookup && onlyNotes(lookup, provisional), left))];
}
