import type { Call, Input } from "../api/calls.js";
import type { ConversationOptions, EventInput } from "../api/conversation.js";
import type { Conversation, Custody, Incidents } from "../api/custody.js";
import type { AmendOptions, RevokeInput } from "../api/incidents.js";
import type { ActionOptions } from "../api/operations.js";
import { withServedUser } from "../core/served-user.js";
import { warn } from "../platform/warn.js";
import { type AttachedLearner, NO_LEARNER } from "./learning/attach.js";
import { methodsOf } from "./methods.js";
import { actionsOver, undoReached } from "./operations/actions.js";
import { catalogOf } from "./operations/catalog.js";
import { actionsInConversation } from "./operations/chat.js";
import type { PlanRunner } from "./operations/plan-runner.js";
import { emptyHostReceipts } from "./operations/receipts.js";
import { userOver } from "./user.js";

const EXPORT_PAGE = 2000;

function conversationOver(
  runner: PlanRunner,
  learner: AttachedLearner,
  conversation: ConversationOptions,
  reportError: (error: unknown) => void,
): Conversation {
  const { call } = runner;
  return {
    ...methodsOf(call, "conversation", { conversation }),
    ...actionsInConversation(runner, conversation),
    options: conversation,
    reportError,
    learnInBackground: ({ delay = 0 } = {}) => learner.inBackground(call, conversation, delay),
    witness: (events) => call("conversation.witness", { conversation, events: [events].flat() as EventInput[] }),
    remember: (proposal, options) =>
      call("conversation.remember", { ...options, conversation, proposal: proposal ?? null }),
    recall: (query, options) => call("conversation.recall", { ...options, query, conversation }),
  };
}

/** The library's interface, over any way of carrying calls. */
export function custodyOver(
  call: Call,
  close: () => Promise<void>,
  acting: ActionOptions & { onError?: (error: unknown) => void } = {},
  learner = NO_LEARNER,
): Custody {
  const runner = { call, catalog: catalogOf(acting) };
  const revoke = ({ preview, ...input }: RevokeInput): unknown =>
    preview ? call("incidents.preview", input) : call("incidents.open", input as Input<"incidents.open">);
  const amend = (id: string, options: AmendOptions): unknown => call("incidents.amend", { ...options, id });
  return {
    conversation: (options) =>
      conversationOver(runner, learner, withServedUser({ ...options }), acting.onError ?? warn),
    user: (options) => userOver(call, options, acting.host),
    importConversation: (input) => call("conversation.import", input),
    recall: (query, options) => call("memories.recall", { ...options, query }),
    list: (filter = {}) => call("memories.list", filter),
    learn: (filter = {}) => call("learning.run", filter),
    why: (question) => call("memories.why", typeof question === "string" ? { id: question } : question),
    revoke: revoke as Custody["revoke"],
    erase: async (input) => emptyHostReceipts(acting.host, await call("memories.erase", input)),
    incidents: {
      ...methodsOf(call, "incidents"),
      amend: amend as Incidents["amend"],
      undoActions: (id, options) => undoReached(runner, id, options),
    },
    actions: actionsOver(runner),
    mirrors: {
      ...methodsOf(call, "mirrors"),
      forget: (name, options) => call("mirrors.forget", { ...options, name }),
    },
    trust: methodsOf(call, "trust"),
    policy: {
      ...methodsOf(call, "policy"),
      apply: (policy) => call("policy.apply", { policy }),
      check: (policy) => call("policy.check", { policy }),
      diff: (policy) => call("policy.diff", { policy }),
    },
    review: methodsOf(call, "review"),
    alerts: methodsOf(call, "alerts"),
    tokens: methodsOf(call, "tokens"),
    ledger: methodsOf(call, "ledger"),
    verify: (options = {}) => call("ledger.verify", options),
    checkpoint: () => call("ledger.checkpoint", {}),
    async *export(filter = {}): AsyncGenerator<string> {
      for (let after: string | null | undefined; after !== null; ) {
        const page: { items: string[]; next: string | null } = await call("ledger.entries", {
          ...filter,
          limit: EXPORT_PAGE,
          after,
        });
        yield* page.items;
        after = page.next;
      }
    },
    report: (options = {}) => call("ledger.report", options),
    status: (options = {}) => call("store.status", options),
    sweep: () => call("store.sweep", {}),
    close,
  };
}
