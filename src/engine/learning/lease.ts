import type { Request } from "../../api/calls.js";
import type { LearningFailure } from "../../api/learning.js";
import { permit } from "../../core/caller.js";
import type { Policy } from "../../core/policy.js";
import { Evidence } from "../../core/text/quote.js";
import { newSalt } from "../../ledger/digests.js";
import type { Reader } from "../../store/database.js";
import { type LearningLeaseRow, type LearningTaskRow, learningLease } from "../../store/learning-tables.js";
import { deleteLease, type Person, readLease, readTasks, readTaskTexts } from "../../store/queries/learning.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { countFailure, failTask, textExpiredBy } from "./tasks.js";

/** For the calls around one call of the learner. */
const LEASE_MARGIN = 30_000;

/** The part of one message that a learner is shown. */
export interface Passage {
  id: number;
  role: "user" | "assistant";
  at: number | null;
  seen: number;
  from: number;
  to: number;
  /** Where the next piece of a long message starts. */
  next?: number;
  fresh: boolean;
}

/** What a lease is for. It holds no text. */
export interface BatchPlan {
  conv: number;
  step: LearningTaskRow["step"];
  passages: Passage[];
}

export type ShownPassage = Passage & { evidence: Evidence };

export interface Batch extends Person {
  lease: LearningLeaseRow;
  conv: number;
  step: LearningTaskRow["step"];
  passages: ShownPassage[];
  /** Those of the fresh passages, by id. */
  tasks: Map<number, LearningTaskRow>;
}

const putLease = (tx: Transaction, lease: Omit<LearningLeaseRow, "expires">, timeout: number): void =>
  tx.put(learningLease, lease.id, { ...lease, expires: tx.now + timeout + LEASE_MARGIN });

export function grantLease(tx: Transaction, { owner, scope }: Person, plan: BatchPlan, timeout: number): string {
  const id = newSalt();
  putLease(tx, { owner, scope, id, batch: JSON.stringify(plan) }, timeout);
  return id;
}

const planOf = (lease: LearningLeaseRow): BatchPlan => JSON.parse(lease.batch) as BatchPlan;

async function tasksOf(reader: Reader, { passages }: BatchPlan): Promise<Map<number, LearningTaskRow>> {
  const fresh = passages.filter((passage) => passage.fresh).map(({ id }) => id);
  return new Map((await readTasks(reader, fresh)).map((task) => [task.id, task]));
}

async function findLease({ caller }: Session, reader: Reader, id: string): Promise<LearningLeaseRow | undefined> {
  const lease = await readLease(reader, id);
  if (lease) permit(caller, lease.scope);
  return lease;
}

/** Absent if the lease has gone to another worker, or any of its text has been erased or has expired. */
export async function readBatch(
  session: Session,
  reader: Reader,
  id: string,
  policy: Policy,
): Promise<Batch | undefined> {
  const lease = await findLease(session, reader, id);
  if (!lease) return undefined;
  const plan = planOf(lease);
  const texts = await readTaskTexts(
    reader,
    plan.step,
    plan.passages.map((passage) => passage.id),
  );
  const expiredBy = textExpiredBy(policy, session.store.clock());
  const passages: ShownPassage[] = [];
  for (const passage of plan.passages) {
    const text = texts.get(passage.id);
    if (text === undefined || passage.seen <= expiredBy) return undefined;
    passages.push({ ...passage, evidence: new Evidence(text.slice(passage.from, passage.to), null) });
  }
  return { ...plan, lease, owner: lease.owner, scope: lease.scope, passages, tasks: await tasksOf(reader, plan) };
}

export async function endLease(tx: Transaction, lease: LearningLeaseRow, failure?: LearningFailure): Promise<void> {
  await deleteLease(tx, lease.id);
  if (failure === undefined) return;
  countFailure(tx, lease.scope, failure);
  const plan = planOf(lease);
  for (const task of (await tasksOf(tx, plan)).values())
    await failTask(tx, task, plan.passages.find(({ id }) => id === task.id)?.next);
}

export function renew(session: Session, request: Request<"learning.renew">): Promise<{ held: boolean }> {
  return session.store.commit({
    async run(tx) {
      const batch = await readBatch(session, tx, request.lease, tx.rules.policy);
      if (batch) putLease(tx, batch.lease, request.timeout);
      return { held: batch !== undefined };
    },
  });
}

/** Ends a lease, and says whether it still stood. */
export async function dropLease(
  session: Session,
  tx: Transaction,
  id: string,
  failure?: LearningFailure,
): Promise<boolean> {
  const lease = await findLease(session, tx, id);
  if (lease) await endLease(tx, lease, failure);
  return lease !== undefined;
}

export const release = (
  session: Session,
  { lease, failure }: Request<"learning.release">,
): Promise<{ held: boolean }> =>
  session.store.commit({ run: async (tx) => ({ held: await dropLease(session, tx, lease, failure) }) });
