import type { CheckedPlan, Work } from "../../api/action-calls.js";
import type { ActResult, Outcome, Plan, PlanOptions, PlanStatus, Step } from "../../api/actions.js";
import type { ConversationOptions, EventInput } from "../../api/conversation.js";
import type { Conversation } from "../../api/custody.js";
import { forDisplay } from "../../engine/actions/display.js";
import { leaseFor, operationNamed, withOperations } from "./catalog.js";
import { checkSteps } from "./check.js";
import { conclude, type Listener, type PlanRunner, start } from "./plan-runner.js";
import { propose } from "./propose.js";

const REPEATED = "This was already done. It was not done again, and this is the first result.";
const ASK_USER =
  "Not done: the user must confirm it in the application first; a yes in this chat does not. " +
  "Tell them that it is waiting, and do not try another way.";
const ADVICE: Record<Exclude<PlanStatus, "applied" | "refused">, string> = {
  ready: "Not done yet.",
  approved: "Not done yet.",
  needs_review:
    "Not done: a person must approve it first. Tell the user that it is waiting, and do not try another way.",
  rejected: "Not done: a person rejected it. Tell the user, and do not try another way.",
  expired: "Not done: it waited too long. Ask again if it is still wanted.",
  handled: "A person has dealt with this.",
  applying: "It is still running. Do not repeat it.",
  failed: "Not done: it failed, and nothing was changed.",
  aborted: "Not done: it was interrupted, and nothing was changed. You may try again.",
  unknown: "It may or may not have been done. Do not repeat it: tell the user that someone must check.",
  undone: "This was done, and a person has since undone it. Do not repeat it.",
};

export function answerFor({ id: plan, status, results, problems, approver, repeat }: Outcome): ActResult {
  if (status === "applied")
    return { ok: true, status, plan, result: results[0] ?? null, ...(repeat && { message: REPEATED }) };
  if (approver) return { ok: false, status, plan, message: ASK_USER, problems: [], approver };
  const message =
    status === "refused"
      ? "Not done, and nothing was changed. Fix every problem, or tell the user why not."
      : ADVICE[status];
  return { ok: false, status, plan, message, problems: problems.map((problem) => problem.message) };
}

/** What an outside API answers is no more the application's word than a fetched page is, so it gets no mark. */
export const resultEvents = ({ id, results }: Outcome, { steps, external }: Work): EventInput[] =>
  steps.map(({ op, input }, i) => ({
    kind: "tool",
    id: `${id}/${i}`,
    tool: op,
    args: input,
    result: results[i],
    operation: !external,
  }));

function answerEvents(outcome: Outcome, work: Work): EventInput[] {
  if (outcome.status === "applied") return resultEvents(outcome, work);
  const mark =
    work.external && outcome.status !== "needs_review" && work.history.length > 1
      ? { error: true }
      : { relay: true, stateless: true };
  return work.steps.map(({ op, input }) => ({
    kind: "tool",
    tool: op,
    args: input,
    result: answerFor(outcome),
    ...mark,
  }));
}

export const planOver = (runner: PlanRunner, work: Work, listener?: Listener): Plan => ({
  ...forDisplay(work),
  repeat: work.repeat,
  apply: () => start(runner, work, listener),
});

const record = (
  { call }: PlanRunner,
  conversation: ConversationOptions,
  checked: CheckedPlan,
  options: PlanOptions,
): Promise<Work> =>
  call("conversation.plan", { ...checked, conversation, run: options.run, call: options.call, model: options.model });

const withOwn = ({ call, catalog }: PlanRunner, { operations }: PlanOptions): PlanRunner => ({
  call,
  catalog: withOperations(catalog, operations),
});

/** Checks and records one call, with the intent to run it if it may start. */
export async function beginAct(
  runner: PlanRunner,
  conversation: ConversationOptions,
  step: Step,
  options: PlanOptions,
): Promise<Work> {
  const checked = await checkSteps(runner.catalog, [step], { user: conversation.user, scope: conversation.scope });
  // A repeat may find a plan that another process made, which this one must not start unless it can run it.
  const lease = operationNamed(runner.catalog, step?.op) ? leaseFor(runner.catalog, checked.steps) : undefined;
  return record(runner, conversation, { ...checked, lease }, options);
}

export function actionsInConversation(
  base: PlanRunner,
  conversation: ConversationOptions,
): Pick<Conversation, "plan" | "act" | "propose" | "checkCitations"> {
  const { call } = base;
  const witness = (events: EventInput[]): Promise<unknown> => call("conversation.witness", { conversation, events });
  async function plan(steps: readonly Step[], options: PlanOptions = {}): Promise<Plan> {
    const runner = withOwn(base, options);
    const checked = await checkSteps(runner.catalog, steps, { user: conversation.user, scope: conversation.scope });
    const listener: Listener = async (outcome, work) =>
      outcome.status === "applied" && witness(resultEvents(outcome, work));
    return planOver(
      runner,
      await record(runner, conversation, checked, options),
      options.witness === false ? undefined : listener,
    );
  }

  return {
    plan,
    async act(step, options = {}) {
      const runner = withOwn(base, options);
      const work = await beginAct(runner, conversation, step, options);
      const listener: Listener = (outcome, ended) => witness(answerEvents(outcome, ended));
      return answerFor(await conclude(runner, work, options.witness === false ? undefined : listener));
    },
    propose: (options) =>
      propose(
        options,
        (steps) => plan(steps, options),
        async (request) =>
          planOver(
            base,
            await record(base, conversation, { steps: [], problems: [], external: false, request }, options),
          ),
      ),
    checkCitations: (ids) => call("conversation.citations", { conversation, ids: ids as string[] }),
  };
}
