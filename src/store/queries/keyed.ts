import { partitionCode } from "../../core/ranking.js";
import { inBatches, type Reader } from "../database.js";
import { allOf, anyOf, equals, type Query, sql } from "../sql.js";
import { readPartitions } from "./memories.js";

export interface KeyFilter {
  key?: string;
  keyPrefix?: string;
}

/** A condition on the key of `m`, if the filter sets one. */
export function hasKey({ key, keyPrefix }: KeyFilter): Query | undefined {
  if (key === undefined && keyPrefix === undefined) return undefined;
  const starts = keyPrefix !== undefined && sql`substr(k.key, 1, length(${keyPrefix})) = ${keyPrefix}`;
  return sql`EXISTS (SELECT 1 FROM #memory_text k WHERE k.id = m.id AND ${allOf(equals(sql`k.key`, key), starts)})`;
}

/** The newest keyed memories on these partitions that meet the condition. A key's digest starts with its partition's code. */
export async function listKeyed(reader: Reader, partitions: Query, condition: Query, limit: number): Promise<number[]> {
  const filled = await readPartitions(reader, partitions);
  const codes = [...new Set(filled.map(([scope, owner]) => partitionCode(scope, owner)))];
  const inPartitions = (batch: string[]): Query =>
    anyOf(...batch.map((code) => sql`m.key_digest > ${code} AND m.key_digest < ${`${code}~`}`));
  const read = (batch: string[]): Promise<[at: number, id: number][]> =>
    reader.tuples(
      sql`SELECT m.at, m.id FROM #memory m WHERE ${inPartitions(batch)} AND ${condition} ORDER BY m.at DESC, m.id DESC LIMIT ${limit}`,
    );
  const rows = await inBatches(codes, read, 50);
  return rows
    .sort((a, b) => b[0] - a[0] || b[1] - a[1])
    .slice(0, limit)
    .map(([, id]) => id);
}
