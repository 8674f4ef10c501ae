import type { PolicyDocument } from "../core/policy-schema.js";
import type * as actions from "./actions.js";
import type * as audit from "./audit.js";
import type * as chat from "./conversation.js";
import type * as incidents from "./incidents.js";
import type * as memories from "./memories.js";
import type { Mirrors } from "./mirrors.js";
import type * as tokens from "./tokens.js";
import type * as trust from "./trust.js";

/** One agent's history with one context. It holds no state, so make one whenever you need it. */
export interface Conversation {
  readonly options: chat.ConversationOptions;
  /** Records what the runtime saw. An array is recorded whole or not at all. */
  witness(events: chat.EventInput | readonly chat.EventInput[]): Promise<chat.Witnessed>;
  /** Puts a model's proposal through the gate. A refusal is a result, not an error. */
  remember(proposal: chat.Proposal): Promise<chat.Decision>;
  /** Searches the live memories that this conversation may read, and witnesses what it returns. */
  recall(query: string, options?: memories.RecallOptions): Promise<memories.Hit[]>;
  /** Safe to show to a model. */
  why(question: memories.WhyQuestion): Promise<memories.WhyForModel>;
  /** Checks a model's steps, and records them. Nothing of the host's changes until the plan is applied. */
  plan(steps: readonly actions.Step[], options?: actions.PlanOptions): Promise<actions.Plan>;
  /** Runs one tool call as a plan, applies it if it may, and answers in words for the model. */
  act(step: actions.Step, options?: actions.PlanOptions): Promise<actions.ActResult>;
  /** Asks a model for a plan until one passes the checks, then falls back, then queues the request for a person. */
  propose(options: actions.ProposeOptions): Promise<actions.Proposed>;
  /** Refuses ids that are neither a memory recalled here nor in a tool result witnessed here. */
  checkCitations(ids: readonly string[]): Promise<actions.Citations>;
}

type Previewed<T> = T & { preview: true };
type Applied<T> = T & { reason: string; preview?: false };
type Outcome = incidents.IncidentReport | incidents.IncidentPreview;

export interface Incidents {
  list(page?: { limit?: number; after?: string }): Promise<memories.Page<incidents.IncidentSummary>>;
  show(id: string, options?: { limit?: number }): Promise<incidents.IncidentReport>;
  /** Moves an incident's window. */
  amend(id: string, options: Previewed<incidents.AmendOptions>): Promise<incidents.IncidentPreview>;
  amend(id: string, options: Applied<incidents.AmendOptions>): Promise<incidents.IncidentReport>;
  amend(id: string, options: incidents.AmendOptions): Promise<Outcome>;
  lift(id: string, options: { reason: string }): Promise<incidents.Lifted>;
  /** When a source was used. */
  activity(selector: incidents.SourceSelector): Promise<incidents.Activity>;
  /** From a source to the memories and plans that derive from it. */
  graph(input: incidents.GraphInput): Promise<incidents.LineageGraph>;
  /** Undoes the applied plans that a standing incident reaches, newest first. */
  undoActions(id: string, options?: Partial<actions.UndoOptions>): Promise<actions.UndoReport>;
}

export interface Custody {
  conversation(options: chat.ConversationOptions): Conversation;
  /** Witnesses a past conversation, whole or not at all. Importing it again adds only what is new. */
  importConversation(input: chat.ImportInput): Promise<chat.Imported>;
  /** What an agent there would get. It writes nothing, so never hand these hits to a model. */
  recall(query: string, options: memories.Viewpoint & memories.RecallOptions): Promise<memories.Hit[]>;
  list(filter?: memories.ListInput): Promise<memories.Page<memories.MemoryRecord>>;
  /** Why this is remembered, or why it is not. A string is an id. */
  why(question: string | memories.WhyInput): Promise<memories.Why>;
  /** Withdraws what a source touched, now and from now on, until the incident is lifted. */
  revoke(input: Previewed<incidents.RevokeInput>): Promise<incidents.IncidentPreview>;
  revoke(input: Applied<incidents.RevokeInput>): Promise<incidents.IncidentReport>;
  revoke(input: incidents.RevokeInput): Promise<Outcome>;
  /** Destroys text for good. */
  erase(input: incidents.EraseInput): Promise<incidents.ErasureReceipt>;
  readonly incidents: Incidents;
  readonly actions: actions.Actions;
  readonly mirrors: Mirrors;
  readonly trust: {
    list(filter?: trust.InScope): Promise<trust.TrustList>;
    grant(input: trust.GrantInput): Promise<trust.GrantView>;
    withdraw(input: trust.WithdrawInput): Promise<trust.Withdrawn>;
    /** Pins each tool to the first revision seen in this scope, and returns those that have changed since. */
    pin(input: trust.PinInput): Promise<trust.ChangedTool[]>;
  };
  readonly policy: {
    current(): Promise<trust.PolicyView>;
    apply(policy: PolicyDocument): Promise<trust.PolicyApplied>;
    /** Replays the recorded decisions under another policy. */
    diff(policy: PolicyDocument): Promise<trust.PolicyDiff>;
  };
  readonly review: {
    groups(filter?: trust.InScope): Promise<trust.ReviewGroup[]>;
    list(filter?: trust.ReviewListInput): Promise<memories.Page<trust.ReviewRecord>>;
    show(id: string): Promise<trust.ReviewItem>;
    approve(decision: trust.ReviewDecision): Promise<trust.Reviewed>;
    reject(decision: trust.ReviewDecision): Promise<trust.Reviewed>;
  };
  readonly tokens: {
    create(input: tokens.TokenInput): Promise<tokens.NewToken>;
    /** A short-lived token that can only propose and recall, in one conversation. */
    mint(input: tokens.AgentTokenInput): Promise<tokens.NewToken>;
    list(): Promise<tokens.TokenView[]>;
    revoke(id: string): Promise<tokens.TokenView>;
  };
  readonly ledger: {
    entries(page?: audit.EntriesInput): Promise<memories.Page<string>>;
    prove(input: audit.ProofInput): Promise<audit.Proof>;
  };
  verify(options?: audit.VerifyInput): Promise<audit.Verification>;
  checkpoint(): Promise<audit.Checkpoint>;
  /** The exact text of each leaf of the ledger, oldest first. */
  export(): AsyncGenerator<string>;
  status(options?: audit.StatusInput): Promise<audit.StoreStatus>;
  sweep(): Promise<audit.Swept>;
  /** Waits for the calls in flight, and signs a checkpoint. */
  close(): Promise<void>;
}
