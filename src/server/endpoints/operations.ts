import * as z from "zod";
import { PLAN_LIMITS } from "../../api/actions.js";
import { conversationOptions as conversation } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import { custodyOver } from "../../api/facade.js";
import type { ActionOptions } from "../../api/operations/define.js";
import type { Role } from "../../api/tokens.js";
import { decode } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { name, reason, scope } from "../../core/fields.js";
import { ADMIN, AGENT, fresh, harmless, once, RUNTIME, type Rule, STAFF } from "../rules.js";
import type { Endpoint } from "./endpoint.js";

const step = z.strictObject({ op: z.string(), input: z.unknown() });
const steps = z.array(step).max(PLAN_LIMITS.steps);
const byModel = { conversation, run: name.optional(), model: name.optional(), witness: z.boolean().optional() };
const undoing = z.strictObject({ id: name, reason, user: name.optional() });

/** The host's typed operations, run in this process for callers that do not have their code. */
export function operationEndpoints(options: ActionOptions): Endpoint[] {
  const endpoint = <Schema extends z.ZodObject>(
    verb: string,
    rule: Rule,
    schema: Schema,
    run: (custody: Custody, request: z.output<Schema>, role: Role) => unknown,
  ): Endpoint => ({
    ...rule,
    name: `operations.${verb}`,
    schema,
    run: async ({ call, token }, body) =>
      run(
        custodyOver(call, async () => {}, options),
        decode(schema, body, `operations.${verb}`),
        token.role,
      ),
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
      async (custody, { conversation, steps, ...rest }, role) => {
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
      harmless(RUNTIME, "Run a model's tool call as a plan, and apply it if it may be"),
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
      z.strictObject({ id: name }),
      async (custody, { id }, role) => {
        if (
          role === "reviewer" &&
          !(await custody.actions.show(id)).history.some(({ status }) => status === "approved")
        )
          throw new CustodyError("forbidden", `A reviewer applies only approved plans, and ${id} has had no approval.`);
        return custody.actions.resume(id);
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
