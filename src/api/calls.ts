import * as z from "zod";
import { name, paging, reason } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import * as work from "./action-calls.js";
import * as actions from "./actions.js";
import * as audit from "./audit.js";
import * as chat from "./conversation.js";
import * as incidents from "./incidents.js";
import * as memories from "./memories.js";
import { MIRROR_REQUESTS, type MirrorResults } from "./mirrors.js";
import * as tokens from "./tokens.js";
import * as trust from "./trust.js";

const conversation = chat.conversationOptions;
const nothing = z.strictObject({});
const byId = z.strictObject({ id: name });
const withPolicy = z.strictObject({ policy: z.record(z.string(), z.unknown()) });

/** Every call of the product, as plain data, with the schema that decodes it. Each interface is a layer over these. */
export const REQUESTS = {
  "conversation.witness": z.strictObject({ conversation, events: z.array(chat.eventInput).max(LIMITS.eventsPerCall) }),
  // The gate decodes the proposal itself, so that a malformed one is a recorded denial and not an error.
  "conversation.remember": z.strictObject({ conversation, proposal: z.unknown() }),
  "conversation.recall": memories.recallOptions.extend({ conversation, query: memories.query }),
  "conversation.why": memories.whyQuestion.extend({ conversation }),
  "conversation.import": chat.importInput,
  "conversation.citations": z.strictObject({ conversation, ids: work.citationIds }),
  "conversation.plan": work.checkedPlan.extend({ conversation }),
  "actions.plan": work.directPlan,
  "actions.load": byId,
  "actions.intent": work.intentInput,
  "actions.outcome": work.outcomeInput,
  "actions.undo": work.undoInput,
  "actions.settle": actions.settleOptions.extend(byId.shape),
  "actions.list": actions.actionListInput,
  "actions.show": byId,
  "memories.recall": memories.recallOptions.extend({ ...memories.viewpoint.shape, query: memories.query }),
  "memories.list": memories.listInput,
  "memories.why": memories.whyInput,
  "memories.erase": incidents.eraseInput,
  "incidents.preview": incidents.revokeInput.omit({ preview: true }),
  "incidents.open": incidents.revokeInput.omit({ preview: true }).extend({ reason }),
  "incidents.list": z.strictObject(paging),
  "incidents.show": byId.extend(incidents.reportOptions),
  "incidents.amend": incidents.amendOptions.extend(byId.shape),
  "incidents.lift": byId.extend({ reason }),
  "incidents.activity": incidents.sourceSelector,
  "incidents.graph": incidents.graphInput,
  "trust.list": trust.inScope,
  "trust.grant": trust.grantInput,
  "trust.withdraw": trust.withdrawInput,
  "trust.pin": trust.pinInput,
  "policy.current": nothing,
  "policy.apply": withPolicy,
  "policy.diff": withPolicy,
  "review.groups": trust.inScope,
  "review.list": trust.reviewListInput,
  "review.show": byId,
  "review.approve": trust.reviewDecision,
  "review.reject": trust.reviewDecision,
  "tokens.create": tokens.tokenInput,
  "tokens.mint": tokens.agentTokenInput,
  "tokens.list": nothing,
  "tokens.revoke": byId,
  "ledger.verify": audit.verifyInput,
  "ledger.checkpoint": nothing,
  "ledger.entries": audit.entriesInput,
  "ledger.prove": audit.proofInput,
  "store.status": audit.statusInput,
  "store.sweep": nothing,
  ...MIRROR_REQUESTS,
} as const;

export interface Results extends MirrorResults {
  "conversation.witness": chat.Witnessed;
  "conversation.remember": chat.Decision;
  "conversation.recall": memories.Hit[];
  "conversation.why": memories.WhyForModel;
  "conversation.import": chat.Imported;
  "conversation.citations": actions.Citations;
  "conversation.plan": work.Work;
  "actions.plan": work.Work;
  "actions.load": work.Work;
  "actions.intent": work.Work;
  "actions.outcome": work.Work;
  "actions.undo": work.Work;
  "actions.settle": actions.PlanRecord;
  "actions.list": memories.Page<actions.PlanRecord>;
  "actions.show": actions.PlanExplanation;
  "memories.recall": memories.Hit[];
  "memories.list": memories.Page<memories.MemoryRecord>;
  "memories.why": memories.Why;
  "memories.erase": incidents.ErasureReceipt;
  "incidents.preview": incidents.IncidentPreview;
  "incidents.open": incidents.IncidentReport;
  "incidents.list": memories.Page<incidents.IncidentSummary>;
  "incidents.show": incidents.IncidentReport;
  "incidents.amend": incidents.IncidentReport | incidents.IncidentPreview;
  "incidents.lift": incidents.Lifted;
  "incidents.activity": incidents.Activity;
  "incidents.graph": incidents.LineageGraph;
  "trust.list": trust.TrustList;
  "trust.grant": trust.GrantView;
  "trust.withdraw": trust.Withdrawn;
  "trust.pin": trust.ChangedTool[];
  "policy.current": trust.PolicyView;
  "policy.apply": trust.PolicyApplied;
  "policy.diff": trust.PolicyDiff;
  "review.groups": trust.ReviewGroup[];
  "review.list": memories.Page<trust.ReviewRecord>;
  "review.show": trust.ReviewItem;
  "review.approve": trust.Reviewed;
  "review.reject": trust.Reviewed;
  "tokens.create": tokens.NewToken;
  "tokens.mint": tokens.NewToken;
  "tokens.list": tokens.TokenView[];
  "tokens.revoke": tokens.TokenView;
  "ledger.verify": audit.Verification;
  "ledger.checkpoint": audit.Checkpoint;
  /** The exact text of each leaf. */
  "ledger.entries": memories.Page<string>;
  "ledger.prove": audit.Proof;
  "store.status": audit.StoreStatus;
  "store.sweep": audit.Swept;
}

export type CallName = keyof typeof REQUESTS;
export type Input<Name extends CallName> = z.input<(typeof REQUESTS)[Name]>;
/** An input that has been decoded. */
export type Request<Name extends CallName> = z.output<(typeof REQUESTS)[Name]>;

/** Carries a call to a store: in this process, or over HTTP. */
export type Call = <Name extends CallName>(name: Name, input: Input<Name>) => Promise<Results[Name]>;
