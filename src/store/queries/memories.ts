import { basisAfterReview } from "../../core/basis.js";
import { PROVISIONAL_WINDOW } from "../../core/provisional.js";
import { patternRoot } from "../../core/scope.js";
import { ERASURE } from "../../core/selector.js";
import type { SourceClass, Status } from "../../core/vocabulary.js";
import { QUOTE_ORIGINS } from "../../core/vocabulary.js";
import { NOW } from "../clock.js";
import { column, count, inBatches, type Reader } from "../database.js";
import { allOf, anyOf, exists, limitTo, Query, sql, underScopes } from "../sql.js";
import type { MemoryRow } from "../tables.js";
import { contextStart } from "./resets.js";

// A status is never stored. It is read off the incidents, the review, what hides it and the time, so it cannot go stale.

const ERASED = new Query(String(ERASURE));

const admitted = (row: Query): Query =>
  sql`(${row}.hold IS NULL OR ${row}.hold IN ('approved', 'confirmed', 'provisional') OR (${row}.hold = 'observed' AND (SELECT observing FROM #ledger_head) = 1))`;

/** A value that an erasure sent to review goes on hiding the one before it, as an erased value does. */
const mayHide = (row: Query): Query => sql`(${admitted(row)} OR ${row}.rule = 'resembles-erased')`;

/** A key is the model's own choice, so it counts only from a trusted context, or once a person has approved it. */
export const keyIsTrusted = (row: Query): Query => sql`(${row}.trusted_context = 1 OR ${row}.hold = 'approved')`;

/** How things would stand without one incident, or with these memories unable to hide others. */
export interface Supposing {
  without: number;
  disarmed: readonly number[];
}

/** The incidents, as `x`, that had reached the context which proposed a memory. */
export const taintsOf = (row: Query): Query =>
  sql`SELECT 1 FROM #taint x WHERE x.conv = ${row}.conv AND x.node < ${row}.id AND x.incident <> ${ERASED}
    AND x.node >= ${contextStart(sql`${row}.conv`, sql`${row}.id`)}`;

/** Whether a value hides those before it: it was admitted, from a context that is trusted and unrevoked. */
export function hidesOlder(value: Query, supposing?: Supposing): Query {
  const counted = (row: Query): Query => (supposing ? sql`AND ${row}.incident <> ${supposing.without}` : sql``);
  return sql`${keyIsTrusted(value)} AND ${mayHide(value)}
    AND NOT ${exists(sql`SELECT 1 FROM #revocation h WHERE h.node = ${value}.id AND (h.incident <> ${ERASED} OR ${value}.erased = 0) ${counted(sql`h`)}`)}
    AND NOT ${exists(sql`${taintsOf(value)} ${counted(sql`x`)}`)}
    ${supposing ? sql`AND NOT (${value}.id IN ${supposing.disarmed})` : sql``}`;
}

/** Whether a newer value hides `m`. */
export const isHidden = (supposing?: Supposing): Query => sql`(m.key_digest IS NOT NULL AND COALESCE((
  SELECT newer.at > m.at OR newer.id > m.id FROM #memory newer
  WHERE newer.key_digest = m.key_digest AND newer.at >= m.at AND ${hidesOlder(sql`newer`, supposing)}
  ORDER BY newer.at DESC, newer.id DESC LIMIT 1), FALSE))`;

/** A condition on a memory's id. */
type Batch = (id: Query) => Query;

/** The same for a batch that holds `m`. It passes a key's values from revoked contexts once, not once for each. */
const isHiddenIn = (batch: Batch): Query => sql`(m.key_digest IS NOT NULL AND m.id IN (
  WITH hiders AS MATERIALIZED (
    SELECT k.oldest, (
      SELECT newer.id FROM #memory newer
      WHERE newer.key_digest = k.key_digest AND newer.at >= k.oldest AND ${hidesOlder(sql`newer`)}
      ORDER BY newer.at DESC, newer.id DESC LIMIT 1) AS id
    FROM (
      SELECT s.key_digest, MIN(s.at) AS oldest FROM #memory s
      WHERE ${batch(sql`s.id`)} AND s.key_digest || '' <> '' GROUP BY s.key_digest) k)
  SELECT older.id FROM hiders CROSS JOIN #memory hider CROSS JOIN #memory older
  WHERE hider.id = hiders.id AND older.key_digest = hider.key_digest AND ${batch(sql`older.id + 0`)}
    AND older.at >= hiders.oldest AND (older.at, older.id) < (hider.at, hider.id)))`;

/** Erasing a fact does not bring back what it replaced, so only an incident counts here. */
const isUnrevoked = (node: Query, without?: number): Query =>
  sql`NOT ${exists(sql`
    SELECT 1 FROM #revocation h WHERE h.node = ${node} AND h.incident <> ${ERASED}
      ${without === undefined ? sql`` : sql`AND h.incident <> ${without}`}`)}`;

/** Whether a newer fact hides `m`: one with a witness that is admitted and unrevoked. */
export const isReplaced = (supposing?: Supposing): Query =>
  exists(sql`
    SELECT 1 FROM #hiding x WHERE x.memory = m.id AND x.kind = 'replaced' AND ${exists(sql`
      SELECT 1 FROM #memory s WHERE s.fact = x.cause AND ${mayHide(sql`s`)} AND ${isUnrevoked(sql`s.id`, supposing?.without)}
        ${supposing ? sql`AND NOT (s.id IN ${supposing.disarmed})` : sql``}`)}`);

