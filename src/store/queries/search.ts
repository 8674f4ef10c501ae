import { type Candidate, indexTokens, partitionCode } from "../../core/ranking.js";
import type { Status } from "../../core/vocabulary.js";
import type { Reader, SearchDocument, Writer } from "../database.js";
import { type Query, sql } from "../sql.js";
import { type HeadRow, partitionSize } from "../tables.js";
import { IN_BACKLOG, STATUS } from "./memories.js";

/** Indexing a few hundred memories at once costs a fraction of indexing each in its own commit. */
const BACKLOG = 256;
const BATCH = 5000;
/** Past this many, it is faster to match a term on every partition and filter afterwards. */
const PARTITIONS_NAMED = 24;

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
  tokens: indexTokens(terms, partitionCode(scope, owner)),
});

export const SELECT_PARTITIONED = sql`
  SELECT m.id, m.scope, m.owner, COALESCE((SELECT terms FROM #memory_text t WHERE t.id = m.id), '') AS terms FROM #memory m`;

/** Indexes every memory beyond `head.searchable`, and moves the mark. The caller stores the head. */
export async function indexBacklog(writer: Writer, head: HeadRow): Promise<void> {
  for (let more = true; more; ) {
    const rows = await writer.all<Partitioned>(
      sql`${SELECT_PARTITIONED} WHERE m.id > ${head.searchable} ORDER BY m.id LIMIT ${BATCH}`,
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
  /** For each term, the memories that hold it. It may name some that the filter will turn away. */
  lists: number[][];
  /** How many memories were searched. */
  total: number;
}

/** `partitions` is a condition on the `scope` and `owner` of `m`. */
export async function findPostings(reader: Reader, partitions: Query, codes: readonly string[]): Promise<Postings> {
  // The backlog is read first: whatever leaves it meanwhile is then found in the index.
  const backlog = await reader.all<Partitioned>(sql`${SELECT_PARTITIONED} WHERE ${IN_BACKLOG} AND ${partitions}`);
  const filled = await reader.tuples<[string, string, number]>(
    sql`SELECT scope, owner, size FROM #partition_size m WHERE ${partitions}`,
  );
  const named = filled.length <= PARTITIONS_NAMED;
  const suffixes = named ? filled.map(([scope, owner]) => partitionCode(scope, owner)) : [""];
  const groups = codes.map((code) => suffixes.map((suffix) => code + suffix));
  const indexed = filled.length === 0 ? [] : await reader.postings(groups, named ? "whole" : "prefix");
  const firstRecent = backlog.reduce((least, { id }) => Math.min(least, id), Infinity);
  const lists = codes.map((code, term) => {
    const older = indexed[term] ?? [];
    const alsoIndexed = new Set(older.filter((id) => id >= firstRecent));
    return older.concat(
      backlog.filter(({ id, terms }) => terms.includes(code) && !alsoIndexed.has(id)).map(({ id }) => id),
    );
  });
  return { lists, total: filled.reduce((sum, [, , size]) => sum + size, backlog.length) };
}

export interface Match extends Candidate {
  digest: string;
  authority: string;
  status: Status;
  key_digest: string | null;
  format: number;
  /** The event that it quotes, if it carries text beyond its excerpt. */
  widened_from: number | null;
  fact: number | null;
}

export function readCandidates(reader: Reader, ids: readonly number[], condition: Query): Promise<Match[]> {
  return reader.all(sql`
    SELECT m.id, m.conv, m.seq, m.digest, m.authority, m.fact, t.terms, ${STATUS} AS status, m.key_digest, m.format,
      CASE WHEN t.excerpt IS NOT NULL THEN m.event END AS widened_from
    FROM #memory m JOIN #memory_text t ON t.id = m.id
    WHERE m.id IN ${ids} AND ${condition}`);
}
