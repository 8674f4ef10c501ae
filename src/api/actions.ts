import * as z from "zod";
import { name, paging, reason, scope } from "../core/fields.js";
import { named } from "./define.js";
import { lineageNode } from "./memories.js";
import type { Operation } from "./operations.js";

/** Past any of these a plan is refused at once. Lengths count the characters of JSON text. */
export const PLAN_LIMITS = {
  /** The steps of one plan. */
  steps: 100,
  /** A step's input, as JSON. */
  inputLength: 1_000_000,
  /** A plan's recorded values, as JSON. */
  effectsLength: 8_000_000,
  /** The problems that are reported for one plan. */
  problems: 100,
  /** A preview or message. A longer one is cut. */
  messageLength: 4_000,
  /** The values in one step that must be `witnessed`. */
  witnessedValues: 1_000,
  /** Milliseconds that an operation's `timeout` may be set to. */
  timeout: 3_600_000,
} as const;

export const PLAN_STATUSES = [
  ...["ready", "needs_review", "approved", "refused", "rejected", "expired", "handled"],
  ...["applying", "applied", "failed", "aborted", "unknown", "undone"],
] as const;
/**
 * Only `applied` and `undone` changed the host's data. `applying` and `unknown` may have.
 * `handled` is a request that no model could plan, and that a person has dealt with.
 */
export type PlanStatus = (typeof PLAN_STATUSES)[number];
const planStatus = named("PlanStatus", () => z.enum(PLAN_STATUSES));

export const problem = z.strictObject({
  /** The index of the step, or `null` for the plan as a whole. */
  step: z.int().min(0).nullable(),
  rule: z.enum([
    ...["unknown-operation", "malformed", "invalid", "check-failed", "not-witnessed"],
    ...["revoked-source", "changed-since", "error"],
  ] as const),
  /** What is wrong and how to fix it, worded for a model. */
  message: z.string().max(PLAN_LIMITS.messageLength),
});
export type Problem = z.output<typeof problem>;

/** When a person must approve a model's plan. */
export const REVIEW_SETTINGS = ["untrusted", "unwitnessed", "always", "never"] as const;
export type ReviewSetting = (typeof REVIEW_SETTINGS)[number];

/** Who may approve a held plan. A reviewer always may; `user` lets its conversation's user confirm it too. */
export const approver = z.enum(["reviewer", "user"]);
export type Approver = z.output<typeof approver>;

export const unwitnessedArgument = z.strictObject({
  step: z.int(),
  path: z.string(),
  /** The classes that should have given its value. */
  from: z.array(z.string()),
});
export type UnwitnessedArgument = z.output<typeof unwitnessedArgument>;

export interface Step {
  op: string;
  /** An object, or the model's raw JSON text, in which duplicate keys and trailing data can still be caught. */
  input: unknown;
}

export const effect = z.strictObject({ before: z.unknown(), after: z.unknown(), result: z.unknown() });
export type Effect = z.output<typeof effect>;

export const planRecord = named("PlanRecord", () =>
  z.strictObject({
    id: z.string(),
    status: planStatus,
    /** The ledger's commitment to its steps. An approval holds for this digest alone. */
    digest: z.string().nullable(),
    steps: z.array(z.strictObject({ op: z.string(), input: z.unknown() }).extend(effect.partial().shape)),
    /** One line for each step. */
    preview: z.string(),
    /** If its preview changed after an approval, which sent it back to review: the one that was approved. */
    earlierPreview: z.string().optional(),
    problems: z.array(problem),
    scope: z.string(),
    /** `null` for a plan that host code made, and for an undo. */
    conversation: z.string().nullable(),
    user: z.string().nullable(),
    agent: z.string().nullable(),
    model: z.string().nullable(),
    basis: z.array(z.string()),
    /** The source that it is grouped under in review, if it needed one. */
    group: z.string().nullable(),
    /** `user` if it was offered to its user to confirm. `null` if it was never held. */
    approver: approver.nullable(),
    /** The arguments that it was held for, under `review: "unwitnessed"`. */
    unwitnessed: z.array(unwitnessedArgument),
    /** The incidents that reach it. An erasure shows as `erasure`. */
    incidents: z.array(z.string()),
    erased: z.boolean(),
    undoes: z.string().nullable(),
    undoneBy: z.string().nullable(),
    at: z.string(),
    /** When it can no longer be approved or applied, or while it is applying, when its worker counts as lost. */
    expires: z.string().nullable(),
    history: z.array(
      z.strictObject({
        status: planStatus,
        at: z.string(),
        by: z.string(),
        /** The plan's user decided this, and `by` is the host that passed it on. */
        byUser: z.literal(true).optional(),
        entry: z.int(),
        reason: z.string().optional(),
      }),
    ),
  }),
);
/** A plan as an operator is shown it: plain JSON, with credential-shaped values masked. An erased one has no steps. */
export type PlanRecord = z.output<typeof planRecord>;

export const planExplanation = named("PlanExplanation", () =>
  planRecord.unwrap().extend({
    /** One sentence on what became of it. */
    summary: z.string(),
    lineage: lineageNode,
  }),
);
export type PlanExplanation = z.output<typeof planExplanation>;

