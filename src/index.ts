export { postgresHost } from "./actions/hosts/postgres.js";
export { sqliteHost } from "./actions/hosts/sqlite.js";
export {
  type Actions,
  type ActResult,
  type Citations,
  type DirectOptions,
  type Outcome,
  PLAN_LIMITS,
  type Plan,
  type PlanExplanation,
  type PlanOptions,
  type PlanRecord,
  type PlanStatus,
  type Problem,
  type Proposed,
  type ProposeOptions,
  type Step,
  type ToolDefinition,
  type UndoReport,
} from "./api/actions.js";
export type { Checkpoint, Proof, StoreStatus, Swept, Verification } from "./api/audit.js";
export type {
  ConversationOptions,
  Decision,
  EventInput,
  Imported,
  ImportInput,
  Proposal,
  Witnessed,
} from "./api/conversation.js";
export type { Conversation, Custody } from "./api/custody.js";
export type {
  EraseInput,
  ErasureReceipt,
  IncidentPreview,
  IncidentReport,
  IncidentSummary,
  RevokeInput,
} from "./api/incidents.js";
export type { Hit, LineageNode, MemoryRecord, Page, RecallOptions, Why } from "./api/memories.js";
export type { Mirror, MirrorStatus, OutsideCopies } from "./api/mirrors.js";
export {
  type ActionOptions,
  type ApplyContext,
  type Change,
  type CheckContext,
  defineOperation,
  type Findings,
  type Guard,
  guardTool,
  type Host,
  type Operation,
  type UndoContext,
} from "./api/operations/define.js";
export { renderHits } from "./api/render.js";
export type { NewToken, Role, TokenView } from "./api/tokens.js";
export type {
  GrantInput,
  GrantView,
  PolicyDiff,
  ReviewGroup,
  ReviewItem,
  ReviewRecord,
  TrustList,
} from "./api/trust.js";
export { CustodyError, type ErrorCode } from "./core/errors.js";
export { type Evaluation, evaluateWrite, type Write } from "./core/gate.js";
export { LIMITS } from "./core/limits.js";
export { type Policy, parsePolicy } from "./core/policy.js";
export type { PolicyDocument } from "./core/policy-schema.js";
export {
  type Authority,
  authority,
  type Origin,
  type Rule,
  type SourceClass,
  type Status,
  sourceClass,
  type Verdict,
} from "./core/vocabulary.js";
export { openCustody } from "./embedded/open.js";
export type { StoreOptions } from "./embedded/options.js";
export { generateSigningKey, openNote } from "./ledger/notes.js";
export { verifyConsistency, verifyInclusion } from "./ledger/proofs.js";
export { readPolicy } from "./trust/policy-file.js";
