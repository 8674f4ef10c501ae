import type { PlanRecord } from "../../api/actions.js";
import type { MemoryExplanation } from "../../api/memories.js";
import type { ReviewRecord } from "../../api/review.js";
import { CustodyError } from "../../core/errors.js";
import { formatId, notFound } from "../../core/ids.js";
import { within } from "../../core/scope.js";
import { isoTime } from "../../core/time.js";
import { describeChange } from "../../core/versions.js";
import type { Hold } from "../../core/vocabulary.js";
import type { ChangeStatement, Entry } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { type FullPlan, readLapsedPlans, readPlans } from "../../store/queries/plans.js";
import { readEntries } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { showPlan } from "./list.js";
import { APPLY_WINDOW, bodyOf, digestOf, historyOf, move, savePlans, statusOf, type Transition } from "./standing.js";
import { readRecord } from "./views.js";

type PlanItem = Omit<ReviewRecord, "version">;

function holdOf({ status, group, history }: PlanRecord): Hold | null {
  if (group === null) return null;
  if (status === "rejected" || status === "expired") return status;
  return history.length > 1 && history.at(-1)?.status !== "needs_review" ? "approved" : "pending";
}

/** A plan in the shape that the queue gives to memories, so that one screen can show both. */
function asReviewRecord(plan: PlanRecord): PlanItem {
  const { id, preview, basis, at, scope, user, agent, conversation, group, steps } = plan;
  const review = holdOf(plan);
  const held = review === null || review === "approved" ? "live" : "quarantined";
  const demanded = steps.length === 0 || steps.some(({ op }) => op === group);
  return {
    ...{ id, content: preview, excerpt: preview, authority: "action", origin: "MODEL", source: "model", basis, at },
    ...{ scope, user, agent, conversation, review, sourceClass: null, url: null, shared: user === null, plan },
    status: plan.erased ? "erased" : plan.incidents.length > 0 ? "revoked" : held,
    group: group ?? "model",
    rule: group === null ? null : demanded ? "review-required" : "untrusted-basis",
    entry: plan.history[0]?.entry as number,
  };
}

export const readWaitingPlans = async (reader: Reader, ids: readonly number[], now: number): Promise<PlanItem[]> =>
  Promise.all((await readPlans(reader, ids)).map(async (plan) => asReviewRecord(await readRecord(reader, plan, now))));

export async function explainPlan(session: Session, id: string): Promise<MemoryExplanation & { plan: PlanRecord }> {
  const { summary, lineage, ...plan } = await showPlan(session, { id });
  const { plan: _, ...memory } = asReviewRecord(plan);
  const { entry, at, scope, rule, basis, group } = memory;
  const { actor, change } = (await readEntries(session.store.reader, [entry])).get(entry) as Entry;
  const verdict = rule ? "QUARANTINE" : plan.history[0]?.status === "refused" ? "DENY" : "ALLOW";
  return {
    ...{ memory, plan, summary, lineage, history: [] },
    decision: {
      ...{ entry, at, actor, scope, verdict, rule, basis, source: group, reason: summary },
      ...{ claimedAuthority: null, authorityRule: null, policy: String(change?.policy ?? "") },
    },
  };
}

/** The plans among these that the decision would change. It throws before anything is written. */
export async function plansToDecide(
  tx: Transaction,
  ids: readonly number[],
  scopes: readonly string[] | undefined,
  hold: "approved" | "rejected",
): Promise<FullPlan[]> {
  const found = new Map((await readPlans(tx, ids)).map((plan) => [plan.id, plan]));
  return [...new Set(ids)].flatMap((id) => {
    const [plan, name] = [found.get(id), formatId("plan", id)];
    if (!plan || (scopes && !scopes.some((scope) => within(scope, plan.scope)))) throw notFound(name);
    const status = statusOf(plan, tx.now);
    if (status === hold || (status === "handled" && hold === "approved")) return [];
    // Until a plan starts, its approval can be taken back.
    if (status === "needs_review" || (status === "approved" && hold === "rejected")) return plan;
    const { at, by, reason } = historyOf(plan).at(-1) as Transition;
    const last =
      status === "rejected" ? `: it was ${describeChange({ did: status, at: isoTime(at), by, reason })}` : "";
    const why =
      plan.state === status || status === "expired"
        ? `is ${status}, and is not held for review${last}`
        : "is revoked, and a reviewer cannot change that";
    throw new CustodyError("conflict", `${name} ${why}. Leave it out; nothing was decided.`);
  });
}

export function decidePlans(
  tx: Transaction,
  plans: readonly FullPlan[],
  { hold, by, reason }: { hold: "approved" | "rejected"; by: string; reason: string },
): ChangeStatement {
  for (const plan of plans) {
    if (hold === "rejected") move(tx, plan, { status: hold, by, reason });
    else if (bodyOf(plan).request !== undefined) move(tx, plan, { status: "handled", by, reason });
    else move(tx, plan, { status: hold, by, reason, digest: digestOf(plan) as string }, tx.now + APPLY_WINDOW);
  }
  return savePlans(tx, plans);
}

/** Records the expiry of the plans that nobody approved or applied in time. */
export async function expirePlans(tx: Transaction, actor: string): Promise<number> {
  const lapsed = (await readLapsedPlans(tx, tx.now)).map((plan) => move(tx, plan, { status: "expired", by: actor }));
  if (lapsed.length > 0) tx.append({ actor, type: "review", change: { hold: "expired", ...savePlans(tx, lapsed) } });
  return lapsed.length;
}