export const outcome = named("Outcome", () =>
  z.strictObject({
    id: z.string(),
    status: planStatus,
    /** What each step returned. Empty unless the plan was applied. */
    results: z.array(z.unknown()),
    problems: z.array(problem),
    /** While it needs review: set if its user can confirm it. */
    approver: z.literal("user").optional(),
    /** An earlier call applied the plan, and this is its result. */
    repeat: z.boolean(),
  }),
);
export type Outcome = z.output<typeof outcome>;

/** `JSON.stringify` gives its data, without `apply`. */
export interface Plan extends PlanRecord {
  /** An equal request made this plan earlier, so its status may be any. */
  repeat: boolean;
  /** Applies it if it is ready or approved, at most once. Otherwise the outcome gives its status. */
  apply(): Promise<Outcome>;
}

export interface PlanOptions {
  /** Equal steps within one run are one request. Default: the user's turn. */
  run?: string;
  /** Names the model's tool call. One call has one effect, in whichever run it is sent again. */
  call?: string;
  /** The model that proposed the steps, for the audit. */
  model?: string;
  /** More operations for this call alone, such as those from `guardTool`. */
  operations?: readonly Operation[];
  /** Set to false if you witness the results yourself, as tool events with `operation: true`. */
  witness?: boolean;
}

/** For a person who acts through host code. Without a `run`, every call is a new request. */
export interface DirectOptions extends Pick<PlanOptions, "run" | "operations"> {
  scope: string;
  user?: string;
}

export const actResult = named("ActResult", () =>
  z.union([
    named("ActApplied", () =>
      z.strictObject({
        ok: z.literal(true),
        status: z.literal("applied"),
        plan: z.string(),
        result: z.unknown(),
        message: z.string().optional(),
      }),
    ),
    named("ActNotApplied", () =>
      z.strictObject({
        ok: z.literal(false),
        status: planStatus.unwrap().exclude(["applied"]),
        plan: z.string(),
        message: z.string(),
        problems: z.array(z.string()),
        /** While it needs review: set if its user can confirm it. */
        approver: z.literal("user").optional(),
      }),
    ),
  ]),
);
/** The answer to a model's tool call. Only with `ok` did the operation run. */
export type ActResult = z.output<typeof actResult>;

export interface ProposeOptions extends Omit<PlanOptions, "witness"> {
  /** Asks the model. From the second attempt on, `problems` says what was wrong with its last answer. */
  ask(attempt: { attempt: number; problems: Problem[]; signal: AbortSignal }): Promise<Step[]> | Step[];
  /** Steps worked out without a model. They pass through the same checks. */
  fallback?(): Promise<Step[] | undefined> | Step[] | undefined;
  /** What was asked for, as the person who finds it in the review queue should read it. */
  request: string;
  /** Default: 3. */
  attempts?: number;
  /** Milliseconds for all the attempts together. Default: 30,000. */
  timeout?: number;
}

export interface Proposed {
  /** With `person`, the plan has no steps, and waits in the review queue. */
  by: "model" | "fallback" | "person";
  plan: Plan;
  /** Why each earlier attempt came to nothing. */
  failures: string[];
}

export const citations = named("Citations", () =>
  z.strictObject({
    ok: z.boolean(),
    /** The ids that this conversation never retrieved, or whose source is revoked. */
    refused: z.array(z.string()),
    /** Worded for the model. `null` when all is well. */
    reason: z.string().nullable(),
  }),
);
export type Citations = z.output<typeof citations>;

export const toolDefinition = named("ToolDefinition", () =>
  z.strictObject({
    /** The operation's name in a form that every provider takes: `orders.refund` is `orders_refund`. */
    name: z.string(),
    /** The name that plans, events and the policy know it by. */
    operation: z.string(),
    description: z.string(),
    inputSchema: z.record(z.string(), z.unknown()),
    /** It calls an outside API, so its result is not the application's own word. */
    external: z.boolean(),
  }),
);
export type ToolDefinition = z.output<typeof toolDefinition>;

export const actionListInput = z.strictObject({
  /** This scope and those below it. */
  scope: scope.optional(),
  status: z.enum(PLAN_STATUSES).optional(),
  user: name.optional(),
  conversation: name.optional(),
  op: name.optional(),
  /** Only what this incident reaches. */
  incident: name.optional(),
  /** Only plans that a person approved, and that ended without being applied. */
  failedAfterApproval: z.boolean().optional(),
  ...paging,
});
export type ActionListInput = z.input<typeof actionListInput>;

export const settleOptions = z.strictObject({ status: z.enum(["applied", "failed"]), reason });
export type SettleOptions = z.input<typeof settleOptions>;

export interface UndoOptions {
  reason: string;
  /** The person who asks, for the operation's `undo` to check. */
  user?: string;
}

export const undoReport = named("UndoReport", () =>
  z.strictObject({
    /** Newest first. */
    undone: z.array(z.strictObject({ id: z.string(), by: z.string() })),
    /** Plans that changed data, or may have, and were not undone. */
    failed: z.array(z.strictObject({ id: z.string(), reason: z.string() })),
    /** Plans with nothing to undo. */
    skipped: z.array(z.strictObject({ id: z.string(), status: planStatus })),
  }),
);
export type UndoReport = z.output<typeof undoReport>;
