import { addToGroup } from "../core/groups.js";
import { column, inPieces, type Reader } from "./database.js";
import { sql } from "./sql.js";
import { hit, taint } from "./tables.js";
import type { Transaction } from "./transaction.js";

export async function readHits(reader: Reader, ids: readonly number[]): Promise<Map<number, number[]>> {
  const hits = new Map<number, number[]>();
  const rows = await inPieces(ids, (piece) =>
    reader.tuples<[number, number]>(sql`SELECT node, incident FROM #hit WHERE node IN ${piece}`),
  );
  for (const [node, incident] of rows) addToGroup(hits, node, incident);
  return hits;
}

export const readReached = (reader: Reader, incident: number): Promise<number[]> =>
  column(reader, sql`SELECT node FROM #hit WHERE incident = ${incident}`);

export const readTaints = (reader: Reader, incident: number): Promise<[conv: number, node: number][]> =>
  reader.tuples(sql`SELECT conv, node FROM #taint WHERE incident = ${incident}`);

/** The events through which each incident entered a conversation before some node. */
export const readFirstTaints = (reader: Reader, conv: number, before: number): Promise<number[]> =>
  column(reader, sql`SELECT DISTINCT node FROM #taint WHERE conv = ${conv} AND node < ${before}`);

export async function clearReach(tx: Transaction, incident: number): Promise<void> {
  await tx.run(sql`DELETE FROM #hit WHERE incident = ${incident}`);
  await tx.run(sql`DELETE FROM #taint WHERE incident = ${incident}`);
}

export async function writeReach(
  tx: Transaction,
  incident: number,
  nodes: Iterable<number>,
  taints: ReadonlyMap<number, number>,
): Promise<void> {
  await (await tx.writer()).writePairs(hit, Array.from(Float64Array.from(nodes).sort()), incident);
  for (const [conv, node] of taints) tx.insert(taint, { conv, incident, node });
}
