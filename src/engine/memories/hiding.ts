import type { HidingKind } from "../../core/vocabulary.js";
import type { HidingStatement } from "../../ledger/entries.js";
import { type HidingRow, hiding } from "../../store/learning-tables.js";
import { deleteHidings, readHidings, readPredecessors, withRepeats } from "../../store/queries/hiding.js";
import type { Transaction } from "../../store/transaction.js";

/** Whom the ledger names for a change, and where it was made. */
export interface Author {
  actor: string;
  scope: string;
  by?: "user";
}

/** A fact also replaces this many of those before the one that it replaces, so revoking a middle one brings back none. */
const PREDECESSORS = 20;

const stated = (rows: readonly HidingRow[]): HidingStatement[] =>
  rows.map(({ memory, kind, cause }) => [memory, kind, cause]);

/**
 * Hides these memories and their repeats for as long as `cause` is not revoked: the `fact` that replaces them, or the
 * user's message that asks to forget them. Returns those that this cause did not hide already.
 */
export async function hideMemories(
  tx: Transaction,
  { actor, scope, by }: Author,
  ids: readonly number[],
  kind: HidingKind,
  cause: number,
): Promise<number[]> {
  if (ids.length === 0) return [];
  const named = await withRepeats(tx, ids);
  const earlier = kind === "replaced" ? await readPredecessors(tx, ids, cause, PREDECESSORS) : [];
  const memories = [...new Set([...named, ...earlier])];
  const existing = (await readHidings(tx, memories, kind)).filter((row) => row.cause === cause);
  const hidden = new Set(existing.map(({ memory }) => memory));
  const rows = memories.filter((memory) => !hidden.has(memory)).map((memory) => ({ memory, kind, cause }));
  if (rows.length === 0) return [];
  for (const row of rows) tx.insert(hiding, row);
  tx.append({ actor, change: { by, hidden: stated(rows) }, scope, type: "hiding" });
  return named.filter((memory) => !hidden.has(memory));
}

/** Undoes the forgetting of a memory and its repeats. Returns the ledger entry, or `null` if it was not forgotten. */
export async function restoreForgotten(
  tx: Transaction,
  { actor, scope, by }: Author,
  id: number,
): Promise<number | null> {
  const memories = await withRepeats(tx, [id]);
  const rows = await readHidings(tx, memories, "forgotten");
  if (rows.length === 0) return null;
  await deleteHidings(tx, memories, "forgotten");
  return tx.append({ actor, change: { by, restored: stated(rows) }, scope, type: "hiding" });
}