/** Only a user's own memories are ever replaced: the private ones, and shared quotes of their words. */
export const MAY_BE_REPLACED = sql`(m.owner <> '' OR m.origin = 'USER')`;

export const IS_FORGOTTEN = exists(sql`
  SELECT 1 FROM #hiding x WHERE x.memory = m.id AND x.kind = 'forgotten' AND ${isUnrevoked(sql`x.cause`)}`);

/** Bounded on both sides, or PostgreSQL would expect a third of the table and scan it. */
export const IN_BACKLOG = sql`m.id > (SELECT searchable FROM #ledger_head) AND m.id <= (SELECT nodes FROM #ledger_head)`;

export const IS_ADMITTED = admitted(sql`m`);

/** Whatever its status, so that an expired or superseded note stays unverified, and in its scope. */
export const IS_PROVISIONAL = sql`m.hold = 'provisional'`;
export const IS_NOT_PROVISIONAL = sql`COALESCE(m.hold, '') <> 'provisional'`;

export const HAS_EXPIRED = sql`(m.expires <= ${NOW} OR (${IS_PROVISIONAL} AND (
  SELECT written.seen + ${new Query(String(PROVISIONAL_WINDOW))} FROM #node written WHERE written.id = m.id) <= ${NOW}))`;

/** The cases of the statuses that no recall returns, not even as history. */
const WITHHELD = sql`
  WHEN m.erased = 1 THEN 'erased'
  WHEN ${exists(sql`SELECT 1 FROM #revocation h WHERE h.node = m.id`)} THEN 'revoked'
  WHEN NOT ${IS_ADMITTED} THEN 'quarantined'
  WHEN m.owner <> '' AND ${IS_FORGOTTEN} THEN 'forgotten'`;

const statusGiven = (hidden: Query): Query => sql`(CASE ${WITHHELD}
  WHEN ${hidden} OR (${MAY_BE_REPLACED} AND ${isReplaced()}) THEN 'superseded'
  WHEN ${HAS_EXPIRED} THEN 'expired'
  WHEN ${IS_PROVISIONAL} THEN 'provisional'
  ELSE 'live' END)`;

export const STATUS = statusGiven(isHidden());

/** `STATUS`, for a query that works out every status of a batch. */
export const statusIn = (batch: Batch): Query => statusGiven(isHiddenIn(batch));

/** Up to this many statuses cost less one by one, since the query for a batch takes longer to plan. */
const FEW_STATUSES = 32;

/** `STATUS`, for a query over these memories. */
export const statusAmong = (ids: readonly number[]): Query =>
  ids.length <= FEW_STATUSES ? STATUS : statusIn((id) => sql`${id} IN ${ids}`);

/** `STATUS`, for a query to which it is all the same whether a key's newer value hides `m`. */
export const STATUS_IGNORING_KEYS = statusGiven(sql`FALSE`);

/** The partitions that a conversation may read: its scopes, and in each what is shared or its own user's. */
export function readablePartitions(patterns: readonly string[], owner: string): Query {
  const exact = patterns.filter((pattern) => pattern === patternRoot(pattern));
  const trees = patterns.filter((pattern) => pattern !== patternRoot(pattern)).map(patternRoot);
  const scopes = anyOf(sql`m.scope IN ${exact}`, trees.length > 0 && underScopes(sql`m.scope`, trees));
  return allOf(scopes, sql`m.owner IN ('', ${owner})`);
}

export const IS_LIVE = sql`${STATUS} = 'live'`;
export const IS_RECALLED = sql`${STATUS} IN ('live', 'provisional')`;
export const IS_RECALLED_OR_HISTORY = sql`(CASE ${WITHHELD} END) IS NULL`;

/** Readable, whatever its status. With `ownWordsFrom`, only quotes come from any other scope. */
export const readableBy = (patterns: readonly string[], owner: string, ownWordsFrom: string | undefined): Query =>
  allOf(
    readablePartitions(patterns, owner),
    ownWordsFrom !== undefined && sql`m.scope = ${ownWordsFrom} OR m.origin IN ${QUOTE_ORIGINS}`,
  );

/** A memory with all that is shown of it. */
export interface FullMemory extends MemoryRow {
  status: Status;
  content: string | null;
  excerpt: string | null;
  key: string | null;
  report: string | null;
  evidence: string | null;
  metadata: string | null;
  key_is_trusted: number;
  basis: string;
  entry: number;
  seen: number;
  /** When its words were said, if that is known. */
  said_at: number | null;
  agent: string | null;
  name: string | null;
  person: string | null;
  /** That of the quoted event, or a `Basis` of its quoted fields. */
  class: SourceClass | null;
  url: string | null;
  /** For a provisional note that is to be shown: its untrusted sources. */
  unverified?: string[];
}

async function selectMemories(reader: Reader, where: Query, status: Query = STATUS): Promise<FullMemory[]> {
  const rows = await reader.all<FullMemory>(sql`
    SELECT m.*, ${status} AS status, t.content, t.excerpt, t.key, t.report, t.evidence, t.metadata, n.entry, n.seen, n.agent,
      n.at AS said_at, n.basis, CASE WHEN ${keyIsTrusted(sql`m`)} THEN 1 ELSE 0 END AS key_is_trusted,
      c.name, c.person, COALESCE(n.class, e.class) AS class, e.url
    FROM #memory m JOIN #node n ON n.id = m.id JOIN #conversation c ON c.id = m.conv
      LEFT JOIN #memory_text t ON t.id = m.id LEFT JOIN #node e ON e.id = m.event
    WHERE ${where}`);
  for (const row of rows) row.basis = basisAfterReview(row.basis, row.hold);
  return rows;
}

/** In the order given, leaving out those that do not exist or fail the condition. */
export async function readMemories(
  reader: Reader,
  ids: readonly number[],
  condition: Query = allOf(),
): Promise<FullMemory[]> {
  const rows = await inBatches(
    ids,
    (batch) => selectMemories(reader, sql`m.id IN ${batch} AND ${condition}`, statusAmong(batch)),
    1000,
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** The newest values under one key, newest first. */
export const readValues = (reader: Reader, key_digest: string, limit: number): Promise<FullMemory[]> =>
  selectMemories(reader, sql`m.key_digest = ${key_digest} ORDER BY m.at DESC, m.id DESC ${limitTo(limit)}`);

export function countMemories(reader: Reader, scopes?: readonly string[]): Promise<number> {
  const within = partitionsUnder(scopes);
  return count(
    reader,
    sql`
    SELECT (SELECT COALESCE(SUM(size), 0) FROM #partition_size m WHERE ${within})
      + (SELECT COUNT(*) FROM #memory m WHERE ${IN_BACKLOG} AND ${within})`,
  );
}

/** Every user's partitions in these scopes and below. */
export const partitionsUnder = (scopes: readonly string[] | undefined): Query => underScopes(sql`m.scope`, scopes);

/** The scopes and owners that hold memories, among these partitions. */
export const selectPartitions = (partitions: Query): Query => sql`
  SELECT scope, owner FROM #memory m WHERE ${IN_BACKLOG} AND ${partitions}
  UNION SELECT scope, owner FROM #partition_size m WHERE ${partitions}`;

export const readPartitions = (reader: Reader, partitions: Query): Promise<[scope: string, owner: string][]> =>
  reader.tuples(selectPartitions(partitions));

/** Give these to a search for equal memories as a list: with old statistics, PostgreSQL repeats a subquery for each row. */
export const readDigests = (reader: Reader, ids: readonly number[]): Promise<string[]> =>
  column(reader, sql`SELECT DISTINCT digest FROM #memory WHERE id IN ${ids} AND digest IS NOT NULL`);
