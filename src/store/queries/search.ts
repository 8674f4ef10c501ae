import { encodeTerms, indexTokens, partitionCode } from "../../core/ranking.js";
import type { Candidate } from "../../core/relevance.js";
import type { Period } from "../../core/text/period.js";
import type { Status } from "../../core/vocabulary.js";
import type { RowOf } from "../columns.js";
import { inBatches, type Reader, type SearchDocument, type Writer } from "../database.js";
import { allOf, limitTo, type Query, sql } from "../sql.js";
import { type HeadRow, partitionSize } from "../tables.js";
import { idList, parseIdList } from "./id-lists.js";
import { IN_BACKLOG, keyIsTrusted, statusAmong } from "./memories.js";

/** Indexing a few hundred memories at once costs a fraction of indexing each in its own commit. */
const BACKLOG = 256;
const BATCH = 5000;
/** Past this many, it is faster to match a term on every partition and filter afterwards. */
const PARTITIONS_NAMED = 24;

/** Every memory is indexed under this too, which lists a partition without a second index on the table. */
const EVERY_MEMORY = encodeTerms(["*"]);
/** How far along its conversation a memory's neighbours are looked for, in events and memories. */
const NODES_NEAR = 24;

export interface Partitioned {
  id: number;
  scope: string;
  owner: string;
  terms: string;
}

export const backlogWeight = (terms: string): number => 1 + Math.floor(terms.length / 2000);
export const isBacklogFull = (head: HeadRow): boolean => head.backlog >= BACKLOG;

export const searchDocument = ({ id, scope, owner, terms }: Partitioned): SearchDocument => ({
  id,
  tokens: indexTokens(EVERY_MEMORY + terms, partitionCode(scope, owner)),
});

export const SELECT_PARTITIONED = sql`
  SELECT m.id, m.scope, m.owner, COALESCE((SELECT terms FROM #memory_text t WHERE t.id = m.id), '') AS terms FROM #memory m`;

/** Indexes every memory beyond `head.searchable`, and moves the mark. The caller stores the head. */
export async function indexBacklog(writer: Writer, head: HeadRow): Promise<void> {
  for (let more = true; more; ) {
    const rows = await writer.all<Partitioned>(
      sql`${SELECT_PARTITIONED} WHERE m.id > ${head.searchable} ORDER BY m.id ${limitTo(BATCH)}`,
    );
    const last = rows.at(-1);
    if (!last) break;
    const sizes = new Map<string, { scope: string; owner: string; size: number }>();
    for (const { scope, owner } of rows) {
      const key = `${scope}\n${owner}`;
      sizes.set(key, { scope, owner, size: (sizes.get(key)?.size ?? 0) + 1 });
    }
    await writer.index(rows.filter((row) => row.terms !== "").map(searchDocument));
    await writer.write(new Map([[partitionSize, [...sizes.values()]]]));
    head.searchable = last.id;
    more = rows.length === BATCH;
  }
  head.backlog = 0;
}

export interface Postings {
  /** For each group of codes, the memories that hold any, oldest first. It may name some that the filter will turn away. */
  lists: number[][];
  /** How many memories were searched. */
  total: number;
}

interface Searched {
  /** The memories that are not indexed yet, oldest first. */
  backlog: Pick<Partitioned, "id" | "terms">[];
  /** The partitions that have indexed ones. */
  filled: RowOf<typeof partitionSize>[];
}

/** Both in one round trip. */
async function readSearched(reader: Reader, partitions: Query): Promise<Searched> {
  const rows = await reader.tuples<[number, string, string | null]>(sql`
    SELECT m.id, COALESCE((SELECT terms FROM #memory_text t WHERE t.id = m.id), ''), NULL FROM #memory m
    WHERE ${IN_BACKLOG} AND ${partitions}
    UNION ALL SELECT size, scope, owner FROM #partition_size m WHERE ${partitions}`);
  const { backlog, filled }: Searched = { backlog: [], filled: [] };
  for (const [number, text, owner] of rows) {
    if (owner === null) backlog.push({ id: number, terms: text });
    else filled.push({ size: number, scope: text, owner });
  }
  return { backlog: backlog.sort((a, b) => a.id - b.id), filled };
}

