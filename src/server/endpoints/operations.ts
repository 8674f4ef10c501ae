import type { Outcome } from "../../api/actions.js";
import type { Call } from "../../api/calls.js";
import type { Custody } from "../../api/custody.js";
import type { ActionOptions } from "../../api/operations.js";
import { CustodyError } from "../../core/errors.js";
import { custodyOver } from "../../sdk/handle.js";
import { resultEvents } from "../../sdk/operations/chat.js";
import { type Principal, requireScope } from "../authenticator.js";
import { type Endpoint, type ServedHandlers, servedEndpoints } from "./endpoint.js";

async function requireApproved(custody: Custody, id: string, witness: boolean | undefined): Promise<void> {
  if (witness) throw new CustodyError("forbidden", 'Only the runtime witnesses. Leave out "witness".');
  if (!(await custody.actions.show(id)).history.some(({ status }) => status === "approved"))
    throw new CustodyError("forbidden", `A reviewer applies only approved plans, and ${id} has had no approval.`);
}

async function witnessResults(call: Call, outcome: Outcome): Promise<void> {
  const work = await call("actions.load", { id: outcome.id });
  if (work.conversation === null) return;
  const { scope, user, agent } = work;
  await call("conversation.witness", {
    conversation: { id: work.conversation, scope, user: user ?? undefined, agent: agent ?? undefined },
    events: resultEvents(outcome, work),
  });
}

/** The host's typed operations, run in this process for callers that do not have their code. */
export function operationEndpoints(options: ActionOptions): Endpoint[] {
  const custodyFor = ({ call }: Principal): Custody => custodyOver(call, async () => {}, options);
  return servedEndpoints({
    "operations.tools": async (principal) => custodyFor(principal).actions.tools(),
    async "operations.plan"(principal, { conversation, steps, ...rest }) {
      requireScope(principal, conversation.scope);
      const isAgent = principal.token.role === "agent";
      if (isAgent && Object.keys(rest).length > 0)
        throw new CustodyError(
          "forbidden",
          'Only the runtime sets "run", "call", "model" and "witness". Leave them out.',
        );
      const plan = await custodyFor(principal).conversation(conversation).plan(steps, rest);
      // The rest is an operator's view: the host's values, and reviewers' names and reasons.
      const { id, status, problems, approver, repeat } = plan;
      return isAgent ? { id, status, problems, approver, repeat } : plan;
    },
    "operations.act"(principal, { conversation, step, ...rest }) {
      requireScope(principal, conversation.scope);
      return custodyFor(principal).conversation(conversation).act(step, rest);
    },
    "operations.direct"(principal, { steps, ...rest }) {
      requireScope(principal, rest.scope);
      return custodyFor(principal).actions.plan(steps, rest);
    },
    async "operations.resume"(principal, { id, witness }) {
      const custody = custodyFor(principal);
      if (principal.token.role === "reviewer") await requireApproved(custody, id, witness);
      const outcome = await custody.actions.resume(id);
      if (witness && outcome.status === "applied") await witnessResults(principal.call, outcome);
      return outcome;
    },
    "operations.undo": (principal, { id, ...rest }) => custodyFor(principal).actions.undo(id, rest),
    "operations.undoIncident": (principal, { id, ...rest }) => custodyFor(principal).incidents.undoActions(id, rest),
    "operations.recover": (principal, request) => custodyFor(principal).actions.recover(request),
  } satisfies ServedHandlers<"operations">);
}
