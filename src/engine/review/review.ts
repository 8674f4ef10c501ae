import type { Request } from "../../api/calls.js";
import type { Reviewed } from "../../api/trust.js";
import { scopesFor } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { formatId, idNumber, requireId } from "../../core/ids.js";
import { safeText } from "../../core/text/safe-text.js";
import { toRuns } from "../../ledger/entries.js";
import type { FullMemory } from "../../store/queries/memories.js";
import { listPlanIds } from "../../store/queries/plans.js";
import { readOverdue, readWaiting, readWaitingCopies, setHold } from "../../store/queries/queue.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { decidePlans, expirePlans, plansToDecide } from "../actions/review.js";
import { isPlan, requireMemories } from "./item.js";
import { queueClock } from "./queue.js";

function requireDecidable({ id, status, hold }: FullMemory): void {
  const name = formatId("mem", id);
  if (status === "erased" || status === "revoked") {
    throw new CustodyError(
      "conflict",
      `${name} is ${status}, and review never overrides that. Leave it out; nothing was decided.`,
    );
  }
  if (hold === null || hold === "approved") {
    throw new CustodyError(
      "conflict",
      `${name} is not held for review. To withdraw it, revoke it by id; nothing was decided.`,
    );
  }
}

async function chosenIds(
  { caller }: Session,
  tx: Transaction,
  request: Request<"review.approve">,
  hold: "approved" | "rejected",
): Promise<{ memories: number[]; plans: number[] }> {
  const { ids, source, through } = request;
  const scopes = scopesFor(caller, request.scope);
  if (ids === undefined) {
    const before = through === undefined ? undefined : requireId(through, "mem", "plan") + 1;
    const filter = { scopes, source, before };
    // Approving a plan lets it change real data, so each one must be named.
    const plans = hold === "rejected" ? await listPlanIds(tx, { ...filter, status: "needs_review" }, tx.now) : [];
    return { memories: await readWaiting(tx, await queueClock(tx, tx.now), filter), plans };
  }
  const memoryIds = ids.filter((id) => !isPlan(id));
  const undecided = (await requireMemories(tx, memoryIds, scopes)).filter((memory) => memory.hold !== hold);
  undecided.forEach(requireDecidable);
  const named = undecided.map(({ id }) => id);
  const memories = [...named, ...(await readWaitingCopies(tx, await queueClock(tx, tx.now), named))];
  return { memories, plans: ids.flatMap((id) => idNumber(id, "plan") ?? []) };
}

export function decideItems(
  session: Session,
  request: Request<"review.approve">,
  hold: "approved" | "rejected",
): Promise<Reviewed> {
  if ((request.ids === undefined) === (request.source === undefined)) {
    throw new CustodyError("invalid-input", "Say what is decided: either ids, or a source whose whole group it is.");
  }
  return session.store.commit({
    async run(tx) {
      const { memories: ids, plans: planIds } = await chosenIds(session, tx, request, hold);
      const plans = await plansToDecide(tx, planIds, scopesFor(session.caller, request.scope), hold);
      const decided = ids.length + plans.length;
      if (decided === 0) return { decided: 0, entry: null };
      await setHold(tx, ids, hold);
      const reason = safeText(request.reason);
      const stated = decidePlans(tx, plans, { hold, by: session.caller.actor, reason });
      const change = { held: toRuns(ids), hold, ...stated, reason, source: request.source };
      return {
        decided,
        entry: tx.append({ actor: session.caller.actor, scope: request.scope, type: "review", change }),
      };
    },
  });
}

/** Records the expiry of what nobody decided in time, which has already left the queue. */
export async function expireQuarantine(tx: Transaction, actor: string): Promise<number> {
  const ids = await readOverdue(tx, await queueClock(tx, tx.now));
  const plans = await expirePlans(tx, actor);
  if (ids.length === 0) return plans;
  await setHold(tx, ids, "expired");
  tx.append({ actor, type: "review", change: { held: toRuns(ids), hold: "expired" } });
  return ids.length + plans;
}
