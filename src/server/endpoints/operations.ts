import * as z from "zod";
import { type Outcome, PLAN_LIMITS } from "../../api/actions.js";
import type { Call } from "../../api/calls.js";
import { conversationOptions as conversation } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import type { ActionOptions } from "../../api/operations.js";
import { permit } from "../../core/caller.js";
import { decode } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { name, reason, scope } from "../../core/fields.js";
import { custodyOver } from "../../sdk/handle.js";
import { resultEvents } from "../../sdk/operations/chat.js";
import type { Principal } from "../authenticator.js";
import { ADMIN, AGENT, fresh, harmless, once, RUNTIME, type Rule, STAFF } from "../rules.js";
import type { Endpoint } from "./endpoint.js";

const step = z.strictObject({ op: z.string(), input: z.unknown().default({}) });
const steps = z.array(step).max(PLAN_LIMITS.steps);
const byModel = { conversation, run: name.optional(), model: name.optional(), witness: z.boolean().optional() };
const undoing = z.strictObject({ id: name, reason, user: name.optional() });

/** The store would refuse too, but only after the host's checks had read the other scope's data. */
function requireScope({ token }: Principal, request: { scope?: string; conversation?: { scope: string } }): void {
  const named = request.conversation?.scope ?? request.scope;
  if (named !== undefined) permit({ actor: token.name, scopes: token.scopes ?? undefined }, named);
}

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
  const endpoint = <Schema extends z.ZodObject>(
    verb: string,
    rule: Rule,
    schema: Schema,
    run: (custody: Custody, request: z.output<Schema>, principal: Principal) => unknown,
  ): Endpoint => ({
    ...rule,
    name: `operations.${verb}`,
    schema,
    async run(principal, body) {
      const request = decode(schema, body, `operations.${verb}`);
      requireScope(principal, request);
      return run(
        custodyOver(principal.call, async () => {}, options),
        request,
        principal,
      );
    },
  });
  return [
    endpoint(
      "tools",
      fresh([...AGENT, ...STAFF], "List the operations, as tool definitions for a model"),
      z.strictObject({}),
      (custody) => custody.actions.tools(),
    ),
    endpoint(
      "plan",
      harmless(AGENT, "Check a model's steps and record them as a plan; nothing is applied"),
      z.strictObject({ ...byModel, steps }),
      async (custody, { conversation, steps, ...rest }, { token: { role } }) => {
        if (role === "agent" && Object.keys(rest).length > 0)
          throw new CustodyError("forbidden", 'Only the runtime sets "run", "model" and "witness". Leave them out.');
        const plan = await custody.conversation(conversation).plan(steps, rest);
        // The rest is an operator's view: the host's values, and reviewers' names and reasons.
        const { id, status, problems, repeat } = plan;
        return role === "agent" ? { id, status, problems, repeat } : plan;
      },
    ),
    endpoint(
      "act",
      // If the user has spoken in between, a second delivery is a new request.
      once(RUNTIME, "Run a model's tool call as a plan, and apply it if it may be"),
      z.strictObject({ ...byModel, step }),
      (custody, { conversation, step, ...rest }) => custody.conversation(conversation).act(step, rest),
    ),
    endpoint(
      "direct",
      once(RUNTIME, "Check a person's steps and record them as a plan, with no conversation"),
      z.strictObject({ steps, scope, user: name.optional(), run: name.optional() }),
      (custody, { steps, ...rest }) => custody.actions.plan(steps, rest),
    ),
    endpoint(
      "resume",
      harmless(["runtime", "reviewer"], "Apply a ready or approved plan, at most once"),
      z.strictObject({
        id: name,
        witness: z
          .boolean()
          .optional()
          .describe("Witness the results in the plan's conversation, for its model to read."),
      }),
      async (custody, { id, witness }, { token, call }) => {
        if (token.role === "reviewer") await requireApproved(custody, id, witness);
        const outcome = await custody.actions.resume(id);
        if (witness && outcome.status === "applied") await witnessResults(call, outcome);
        return outcome;
      },
    ),
    endpoint("undo", once(RUNTIME, "Put back what a plan changed"), undoing, (custody, { id, ...rest }) =>
      custody.actions.undo(id, rest),
    ),
    endpoint(
      "undoIncident",
      once(ADMIN, "Undo the applied plans that an incident reaches"),
      undoing.partial({ reason: true }),
      (custody, { id, ...rest }) => custody.incidents.undoActions(id, rest),
    ),
    endpoint(
      "recover",
      fresh(ADMIN, "Settle the plans whose worker was lost"),
      z.strictObject({ force: z.boolean().optional() }),
      (custody, request) => custody.actions.recover(request),
    ),
  ];
}
