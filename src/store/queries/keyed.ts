import { canonicalKey, isExactKey } from "../../core/keys.js";
import { partitionCode } from "../../core/ranking.js";
import type { Status } from "../../core/vocabulary.js";
import { column, inBatches, type Reader, yieldToEventLoop } from "../database.js";
import { allOf, anyOf, exists, limitTo, type Query, sql, usuallyTrue } from "../sql.js";
import { readIds } from "./id-lists.js";
import {
  type FullMemory,
  hidesOlder,
  keyIsTrusted,
  readMemories,
  readPartitions,
  STATUS_IGNORING_KEYS,
  statusAmong,
} from "./memories.js";

const LARGEST_PAGE = 1000;
/** A key with more values than this is read from its newest value down, and only as far as needed. */
const LONG_HISTORY = 500;
const RANGES_AT_ONCE = 50;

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
  return exists(sql`SELECT 1 FROM #memory_text k WHERE k.id = m.id AND ${allOf(is, starts)}`);
}

type Placed = [at: number, id: number];

/** Which values of a key to read, and how many at most. */
export interface WantedValues {
  condition: Query;
  statuses: readonly Status[];
  limit: number;
}

/**
 * A few of a key's newest values, among which are the newest wanted ones. Where superseded values are not wanted, one
 * that hides others takes a place too, so that the walk ends there and not at the start of the key's history.
 */
function readLatest(
  reader: Reader,
  key_digest: string,
  { condition, statuses, limit }: WantedValues,
): Promise<Placed[]> {
  const mayBeWanted = allOf(condition, sql`${STATUS_IGNORING_KEYS} IN ${statuses}`);
  const endsWalk = !statuses.includes("superseded") && hidesOlder(sql`m`);
  return reader.tuples(sql`
    SELECT m.at, m.id FROM #memory m WHERE m.key_digest = ${key_digest} AND ${usuallyTrue(anyOf(mayBeWanted, endsWalk))}
    ORDER BY m.at DESC, m.id DESC ${limitTo(limit)}`);
}

/** The newest value of a key that has one of these statuses. */
export async function readCurrentValue(
  reader: Reader,
  key_digest: string,
  statuses: readonly Status[],
): Promise<FullMemory | undefined> {
  const latest = await readLatest(reader, key_digest, { condition: allOf(), statuses, limit: 1 });
  const values = await readMemories(
    reader,
    latest.map(([, id]) => id),
  );
  return values.find(({ status }) => statuses.includes(status));
}

/** The key digests between two texts. */
type Range = [after: string, before: string];

const within = (ranges: readonly Range[]): Query =>
  anyOf(...ranges.map(([after, before]) => sql`m.key_digest > ${after} AND m.key_digest < ${before}`));

/** What is left of a range without these keys, which are in order. */
function rangesAround(keys: readonly string[], [after, before]: Range): Range[] {
  const inside = keys.filter((key) => key > after && key < before);
  return [after, ...inside].map((start, i) => [start, inside[i] ?? before]);
}

/** The values that may be wanted, of the keys in these ranges. */
async function readPlaced(reader: Reader, ranges: readonly Range[], wanted: WantedValues): Promise<Placed[]> {
  const long = await column<string>(
    reader,
    sql`SELECT m.key_digest FROM #memory m WHERE ${within(ranges)}
    GROUP BY m.key_digest HAVING COUNT(*) > ${LONG_HISTORY} ORDER BY m.key_digest`,
  );
  const ofShort = await inBatches(
    ranges.flatMap((range) => rangesAround(long, range)),
    (batch) =>
      reader.tuples<Placed>(sql`SELECT m.at, m.id FROM #memory m WHERE ${within(batch)} AND ${wanted.condition}`),
    RANGES_AT_ONCE,
  );
  return ofShort.concat(await inBatches(long, ([key]) => readLatest(reader, key as string, wanted), 1));
}

/** The newest wanted values of all keys on these partitions. A key's digest starts with its partition's code. */
export async function listKeyed(reader: Reader, partitions: Query, wanted: WantedValues): Promise<number[]> {
  const { condition, statuses, limit } = wanted;
  const filled = await readPartitions(reader, partitions);
  const codes = [...new Set(filled.map(([scope, owner]) => partitionCode(scope, owner)))];
  const ranges = codes.map((code): Range => [code, `${code}~`]);
  const rows = await inBatches(ranges, (batch) => readPlaced(reader, batch, wanted), RANGES_AT_ONCE);
  const ids = rows.sort((a, b) => b[0] - a[0] || b[1] - a[1]).map(([, id]) => id);
  // Statuses are worked out newest first, and only as far as needed.
  const found: number[] = [];
  for (let size = limit; ids.length > 0 && found.length < limit; size = Math.min(4 * size, LARGEST_PAGE)) {
    const page = ids.splice(0, size);
    const kept = new Set(
      await column(
        reader,
        sql`SELECT m.id FROM #memory m WHERE m.id IN ${page} AND ${condition} AND ${statusAmong(page)} IN ${statuses}`,
      ),
    );
    found.push(...page.filter((id) => kept.has(id)));
    if (size === LARGEST_PAGE) await yieldToEventLoop();
  }
  return found.slice(0, limit);
}

/** The ids of all values of these keys, or of those whose key is trusted. Either list has an index of its own. */
export const readValueIds = (reader: Reader, keys: readonly string[], which: "all" | "trusted"): Promise<number[]> =>
  readIds(
    reader,
    sql`SELECT m.id FROM #memory m WHERE ${allOf(sql`m.key_digest IN ${keys}`, which === "trusted" && keyIsTrusted(sql`m`))}`,
  );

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
