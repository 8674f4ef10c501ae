export {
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
export type { Alert, AlertEvent, AlertKind, WebhookStatus } from "./api/alerts.js";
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
export type { Actions, Conversation, Custody, User } from "./api/custody.js";
export type { Embedder, EmbeddingProgress, EmbeddingStatus, EmbedOptions } from "./api/embeddings.js";
export type {
  CountedRecords,
  EraseInput,
  ErasureReceipt,
  IncidentPreview,
  IncidentReport,
  IncidentSummary,
  RecordsInput,
  RevokeInput,
} from "./api/incidents.js";
export type {
  CompareInput,
  Comparison,
  Extraction,
  Learner,
  LearnerMessage,
  LearningStatus,
  Learnt,
} from "./api/learning.js";
export type { Hit, LineageNode, Matched, MemoryRecord, Page, RecallOptions, Refusal, Why } from "./api/memories.js";
export type { RememberOptions, Where } from "./api/metadata.js";
export type { Mirror, MirrorStatus, OutsideCopies } from "./api/mirrors.js";
export type {
  ActionOptions,
  ApplyContext,
  Change,
  CheckContext,
  Findings,
  Guard,
  Host,
  Operation,
  UndoContext,
} from "./api/operations.js";
export type { AuditReport, ReportInput } from "./api/report.js";
export type { ReviewGroup, ReviewItem, ReviewRecord } from "./api/review.js";
export type { NewToken, Role, TokenView } from "./api/tokens.js";
export type {
  GrantInput,
  GrantView,
  ListedRule,
  PolicyCheck,
  PolicyDiff,
  TrustList,
} from "./api/trust.js";
export type {
  TypedMemory,
  UserExport,
  UserListInput,
  UserMemory,
  UserOptions,
  UserPlan,
  UserPlansInput,
  UserReceipt,
  UserRuling,
} from "./api/users.js";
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
export type { StoreOptions, UpgradeProgress } from "./engine/options.js";
export { readPolicy } from "./engine/policy/policy-file.js";
export { generateSigningKey, openNote } from "./ledger/notes.js";
export { verifyConsistency, verifyInclusion } from "./ledger/proofs.js";
export { postgresHost } from "./sdk/hosts/postgres.js";
export { sqliteHost } from "./sdk/hosts/sqlite.js";
export { type EndpointOptions, endpointLearner } from "./sdk/learning/endpoint.js";
export { openCustody } from "./sdk/open.js";
export { defineOperation, guardTool } from "./sdk/operations/define.js";
export { renderHits } from "./sdk/render.js";
export { renderReport } from "./sdk/report/page.js";
