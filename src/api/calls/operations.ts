import * as z from "zod";
import { name, reason, scope } from "../../core/fields.js";
import { actResult, outcome, PLAN_LIMITS, planRecord, toolDefinition, undoReport } from "../actions.js";
import { byId, nothing } from "../common.js";
import { conversationOptions as conversation } from "../conversation.js";
import { defineCall, named } from "../define.js";
import { HTTP_LIMITS } from "../http.js";

const step = z.strictObject({ op: z.string(), input: z.unknown().default({}) });
const steps = z.array(step).max(PLAN_LIMITS.steps);
const byModel = {
  conversation,
  /** Your own id for the request. Equal actions within it have one effect. Default: the user's turn. */
  run: name.optional(),
  /** Names the model's tool call. One call has one effect, even if it is sent again in another run. */
  call: name.optional(),
  /** The model that proposed the steps, for the audit. */
  model: name.optional(),
  /** `false` if you witness the results yourself, as tool events with `operation: true`. */
  witness: z.boolean().optional(),
};
const undoing = byId.extend({ reason, user: name.optional() });

const servedPlan = named("Plan", () => planRecord.unwrap().extend({ repeat: z.boolean() }));
const planForAgent = named("PlanForAgent", () =>
  servedPlan.unwrap().pick({ id: true, status: true, problems: true, approver: true, repeat: true }),
);

/** Answered by a server that has loaded the host's operations, for callers that do not have their code. */
export const operationsCalls = {
  tools: defineCall({
    summary: "List the operations, as tool definitions for a model",
    input: nothing,
    result: z.array(toolDefinition),
    roles: ["runtime", "agent", "reviewer", "auditor"],
    retry: "fresh",
    effects: [],
  }),
  plan: defineCall({
    summary: "Check a model's steps and record them as a plan; nothing is applied",
    input: z.strictObject({ ...byModel, steps }),
    result: z.union([servedPlan, planForAgent]),
    roles: ["runtime", "agent"],
    retry: "harmless",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
  // If the user has spoken in between, a second delivery is a new request.
  act: defineCall({
    summary: "Run a model's tool call as a plan, and apply it if it is allowed",
    input: z.strictObject({ ...byModel, step }),
    result: actResult,
    roles: ["runtime"],
    retry: "once",
    effects: [],
  }),
  direct: defineCall({
    summary: "Check a person's steps and record them as a plan, with no conversation",
    input: z.strictObject({ steps, scope, user: name.optional(), run: name.optional() }),
    result: servedPlan,
    roles: ["runtime"],
    retry: "once",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
  resume: defineCall({
    summary: "Apply a ready or approved plan, at most once",
    input: byId.extend({
      witness: z
        .boolean()
        .optional()
        .describe("Witness the results in the plan's conversation, for its model to read."),
    }),
    result: outcome,
    roles: ["runtime", "reviewer"],
    retry: "harmless",
    effects: [],
  }),
  undo: defineCall({
    summary: "Put back what a plan changed",
    input: undoing,
    result: outcome,
    roles: ["runtime"],
    retry: "once",
    effects: [],
  }),
  undoIncident: defineCall({
    summary: "Undo the applied plans that an incident reaches",
    input: undoing.partial({ reason: true }),
    result: undoReport,
    roles: [],
    retry: "once",
    effects: [],
  }),
  recover: defineCall({
    summary: "Settle the plans whose worker was lost",
    input: z.strictObject({
      /** Also the plans whose worker is not yet overdue. */
      force: z.boolean().optional(),
    }),
    result: z.array(outcome),
    roles: [],
    retry: "fresh",
    effects: [],
  }),
};
