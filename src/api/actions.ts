import * as z from "zod";
import { name, paging, reason, scope } from "../core/fields.js";
import type { LineageNode, Page } from "./memories.js";
import type { Operation } from "./operations.js";

/** Past any of these a plan is refused at once. Lengths count the characters of JSON text. */
export const PLAN_LIMITS = {
  steps: 100,
  inputLength: 1_000_000,
  effectsLength: 8_000_000,
  problems: 100,
  messageLength: 4_000,
  witnessedValues: 1_000,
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

export const problem = z.strictObject({
  /** The index of the step, or `null` for the plan as a whole. */
  step: z.int().min(0).nullable(),
  rule: z.enum([
    ...["unknown-operation", "malformed", "invalid", "check-failed", "not-witnessed"],
    ...["revoked-source", "changed-since", "error"],
  ] as const),
  /** What is wrong and how to mend it, worded for a model. */
  message: z.string().max(PLAN_LIMITS.messageLength),
});
export type Problem = z.output<typeof problem>;

export interface Step {
  op: string;
  /** An object, or the model's raw JSON text, in which duplicate keys and trailing data can still be caught. */
  input: unknown;
}

export const effect = z.strictObject({ before: z.unknown(), after: z.unknown(), result: z.unknown() });
export type Effect = z.output<typeof effect>;

/** A plan as an operator is shown it: plain JSON, with credential-shaped values masked. An erased one has no steps. */
export interface PlanRecord {
  id: string;
  status: PlanStatus;
  /** The ledger's commitment to its steps. An approval holds for this digest alone. */
  digest: string | null;
  steps: (Step & Partial<Effect>)[];
  /** One line for each step. */
  preview: string;
  problems: Problem[];
  scope: string;
  /** `null` for a plan that host code made, and for an undo. */
  conversation: string | null;
  user: string | null;
  agent: string | null;
  model: string | null;
  basis: string[];
  /** The source that it is grouped under in review, if it needed one. */
  group: string | null;
  /** The incidents that reach it. An erasure shows as `erasure`. */
  incidents: string[];
  erased: boolean;
  undoes: string | null;
  undoneBy: string | null;
  at: string;
  /** When it can no longer be approved or applied, or while it is applying, when its worker counts as lost. */
  expires: string | null;
  history: { status: PlanStatus; at: string; by: string; entry: number; reason?: string }[];
}

export interface PlanExplanation extends PlanRecord {
  /** One sentence on what became of it. */
  summary: string;
  lineage: LineageNode;
}

export interface Outcome {
  id: string;
  status: PlanStatus;
  /** What each step returned. Empty unless the plan was applied. */
  results: unknown[];
  problems: Problem[];
  /** An earlier call applied the plan, and this is its result. */
  repeat: boolean;
}

/** `JSON.stringify` gives its data, without `apply`. */
export interface Plan extends PlanRecord {
  /** An equal request made this plan earlier, so its status may be any. */
  repeat: boolean;
  /** Applies it if it is ready or approved, at most once. Otherwise the outcome says where it stands. */
  apply(): Promise<Outcome>;
}

export interface PlanOptions {
  /** Equal steps within one run are one request. Default: the user's turn. */
  run?: string;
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

/** The answer to a model's tool call. Only with `ok` did the operation run. */
export type ActResult =
  | { ok: true; status: "applied"; plan: string; result: unknown; message?: string }
  | { ok: false; status: Exclude<PlanStatus, "applied">; plan: string; message: string; problems: string[] };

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

export interface Citations {
  ok: boolean;
  /** The ids that this conversation never retrieved, or whose source is revoked. */
  refused: string[];
  /** Worded for the model. `null` when all is well. */
  reason: string | null;
}

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  /** It calls an outside API, so its result is not the application's own word. */
  external: boolean;
}

export const actionListInput = z.strictObject({
  /** This scope and those below it. */
  scope: scope.optional(),
  status: z.enum(PLAN_STATUSES).optional(),
  user: name.optional(),
  conversation: name.optional(),
  op: name.optional(),
  /** Only what this incident reaches. */
  incident: name.optional(),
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

export interface UndoReport {
  /** Newest first. */
  undone: { id: string; by: string }[];
  /** Plans that changed data, or may have, and still stand. */
  failed: { id: string; reason: string }[];
  /** Plans with nothing to undo. */
  skipped: { id: string; status: PlanStatus }[];
}

export interface Actions {
  /** One definition for each operation, to hand to a model. */
  tools(): ToolDefinition[];
  /** Plans for a person, with no conversation, through the same checks and audit. */
  plan(steps: readonly Step[], options: DirectOptions): Promise<Plan>;
  /** Newest first. */
  list(filter?: ActionListInput): Promise<Page<PlanRecord>>;
  show(id: string): Promise<PlanExplanation>;
  /** Applies a ready or approved plan, from any process that has its operations. */
  resume(id: string, options?: Pick<PlanOptions, "operations">): Promise<Outcome>;
  /** The outcome is the undo's own: `applied` if the data was put back. */
  undo(id: string, options: UndoOptions): Promise<Outcome>;
  /** Settles the plans whose worker is overdue or, with `force`, every plan that is still applying. */
  recover(options?: { force?: boolean }): Promise<Outcome[]>;
  /** Records what a person found out about a plan that was left `unknown`. */
  settle(id: string, options: SettleOptions): Promise<PlanRecord>;
}
