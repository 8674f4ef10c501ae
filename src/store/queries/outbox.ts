import { column, count, inBatches, one, type Reader } from "../database.js";
import { type CopyRow, copy, type MirrorRow } from "../mirror-tables.js";
import { allOf, limitTo, type Query, sql } from "../sql.js";
import type { Transaction } from "../transaction.js";
import { IS_LIVE, partitionsUnder, statusIn } from "./memories.js";

export type Scopes = readonly string[] | undefined;

export const scopesOf = (row: MirrorRow): string[] | undefined =>
  (JSON.parse(row.scopes) as string[] | null) ?? undefined;

export const readMirrors = (reader: Reader): Promise<MirrorRow[]> =>
  reader.all(sql`SELECT * FROM #mirror ORDER BY name`);

export const readMirror = (reader: Reader, name: string): Promise<MirrorRow | undefined> =>
  one(reader, sql`SELECT * FROM #mirror WHERE name = ${name}`);

export async function dropMirror(tx: Transaction, name: string): Promise<void> {
  await tx.run(sql`DELETE FROM #copy WHERE mirror = ${name}`);
  await tx.run(sql`DELETE FROM #mirror WHERE name = ${name}`);
}

export const moveCursor = (
  tx: Transaction,
  from: MirrorRow,
  entries: number,
  nodes: number,
  time: number,
): Promise<void> =>
  tx.run(sql`
    UPDATE #mirror SET entries = ${entries}, nodes = ${nodes}, expired_through = ${time}
    WHERE name = ${from.name} AND attached = ${from.attached} AND entries <= ${entries}`);

/** The memories that expired after one time and by another, the first to expire first. */
export const readExpired = (reader: Reader, after: number, through: number): Promise<[id: number, expires: number][]> =>
  reader.tuples(
    sql`SELECT id, expires FROM #memory WHERE expires > ${after} AND expires <= ${through} ORDER BY expires`,
  );

export const firstMemoryTime = async (reader: Reader, after: number): Promise<number | undefined> =>
  (
    await column<number>(
      reader,
      sql`SELECT seen FROM #node WHERE id = (SELECT MIN(id) FROM #memory WHERE id > ${after})`,
    )
  )[0];

/** Ids above the first and up to the second, or a list. */
export type Suspects = { after: number; through: number } | readonly number[];

const among = (id: Query, suspects: Suspects): Query =>
  "after" in suspects ? sql`${id} > ${suspects.after} AND ${id} <= ${suspects.through}` : sql`${id} IN ${suspects}`;

/** What these memories may hide: the other values under their keys, and what their facts replaced. */
export const readRivalIds = (reader: Reader, suspects: Suspects): Promise<number[]> =>
  column(
    reader,
    sql`SELECT id FROM #memory WHERE key_digest IN (SELECT s.key_digest FROM #memory s WHERE ${among(sql`s.id`, suspects)} AND s.key_digest IS NOT NULL)
    UNION SELECT memory FROM #hiding WHERE cause IN (SELECT s.fact FROM #memory s WHERE ${among(sql`s.id`, suspects)} AND s.fact IS NOT NULL)`,
  );

const IS_WIDENED = sql`EXISTS (SELECT 1 FROM #memory_text t WHERE t.id = m.id AND t.excerpt IS NOT NULL)`;
const LIVE = sql`(CASE WHEN ${IS_LIVE} THEN 1 ELSE 0 END)`;

/** Those of the suspects that have become live, or ceased to be, since their rows were written. */
export const readDrifted = (reader: Reader, name: string, scopes: Scopes, suspects: Suspects): Promise<number[]> =>
  column(
    reader,
    sql`
    SELECT m.id FROM #memory m WHERE ${among(sql`m.id`, suspects)} AND ${partitionsUnder(scopes)}
      AND (CASE WHEN ${statusIn((id) => among(id, suspects))} = 'live' THEN 1 ELSE 0 END)
        <> COALESCE((SELECT c.wanted FROM #copy c WHERE c.mirror = ${name} AND c.memory = m.id), 0)`,
  );

/** The copies whose text the suspects bear on: those of the quotes of their events. */
export const readCopiesBeside = (reader: Reader, name: string, scopes: Scopes, suspects: Suspects): Promise<number[]> =>
  column(
    reader,
    sql`
    SELECT m.id FROM #edge g JOIN #memory m ON m.id = g.child JOIN #copy c ON c.mirror = ${name} AND c.memory = m.id
    WHERE g.parent IN (SELECT s.event FROM #memory s WHERE ${among(sql`s.id`, suspects)})
      AND c.wanted = 1 AND c.there <> 'no' AND (c.version IS NOT NULL OR ${IS_WIDENED}) AND ${partitionsUnder(scopes)}`,
  );

export interface Tracked {
  id: number;
  scope: string;
  owner: string;
  erased: number;
  live: number;
  /** 1 for a quote that carries text beyond its excerpt. */
  widened: number;
  salt: string | null;
  row: CopyRow | undefined;
}

