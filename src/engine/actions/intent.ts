import type { Ending, Work } from "../../api/action-calls.js";
import { PLAN_LIMITS, type PlanRecord } from "../../api/actions.js";
import type { Request } from "../../api/calls.js";
import { jsonText } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { formatId } from "../../core/ids.js";
import { safeText } from "../../core/text/safe-text.js";
import { type FullPlan, readPlan } from "../../store/queries/plans.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { returnToReview } from "./return-to-review.js";
import { appendPlans, digestOf, endingOf, historyOf, move, requirePlan, statusOf } from "./standing.js";
import { readRecord, readWork } from "./views.js";

/** Records the intent, if the plan may start. This is the one way in, so each plan has at most one worker. */
export function begin(tx: Transaction, actor: string, plan: FullPlan, lease: number): boolean {
  const status = statusOf(plan, tx.now);
  if (status !== "ready" && status !== "approved") return false;
  if (status === "approved" && historyOf(plan).at(-1)?.digest !== digestOf(plan)) {
    const message = `${formatId("plan", plan.id)} is no longer the plan that was approved. Run verify on this store.`;
    throw new CustodyError("conflict", message);
  }
  appendPlans(tx, actor, "intent", [move(tx, plan, { status: "applying", by: actor }, tx.now + lease)]);
  return true;
}

export function recordIntent(session: Session, { id, lease }: Request<"actions.intent">): Promise<Work> {
  return session.store.commit({
    async run(tx) {
      const plan = await requirePlan(session, tx, id);
      const started = begin(tx, session.caller.actor, plan, lease);
      return { ...(await readWork(tx, plan, tx.now)), started };
    },
  });
}

/** An undo is outside every erasure's reach, so it keeps the rules that stopped it and none of their words. */
function endingText(plan: FullPlan, { effects, problems }: Ending): string | null {
  if (plan.salt === null) return null;
  const wordless = problems?.map((problem) => ({
    ...problem,
    message: `The undo stopped at the rule ${problem.rule}.`,
  }));
  const kept = plan.undoes === null ? { effects, problems, revised: endingOf(plan).revised } : { problems: wordless };
  return jsonText(kept, "The outcome", 2 * PLAN_LIMITS.effectsLength);
}

async function end(tx: Transaction, by: string, plan: FullPlan, ending: Ending, reason?: string): Promise<void> {
  const { status } = ending;
  const undone = status === "applied" && plan.undoes !== null ? await readPlan(tx, plan.undoes) : undefined;
  plan.ending = endingText(plan, ending);
  if (plan.salt === null) plan.receipt = null;
  move(tx, plan, { status, by, reason }, status === "unknown" ? plan.expires : null);
  const others = undone ? [move(tx, undone, { status: "undone", by, reason: historyOf(plan)[0]?.reason })] : [];
  appendPlans(tx, by, "outcome", [plan, ...others], { reason });
}

/** The first outcome stands, unless it was `unknown` and the answer has come after all. */
export function recordOutcome(session: Session, { id, ...ending }: Request<"actions.outcome">): Promise<Work> {
  if (ending.status === "needs_review") return returnToReview(session, id, ending.previews);
  return session.store.commit({
    async run(tx) {
      const plan = await requirePlan(session, tx, id);
      if (!historyOf(plan).some(({ status }) => status === "applying"))
        throw new CustodyError("conflict", `${id} was never started, so it has no outcome to record. Apply it first.`);
      if (plan.state === "applying" || (plan.state === "unknown" && ending.status !== "unknown"))
        await end(tx, session.caller.actor, plan, ending);
      return readWork(tx, plan, tx.now);
    },
  });
}

export function settle(session: Session, { id, status, reason }: Request<"actions.settle">): Promise<PlanRecord> {
  return session.store.commit({
    async run(tx) {
      const plan = await requirePlan(session, tx, id);
      const lost = plan.state === "applying" && plan.external === 1 && (plan.expires as number) <= tx.now;
      if (plan.state !== "unknown" && !lost) {
        const fix = plan.state === "applying" ? " Wait for its worker, or run recover." : "";
        throw new CustodyError(
          "conflict",
          `${id} is ${statusOf(plan, tx.now)}, and only an unknown plan is settled by hand.${fix}`,
        );
      }
      await end(tx, session.caller.actor, plan, { status }, safeText(reason));
      return readRecord(tx, plan, tx.now);
    },
  });
}
