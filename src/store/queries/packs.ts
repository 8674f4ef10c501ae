import type { Changes, Writer } from "../database.js";
import { isPacked, PACK_SIZE, packLeaves, packOf } from "../ledger-packs.js";
import { sql } from "../sql.js";
import { type LedgerRow, ledger, ledgerPack } from "../tables.js";

/**
 * The rows that store a commit's entries, given those of them that are still unwritten. Each pack that the commit
 * completes takes in its entries that were rows until now.
 */
export async function ledgerChanges(
  writer: Writer,
  unwritten: readonly LedgerRow[],
  sizes: { before: number; after: number },
): Promise<Changes> {
  const [first, count] = [packOf(sizes.before), packOf(sizes.after) - packOf(sizes.before)];
  const [start, end] = [first * PACK_SIZE, (first + count) * PACK_SIZE];
  const written =
    count > 0 && unwritten[0]?.id !== start
      ? await writer.all<LedgerRow>(sql`DELETE FROM #ledger WHERE id >= ${start} AND id < ${end} RETURNING id, body`)
      : [];
  const packs = Array.from({ length: count }, () => new Array<string>(PACK_SIZE).fill(""));
  const rows: LedgerRow[] = [];
  for (const row of [...written, ...unwritten]) {
    const pack = packs[packOf(row.id) - first];
    if (pack && isPacked(row.body)) pack[row.id % PACK_SIZE] = row.body;
    else rows.push(row);
  }
  const changes: Changes = new Map();
  if (rows.length > 0) changes.set(ledger, rows);
  if (count > 0)
    changes.set(
      ledgerPack,
      packs.map((leaves, i) => ({ id: first + i, data: packLeaves(leaves) })),
    );
  return changes;
}
