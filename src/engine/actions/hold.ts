import type { CheckedPlan, CheckedStep } from "../../api/action-calls.js";
import type { UnwitnessedArgument } from "../../api/actions.js";
import { canonicalJson } from "../../core/canonical.js";
import type { Reader } from "../../store/database.js";
import { readRejectedPlans } from "../../store/queries/plans.js";
import type { UserRef } from "../../store/queries/users.js";
import { type Body, bodyOf, historyOf } from "./standing.js";

/** The review group of requests that no model could plan. */
const UNPLANNED = "unplanned";

interface PlanHold {
  /** The source that it waits under. */
  group: string;
  /** Whether every step that needs an approval takes its user's. */
  userMayConfirm: boolean;
}

/** Such an argument holds its plan. Any other that is not witnessed refuses it. */
export const holdsPlan = (steps: readonly CheckedStep[], { step }: UnwitnessedArgument): boolean =>
  steps[step]?.review === "unwitnessed";

function needsApproval({ review, witnessed }: CheckedStep, untrusted: boolean, doubted: boolean): boolean {
  // A steered model could leave out every optional argument, and so have nothing to answer for.
  if (review === "unwitnessed") return witnessed.length > 0 ? doubted : untrusted;
  return review === "always" || (review === "untrusted" && untrusted);
}

/** Why a plan waits, if it does. `culprit` made its conversation untrusted. Observe mode has no say here. */
export function holdFor(
  { steps, request }: CheckedPlan,
  culprit: string | undefined,
  doubted: readonly UnwitnessedArgument[],
): PlanHold | undefined {
  if (request !== undefined) return { group: UNPLANNED, userMayConfirm: false };
  const doubtedSteps = new Set(doubted.map(({ step }) => step));
  const held = steps.filter((step, index) => needsApproval(step, culprit !== undefined, doubtedSteps.has(index)));
  if (!held[0]) return undefined;
  return {
    group: culprit ?? held[0].op,
    userMayConfirm: held.every(({ review, approver }) => approver === "user" && review !== "always"),
  };
}

const actionsOf = ({ steps }: Body): string =>
  canonicalJson(JSON.parse(JSON.stringify(steps.map(({ op, input }) => [op, input]))));

/** A model can ask again, in any of the user's conversations, and that must not get a plan past a reviewer's no. */
export async function equalsRejected(reader: Reader, user: UserRef, body: Body): Promise<boolean> {
  const actions = actionsOf(body);
  const rejected = await readRejectedPlans(
    reader,
    user,
    body.steps.map(({ op }) => op),
  );
  return rejected.some((other) => !historyOf(other).at(-1)?.byUser && actionsOf(bodyOf(other)) === actions);
}
