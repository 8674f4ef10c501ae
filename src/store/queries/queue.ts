import type { Hold } from "../../core/vocabulary.js";
import { column, inBatches, type Reader } from "../database.js";
import { allOf, equals, limitTo, type Query, sql, usuallyTrue } from "../sql.js";
import type { Transaction } from "../transaction.js";
import { partitionsUnder, readDigests } from "./memories.js";
import { isProvisionalEqual } from "./provisional.js";

/** The times that say what is still waiting. */
export interface QueueClock {
  /** Anything queued at or before this has expired. */
  cutoff: number;
  /** When memories that observe mode marked joined the queue. `null` while it is still on. */
  enforcingSince: number | null;
  /** Makes it the list of provisional notes, which a reviewer may decide and need not. */
  provisional?: true;
}

export interface QueueFilter {
  scopes?: readonly string[];
  source?: string;
  /** The newest id that counts as having arrived. */
  through?: number;
  /** Where a page starts. */
  before?: number;
  /** Only what has waited since this time or longer. */
  queuedBy?: number;
}

/** The aliases of a memory and of its node. */
interface Aliases {
  m: Query;
  n: Query;
}

const ITEM: Aliases = { m: sql`m`, n: sql`n` };
const OTHER: Aliases = { m: sql`other`, n: sql`other_node` };

const held = ({ m, n }: Aliases): Query => sql`#memory ${m} JOIN #node ${n} ON ${n}.id = ${m}.id`;
const HELD = held(ITEM);

const queuedAt = ({ enforcingSince }: QueueClock, { m, n } = ITEM): Query => sql`(CASE
  WHEN ${m}.hold = 'observed' AND ${n}.seen < ${enforcingSince ?? 0} THEN ${enforcingSince ?? 0}
  ELSE COALESCE(${n}.held_at, ${n}.seen) END)`;

function undecided({ enforcingSince, provisional }: QueueClock, { m } = ITEM): Query {
  if (provisional) return sql`${m}.hold = 'provisional' AND ${m}.erased = 0`;
  return enforcingSince === null
    ? sql`${m}.hold = 'pending' AND ${m}.erased = 0`
    : sql`${m}.hold IN ('pending', 'observed') AND ${m}.erased = 0`;
}

const isWaiting = (clock: QueueClock, row: Aliases): Query =>
  allOf(
    undecided(clock, row),
    sql`${queuedAt(clock, row)} > ${clock.cutoff}`,
    sql`NOT EXISTS (SELECT 1 FROM #revocation h WHERE h.node = ${row.m}.id)`,
  );

/**
 * For a memory that is looked up by its digest. When the queue has grown since PostgreSQL took its statistics, it would
 * otherwise walk the index of the hold, which it takes to be empty, once for each item.
 */
const otherIsWaiting = (clock: QueueClock): Query =>
  sql`other.hold IS NOT NULL AND ${usuallyTrue(isWaiting(clock, OTHER))}`;

/** For a query that has `m` without its node. */
export const waitsForReview = (clock: QueueClock): Query =>
  sql`EXISTS (SELECT 1 FROM #node n WHERE n.id = m.id AND ${isWaiting(clock, ITEM)})`;

const matching = ({ scopes, source, through, before }: QueueFilter): Query =>
  allOf(
    partitionsUnder(scopes),
    equals(sql`m.source`, source),
    through !== undefined && sql`m.id + 0 <= ${through}`,
    before !== undefined && sql`m.id + 0 < ${before}`,
  );

const waiting = (clock: QueueClock, filter: QueueFilter): Query =>
  allOf(
    isWaiting(clock, ITEM),
    matching(filter),
    filter.queuedBy !== undefined && sql`${queuedAt(clock)} <= ${filter.queuedBy}`,
  );

/**
 * Whether a decision on `seen` covers `copy`: the same text for the same readers, from the same source. The text is
 * compared exactly, since a digest ignores invisible characters. A later value under a key could hide more, so it waits.
 */
const standsFor = (seen: Query, copy: Query): Query => sql`
  ${seen}.digest = ${copy}.digest AND ${seen}.owner = ${copy}.owner AND ${seen}.scope = ${copy}.scope
  AND ${seen}.source = ${copy}.source AND ${seen}.authority = ${copy}.authority AND ${seen}.origin = ${copy}.origin
  AND COALESCE(${seen}.expires, 0) = COALESCE(${copy}.expires, 0)
  AND COALESCE(${seen}.key_digest, '') = COALESCE(${copy}.key_digest, '')
  AND (${seen}.key_digest IS NULL OR ${seen}.at >= ${copy}.at)
  AND (SELECT content FROM #memory_text WHERE id = ${seen}.id) = (SELECT content FROM #memory_text WHERE id = ${copy}.id)
  AND COALESCE(${seen}.excerpt_digest, '') = COALESCE(${copy}.excerpt_digest, '')`;

/** Equal memories are one item, under the id of the newest. */
const isItem = (clock: QueueClock, filter: QueueFilter): Query => sql`${waiting(clock, filter)} AND NOT EXISTS (
  SELECT 1 FROM ${held(OTHER)}
  WHERE other.id > m.id AND other.id + 0 <= ${filter.through ?? Number.MAX_SAFE_INTEGER}
    AND ${standsFor(OTHER.m, ITEM.m)} AND ${otherIsWaiting(clock)})`;

