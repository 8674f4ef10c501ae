import type { PolicyDocument } from "../core/policy-schema.js";
import type * as actions from "./actions.js";
import type * as audit from "./audit.js";
import type * as chat from "./conversation.js";
import type * as incidents from "./incidents.js";
import type { LearnInput, Learnt } from "./learning.js";
import type * as memories from "./memories.js";
import type { RememberOptions } from "./metadata.js";
import type { Methods } from "./methods.js";
import type { AuditReport, ReportInput } from "./report.js";
import type * as trust from "./trust.js";
import type { UserExport, UserOptions } from "./users.js";

/** One agent's history with one context. It holds no state, so make one whenever you need it. */
export interface Conversation extends Methods<"conversation", "conversation"> {
  readonly options: chat.ConversationOptions;
  /** Records what the runtime saw. An array is recorded whole or not at all. */
  witness(events: chat.EventInput | readonly chat.EventInput[]): Promise<chat.Witnessed>;
  /** Puts a model's proposal through the gate. A refusal is a result, not an error. */
  remember(proposal: chat.Proposal, options?: RememberOptions): Promise<chat.Decision>;
  /** Searches the live memories that this conversation may read, and witnesses what it returns. */
  recall(query: string, options?: memories.ChatRecallOptions): Promise<memories.Hit[]>;
  /**
   * Starts this handle's learner on what is queued, and returns at once. A server runs its own learner unasked.
   * With a `delay` in milliseconds, it starts then or at `close`, unless this is called again first.
   */
  learnInBackground(options?: { delay?: number }): void;
  /** Tells the handle's `onError` of a fault that must not end the turn. */
  reportError(error: unknown): void;
  /** Checks a model's steps, and records them. Nothing of the host's changes until the plan is applied. */
  plan(steps: readonly actions.Step[], options?: actions.PlanOptions): Promise<actions.Plan>;
  /** Runs one tool call as a plan, applies it if it may, and answers in words for the model. */
  act(step: actions.Step, options?: actions.PlanOptions): Promise<actions.ActResult>;
  /** Asks a model for a plan until one passes the checks, then falls back, then queues the request for a person. */
  propose(options: actions.ProposeOptions): Promise<actions.Proposed>;
  /** Refuses ids that are neither a memory recalled here nor in a tool result witnessed here. */
  checkCitations(ids: readonly string[]): Promise<actions.Citations>;
}

/** One user's memories, for a host that has signed them in. It holds no state. */
export interface User extends Methods<"user", keyof UserOptions> {
  /** Their memories and their own messages, as one document that `custody import` reads. */
  export(): Promise<UserExport>;
}

type Previewed<T> = T & { preview: true };
type Applied<T> = T & { reason: string; preview?: false };
type Outcome = incidents.IncidentReport | incidents.IncidentPreview;

export interface Incidents extends Methods<"incidents"> {
  /** Moves an incident's window. */
  amend(id: string, options: Previewed<incidents.AmendOptions>): Promise<incidents.IncidentPreview>;
  amend(id: string, options: Applied<incidents.AmendOptions>): Promise<incidents.IncidentReport>;
  amend(id: string, options: incidents.AmendOptions): Promise<Outcome>;
  /** Undoes the applied plans that a standing incident reaches, newest first. */
  undoActions(id: string, options?: Partial<actions.UndoOptions>): Promise<actions.UndoReport>;
}

export interface Actions extends Methods<"actions"> {
  /** One definition for each operation, to hand to a model. */
  tools(): actions.ToolDefinition[];
  /** Plans for a person, with no conversation, through the same checks and audit. */
  plan(steps: readonly actions.Step[], options: actions.DirectOptions): Promise<actions.Plan>;
  /** Applies a ready or approved plan, from any process that has its operations. */
  resume(id: string, options?: Pick<actions.PlanOptions, "operations">): Promise<actions.Outcome>;
  /** The outcome is the undo's own: `applied` if the data was put back. */
  undo(id: string, options: actions.UndoOptions): Promise<actions.Outcome>;
  /** Settles the plans whose worker is overdue or, with `force`, every plan that is still applying. */
  recover(options?: { force?: boolean }): Promise<actions.Outcome[]>;
}

export interface Mirrors extends Methods<"mirrors"> {
  /** Stops tracking an outside store that is gone or empty. It deletes nothing there. */
  forget(name: string, options: { reason: string }): Promise<{ untracked: number }>;
}

export interface Custody {
  conversation(options: chat.ConversationOptions): Conversation;
  user(options: UserOptions): User;
  /** Witnesses a past conversation, whole or not at all. Importing it again adds only what is new. */
  importConversation(input: chat.ImportInput): Promise<chat.Imported>;
  /** What an agent there would get. It writes nothing, so never hand these hits to a model. */
  recall(query: string, options: memories.Viewpoint & memories.RecallOptions): Promise<memories.Hit[]>;
  list(filter?: memories.ListInput): Promise<memories.Page<memories.MemoryRecord>>;
  /** Runs the learner over every message that waits, as `sweep` does too. */
  learn(filter?: LearnInput): Promise<Learnt>;
  /** Why this is remembered, or why it is not. A string is an id. */
  why(question: string | memories.WhyInput): Promise<memories.Why>;
  /** Withdraws what a source touched, now and from now on, until the incident is lifted. */
  revoke(input: Previewed<incidents.RevokeInput>): Promise<incidents.IncidentPreview>;
  revoke(input: Applied<incidents.RevokeInput>): Promise<incidents.IncidentReport>;
  revoke(input: incidents.RevokeInput): Promise<Outcome>;
  /** Destroys text for good. */
  erase(input: incidents.EraseInput): Promise<incidents.ErasureReceipt>;
  readonly incidents: Incidents;
  readonly actions: Actions;
  readonly mirrors: Mirrors;
  readonly trust: Methods<"trust">;
  readonly policy: Methods<"policy"> & {
    apply(policy: PolicyDocument): Promise<trust.PolicyApplied>;
    /** Warns of each field that a policy names and the recorded results lack. */
    check(policy: PolicyDocument): Promise<trust.PolicyCheck>;
    /** Replays the recorded decisions under another policy. */
    diff(policy: PolicyDocument): Promise<trust.PolicyDiff>;
  };
  readonly review: Methods<"review">;
  readonly alerts: Methods<"alerts">;
  readonly tokens: Methods<"tokens">;
  readonly ledger: Methods<"ledger">;
  verify(options?: audit.VerifyInput): Promise<audit.Verification>;
  checkpoint(): Promise<audit.Checkpoint>;
  /** The exact text of each leaf of the ledger, oldest first. */
  export(filter?: audit.ExportInput): AsyncGenerator<string>;
  /** What happened in a period, counted from the ledger. `renderReport` makes a page of it. */
  report(options?: ReportInput): Promise<AuditReport>;
  status(options?: audit.StatusInput): Promise<audit.StoreStatus>;
  sweep(): Promise<audit.Swept>;
  /** Waits for the calls in flight and, for ten seconds at most, the learner. Then it signs a checkpoint. */
  close(): Promise<void>;
}
