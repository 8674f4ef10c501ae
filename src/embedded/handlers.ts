import { checkCitations } from "../actions/citations.js";
import { recordIntent, recordOutcome, settle } from "../actions/intent.js";
import { listPlans, loadPlan, showPlan } from "../actions/list.js";
import { planDirectly, planInConversation } from "../actions/plan.js";
import { beginUndo } from "../actions/undo.js";
import type { CallName, Request, Results } from "../api/calls.js";
import { listEntries, prove } from "../audit/entries.js";
import type { Notary } from "../audit/notary.js";
import { status } from "../audit/status.js";
import { sweep } from "../audit/sweep.js";
import { verify } from "../audit/verify/verify.js";
import { why, whyForModel } from "../audit/why.js";
import { activity } from "../incidents/activity.js";
import { erase } from "../incidents/erase.js";
import { graph } from "../incidents/graph.js";
import { amend, lift, listIncidents, previewRevocation, revoke, showIncident } from "../incidents/revoke.js";
import { importConversation } from "../memory/import.js";
import { list } from "../memory/list.js";
import { MIRROR_HANDLERS } from "../memory/mirrors/handlers.js";
import { peek, recall } from "../memory/recall.js";
import { remember } from "../memory/remember.js";
import { witness } from "../memory/witness.js";
import type { Session } from "../store/session.js";
import { grant, withdraw } from "../trust/grants.js";
import { listTrust } from "../trust/list.js";
import { pinTools } from "../trust/pins.js";
import { applyPolicy, currentPolicy } from "../trust/policy.js";
import { diffPolicy } from "../trust/policy-diff.js";
import { decideItems } from "../trust/review.js";
import { showItem } from "../trust/review-item.js";
import { listWaiting, reviewGroups } from "../trust/review-queue.js";
import { createToken, listTokens, mintAgentToken, revokeToken } from "../trust/tokens.js";

type Handlers = {
  [Name in CallName]: (session: Session, request: Request<Name>, notary: Notary) => Promise<Results[Name]>;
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
  "ledger.verify": (session, request, notary) => verify(session, notary, request),
  "ledger.checkpoint": (_session, _request, notary) => notary.checkpoint(),
  "ledger.entries": listEntries,
  "ledger.prove": prove,
  "store.status": status,
  "store.sweep": (session, _request, notary) => sweep(session, notary),
  ...MIRROR_HANDLERS,
};
