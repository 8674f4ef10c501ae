import type { Work } from "../../api/action-calls.js";
import type { ActionListInput, Outcome, PlanRecord, UndoOptions, UndoReport } from "../../api/actions.js";
import type { Actions } from "../../api/custody.js";
import { CustodyError, hasCode } from "../../core/errors.js";
import { describePlan, whyNotUndone } from "../../engine/actions/display.js";
import { methodsOf } from "../methods.js";
import { leaseFor, toolsOf, withOperations } from "./catalog.js";
import { planOver } from "./chat.js";
import { checkSteps } from "./check.js";
import {
  conclude,
  foreignOperation,
  lacksOperation,
  outcomeOf,
  type PlanRunner,
  recover,
  start,
} from "./plan-runner.js";

async function* plansWhere({ call }: PlanRunner, filter: ActionListInput): AsyncGenerator<PlanRecord> {
  for (let after: string | null | undefined; after !== null; ) {
    const page: { items: PlanRecord[]; next: string | null } = await call("actions.list", { ...filter, after });
    yield* page.items;
    after = page.next;
  }
}

/** Why this process cannot undo a plan. */
function undoObstacle({ catalog }: PlanRunner, original: Work): CustodyError | undefined {
  if (original.status !== "applied") return undefined;
  const foreign = foreignOperation(catalog, original);
  if (foreign !== undefined) return lacksOperation(original, foreign);
  const final = original.steps.find(({ op }) => !catalog.operations.get(op)?.undo);
  return (
    final &&
    new CustodyError("conflict", `${original.id} cannot be undone: ${final.op} has no undo. Fix the data by hand.`)
  );
}

/** With `recordRefusal`, an undo that cannot run leaves its reason in the store, and does not throw. */
async function undo(runner: PlanRunner, id: string, options: UndoOptions, recordRefusal = false): Promise<Outcome> {
  const { call, catalog } = runner;
  const original = await call("actions.load", { id });
  const obstacle = undoObstacle(runner, original);
  if (obstacle && !recordRefusal) throw obstacle;
  const lease = leaseFor(catalog, original.steps);
  return conclude(runner, await call("actions.undo", { ...options, id, lease, refusal: obstacle?.message }));
}

export async function undoReached(
  runner: PlanRunner,
  incident: string,
  options?: Partial<UndoOptions>,
): Promise<UndoReport> {
  const { call, catalog } = runner;
  const { status, reason } = await call("incidents.show", { id: incident, limit: 0 });
  if (status === "lifted") throw new CustodyError("conflict", `${incident} has been lifted, so it reaches no action.`);
  const report: UndoReport = { undone: [], failed: [], skipped: [] };
  const changed: { id: string; entry: number }[] = [];
  for await (const plan of plansWhere(runner, { incident })) {
    if (plan.undoes !== null) continue;
    const { id, history } = plan;
    // One that began before the revocation may be landing right now.
    const landing = plan.status === "applying" && (await call("actions.load", { id }));
    const { status } = landing && !foreignOperation(catalog, landing) ? await conclude(runner, landing) : plan;
    // Plans are not always applied in the order in which they were made.
    if (status === "applied")
      changed.push({ id, entry: landing ? Number.MAX_SAFE_INTEGER : (history.at(-1)?.entry as number) });
    else if (status === "applying" || status === "unknown")
      report.failed.push({ id, reason: describePlan({ ...plan, status }) });
    else report.skipped.push({ id, status });
  }
  for (const { id } of changed.sort((a, b) => b.entry - a.entry)) {
    try {
      const why = options?.reason ?? `${incident}: ${reason}`.slice(0, 4000);
      const outcome = await undo(runner, id, { user: options?.user, reason: why }, true);
      if (outcome.status === "applied") report.undone.push({ id, by: outcome.id });
      else report.failed.push({ id, reason: whyNotUndone(outcome) });
    } catch (error) {
      if (!hasCode(error, "conflict", "invalid-input", "outcome-unknown")) throw error;
      report.failed.push({ id, reason: error.message });
    }
  }
  return report;
}

export function actionsOver(base: PlanRunner): Actions {
  const { call } = base;
  return {
    ...methodsOf(call, "actions"),
    tools: () => toolsOf(base.catalog),
    async plan(steps, options) {
      const { operations, ...asker } = options ?? {};
      const catalog = withOperations(base.catalog, operations);
      const checked = await checkSteps(catalog, steps, { user: asker.user, scope: asker.scope });
      return planOver({ call, catalog }, await call("actions.plan", { ...asker, ...checked }));
    },
    async resume(id, options) {
      const runner = { call, catalog: withOperations(base.catalog, options?.operations) };
      const work = await call("actions.load", { id });
      // Loading is enough for a plan that has ended, so a read-only handle can ask too.
      return work.expires === null ? conclude(runner, work) : start(runner, work);
    },
    undo: (id, options) => undo(base, id, options),
    async recover({ force = false } = {}) {
      const outcomes: Outcome[] = [];
      for await (const { id } of plansWhere(base, { status: "applying" })) {
        const work = await call("actions.load", { id });
        const ours = work.external || !foreignOperation(base.catalog, work);
        if (ours && work.status === "applying" && (force || work.remaining === 0))
          outcomes.push(outcomeOf(await recover(base, work), false));
      }
      return outcomes;
    },
  };
}