/** These memories as they stand now, as far as the mirror covers them. */
export async function readTracked(reader: Reader, of: MirrorRow, ids: readonly number[]): Promise<Tracked[]> {
  const memories = await reader.all<Omit<Tracked, "row">>(sql`
    SELECT m.id, m.scope, m.owner, m.erased, ${LIVE} AS live, CASE WHEN ${IS_WIDENED} THEN 1 ELSE 0 END AS widened, n.salt
    FROM #memory m JOIN #node n ON n.id = m.id
    WHERE m.id IN ${ids} AND ${partitionsUnder(scopesOf(of))} ORDER BY m.id`);
  const rows = await reader.all<CopyRow>(sql`SELECT * FROM #copy WHERE mirror = ${of.name} AND memory IN ${ids}`);
  const byId = new Map(rows.map((row) => [row.memory, row]));
  return memories.map((memory) => ({ ...memory, row: byId.get(memory.id) }));
}

export const readTexts = async (reader: Reader, ids: readonly number[], length: number): Promise<Map<number, string>> =>
  new Map(
    await reader.tuples<[number, string]>(
      sql`SELECT id, substr(content, 1, CAST(${length} AS INTEGER)) FROM #memory_text WHERE id IN ${ids}`,
    ),
  );

/** Stores the rows, but for those with nothing left to say. */
export async function writeCopies(tx: Transaction, name: string, rows: readonly CopyRow[]): Promise<void> {
  const spent: number[] = [];
  for (const row of rows) {
    if (row.due === null && row.there === "no" && row.retained === 0) spent.push(row.memory);
    else tx.put(copy, `${name}\n${row.memory}`, row);
  }
  if (spent.length > 0) await tx.run(sql`DELETE FROM #copy WHERE mirror = ${name} AND memory IN ${spent}`);
}

/** Longest due first. */
export const readDue = (reader: Reader, name: string, wanted: 0 | 1, now: number, limit: number): Promise<number[]> =>
  column(
    reader,
    sql`SELECT memory FROM #copy WHERE mirror = ${name} AND wanted = ${wanted} AND due IS NOT NULL AND due <= ${now} ORDER BY due ${limitTo(limit)}`,
  );

/** The version of a copy that holds words which an erasure has cut. No text has it, so the copy is replaced. */
export const REDACTED = "redacted";

export const markRedacted = (tx: Transaction, memory: number): Promise<void> =>
  tx.run(sql`
    UPDATE #copy SET version = ${REDACTED}, wanted = 0, since = COALESCE(since, ${tx.now}), due = COALESCE(due, ${tx.now})
    WHERE mirror IN (SELECT name FROM #mirror) AND memory = ${memory} AND there <> 'no'`);

const failing = (name: string): Query => sql`mirror = ${name} AND due IS NOT NULL AND failures > 0`;

export const hasFailing = async (reader: Reader, name: string): Promise<boolean> =>
  (await count(reader, sql`SELECT 1 FROM #copy WHERE ${failing(name)} LIMIT 1`)) > 0;

export const endBackoff = (tx: Transaction, name: string): Promise<void> =>
  tx.run(sql`UPDATE #copy SET due = ${tx.now} WHERE ${failing(name)} AND lease IS NULL AND due > ${tx.now}`);

export const setFailure = (
  tx: Transaction,
  name: string,
  { failed, failure, detail }: Pick<MirrorRow, "failed" | "failure" | "detail">,
): Promise<void> =>
  tx.run(sql`UPDATE #mirror SET failed = ${failed}, failure = ${failure}, detail = ${detail} WHERE name = ${name}`);

export const destroyFailureDetails = (tx: Transaction): Promise<void> =>
  tx.run(sql`UPDATE #mirror SET detail = NULL WHERE detail IS NOT NULL`);

const inScopes = (scopes: Scopes): Query =>
  scopes ? sql`EXISTS (SELECT 1 FROM #memory m WHERE m.id = c.memory AND ${partitionsUnder(scopes)})` : allOf();

export const countCopies = (reader: Reader, name: string, scopes: Scopes): Promise<number> =>
  count(reader, sql`SELECT COUNT(*) FROM #copy c WHERE c.mirror = ${name} AND c.there <> 'no' AND ${inScopes(scopes)}`);

export const readOwed = (
  reader: Reader,
  name: string,
  scopes: Scopes,
): Promise<[wanted: number, total: number, failing: number, oldest: number][]> =>
  reader.tuples(sql`
    SELECT c.wanted, COUNT(*), COUNT(NULLIF(c.failures, 0)), MIN(c.since) FROM #copy c
    WHERE c.mirror = ${name} AND c.due IS NOT NULL AND ${inScopes(scopes)} GROUP BY c.wanted`);

export const readRemains = (
  reader: Reader,
  name: string,
  ids: readonly number[],
): Promise<Pick<CopyRow, "there" | "retained" | "version">[]> =>
  inBatches(ids, (batch) =>
    reader.all(sql`SELECT there, retained, version FROM #copy WHERE mirror = ${name} AND memory IN ${batch}`),
  );

export const readReadable = (reader: Reader, ids: readonly number[], partitions: Query): Promise<number[]> =>
  column(reader, sql`SELECT m.id FROM #memory m WHERE m.id IN ${ids} AND ${partitions}`);
