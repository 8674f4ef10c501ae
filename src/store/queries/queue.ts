import type { Hold } from "../../core/vocabulary.js";
import { column, inBatches, type Reader } from "../database.js";
import { allOf, equals, type Query, sql } from "../sql.js";
import type { Transaction } from "../transaction.js";
import { partitionsUnder } from "./memories.js";

/** The times that say what is still waiting. */
export interface QueueClock {
  /** Anything queued at or before this has expired. */
  cutoff: number;
  /** When memories that observe mode marked joined the queue. `null` while it is still on. */
  enforcingSince: number | null;
}

export interface QueueFilter {
  scopes?: readonly string[];
  source?: string;
  before?: number;
}

const HELD = sql`#memory m JOIN #node n ON n.id = m.id`;

const queuedAt = ({ enforcingSince }: QueueClock): Query =>
  sql`(CASE WHEN m.hold = 'observed' AND n.seen < ${enforcingSince ?? 0} THEN ${enforcingSince ?? 0} ELSE COALESCE(n.held_at, n.seen) END)`;

const undecided = ({ enforcingSince }: QueueClock): Query =>
  enforcingSince === null
    ? sql`m.hold = 'pending' AND m.erased = 0`
    : sql`m.hold IN ('pending', 'observed') AND m.erased = 0`;

const waiting = (clock: QueueClock, { scopes, source, before }: QueueFilter): Query =>
  allOf(
    undecided(clock),
    sql`${queuedAt(clock)} > ${clock.cutoff}`,
    sql`NOT EXISTS (SELECT 1 FROM #revocation h WHERE h.node = m.id)`,
    partitionsUnder(scopes),
    equals(sql`m.source`, source),
    before !== undefined && sql`m.id + 0 < ${before}`,
  );

export const readQueueGroups = (
  reader: Reader,
  clock: QueueClock,
  filter: QueueFilter,
): Promise<[source: string, count: number, oldest: number][]> =>
  reader.tuples(
    sql`SELECT m.source, COUNT(*), MIN(${queuedAt(clock)}) FROM ${HELD} WHERE ${waiting(clock, filter)} GROUP BY m.source`,
  );

/** Newest first. */
export const readWaiting = (
  reader: Reader,
  clock: QueueClock,
  filter: QueueFilter,
  limit = 2 ** 31,
): Promise<number[]> =>
  column(reader, sql`SELECT m.id FROM ${HELD} WHERE ${waiting(clock, filter)} ORDER BY m.id + 0 DESC LIMIT ${limit}`);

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
