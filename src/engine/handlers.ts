import type { CallName, Request, Results } from "../api/calls.js";
import type { Session } from "../store/session.js";
import { checkCitations } from "./actions/citations.js";
import { recordIntent, recordOutcome, settle } from "./actions/intent.js";
import { listPlans, loadPlan, showPlan } from "./actions/list.js";
import { planDirectly, planInConversation } from "./actions/plan.js";
import { beginUndo } from "./actions/undo.js";
import type { CheckpointSigner } from "./checkpoints/checkpoint-signer.js";
import { listEntries, prove } from "./checkpoints/entries.js";
import { witness } from "./conversations/witness.js";
import { erase } from "./erasure/erase.js";
import { why, whyForModel } from "./explain/why.js";
import { activity } from "./incidents/activity.js";
import { graph } from "./incidents/graph.js";
import { amend, lift, listIncidents, previewRevocation, revoke, showIncident } from "./incidents/revoke.js";
import { status } from "./maintenance/status.js";
import { sweep } from "./maintenance/sweep.js";
import { importConversation } from "./memories/import.js";
import { list } from "./memories/list.js";
import { peek, recall } from "./memories/recall.js";
import { remember } from "./memories/remember.js";
import { MIRROR_HANDLERS } from "./mirrors/handlers.js";
import { grant, withdraw } from "./policy/grants.js";
import { listTrust } from "./policy/list.js";
import { pinTools } from "./policy/pins.js";
import { applyPolicy, currentPolicy } from "./policy/policy.js";
import { diffPolicy } from "./policy/policy-diff.js";
import { showItem } from "./review/item.js";
import { listWaiting, reviewGroups } from "./review/queue.js";
import { decideItems } from "./review/review.js";
import { createToken, listTokens, mintAgentToken, revokeToken } from "./tokens/tokens.js";
import { verify } from "./verify/verify.js";

type Handlers = {
  [Name in CallName]: (
    session: Session,
    request: Request<Name>,
    checkpoints: CheckpointSigner,
  ) => Promise<Results[Name]>;
};

/** The use case behind each call. */
export const HANDLERS: Handlers = {
  "conversation.witness": witness,
  "conversation.remember": remember,
  "conversation.recall": recall,
  "conversation.why": whyForModel,
  "conversation.import": importConversation,
  "conversation.citations": checkCitations,
  "conversation.plan": planInConversation,
  "actions.plan": planDirectly,
  "actions.load": loadPlan,
  "actions.intent": recordIntent,
  "actions.outcome": recordOutcome,
  "actions.undo": beginUndo,
  "actions.settle": settle,
  "actions.list": listPlans,
  "actions.show": showPlan,
  "memories.recall": peek,
  "memories.list": list,
  "memories.why": why,
  "memories.erase": erase,
  "incidents.preview": previewRevocation,
  "incidents.open": revoke,
  "incidents.list": listIncidents,
  "incidents.show": showIncident,
  "incidents.amend": amend,
  "incidents.lift": lift,
  "incidents.activity": activity,
  "incidents.graph": graph,
  "trust.list": listTrust,
  "trust.grant": grant,
  "trust.withdraw": withdraw,
  "trust.pin": pinTools,
  "policy.current": currentPolicy,
  "policy.apply": applyPolicy,
  "policy.diff": diffPolicy,
  "review.groups": reviewGroups,
  "review.list": listWaiting,
  "review.show": showItem,
  "review.approve": (session, request) => decideItems(session, request, "approved"),
  "review.reject": (session, request) => decideItems(session, request, "rejected"),
  "tokens.create": createToken,
  "tokens.mint": mintAgentToken,
  "tokens.list": listTokens,
  "tokens.revoke": revokeToken,
  "ledger.verify": (session, request, checkpoints) => verify(session, checkpoints, request),
  "ledger.checkpoint": (_session, _request, checkpoints) => checkpoints.checkpoint(),
  "ledger.entries": listEntries,
  "ledger.prove": prove,
  "store.status": status,
  "store.sweep": (session, _request, checkpoints) => sweep(session, checkpoints),
  ...MIRROR_HANDLERS,
};
