import type { SeenEvent } from "../../core/context.js";
import { ERASURE } from "../../core/selector.js";
import { PRIORITY, putTask, readUnqueued, WAS_QUEUED } from "../../store/queries/learning.js";
import { IS_LIVE, readMemories } from "../../store/queries/memories.js";
import { allOf } from "../../store/sql.js";
import { type ConversationRow, evidence } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";

/** A message that is older than this when it is witnessed comes from a transcript. */
const LIVE_FOR = 3_600_000;

export function queueMessage(
  tx: Transaction,
  row: Pick<ConversationRow, "id" | "scope" | "owner">,
  message: { id: number; at: number | null; seen: number },
  step: "facts" | "compare" = "facts",
): void {
  const said = message.at ?? 0;
  putTask(tx, {
    id: message.id,
    conv: row.id,
    scope: row.scope,
    owner: row.owner,
    said,
    witnessed: message.seen,
    step,
    priority: step === "compare" || message.seen - said < LIVE_FOR ? PRIORITY.live : PRIORITY.backlog,
    progress: 0,
    attempts: 0,
    due: 0,
    forgot_through: null,
  });
}

/** Queues a user's message. A reply is kept until the message after it is learnt, which may make no sense alone. */
export function keepForLearner(
  tx: Transaction,
  row: ConversationRow,
  seen: SeenEvent,
  text: string,
  args: string | null,
): void {
  if (row.owner === "" || text.trim() === "") return;
  if (seen.kind === "user") queueMessage(tx, row, { id: seen.id, at: seen.at, seen: tx.now });
  const endsTurn = seen.kind === "model" && !args;
  if (endsTurn && !seen.revokedBy.includes(ERASURE))
    tx.insert(evidence, { id: seen.id, body: text, args: null, kept_since: tx.now });
}

/** Queues those of these facts that are live again. While they were withdrawn, no new fact was compared with them. */
export async function queueRestored(tx: Transaction, ids: readonly number[]): Promise<void> {
  const facts = await readMemories(
    tx,
    ids.toSorted((a, b) => a - b),
    allOf(IS_LIVE, WAS_QUEUED),
  );
  for (const { id, conv, scope, owner, said_at } of new Map(facts.map((each) => [each.fact, each])).values())
    queueMessage(tx, { id: conv, scope, owner }, { id, at: said_at, seen: tx.now }, "compare");
}

/** Queues the messages that were witnessed when there was no learner. */
export async function queueEarlierMessages(tx: Transaction, row: ConversationRow): Promise<void> {
  if (row.owner === "") return;
  for (const message of await readUnqueued(tx, row.id)) queueMessage(tx, row, message);
}
