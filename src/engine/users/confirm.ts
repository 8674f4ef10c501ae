import type { Request } from "../../api/calls.js";
import type { UserRuling } from "../../api/users.js";
import { CustodyError } from "../../core/errors.js";
import { formatId, idNumber } from "../../core/ids.js";
import { toRuns } from "../../ledger/entries.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { setHold } from "../../store/queries/queue.js";
import { type UserRef, waitsForUser } from "../../store/queries/users.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { queueRestored } from "../conversations/learning-queue.js";
import { type Author, restoreForgotten } from "../memories/hiding.js";
import { queueClock } from "../review/queue.js";
import { requireOwn, userRef, withEquals } from "./ownership.js";
import { ruleOnPlan } from "./plans.js";

// A user's word admits a note, and vouches for nothing else. Unlike a reviewer's approval it leaves the basis as it is,
// or anyone with an account could turn a web page into trusted context for shared writes and actions.

export const byUser = ({ caller }: Session, { scope }: { scope: string }): Author => ({
  actor: caller.actor,
  scope,
  by: "user",
});

const idsOf = (memories: readonly FullMemory[]): number[] => memories.map(({ id }) => id);

export async function waitingAmong(tx: Transaction, memories: readonly FullMemory[]): Promise<FullMemory[]> {
  return readMemories(tx, idsOf(memories), waitsForUser(await queueClock(tx, tx.now)));
}

/** Returns the ledger entry, or `null` if there are no memories. */
export async function recordRuling(
  tx: Transaction,
  { actor, scope, by }: Author,
  memories: readonly FullMemory[],
  hold: "confirmed" | "declined",
): Promise<number | null> {
  if (memories.length === 0) return null;
  await setHold(tx, idsOf(memories), hold);
  return tx.append({ actor, change: { by, held: toRuns(idsOf(memories)), hold }, scope, type: "review" });
}

const conflict = ({ id }: FullMemory, why: string): CustodyError =>
  new CustodyError("conflict", `${formatId("mem", id)} ${why} Nothing was changed.`);

function whyNotUsers({ status, hold }: FullMemory): string {
  if (status === "erased" || status === "revoked") return `is ${status}, and a user cannot change that.`;
  if (status !== "quarantined") return `is ${status}, so it needs no confirmation. To remove it, forget it.`;
  if (hold === "declined") return "was rejected by its user. They can add it again in their own words.";
  return "is for a reviewer to decide, not its user. They can forget it, or add it in their own words.";
}

async function confirm(
  tx: Transaction,
  author: Author,
  memory: FullMemory,
  equals: FullMemory[],
): Promise<number | null> {
  if (memory.status === "live") return null;
  // Only the very text that the user was shown: a copy may be wider, or differ in characters that cannot be seen.
  const waiting = (await waitingAmong(tx, equals)).filter(({ content }) => content === memory.content);
  if (memory.status !== "forgotten" && !idsOf(waiting).includes(memory.id)) throw conflict(memory, whyNotUsers(memory));
  // A model can propose the same words again, and that must not get them past a reviewer's no.
  const rejected = equals.some(({ hold }) => hold === "rejected");
  if (rejected && memory.status !== "forgotten")
    throw conflict(memory, "equals a memory that a reviewer rejected, and a user cannot change that.");
  let entry = memory.status === "forgotten" ? null : await recordRuling(tx, author, waiting, "confirmed");
  const forgotten = idsOf(equals.filter(({ status }) => status === "forgotten"));
  for (const id of forgotten) entry = (await restoreForgotten(tx, author, id)) ?? entry;
  await queueRestored(tx, forgotten);
  return entry;
}

async function reject(
  tx: Transaction,
  author: Author,
  memory: FullMemory,
  equals: FullMemory[],
): Promise<number | null> {
  if (memory.hold === "declined") return null;
  const open = [...(await waitingAmong(tx, equals)), ...equals.filter(({ hold }) => hold === "confirmed")];
  if (!idsOf(open).includes(memory.id)) throw conflict(memory, whyNotUsers(memory));
  return recordRuling(tx, author, open, "declined");
}

function rule(session: Session, user: UserRef, id: string, decide: typeof confirm): Promise<UserRuling> {
  return session.store.commit({
    async run(tx) {
      const memory = await requireOwn(tx, user, id);
      const entry = await decide(tx, byUser(session, memory), memory, await withEquals(tx, user, memory));
      const { status } = await requireOwn(tx, user, id);
      return { id, status, entry };
    },
  });
}

export function confirmItem(session: Session, { id, version, ...asker }: Request<"user.confirm">): Promise<UserRuling> {
  const user = userRef(session, asker);
  return idNumber(id, "plan") ? ruleOnPlan(session, user, id, "approved", version) : rule(session, user, id, confirm);
}

export function rejectItem(session: Session, { id, ...asker }: Request<"user.reject">): Promise<UserRuling> {
  const user = userRef(session, asker);
  return idNumber(id, "plan") ? ruleOnPlan(session, user, id, "rejected") : rule(session, user, id, reject);
}