/** `partitions` is a condition on the `scope` and `owner` of `m`. */
export async function findPostings(reader: Reader, partitions: Query, wanted: readonly string[][]): Promise<Postings> {
  // The backlog is read before the index, so whatever leaves it meanwhile is still found.
  const { backlog, filled } = await readSearched(reader, partitions);
  const named = filled.length <= PARTITIONS_NAMED;
  const suffixes = named ? filled.map(({ scope, owner }) => partitionCode(scope, owner)) : [""];
  const groups = wanted.map((codes) => codes.flatMap((code) => suffixes.map((suffix) => code.trimEnd() + suffix)));
  const indexed = filled.length === 0 ? [] : await reader.postings(groups, named ? "whole" : "prefix");
  const firstRecent = backlog[0]?.id ?? Infinity;
  const lists = wanted.map((codes, term) => {
    const holds = (terms: string): boolean => codes.some((code) => code === EVERY_MEMORY || terms.includes(code));
    const ids = indexed[term] ?? [];
    ids.length = ids.findLastIndex((id) => id < firstRecent) + 1;
    for (const { id, terms } of backlog) if (holds(terms)) ids.push(id);
    return ids;
  });
  return { lists, total: filled.reduce((sum, { size }) => sum + size, backlog.length) };
}

/** A keyed value may be placed later than it was said. */
const SAID_AT = sql`CASE WHEN m.key_digest IS NULL THEN m.at
  ELSE (SELECT COALESCE(n.at, n.seen) FROM #node n WHERE n.id = m.id) END`;

export const writtenIn = ({ since, until }: Partial<Period>): Query =>
  allOf(since !== undefined && sql`${SAID_AT} >= ${since}`, until !== undefined && sql`${SAID_AT} < ${until}`);

/** The memories of these partitions that meet the condition, newest first. */
export async function listNewest(reader: Reader, partitions: Query, condition: Query): Promise<number[]> {
  const [ids = []] = (await findPostings(reader, partitions, [[EVERY_MEMORY]])).lists;
  const rows = await inBatches(ids, (batch) =>
    reader.tuples<[at: number, id: number]>(
      sql`SELECT m.at, m.id FROM #memory m WHERE m.id IN ${batch} AND ${condition}`,
    ),
  );
  return rows.sort((a, b) => b[0] - a[0] || b[1] - a[1]).map(([, id]) => id);
}

/** So many memories on either side of each of these, in its conversation. */
export async function readNeighbours(reader: Reader, ids: readonly number[], reach: number): Promise<number[]> {
  // Given `conv = m.conv`, PostgreSQL may walk the primary key instead, through every other conversation.
  const side = (beyond: Query, order: Query): Query =>
    idList(sql`
      SELECT id FROM (
        SELECT conv, id, kind FROM #node WHERE conv BETWEEN m.conv AND m.conv AND (conv, id) ${beyond} (m.conv, m.id)
        ORDER BY ${order} ${limitTo(NODES_NEAR)}) n
      WHERE kind = 'memory' ORDER BY ${order} ${limitTo(reach)}`);
  const sides = await reader.tuples<[string | null, string | null]>(sql`
    SELECT ${side(sql`<`, sql`conv DESC, id DESC`)}, ${side(sql`>`, sql`conv, id`)} FROM #memory m WHERE m.id IN ${ids}`);
  return sides.flat().flatMap(parseIdList);
}

export interface Match extends Candidate {
  digest: string;
  authority: string;
  status: Status;
  key_digest: string | null;
  key_is_trusted: number;
  format: number;
  owner: string;
  /** The event that it quotes, if it carries text beyond its excerpt. */
  widened_from: number | null;
  fact: number | null;
}

export async function readCandidates(reader: Reader, ids: readonly number[], condition: Query): Promise<Match[]> {
  if (ids.length === 0) return [];
  return reader.all(sql`
    SELECT m.id, m.id AS matched_id, m.conv, m.seq, m.at, m.digest, m.authority, m.fact, t.terms, ${statusAmong(ids)} AS status,
      m.key_digest, m.format, m.owner,
      CASE WHEN ${keyIsTrusted(sql`m`)} THEN 1 ELSE 0 END AS key_is_trusted,
      CASE WHEN t.excerpt IS NOT NULL THEN m.event END AS widened_from
    FROM #memory m JOIN #memory_text t ON t.id = m.id
    WHERE m.id IN ${ids} AND ${condition}`);
}
