import { shelfCode } from "../core/ranking.js";
import { inPieces, type Reader } from "./database.js";
import { readStocked } from "./memories.js";
import { allOf, anyOf, equals, type Query, sql } from "./sql.js";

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

/** The newest keyed memories on these shelves that meet the condition. A slot starts with its shelf's code. */
export async function listKeyed(reader: Reader, shelves: Query, condition: Query, limit: number): Promise<number[]> {
  const stocked = await readStocked(reader, shelves);
  const codes = [...new Set(stocked.map(([scope, owner]) => shelfCode(scope, owner)))];
  const onShelves = (piece: string[]): Query =>
    anyOf(...piece.map((code) => sql`m.slot > ${code} AND m.slot < ${`${code}~`}`));
  const read = (piece: string[]): Promise<[at: number, id: number][]> =>
    reader.tuples(
      sql`SELECT m.at, m.id FROM #memory m WHERE ${onShelves(piece)} AND ${condition} ORDER BY m.at DESC, m.id DESC LIMIT ${limit}`,
    );
  const rows = await inPieces(codes, read, 50);
  return rows
    .sort((a, b) => b[0] - a[0] || b[1] - a[1])
    .slice(0, limit)
    .map(([, id]) => id);
}
