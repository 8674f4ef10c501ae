import type { Status } from "../../core/vocabulary.js";
import { column, count, type Reader, yieldToEventLoop } from "../database.js";
import { allOf, equals, limitTo, type Query, sql, underScopes } from "../sql.js";
import { readIds } from "./id-lists.js";
import { countMemories, IS_PROVISIONAL, MAY_BE_REPLACED, STATUS, statusAmong } from "./memories.js";

export interface MemoryFilter {
  scopes?: readonly string[];
  status?: Status;
  /** The keyed digest of the user whose conversations wrote them, shared or not. */
  writer?: string;
  authority?: string;
  source?: string;
  incident?: number;
  ids?: readonly number[];
  /** Any further condition on `m`. */
  also?: Query;
}

/** Cheap tests that let an index narrow the rows whose status must be worked out. */
const MAY_HAVE: Record<Status, Query | undefined> = {
  live: undefined,
  provisional: IS_PROVISIONAL,
  superseded: sql`m.key_digest IS NOT NULL OR ${MAY_BE_REPLACED}`,
  expired: sql`m.expires IS NOT NULL OR ${IS_PROVISIONAL}`,
  forgotten: sql`m.owner <> ''`,
  quarantined: sql`m.hold IS NOT NULL`,
  revoked: undefined,
  erased: sql`m.erased = 1`,
};

/** The filter, but for the work of finding out a status. */
export const mayMatch = (filter: MemoryFilter): Query =>
  allOf(
    underScopes(sql`m.scope`, filter.scopes),
    equals(sql`m.authority`, filter.authority),
    equals(sql`m.source`, filter.source),
    filter.writer !== undefined &&
      sql`EXISTS (SELECT 1 FROM #conversation w WHERE w.id = m.conv AND w.owner = ${filter.writer})`,
    filter.incident !== undefined &&
      sql`EXISTS (SELECT 1 FROM #revocation r WHERE r.node = m.id AND r.incident = ${filter.incident})`,
    filter.ids && sql`m.id IN ${filter.ids}`,
    filter.status && MAY_HAVE[filter.status],
    filter.also,
  );

export const matching = (filter: MemoryFilter): Query => allOf(mayMatch(filter), equals(STATUS, filter.status));

const SCAN_STEP = 100_000;
const FEW = 20_000;
const LARGEST_BATCH = 8000;

/** The newest ids in a range that match. Statuses are worked out in growing batches, only as far as needed. */
async function newestIn(
  reader: Reader,
  filter: MemoryFilter,
  range: Query,
  top: number,
  limit: number,
): Promise<number[]> {
  const found: number[] = [];
  let end: number | undefined = top;
  for (let size = limit; end !== undefined && found.length < limit; size = Math.min(4 * size, LARGEST_BATCH)) {
    const batch: number[] = await column(
      reader,
      sql`SELECT m.id FROM #memory m WHERE ${range} AND m.id + 0 < ${end} AND ${mayMatch(filter)} ORDER BY m.id DESC ${limitTo(size)}`,
    );
    if (filter.status === undefined || batch.length === 0) return [...found, ...batch];
    const withStatus = sql`SELECT m.id FROM #memory m WHERE m.id IN ${batch} AND ${statusAmong(batch)} = ${filter.status} ORDER BY m.id DESC`;
    found.push(...(await column<number>(reader, withStatus)));
    end = batch[size - 1];
  }
  return found.slice(0, limit);
}

/** The same among some ids, which are looked up in growing batches too. */
async function newestAmong(
  reader: Reader,
  filter: MemoryFilter,
  ids: number[],
  top: number,
  limit: number,
): Promise<number[]> {
  const left = ids.filter((id) => id < top).sort((a, b) => a - b);
  const found: number[] = [];
  for (let size = 4 * limit; left.length > 0 && found.length < limit; size = Math.min(4 * size, LARGEST_BATCH))
    found.push(...(await newestIn(reader, filter, sql`m.id IN ${left.splice(-size)}`, top, size)));
  return found.slice(0, limit);
}

/** Where to look for a filter's memories, when there is a shorter way than through all of them. */
async function shortlist(reader: Reader, filter: MemoryFilter): Promise<Query | undefined> {
  if (filter.ids) return sql`SELECT id FROM #memory WHERE id IN ${filter.ids}`;
  if (filter.scopes && (await countMemories(reader, filter.scopes)) < FEW) {
    return sql`SELECT n.id FROM #conversation c JOIN #node n ON n.conv = c.id WHERE ${underScopes(sql`c.scope`, filter.scopes)}`;
  }
  if (filter.status === "quarantined")
    return sql`SELECT id FROM #memory WHERE hold IN ('pending', 'observed', 'rejected', 'expired', 'declined', 'suspended')`;
  if (filter.status === "provisional") return sql`SELECT m.id FROM #memory m WHERE ${IS_PROVISIONAL}`;
  if (filter.status === "forgotten") return sql`SELECT DISTINCT memory AS id FROM #hiding WHERE kind = 'forgotten'`;
  return undefined;
}

/** Ids below `before`, newest first. */
export async function listMemoryIds(
  reader: Reader,
  filter: MemoryFilter,
  before: number | undefined,
  limit: number,
): Promise<number[]> {
  const top = before ?? (await count(reader, sql`SELECT nodes + 1 FROM #ledger_head`));
  const few = await shortlist(reader, filter);
  if (few) return newestAmong(reader, filter, await readIds(reader, few), top, limit);

  const reached = filter.incident !== undefined || filter.status === "revoked";
  const ids: number[] = [];
  for (let end = top; end > 0 && ids.length < limit; end -= SCAN_STEP) {
    if (end < top) await yieldToEventLoop();
    const between = (id: Query): Query => sql`${id} < ${end} AND ${id} >= ${end - SCAN_STEP}`;
    const range = reached
      ? sql`m.id IN (SELECT node FROM #revocation WHERE ${between(sql`node`)})`
      : between(sql`m.id`);
    ids.push(...(await newestIn(reader, filter, range, end, limit - ids.length)));
  }
  return ids;
}
