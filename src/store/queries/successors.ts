import type { Reader } from "../database.js";
import { allOf, limitTo, type Query, sql, usuallyTrue } from "../sql.js";
import { idList, parseIdList } from "./id-lists.js";
import { IS_RECALLED_OR_HISTORY, STATUS } from "./memories.js";

/**
 * For each of these keyed memories, the newest values under its key that meet the condition, newest first. Some may be
 * superseded: leaving those out would walk through the key's whole history, in which nothing older is live.
 */
export async function readNewestValues(
  reader: Reader,
  ids: readonly number[],
  condition: Query,
  limit: number,
): Promise<Map<number, number[]>> {
  if (ids.length === 0) return new Map();
  const newest = sql`
    SELECT m.id, m.at FROM #memory m
    WHERE m.key_digest = keyed.key_digest AND ${usuallyTrue(allOf(IS_RECALLED_OR_HISTORY, condition))}
    ORDER BY m.at DESC, m.id DESC ${limitTo(limit)}`;
  const rows = await reader.tuples<[number, string | null]>(
    sql`SELECT keyed.id, ${idList(newest, sql`ORDER BY at DESC, id DESC`)} FROM #memory keyed WHERE keyed.id IN ${ids}`,
  );
  return new Map(rows.map(([id, values]) => [id, parseIdList(values)]));
}

/** For each of these memories, a live fact that replaced it, be it through others. */
export async function readLiveReplacements(reader: Reader, ids: readonly number[]): Promise<Map<number, number>> {
  if (ids.length === 0) return new Map();
  // The status is a subquery, because as a join SQLite would scan every memory for it.
  return new Map(
    await reader.tuples<[number, number]>(sql`
      WITH RECURSIVE chain (replaced, id) AS (
        SELECT id, id FROM #memory WHERE id IN ${ids}
        UNION SELECT chain.replaced, s.id FROM chain
          JOIN #hiding x ON x.memory = chain.id AND x.kind = 'replaced' JOIN #memory s ON s.fact = x.cause)
      SELECT chain.replaced, MAX(chain.id) FROM chain
      WHERE (SELECT ${STATUS} FROM #memory m WHERE m.id = chain.id) = 'live'
      GROUP BY chain.replaced`),
  );
}
