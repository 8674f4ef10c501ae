import { canonicalKey, isExactKey } from "../../core/keys.js";
import { partitionCode } from "../../core/ranking.js";
import { column, inBatches, type Reader, yieldToEventLoop } from "../database.js";
import { allOf, anyOf, type Query, sql } from "../sql.js";
import { IS_RECALLED, readPartitions } from "./memories.js";

const LARGEST_PAGE = 1000;

export interface KeyFilter {
  key?: string;
  keyPrefix?: string;
}

/** The stored key, in the form in which it is compared with this one. */
const storedFor = (key: string): Query => (isExactKey(key) ? sql`k.key` : sql`replace(k.key, '_', '-')`);

/** A condition on the key of `m`, if the filter sets one. */
export function hasKey({ key, keyPrefix }: KeyFilter): Query | undefined {
  if (key === undefined && keyPrefix === undefined) return undefined;
  const is = key !== undefined && sql`${storedFor(key)} = ${canonicalKey(key)}`;
  const starts =
    keyPrefix !== undefined &&
    sql`substr(${storedFor(keyPrefix)}, 1, length(${keyPrefix})) = ${canonicalKey(keyPrefix)}`;
  return sql`EXISTS (SELECT 1 FROM #memory_text k WHERE k.id = m.id AND ${allOf(is, starts)})`;
}

/** The newest current keyed memories on these partitions that meet the condition. A key's digest starts with its partition's code. */
export async function listKeyed(reader: Reader, partitions: Query, condition: Query, limit: number): Promise<number[]> {
  const filled = await readPartitions(reader, partitions);
  const codes = [...new Set(filled.map(([scope, owner]) => partitionCode(scope, owner)))];
  const inPartitions = (batch: string[]): Query =>
    anyOf(...batch.map((code) => sql`m.key_digest > ${code} AND m.key_digest < ${`${code}~`}`));
  const read = (batch: string[]): Promise<[at: number, id: number][]> =>
    reader.tuples(sql`SELECT m.at, m.id FROM #memory m WHERE ${inPartitions(batch)} AND ${condition}`);
  const rows = await inBatches(codes, read, 50);
  const ids = rows.sort((a, b) => b[0] - a[0] || b[1] - a[1]).map(([, id]) => id);
  // A status can cost as much as the key has newer values, so it is worked out newest first, and only as far as needed.
  const found: number[] = [];
  for (let size = limit; ids.length > 0 && found.length < limit; size = Math.min(4 * size, LARGEST_PAGE)) {
    const page = ids.splice(0, size);
    const live = new Set(
      await column(reader, sql`SELECT m.id FROM #memory m WHERE m.id IN ${page} AND ${IS_RECALLED}`),
    );
    found.push(...page.filter((id) => live.has(id)));
    if (size === LARGEST_PAGE) await yieldToEventLoop();
  }
  return found.slice(0, limit);
}

/**
 * The newest value of a key, if it is placed after `now`, and the latest that it can truly have been said. For one that
 * a wrong clock dated, that is when the clock was put right.
 */
export async function readFutureValue(
  reader: Reader,
  key_digest: string,
  now: number,
): Promise<{ at: number; said_by: number | null } | undefined> {
  const [value] = await reader.all<{ at: number; said_by: number | null }>(sql`
    SELECT m.at, CASE WHEN COALESCE(n.at, n.seen) < m.at THEN COALESCE(n.at, n.seen)
      ELSE (SELECT later.seen FROM #node later WHERE later.id > COALESCE(m.event, m.id) AND later.seen < m.at ORDER BY later.id LIMIT 1)
      END AS said_by
    FROM #memory m JOIN #node n ON n.id = m.id
    WHERE m.key_digest = ${key_digest} AND m.at > ${now} ORDER BY m.at DESC, m.id DESC LIMIT 1`);
  return value;
}

/** Whether format 1 wrote any memory. Those come first. */
export const hasFormat1Memories = async (reader: Reader): Promise<boolean> =>
  (await column(reader, sql`SELECT format FROM #memory ORDER BY id LIMIT 1`))[0] === 1;

export const hasValues = async (reader: Reader, key_digest: string): Promise<boolean> =>
  (await column(reader, sql`SELECT id FROM #memory WHERE key_digest = ${key_digest} LIMIT 1`)).length > 0;
