import type { Ending, Work } from "../../api/action-calls.js";
import type { Outcome, PlanStatus } from "../../api/actions.js";
import type { Call } from "../../api/calls.js";
import type { Host } from "../../api/operations.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import { masked } from "../../core/text/mask-json.js";
import { type Catalog, leaseFor } from "./catalog.js";
import { execute, fence, lostTouch } from "./execute.js";

/** The way to the store, and the operations that this process can run. */
export interface PlanRunner {
  call: Call;
  catalog: Catalog;
}

const LONGEST_PAUSE = 200;
const MAY_RUN: readonly PlanStatus[] = ["ready", "needs_review", "approved", "applying"];

export function outcomeOf(work: Work, repeat: boolean): Outcome {
  const ran = work.undoes === null && (work.status === "applied" || work.status === "undone");
  const results = ran ? work.effects.map(({ result }) => result) : [];
  const outcome: Outcome = { id: work.id, status: work.status, results, problems: masked(work.problems), repeat };
  return work.status === "needs_review" && work.approver === "user" ? { ...outcome, approver: "user" } : outcome;
}

/** The first of a plan's operations that this process lacks. Such a plan's receipt may be in another database. */
export const foreignOperation = ({ operations }: Catalog, { ops, external }: Work): string | undefined =>
  ops.find((op) => !operations.has(op) || Boolean(operations.get(op)?.external) !== external);

export const lacksOperation = ({ id }: Work, op: string): CustodyError =>
  new CustodyError(
    "invalid-input",
    `${id} needs the operation ${op} as it was planned, and this process lacks it. ` +
      "Pass it in operations. If it is a tool that an adapter guards, let the model make the call again.",
  );

export function requireOperations(catalog: Catalog, work: Work): void {
  const op = foreignOperation(catalog, work);
  if (op !== undefined) throw lacksOperation(work, op);
}

/** Settles a plan whose worker is taken to be lost. */
export async function recover({ call, catalog }: PlanRunner, work: Work): Promise<Work> {
  if (!work.external) requireOperations(catalog, work);
  const ending = work.external
    ? lostTouch("Its worker was lost before it recorded an answer.")
    : await fence(catalog.host as Host, work.key);
  return call("actions.outcome", { id: work.id, ...ending });
}

async function awaitOther(runner: PlanRunner, first: Work): Promise<Work> {
  const deadline = performance.now() + first.remaining;
  let work = first;
  for (let pause = 2; work.status === "applying"; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
    if (work.remaining === 0 || performance.now() > deadline) return recover(runner, work);
    await new Promise((resolve) => setTimeout(resolve, pause));
    work = await runner.call("actions.load", { id: work.id });
  }
  return work;
}

/** Hears of an outcome. It is called as the outcome is recorded, so that what it writes shares that commit. */
export type Listener = (outcome: Outcome, work: Work) => Promise<unknown>;

async function run({ call, catalog }: PlanRunner, work: Work, listener: Listener | undefined): Promise<Outcome> {
  const record = (ending: Ending): Promise<Work> => call("actions.outcome", { id: work.id, ...ending });
  const unrecorded = (cause: unknown): never => {
    const message = `${work.id} was started, and its outcome could not be recorded: ${messageOf(cause)} Call actions.recover().`;
    throw new CustodyError("outcome-unknown", message, { cause });
  };
  // If a late answer cannot be recorded, the plan stays `unknown`, which is still true.
  const ending = await execute(catalog, work, (late) => void record(late).catch(() => {})).catch(unrecorded);
  const outcome = outcomeOf({ ...work, effects: [], problems: [], ...ending }, false);
  // The store's own error would say that nothing was written, and invite the caller to do the work again.
  const unwitnessed = (cause: unknown): never => {
    const message = `${work.id} ended as ${outcome.status}, but its result could not be witnessed (${messageOf(cause)}). Do not repeat it in a later turn.`;
    throw new CustodyError("outcome-unknown", message, { cause });
  };
  await Promise.all([record(ending).catch(unrecorded), listener?.(outcome, work).catch(unwitnessed)]);
  return outcome;
}

/** Takes a plan whose intent has been asked for to its end: runs it, or waits for the worker that does. */
export async function conclude(runner: PlanRunner, work: Work, listener?: Listener): Promise<Outcome> {
  if (work.started) return run(runner, work, listener);
  const ended = await awaitOther(runner, work);
  const hasRun = ended.history.some(({ status }) => status === "applying") && !MAY_RUN.includes(ended.status);
  const outcome = outcomeOf(ended, hasRun);
  await listener?.(outcome, ended);
  return outcome;
}

/** Applies a plan if it may start, or else says where it stands. */
export async function start(runner: PlanRunner, work: Work, listener?: Listener): Promise<Outcome> {
  if (MAY_RUN.includes(work.status)) requireOperations(runner.catalog, work);
  const lease = leaseFor(runner.catalog, work.steps);
  return conclude(runner, await runner.call("actions.intent", { id: work.id, lease }), listener);
}
