import { column, inBatches, type Reader } from "../database.js";
import { limitTo, type Query, sql, underScopes } from "../sql.js";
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

/** A tool's newest results whose text is kept. */
export const readKeptResults = (
  reader: Reader,
  { tool, scope }: { tool: string; scope?: string | undefined },
  limit: number,
): Promise<{ id: number; url: string | null }[]> =>
  reader.all(sql`
    SELECT n.id, n.url FROM #evidence e JOIN #node n ON n.id = e.id JOIN #conversation c ON c.id = n.conv
    WHERE n.tool = ${tool} AND ${underScopes(sql`c.scope`, scope === undefined ? undefined : [scope])}
    ORDER BY e.id DESC ${limitTo(limit)}`);

/** Those of these events whose text is kept. */
export const withEvidence = (reader: Reader, ids: readonly number[]): Promise<number[]> =>
  inBatches(ids, (batch) => column(reader, sql`SELECT id FROM #evidence WHERE id IN ${batch}`));

/** How long event text is kept, and which of it a reviewer may still need. */
export interface Retention {
  keepFor: number;
  /** See `underReview`. */
  reviews: Query;
}

/** The evidence `e`, of the nodes `n`, that was stored before this time. What a waiting item had in view is spared. */
const storedBefore = (time: number, { keepFor, reviews }: Retention): Query => sql`
  #evidence e JOIN #node n ON n.id = e.id LEFT JOIN (${reviews}) r ON r.conv = n.conv
  WHERE e.kept_since < ${time} AND (r.conv IS NULL OR e.id > r.newest OR e.kept_since < r.since - ${keepFor})`;

/** Some of the conversations that have such text. Without `+ 0`, SQLite would go through every node in their order. */
export const readAged = (reader: Reader, before: number, retention: Retention, limit: number): Promise<number[]> =>
  column(reader, sql`SELECT DISTINCT n.conv + 0 FROM ${storedBefore(before, retention)} ${limitTo(limit)}`);

/** Makes every process read these conversations again. */
export const raiseEvidenceVersion = (tx: Transaction, conversations: readonly number[]): Promise<void> =>
  tx.run(sql`UPDATE #conversation SET evidence_version = evidence_version + 1 WHERE id IN ${conversations}`);

/** Returns how many texts were dropped. */
export async function dropEvidence(
  tx: Transaction,
  conversations: readonly number[],
  before: number,
  retention: Retention,
): Promise<number> {
  const ids = await column<number>(
    tx,
    sql`SELECT e.id FROM ${storedBefore(before, retention)} AND n.conv IN ${conversations}`,
  );
  await tx.run(sql`DELETE FROM #evidence WHERE id IN ${ids}`);
  await raiseEvidenceVersion(tx, conversations);
  tx.reloadConversations();
  return ids.length;
}

/** Points these nodes at the next entry, which must restate them. */
export const markRestated = (tx: Transaction, ids: readonly number[]): Promise<void> =>
  tx.run(sql`UPDATE #node SET restated = ${tx.head.size} WHERE id IN ${ids}`);
