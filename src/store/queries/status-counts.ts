import { STATUSES, type Status } from "../../core/vocabulary.js";
import { count, inBatches, type Reader, yieldToEventLoop } from "../database.js";
import { type Query, sql } from "../sql.js";
import { readIds } from "./id-lists.js";
import { lastNode } from "./lineage.js";
import { countMemories, partitionsUnder, statusAmong } from "./memories.js";

const NODES_AT_ONCE = 50_000;

/** An incident may reach most of a store, and only erasure outranks it, so no status is worked out for these. */
async function countRevoked(reader: Reader, within: Query): Promise<number> {
  const last = await lastNode(reader);
  let total = 0;
  for (let start = 0; start <= last; start += NODES_AT_ONCE) {
    const inRange = (id: Query): Query => sql`${id} >= ${start} AND ${id} < ${start + NODES_AT_ONCE}`;
    // The erased are taken out by their own index, so that a count of every scope reads no memory's row.
    const revoked = sql`SELECT node FROM #revocation WHERE ${inRange(sql`node`)}
      EXCEPT SELECT id FROM #memory WHERE erased = 1 AND ${inRange(sql`id`)}`;
    // Without its own bounds, PostgreSQL may join each range to the whole of `memory`.
    total += await count(
      reader,
      sql`SELECT COUNT(*) FROM #memory m WHERE m.id IN (${revoked}) AND ${inRange(sql`m.id`)} AND ${within}`,
    );
    await yieldToEventLoop();
  }
  return total;
}

/** Any other memory is live, unless it is revoked. */
const MAY_NOT_BE_LIVE = [
  sql`SELECT id FROM #memory WHERE erased = 1`,
  sql`SELECT id FROM #memory WHERE hold IS NOT NULL`,
  sql`SELECT id FROM #memory WHERE key_digest IS NOT NULL AND key_digest IN (
    SELECT key_digest FROM #memory WHERE key_digest IS NOT NULL GROUP BY key_digest HAVING COUNT(*) > 1)`,
  sql`SELECT id FROM #memory WHERE expires IS NOT NULL`,
  sql`SELECT memory AS id FROM #hiding`,
];

export async function countByStatus(
  reader: Reader,
  scopes: readonly string[] | undefined,
): Promise<Record<Status, number>> {
  const within = partitionsUnder(scopes);
  const doubtful = new Set<number>();
  for (const ids of MAY_NOT_BE_LIVE) {
    for (const id of await readIds(reader, ids)) doubtful.add(id);
    await yieldToEventLoop();
  }
  const counted = await inBatches(Array.from(Float64Array.from(doubtful).sort()), (batch) =>
    reader.tuples<[Status, number]>(
      sql`SELECT ${statusAmong(batch)} AS status, COUNT(*) FROM #memory m WHERE m.id IN ${batch} AND ${within} GROUP BY 1`,
    ),
  );
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  for (const [status, number] of counted) counts[status] += number;
  counts.revoked = await countRevoked(reader, within);
  const notLive = STATUSES.reduce((sum, status) => sum + (status === "live" ? 0 : counts[status]), 0);
  counts.live = (await countMemories(reader, scopes)) - notLive;
  return counts;
}
