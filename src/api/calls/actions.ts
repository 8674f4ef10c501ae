import { directPlan, intentInput, outcomeInput, undoInput, work } from "../action-calls.js";
import { actionListInput, planExplanation, planRecord, settleOptions } from "../actions.js";
import { byId, pageOf } from "../common.js";
import { defineCall } from "../define.js";
import { HTTP_LIMITS } from "../http.js";

export const actionsCalls = {
  plan: defineCall({
    summary: "Record a person's plan, as checked by the caller's own operations",
    input: directPlan,
    result: work,
    roles: ["runtime"],
    retry: "once",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
  load: defineCall({
    summary: "Read a plan's exact values, to apply or undo it in the caller",
    input: byId,
    result: work,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  intent: defineCall({
    summary: "Claim a plan before the caller applies it",
    input: intentInput,
    result: work,
    roles: ["runtime"],
    retry: "once",
    effects: [],
  }),
  outcome: defineCall({
    summary: "Record the outcome of applying a plan",
    input: outcomeInput,
    result: work,
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
  undo: defineCall({
    summary: "Record the plan that undoes another",
    input: undoInput,
    result: work,
    roles: ["runtime"],
    retry: "once",
    effects: [],
  }),
  /** Records what a person found out about a plan that was left `unknown`. */
  settle: defineCall({
    summary: "Record what a person found out about a plan that was left unknown",
    input: settleOptions.extend(byId.shape),
    result: planRecord,
    roles: [],
    retry: "once",
    effects: [],
    method: "id",
  }),
  /** Newest first. */
  list: defineCall({
    summary: "List plans, a page at a time",
    input: actionListInput,
    result: pageOf(planRecord),
    roles: ["runtime", "reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  show: defineCall({
    summary: "Explain a plan, with its lineage",
    input: byId,
    result: planExplanation,
    roles: ["runtime", "reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "id",
  }),
};
