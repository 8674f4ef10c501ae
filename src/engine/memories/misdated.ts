import { readFutureValue } from "../../store/queries/keyed.js";
import type { MemoryRow } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";

/**
 * A keyed value that was written while a clock was ahead is dated in the future. One that was said after it takes the
 * same place, where commit order makes it the newer.
 */
export async function placedAfterMisdated(tx: Transaction, row: MemoryRow): Promise<MemoryRow> {
  if (row.key_digest === null || tx.head.latest_clock <= tx.now || row.at > tx.now) return row;
  const future = await readFutureValue(tx, row.key_digest, tx.now);
  return future && row.at >= (future.said_by ?? tx.now) ? { ...row, at: future.at } : row;
}