export const readQueueGroups = (
  reader: Reader,
  clock: QueueClock,
  filter: QueueFilter,
): Promise<[source: string, count: number, oldest: number][]> =>
  reader.tuples(
    sql`SELECT m.source, COUNT(*), MIN(${queuedAt(clock)}) FROM ${HELD} WHERE ${isItem(clock, filter)} GROUP BY m.source`,
  );

/** For each source, the items and all their copies. */
export const tallyWaiting = (
  reader: Reader,
  clock: QueueClock,
  filter: QueueFilter,
): Promise<[source: string, count: number, sumOfIds: number, newest: number][]> =>
  reader.tuples(
    sql`SELECT m.source, COUNT(*), SUM(m.id), MAX(m.id) FROM ${HELD} WHERE ${waiting(clock, filter)} GROUP BY m.source`,
  );

/** For each source, the provisional notes that a rejection of all its waiting memories withdraws. */
export const countProvisionalEqualsBySource = (
  reader: Reader,
  clock: QueueClock,
  filter: QueueFilter,
): Promise<[source: string, count: number][]> =>
  reader.tuples(sql`
    SELECT given.source, SUM((SELECT COUNT(*) FROM #memory other WHERE ${isProvisionalEqual(OTHER.m, sql`given`)}))
    FROM (SELECT DISTINCT m.source, m.digest, m.owner, m.scope FROM ${HELD} WHERE ${waiting(clock, filter)}) given
    GROUP BY given.source`);

/** Those of these memories that the filter matches, whether or not they still wait. */
export const readHeldAmong = (reader: Reader, filter: QueueFilter, ids: readonly number[]): Promise<number[]> =>
  inBatches(ids, (batch) =>
    column(reader, sql`SELECT m.id FROM #memory m WHERE m.id IN ${batch} AND ${matching(filter)}`),
  );

/** Newest first. */
export const readItems = (reader: Reader, clock: QueueClock, filter: QueueFilter, limit: number): Promise<number[]> =>
  column(reader, sql`SELECT m.id FROM ${HELD} WHERE ${isItem(clock, filter)} ORDER BY m.id + 0 DESC ${limitTo(limit)}`);

/** The items and all their copies. */
export const readWaiting = (reader: Reader, clock: QueueClock, filter: QueueFilter): Promise<number[]> =>
  column(reader, sql`SELECT m.id FROM ${HELD} WHERE ${waiting(clock, filter)}`);

const isCopy = (clock: QueueClock): Query =>
  sql`m.hold IS NOT NULL AND ${standsFor(ITEM.m, OTHER.m)} AND ${otherIsWaiting(clock)}`;

/** How many earlier waiting memories each of these items stands for. */
export const countHeldCopies = async (reader: Reader, clock: QueueClock, ids: number[]): Promise<Map<number, number>> =>
  new Map(
    await reader.tuples<[number, number]>(sql`
      SELECT m.id, (SELECT COUNT(*) FROM ${held(OTHER)} WHERE other.id < m.id AND ${isCopy(clock)})
      FROM #memory m WHERE m.id IN ${ids}`),
  );

/** The other waiting memories that a decision on these covers. With `earlier`, none that came after its item. */
export const readWaitingCopies = async (
  reader: Reader,
  clock: QueueClock,
  ids: number[],
  { earlier }: { earlier: boolean },
): Promise<number[]> =>
  column(
    reader,
    sql`
    SELECT other.id FROM ${held(OTHER)}
    WHERE other.digest IN ${await readDigests(reader, ids)} AND other.hold IS NOT NULL
      AND NOT (other.id IN ${ids}) AND EXISTS (
        SELECT 1 FROM #memory m WHERE m.id + 0 IN ${ids} AND ${allOf(isCopy(clock), earlier && sql`other.id < m.id + 0`)})`,
  );

export const readOverdue = (reader: Reader, clock: QueueClock): Promise<number[]> =>
  column(reader, sql`SELECT m.id FROM ${HELD} WHERE ${undecided(clock)} AND ${queuedAt(clock)} <= ${clock.cutoff}`);

/** Each conversation with items that wait for review: the id of the `newest`, and `since` when the oldest has waited. */
export const underReview = (clock: QueueClock, now: number): Query => sql`
  SELECT conv, MAX(id) AS newest, MIN(seen) AS since FROM (
    SELECT n.conv, n.id, n.seen FROM ${HELD} WHERE ${undecided(clock)} AND ${queuedAt(clock)} > ${clock.cutoff}
    UNION ALL SELECT n.conv, n.id, n.seen FROM #plan p JOIN #node n ON n.id = p.id
    WHERE p.expires > ${now} AND p.state = 'needs_review') items GROUP BY conv`;

export async function setHold(tx: Transaction, ids: readonly number[], hold: Hold): Promise<void> {
  await inBatches(ids, (batch) => tx.run(sql`UPDATE #memory SET hold = ${hold} WHERE id IN ${batch}`).then(() => []));
}
