import type { Handlers } from "../handler.js";
import { checkCitations } from "./citations.js";
import { recordIntent, recordOutcome, settle } from "./intent.js";
import { listPlans, loadPlan, showPlan } from "./list.js";
import { planDirectly, planInConversation } from "./plan.js";
import { beginUndo } from "./undo.js";

export const ACTION_HANDLERS = {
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
} satisfies Partial<Handlers>;
