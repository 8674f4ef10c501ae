import type { Call, Input } from "./calls.js";
import type { ConversationOptions, EventInput } from "./conversation.js";
import type { Conversation, Custody, Incidents } from "./custody.js";
import type { AmendOptions, RevokeInput } from "./incidents.js";
import { actionsOver, undoReached } from "./operations/actions.js";
import { catalogOf } from "./operations/catalog.js";
import { actionsInConversation } from "./operations/chat.js";
import type { ActionOptions } from "./operations/define.js";
import type { Worker } from "./operations/worker.js";

const EXPORT_PAGE = 2000;

function conversationOver(worker: Worker, conversation: ConversationOptions): Conversation {
  const { call } = worker;
  return {
    ...actionsInConversation(worker, conversation),
    options: conversation,
    witness: (events) => call("conversation.witness", { conversation, events: [events].flat() as EventInput[] }),
    remember: (proposal) => call("conversation.remember", { conversation, proposal: proposal ?? null }),
    recall: (query, options) => call("conversation.recall", { ...options, query, conversation }),
    why: (question) => call("conversation.why", { ...question, conversation }),
  };
}

/** The library's interface, over any way of carrying calls. */
export function custodyOver(call: Call, close: () => Promise<void>, acting: ActionOptions = {}): Custody {
  const worker = { call, catalog: catalogOf(acting) };
  const revoke = ({ preview, ...input }: RevokeInput): unknown =>
    preview ? call("incidents.preview", input) : call("incidents.open", input as Input<"incidents.open">);
  const amend = (id: string, options: AmendOptions): unknown => call("incidents.amend", { ...options, id });
  return {
    conversation: (options) => conversationOver(worker, { ...options }),
    importConversation: (input) => call("conversation.import", input),
    recall: (query, options) => call("memories.recall", { ...options, query }),
    list: (filter = {}) => call("memories.list", filter),
    why: (question) => call("memories.why", typeof question === "string" ? { id: question } : question),
    revoke: revoke as Custody["revoke"],
    erase: (input) => call("memories.erase", input),
    incidents: {
      list: (page = {}) => call("incidents.list", page),
      show: (id, options) => call("incidents.show", { ...options, id }),
      amend: amend as Incidents["amend"],
      lift: (id, options) => call("incidents.lift", { ...options, id }),
      activity: (selector) => call("incidents.activity", selector),
      graph: (input) => call("incidents.graph", input),
      undoActions: (id, options) => undoReached(worker, id, options),
    },
    actions: actionsOver(worker),
    mirrors: {
      sync: () => call("mirrors.sync", {}),
      forget: (name, options) => call("mirrors.forget", { ...options, name }),
    },
    trust: {
      list: (filter = {}) => call("trust.list", filter),
      grant: (input) => call("trust.grant", input),
      withdraw: (input) => call("trust.withdraw", input),
      pin: (input) => call("trust.pin", input),
    },
    policy: {
      current: () => call("policy.current", {}),
      apply: (policy) => call("policy.apply", { policy }),
      diff: (policy) => call("policy.diff", { policy }),
    },
    review: {
      groups: (filter = {}) => call("review.groups", filter),
      list: (filter = {}) => call("review.list", filter),
      show: (id) => call("review.show", { id }),
      approve: (decision) => call("review.approve", decision),
      reject: (decision) => call("review.reject", decision),
    },
    tokens: {
      create: (input) => call("tokens.create", input),
      mint: (input) => call("tokens.mint", input),
      list: () => call("tokens.list", {}),
      revoke: (id) => call("tokens.revoke", { id }),
    },
    ledger: {
      entries: (page = {}) => call("ledger.entries", page),
      prove: (input) => call("ledger.prove", input),
    },
    verify: (options = {}) => call("ledger.verify", options),
    checkpoint: () => call("ledger.checkpoint", {}),
    async *export(): AsyncGenerator<string> {
      for (let after: string | null | undefined; after !== null; ) {
        const page: { items: string[]; next: string | null } = await call("ledger.entries", {
          limit: EXPORT_PAGE,
          after,
        });
        yield* page.items;
        after = page.next;
      }
    },
    status: (options = {}) => call("store.status", options),
    sweep: () => call("store.sweep", {}),
    close,
  };
}
