import type { LearningFailure } from "../../api/learning.js";
import type { Policy } from "../../core/policy.js";
import { DAY } from "../../core/time.js";
import type { LearningTaskRow } from "../../store/learning-tables.js";
import { deleteReplies, PRIORITY, putTask, readRepliesBefore } from "../../store/queries/learning.js";
import type { Transaction } from "../../store/transaction.js";

// How the task of one message moves.

const MINUTE = 60_000;
/** The pause after each failure. They outlast a provider's bad day, and after the last the message is missed. */
const RETRY_PAUSES = [0, 0, MINUTE, 10 * MINUTE, 60 * MINUTE, 360 * MINUTE, DAY];

/** Text that was witnessed by this time has expired, whether or not a sweep has dropped it yet. */
export const textExpiredBy = ({ document }: Policy, now: number): number =>
  Math.floor(now - document.evidenceDays * DAY);

export const countOutcome = (tx: Transaction, scope: string, what: "learnt" | "missed" | "refused", amount = 1): void =>
  tx.count(scope, "learning", what, "", amount);

export async function finishTask(tx: Transaction, task: LearningTaskRow): Promise<void> {
  const replies = await readRepliesBefore(tx, task);
  if (replies.length > 0) await deleteReplies(tx, replies);
  putTask(tx, { ...task, due: null });
}

/** Goes on from `next` in a long message. */
export const advanceTask = (tx: Transaction, task: LearningTaskRow, next: number): void =>
  putTask(tx, { ...task, progress: next, attempts: 0, due: 0 });

export const queueSecondPass = (tx: Transaction, task: LearningTaskRow, step: "unclear" | "forget"): void =>
  advanceTask(tx, { ...task, step, priority: PRIORITY.secondPass }, 0);

/** `next` is where the following piece starts, if this was not the message's last. */
export async function failTask(tx: Transaction, task: LearningTaskRow, next: number | undefined): Promise<void> {
  const pause = RETRY_PAUSES[task.attempts];
  const failed = { ...task, attempts: task.attempts + 1 };
  if (pause !== undefined) return putTask(tx, { ...failed, due: pause === 0 ? 0 : tx.now + pause });
  countOutcome(tx, task.scope, "missed");
  return next === undefined ? finishTask(tx, failed) : advanceTask(tx, task, next);
}

export const countFailure = (tx: Transaction, scope: string, failure: LearningFailure): void =>
  tx.count(scope, "learning", "failure", failure);
