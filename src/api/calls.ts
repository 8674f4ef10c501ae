import type * as z from "zod";
import { actionsCalls } from "./calls/actions.js";
import { alertsCalls } from "./calls/alerts.js";
import { conversationCalls } from "./calls/conversation.js";
import { incidentsCalls } from "./calls/incidents.js";
import { learningCalls } from "./calls/learning.js";
import { ledgerCalls } from "./calls/ledger.js";
import { memoriesCalls } from "./calls/memories.js";
import { mirrorsCalls } from "./calls/mirrors.js";
import { policyCalls } from "./calls/policy.js";
import { reviewCalls } from "./calls/review.js";
import { storeCalls } from "./calls/store.js";
import { tokensCalls } from "./calls/tokens.js";
import { trustCalls } from "./calls/trust.js";
import { userCalls } from "./calls/user.js";
import { type CallTable, callTable } from "./define.js";

// Spelled out, or the published types would repeat every schema here.
export interface Subjects {
  conversation: typeof conversationCalls;
  actions: typeof actionsCalls;
  memories: typeof memoriesCalls;
  incidents: typeof incidentsCalls;
  trust: typeof trustCalls;
  policy: typeof policyCalls;
  review: typeof reviewCalls;
  tokens: typeof tokensCalls;
  ledger: typeof ledgerCalls;
  store: typeof storeCalls;
  mirrors: typeof mirrorsCalls;
  learning: typeof learningCalls;
  user: typeof userCalls;
  alerts: typeof alertsCalls;
}

/** The engine's calls, by subject. Each interface is a layer over these. */
export const SUBJECTS: Subjects = {
  conversation: conversationCalls,
  actions: actionsCalls,
  memories: memoriesCalls,
  incidents: incidentsCalls,
  trust: trustCalls,
  policy: policyCalls,
  review: reviewCalls,
  tokens: tokensCalls,
  ledger: ledgerCalls,
  store: storeCalls,
  mirrors: mirrorsCalls,
  learning: learningCalls,
  user: userCalls,
  alerts: alertsCalls,
};

/** The same, by names such as `trust.grant`. */
export const CALLS: CallTable<Subjects> = callTable(SUBJECTS);

export type CallName = keyof typeof CALLS;
export type Input<Name extends CallName> = z.input<(typeof CALLS)[Name]["input"]>;
/** An input that has been decoded. */
export type Request<Name extends CallName> = z.output<(typeof CALLS)[Name]["input"]>;
export type Results = { [Name in CallName]: z.output<(typeof CALLS)[Name]["result"]> };

/** Carries a call to a store: in this process, or over HTTP. */
export type Call = <Name extends CallName>(name: Name, input: Input<Name>) => Promise<Results[Name]>;
