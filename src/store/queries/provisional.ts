import type { Basis } from "../../core/basis.js";
import { isQuote } from "../../core/vocabulary.js";
import { column, inBatches, type Reader } from "../database.js";
import { limitTo, type Query, sql } from "../sql.js";
import { readIds } from "./id-lists.js";
import { type FullMemory, HAS_EXPIRED, IS_PROVISIONAL, readDigests } from "./memories.js";
import { contextStart } from "./resets.js";

const RESULTS_READ = 200;

export const hasProvisionalNotes = async (reader: Reader): Promise<boolean> =>
  (await column(reader, sql`SELECT m.id FROM #memory m WHERE ${IS_PROVISIONAL} LIMIT 1`)).length > 0;

/** In every status, since all of them are in the search index. */
export const readProvisionalIds = (reader: Reader, partitions: Query): Promise<number[]> =>
  readIds(reader, sql`SELECT m.id FROM #memory m WHERE ${IS_PROVISIONAL} AND ${partitions}`);

/** The notes that a change of the policy's list can suspend or restore. */
export const readListedNotes = (
  reader: Reader,
): Promise<{ id: number; hold: "provisional" | "suspended"; basis: Basis }[]> =>
  reader.all(sql`
    SELECT m.id, m.hold, n.basis FROM #memory m JOIN #node n ON n.id = m.id
    WHERE m.hold IN ('provisional', 'suspended') AND m.erased = 0
      AND (m.hold = 'suspended' OR NOT COALESCE(${HAS_EXPIRED}, FALSE)) ORDER BY m.id`);

/** Whether `note` is provisional or suspended, with the same text and readers as `given`. */
export const isProvisionalEqual = (note: Query, given: Query): Query => sql`
  ${note}.digest = ${given}.digest AND ${note}.owner = ${given}.owner AND ${note}.scope = ${given}.scope
  AND ${note}.hold IS NOT NULL AND ${note}.hold IN ('provisional', 'suspended')`;

/** The notes that a rejection of these memories withdraws. */
export const readProvisionalEquals = (reader: Reader, ids: readonly number[]): Promise<number[]> =>
  inBatches(ids, async (batch) =>
    column(
      reader,
      sql`
      SELECT DISTINCT m.id FROM #memory given JOIN #memory m ON ${isProvisionalEqual(sql`m`, sql`given`)}
      WHERE given.id IN ${batch} AND m.digest IN ${await readDigests(reader, batch)}`,
    ),
  );

/** For each of these memories, how many others a rejection of it withdraws. */
export const countProvisionalEquals = async (reader: Reader, ids: number[]): Promise<Map<number, number>> =>
  new Map(
    await reader.tuples<[number, number]>(sql`
      SELECT given.id, (SELECT COUNT(*) FROM #memory m WHERE ${isProvisionalEqual(sql`m`, sql`given`)} AND m.id <> given.id)
      FROM #memory given WHERE given.id IN ${ids}`),
  );

/** The result that a note quotes or, for own words, those of these classes in its context. Newest first. */
export function readResultsBehind(
  reader: Reader,
  { id, conv, event, origin }: FullMemory,
  classes: readonly string[],
): Promise<{ tool: string; url: string | null; class: string }[]> {
  const behind = isQuote(origin)
    ? sql`n.id = ${event}`
    : sql`n.conv = ${conv} AND n.id < ${id} AND n.id >= ${contextStart(sql`${conv}`, sql`${id}`)} AND n.class IN ${classes}`;
  return reader.all(sql`
    SELECT n.tool, COALESCE(n.final_url, n.url) AS url, n.class FROM #node n
    WHERE ${behind} AND n.tool IS NOT NULL ORDER BY n.id + 0 DESC ${limitTo(RESULTS_READ)}`);
}
