import { addToGroup } from "../../core/groups.js";
import { column, inBatches, type Reader } from "../database.js";
import { sql } from "../sql.js";
import { revocation, taint } from "../tables.js";
import type { Transaction } from "../transaction.js";
import { contextStart, type Taint } from "./resets.js";

export async function readRevokedBy(reader: Reader, ids: readonly number[]): Promise<Map<number, number[]>> {
  const revokedBy = new Map<number, number[]>();
  const rows = await inBatches(ids, (batch) =>
    reader.tuples<[number, number]>(sql`SELECT node, incident FROM #revocation WHERE node IN ${batch}`),
  );
  for (const [node, incident] of rows) addToGroup(revokedBy, node, incident);
  return revokedBy;
}

export const readReached = (reader: Reader, incident: number): Promise<number[]> =>
  column(reader, sql`SELECT node FROM #revocation WHERE incident = ${incident}`);

export const readTaints = (reader: Reader, incident: number): Promise<Taint[]> =>
  reader.tuples(sql`SELECT conv, node FROM #taint WHERE incident = ${incident}`);

/** The events through which each incident entered a node's context. */
export const readFirstTaints = (reader: Reader, conv: number, before: number): Promise<number[]> =>
  column(
    reader,
    sql`SELECT DISTINCT node FROM #taint
    WHERE conv = ${conv} AND node < ${before} AND node >= ${contextStart(sql`${conv}`, sql`${before}`)}`,
  );

export async function clearReach(tx: Transaction, incident: number): Promise<void> {
  await tx.run(sql`DELETE FROM #revocation WHERE incident = ${incident}`);
  await tx.run(sql`DELETE FROM #taint WHERE incident = ${incident}`);
}

export async function writeReach(
  tx: Transaction,
  incident: number,
  nodes: Iterable<number>,
  taints: readonly Taint[],
): Promise<void> {
  await (await tx.writer()).writePairs(revocation, Array.from(Float64Array.from(nodes).sort()), incident);
  for (const [conv, node] of taints) tx.insert(taint, { conv, incident, node });
}
