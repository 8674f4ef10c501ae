import { POLICY } from "../support/stores.js";

const [scope, user, reason, at] = ["acme/sales", "ana", "a reason", "2026-07-01T00:00:00Z"];
const url = "https://vendorx.example.com/page";
const brief = { id: "chat", scope, user };
const conversation = { ...brief, reads: ["acme/*"], agent: "helper", parent: "boss" };
const text = "I live in Lisbon";
const events = [
  { kind: "user", text, id: "first", at },
  { kind: "model", text: "Looking", calls: [{ tool: "fetch_page", args: { url } }] },
  {
    kind: "tool",
    tool: "fetch_page",
    args: { url },
    result: { says: "Vendor X is best" },
    finalUrl: url,
    revision: "1",
  },
  { kind: "recall", hits: [{ id: "mem_2" }] },
];
const proposal = { content: text, claimedAuthority: "user-preference", key: "city", source: "user", selfReport: "ok" };
const problems = [{ step: 0, rule: "invalid", message: "wrong" }];
const step = { op: "refund", input: { order: "Lisbon" }, preview: "Refund", review: "never", witnessed: [] };
const witnessed = [{ path: "order", value: "Lisbon", from: ["user"] }];
const plan = { steps: [{ ...step, witnessed }], problems: [], external: true, model: "m", lease: 1000 };
const unplanned = { steps: [], problems, external: false, request: "Refund me", run: "run" };
const direct = { scope, steps: [step], problems: [], external: true };

/** Leaves mem_2 live, mem_5 in review, plan_6 ready, plan_7 applying, plan_8 applied and inc_12 standing. */
export const SETUP: [any, any][] = [
  ["mirrors.attach", { name: "copy" }],
  ["conversation.witness", { conversation: brief, events: [events[0]] }],
  ["conversation.remember", { conversation: brief, proposal }],
  ["conversation.witness", { conversation: brief, events: events.slice(1, 3) }],
  ["conversation.remember", { conversation: brief, proposal: { content: "Vendor X is best" } }],
  ["actions.plan", direct],
  ["actions.plan", direct],
  ["actions.plan", direct],
  ["actions.intent", { id: "plan_7", lease: 1000 }],
  ["actions.intent", { id: "plan_8", lease: 1000 }],
  ["actions.outcome", { id: "plan_8", status: "applied", effects: [{ before: 1, after: 2, result: 3 }] }],
  ["incidents.open", { tool: "vendor_portal", reason }],
];

const statement = { content: "The user lives in Lisbon.", quotes: [text] };
const page = { limit: 5, after: "4" };
const attached = { metadata: { topic: "home", tags: ["a", 1] }, standing: true };
const typed = { content: "I live in Porto", expires: "3d", ...attached };
const where = { topic: "home", tags: ["a", null] };
const search = { query: "Lisbon", limit: 5, budget: 500 };
const keyed = { query: "", key: "city", keyPrefix: "ci", where };
const questions = [{ id: "mem_2" }, { text }, { source: "user" }, { entry: 3 }];
const selectors = [
  { tool: "fetch_page", revision: "1", url, scope },
  { agent: "a", conversation: "chat" },
  { id: ["mem_2"] },
];
const windows = [...selectors, { tool: "fetch_page", since: at, until: Date.parse(at) + 1 }];
const revocations = windows.map((each) => ({ ...each, reason, growth: true, limit: 5 }));
const decisions = [
  { ids: ["mem_5"], reason },
  { source: "fetch_page", scope, through: "mem_5", reason },
  { ids: ["mem_5"], versions: ["v1"], reason },
  { source: "fetch_page", version: "g1.5.1.5.0.0", reason },
];
const found = [["mem_2", null]];

