import type { Effect, PlanStatus, Problem, UnwitnessedArgument } from "../../api/actions.js";
import { sees } from "../../core/caller.js";
import { notFound, requireId } from "../../core/ids.js";
import { DAY } from "../../core/time.js";
import { commitment } from "../../ledger/digests.js";
import type { ChangeStatement } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { type FullPlan, readPlan, statePlan, UNSTARTED } from "../../store/queries/plans.js";
import type { Session } from "../../store/session.js";
import { plan as planTable } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";

/** How long a ready or approved plan may wait to be applied. */
export const APPLY_WINDOW = DAY;

/** What was proposed. It never changes, and the plan's digest commits to it. */
export interface Body {
  steps: { op: string; input: unknown; preview: string }[];
  problems: Problem[];
  model?: string;
  request?: string;
  /** The arguments that it is held for. */
  unwitnessed?: UnwitnessedArgument[];
}

interface StoredEnding {
  effects?: Effect[];
  problems?: Problem[];
  /** Set once its previews have changed after an approval. */
  revised?: { previews: string[]; earlier: string[] };
}

export interface Transition {
  status: PlanStatus;
  at: number;
  by: string;
  /** The plan's user decided this, through the host. */
  byUser?: true;
  /** For a hold: it is offered to its user. */
  approver?: "user";
  entry: number;
  reason?: string;
  /** For an approval: the digest that it holds for. */
  digest?: string;
}

export const bodyOf = ({ body }: FullPlan): Body => JSON.parse(body ?? '{"steps":[],"problems":[]}') as Body;
export const endingOf = ({ ending }: FullPlan): StoredEnding => JSON.parse(ending ?? "{}") as StoredEnding;
export const historyOf = ({ history }: FullPlan): Transition[] => JSON.parse(history) as Transition[];

export const isOfferedToUser = (plan: FullPlan): boolean => historyOf(plan)[0]?.approver === "user";

export const previewsOf = (plan: FullPlan): string[] =>
  endingOf(plan).revised?.previews ?? bodyOf(plan).steps.map(({ preview }) => preview);

export const wasApproved = (plan: FullPlan): boolean => historyOf(plan).some(({ status }) => status === "approved");

export const digestOf = ({ salt, body }: FullPlan): string | null =>
  salt === null || body === null ? null : commitment(salt, body);

/** An incident refuses a plan only while it stands, so that lifting it loses nothing. */
export function statusOf(plan: FullPlan, now: number): PlanStatus {
  if (!UNSTARTED.includes(plan.state)) return plan.state;
  if ((plan.expires as number) <= now) return "expired";
  return plan.revokedBy === null ? plan.state : "refused";
}

export async function requirePlan({ caller }: Session, reader: Reader, id: string): Promise<FullPlan> {
  const plan = await readPlan(reader, requireId(id, "plan"));
  if (!plan || !sees(caller, plan.scope)) throw notFound(id);
  return plan;
}

/** Gives a plan its next state. The entry that states it must be the next one. */
export function move(
  tx: Transaction,
  plan: FullPlan,
  step: Omit<Transition, "at" | "entry">,
  expires: number | null = null,
): FullPlan {
  plan.history = JSON.stringify([...historyOf(plan), { ...step, at: tx.now, entry: tx.head.size }]);
  return Object.assign(plan, { state: step.status, expires });
}

/** Writes the plans' rows, and returns what the entry must say of them. */
export function savePlans(tx: Transaction, plans: readonly FullPlan[]): ChangeStatement {
  for (const plan of plans) tx.put(planTable, plan.id, { ...plan });
  return { plans: plans.length > 0 ? plans.map((plan) => statePlan(plan, plan.salt)) : undefined };
}

export function appendPlans(
  tx: Transaction,
  actor: string,
  type: "plan" | "intent" | "outcome",
  plans: readonly [FullPlan, ...FullPlan[]],
  details?: ChangeStatement,
): void {
  tx.append({ actor, scope: plans[0].scope, type, change: { ...details, ...savePlans(tx, plans) } });
}
