import { type Candidate, indexTokens, shelfCode } from "../core/ranking.js";
import type { Reader, SearchDocument, Writer } from "./database.js";
import { IN_BACKLOG } from "./memories.js";
import { type Query, sql } from "./sql.js";
import { type HeadRow, shelf } from "./tables.js";

/** Indexing a few hundred memories at once costs a fraction of indexing each in its own commit. */
const BACKLOG = 256;
const PIECE = 5000;
/** Past this many, it is faster to match a term on every shelf and filter afterwards. */
const SHELVES_NAMED = 24;

export interface Shelved {
  id: number;
  scope: string;
  owner: string;
  terms: string;
}

export const backlogWeight = (terms: string): number => 1 + Math.floor(terms.length / 2000);
export const isBacklogFull = (head: HeadRow): boolean => head.backlog >= BACKLOG;

export const searchDocument = ({ id, scope, owner, terms }: Shelved): SearchDocument => ({
  id,
  tokens: indexTokens(terms, shelfCode(scope, owner)),
});

export const SELECT_SHELVED = sql`
  SELECT m.id, m.scope, m.owner, COALESCE((SELECT terms FROM #memory_text t WHERE t.id = m.id), '') AS terms FROM #memory m`;

/** Indexes every memory beyond `head.searchable`, and moves the mark. The caller stores the head. */
export async function indexBacklog(writer: Writer, head: HeadRow): Promise<void> {
  for (let more = true; more; ) {
    const rows = await writer.all<Shelved>(
      sql`${SELECT_SHELVED} WHERE m.id > ${head.searchable} ORDER BY m.id LIMIT ${PIECE}`,
    );
    const last = rows.at(-1);
    if (!last) break;
    const sizes = new Map<string, { scope: string; owner: string; size: number }>();
    for (const { scope, owner } of rows) {
      const key = `${scope}\n${owner}`;
      sizes.set(key, { scope, owner, size: (sizes.get(key)?.size ?? 0) + 1 });
    }
    await writer.index(rows.filter((row) => row.terms !== "").map(searchDocument));
    await writer.write(new Map([[shelf, [...sizes.values()]]]));
    head.searchable = last.id;
    more = rows.length === PIECE;
  }
  head.backlog = 0;
}

export interface Postings {
  /** For each term, the memories that hold it. It may name some that the filter will turn away. */
  lists: number[][];
  /** How many memories were searched. */
  total: number;
}

/** `shelves` is a condition on the `scope` and `owner` of `m`. */
export async function findPostings(reader: Reader, shelves: Query, codes: readonly string[]): Promise<Postings> {
  // The backlog is read first: whatever leaves it meanwhile is then found in the index.
  const backlog = await reader.all<Shelved>(sql`${SELECT_SHELVED} WHERE ${IN_BACKLOG} AND ${shelves}`);
  const stocked = await reader.tuples<[string, string, number]>(
    sql`SELECT scope, owner, size FROM #shelf m WHERE ${shelves}`,
  );
  const named = stocked.length <= SHELVES_NAMED;
  const suffixes = named ? stocked.map(([scope, owner]) => shelfCode(scope, owner)) : [""];
  const groups = codes.map((code) => suffixes.map((suffix) => code + suffix));
  const indexed = stocked.length === 0 ? [] : await reader.postings(groups, named ? "whole" : "prefix");
  const firstRecent = backlog.reduce((least, { id }) => Math.min(least, id), Infinity);
  const lists = codes.map((code, term) => {
    const older = indexed[term] ?? [];
    const alsoIndexed = new Set(older.filter((id) => id >= firstRecent));
    return older.concat(
      backlog.filter(({ id, terms }) => terms.includes(code) && !alsoIndexed.has(id)).map(({ id }) => id),
    );
  });
  return { lists, total: stocked.reduce((sum, [, , size]) => sum + size, backlog.length) };
}

export interface Match extends Candidate {
  digest: string;
  authority: string;
}

export function readCandidates(reader: Reader, ids: readonly number[], condition: Query): Promise<Match[]> {
  return reader.all(sql`
    SELECT m.id, m.conv, m.seq, m.digest, m.authority, t.terms FROM #memory m JOIN #memory_text t ON t.id = m.id
    WHERE m.id IN ${ids} AND ${condition}`);
}