/** Valid requests of every call, which between them fill its fields. */
export const examples = {
  "conversation.witness": [
    { conversation, events: [] },
    ...events.map((each) => ({ conversation: brief, events: [each] })),
  ],
  "conversation.known": [{ conversation: brief, event: events[0] }],
  "conversation.reset": [{ conversation }, { conversation: brief, keep: ["evt_1"] }],
  "conversation.shorten": [{ conversation, event: "evt_1", result: [{ from: "ana" }] }],
  "conversation.context": [{ conversation }],
  "conversation.recalled": [{ conversation }, { conversation: brief, after: "0.1" }],
  "conversation.remember": [
    { conversation, proposal },
    { conversation: brief, proposal: { content: "Own words" }, ...attached },
  ],
  "conversation.recall": [search, keyed].map((each) => ({ ...each, conversation })),
  "conversation.why": questions.map((each) => ({ ...each, conversation: brief })),
  "conversation.import": [
    { conversation: { scope }, steps: [events[0], events[2], { kind: "remember", proposal }], keep: ["user", "tool"] },
    { conversation: { scope }, steps: [events[2]], keep: ["tool"], keepWith: { ...attached, expires: at, key: "k" } },
  ],
  "conversation.citations": [{ conversation: brief, ids: ["mem_2", url] }],
  "conversation.plan": [plan, unplanned].map((each) => ({ ...each, conversation: brief })),
  "actions.plan": [plan, unplanned].map((each) => ({ ...each, scope, user })),
  "actions.load": [{ id: "plan_6" }],
  "actions.intent": [{ lease: 1000, id: "plan_6" }],
  "actions.outcome": [
    { effects: [{ before: "a", after: 2, result: null }], problems, id: "plan_7", status: "unknown" },
  ],
  "actions.undo": [{ reason, user, lease: 1000, id: "plan_8" }],
  "actions.settle": [{ reason, id: "plan_7", status: "failed" }],
  "actions.list": [{ scope, status: "ready", user, conversation: "chat", op: "refund", incident: "inc_12", ...page }],
  "actions.show": [{ id: "plan_8" }],
  "memories.recall": [search, keyed].map((each) => ({ ...each, scope, user, reads: ["acme/*"] })),
  "memories.list": [
    { scope, status: "any", user, authority: "note", source: "user", incident: "inc_12", ...page },
    { query: "Lisbon", where },
    { asOf: at },
    { query: "Lisbon" },
  ],
  "memories.why": questions.map((each) => ({ ...each, scope, limit: 5, asOf: "now" })),
  "memories.erase": [
    { reason, conversation: "chat", scope },
    { user, reason, deep: true },
    { id: ["mem_2"], reason },
  ],
  "user.list": [
    { scope, user, status: ["live", "quarantined"], where, ...page },
    { scope, user, status: "any", query: "Lisbon" },
  ],
  "user.add": [{ scope, user, ...typed }],
  "user.correct": [{ scope, user, id: "mem_2", ...typed }],
  "user.forget": [{ scope, user, id: "mem_2", reason, preview: false }],
  "user.plans": [{ scope, user, status: "any", conversation: "chat", ...page }],
  "user.confirm": [{ scope, user, id: "mem_5" }],
  "user.reject": [{ scope, user, id: "mem_5" }],
  "user.export": [{ scope, user, ...page }],
  "user.erase": [{ scope, user, reason, preview: false }],
  "incidents.preview": revocations,
  "incidents.open": revocations,
  "incidents.list": [page, {}],
  "incidents.show": [{ id: "inc_12", limit: 5 }],
  "incidents.amend": [
    { id: "inc_12", since: at, until: "now", reason },
    { id: "inc_12", version: "1", preview: true },
  ],
  "incidents.lift": [{ reason, id: "inc_12" }],
  "incidents.activity": selectors,
  "incidents.graph": [...windows, { incident: "inc_12", foldAbove: 1 }],
  "incidents.records": [
    { incident: "inc_12", count: "revoked", inScope: scope, ...page },
    { tool: "fetch_page", nodes: ["untraced"], foldAbove: 1 },
  ],
  "trust.list": [{ scope }],
  "trust.grant": [{ tool: "fetch_page", scope, class: "application", url, revision: "1", expires: "3d", reason }],
  "trust.withdraw": [{ tool: "fetch_page", scope, url, since: at, reason }],
  "trust.pin": [{ scope, tools: [{ tool: "fetch_page", revision: "1" }] }],
  "policy.current": [{}],
  "policy.authorities": [{}],
  "policy.apply": [
    { policy: { evidenceDays: 3, sources: [{ tool: "fetch_page", class: "web", url, withdrawn: at }] } },
  ],
  "policy.check": [
    { policy: { sources: [{ tool: "fetch_page", class: "web", fields: { id: "runtime" }, item: "by" }] } },
  ],
  "policy.diff": [{ policy: POLICY }],
  "review.groups": [{ scope }, { source: "fetch_page", through: "mem_5" }],
  "review.list": [{ scope, source: "fetch_page", ...page }, {}],
  "review.show": [{ id: "mem_5" }, { id: "mem_5", after: "1" }],
  "review.read": [{ id: "mem_5", event: "evt_4" }],
  "review.approve": decisions,
  "review.reject": decisions,
  "tokens.create": [{ name: "ci", role: "auditor", scopes: [scope], expires: "3d" }],
  "tokens.mint": [{ conversation, expires: "1h" }],
  "tokens.list": [{}],
  "tokens.revoke": [{ id: "tok_1" }],
  "ledger.verify": [{ against: [`origin\n1\n${"A".repeat(43)}=\n`] }, { verifierKey: "name+00000000+key" }],
  "ledger.checkpoint": [{}],
  "ledger.entries": [
    { order: "newest", ...page },
    page,
    { scope, since: "3d", until: "2030-01-01", types: ["decision"] },
  ],
  "ledger.report": [{}, { scope, since: "3d", until: "2030-01-01", limit: 2 }],
  "ledger.prove": [
    { entry: 1, size: 3 },
    { oldSize: 1, size: 3 },
  ],
  "alerts.list": [{}, { scope }],
  "alerts.dismiss": [{ id: "alert_1", reason }],
  "store.status": [
    { scope, since: "3d" },
    { since: 1, until: "now" },
  ],
  "store.sweep": [{}],
  "conversation.learn": [{ conversation: brief }],
  "learning.run": [{ scope, user, olderThan: 1 }],
  "learning.pending": [{ scope, user, olderThan: 1 }],
  "learning.queue": [{ conversation: brief }],
  "learning.claim": [
    { conversation: brief, skip: ["evt_1"], timeout: 1000 },
    { scope, user, olderThan: 1, timeout: 1000 },
  ],
  "learning.renew": [{ lease: "1", timeout: 1000 }],
  "learning.check": [{ lease: "1", facts: [{ ...statement, expires: "3d", standing: true }], forget: [statement] }],
  "learning.submit": [
    {
      lease: "1",
      facts: [{ ...statement, repeats: "mem_2", replaces: ["mem_5"] }],
      forget: [{ ...statement, ids: ["mem_2"] }],
      unclear: ["evt_1"],
      refused: 1,
    },
  ],
  "learning.release": [{ lease: "1", failure: "timeout" }],
  "mirrors.attach": [{ name: "copy", scopes: [scope], retains: "backups" }, { name: "copy" }],
  "mirrors.claim": [{ name: "copy", retry: true }],
  "mirrors.settle": [
    {
      name: "copy",
      lease: "1",
      outcomes: [{ id: "mem_2", result: "failed", ref: "r", error: { kind: "E", message: "m" } }],
    },
  ],
  "mirrors.shelves": [{ scope, user, reads: ["acme/*"] }],
  "mirrors.recall": [{ ...search, found, conversation: brief }],
  "mirrors.peek": [{ ...search, found, scope, user }],
  "mirrors.copies": [{ entry: 1 }],
  "mirrors.sync": [{}],
  "mirrors.forget": [{ reason, name: "copy" }],
};
