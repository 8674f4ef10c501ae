import { column, type Reader } from "../database.js";
import { type Query, sql } from "../sql.js";
import type { Transaction } from "../transaction.js";

export async function readEvidence(
  reader: Reader,
  ids: readonly number[],
): Promise<Map<number, { body: string; args: string | null }>> {
  const rows = await reader.all<{ id: number; body: string; args: string | null }>(
    sql`SELECT * FROM #evidence WHERE id IN ${ids}`,
  );
  return new Map(rows.map((row) => [row.id, row]));
}

/** Conversations that still have evidence and were last written to before this time, but for those in `spared`. */
export const readIdle = (reader: Reader, before: number, spared: Query, limit: number): Promise<number[]> =>
  column(reader, sql`SELECT id FROM #conversation WHERE written < ${before} AND id NOT IN (${spared}) LIMIT ${limit}`);

/** Returns how many texts were dropped. */
export async function dropEvidence(tx: Transaction, conversations: readonly number[]): Promise<number> {
  const ids = await column<number>(
    tx,
    sql`SELECT e.id FROM #node n JOIN #evidence e ON e.id = n.id WHERE n.conv IN ${conversations}`,
  );
  await tx.run(sql`DELETE FROM #evidence WHERE id IN ${ids}`);
  await tx.run(sql`UPDATE #conversation SET written = NULL, dropped = ${tx.head.nodes} WHERE id IN ${conversations}`);
  tx.reloadConversations();
  return ids.length;
}
