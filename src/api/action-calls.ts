import * as z from "zod";
import { name, reason, scope } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { approver, effect, PLAN_LIMITS, planRecord, problem, REVIEW_SETTINGS } from "./actions.js";
import { named } from "./define.js";

// What passes between the store and the process that runs the operations. These calls take the caller's word for its
// checks and outcomes, and answer with unmasked values, so they are for hosts and never for an agent's token.

const problems = z.array(problem).max(PLAN_LIMITS.problems);

const checkedStep = z.strictObject({
  op: name,
  input: z.unknown(),
  preview: z.string().max(PLAN_LIMITS.messageLength),
  review: z.enum(REVIEW_SETTINGS),
  approver: approver.optional(),
  /** Values that must have been witnessed from one of these classes. `isNumber` says that the input has a number. */
  witnessed: z
    .array(
      z.strictObject({ path: z.string(), value: z.string(), isNumber: z.boolean().optional(), from: z.array(name) }),
    )
    .max(PLAN_LIMITS.witnessedValues),
});
export type CheckedStep = z.output<typeof checkedStep>;

/** How many milliseconds the worker has, after which it counts as lost. */
const lease = z.int().min(1).max(PLAN_LIMITS.timeout);

export const checkedPlan = z.strictObject({
  steps: z.array(checkedStep).max(PLAN_LIMITS.steps),
  problems,
  /** It runs outside the host's transaction, so no receipt can tell what happened. */
  external: z.boolean(),
  run: name.optional(),
  call: name.optional(),
  model: name.optional(),
  /** In place of steps: a request for a person to handle. */
  request: z.string().min(1).max(LIMITS.contentLength).optional(),
  /** Records the intent in the same commit, if the plan may start. */
  lease: lease.optional(),
});
export type CheckedPlan = z.output<typeof checkedPlan>;

export const directPlan = checkedPlan.extend({ scope, user: name.optional() });
export const intentInput = z.strictObject({ id: name, lease });
export const undoInput = z.strictObject({
  id: name,
  reason,
  user: name.optional(),
  lease,
  /** Why the caller cannot run the undo. It is then recorded as refused, and not started. */
  refusal: problem.shape.message.optional(),
});

export const outcomeInput = z.strictObject({
  id: name,
  status: z.enum(["applied", "refused", "failed", "aborted", "unknown", "needs_review"]),
  /** With `needs_review`, which sends an approved plan back: each step's preview as it reads now. */
  previews: z.array(checkedStep.shape.preview).max(PLAN_LIMITS.steps).optional(),
  effects: z.array(effect).max(PLAN_LIMITS.steps).optional(),
  problems: problems.optional(),
});
export type Ending = Omit<z.output<typeof outcomeInput>, "id">;

export const citationIds = z.array(z.string().max(LIMITS.urlLength)).max(PLAN_LIMITS.witnessedValues);

export const work = named("Work", () =>
  planRecord.unwrap().extend({
    /** The key of its receipt. */
    key: z.string(),
    /** The names of its operations, which outlive an erasure. */
    ops: z.array(z.string()),
    external: z.boolean(),
    /** Its own or, for an undo, those of the plan that it undoes. */
    effects: z.array(effect),
    /** If a person approved it, the preview of each step. It must not be applied if they read differently by then. */
    approvedPreviews: z.array(z.string()).nullable(),
    /** While it is applying: the milliseconds left to its worker. */
    remaining: z.int(),
    /** This call recorded the intent, so its caller alone may run the plan. */
    started: z.boolean(),
    repeat: z.boolean(),
  }),
);
/** A plan with its exact values. */
export type Work = z.output<typeof work>;
