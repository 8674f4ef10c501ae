import type { PlanStatus } from "../api/actions.js";
import type { Hold, NodeKind, Origin, Rule, SourceClass } from "../core/vocabulary.js";
import { alertEvent, alertState, delivery, webhook } from "./alert-tables.js";
import { blob, int, maybe, type RowOf, replacing, type Table, table, text } from "./columns.js";
import { hiding, learningLease, learningTask } from "./learning-tables.js";
import { STATUS_CHANGE_INDEX } from "./ledger-index.js";
import { copy, mirror } from "./mirror-tables.js";
import { embedder, vector } from "./vector-tables.js";

/** A change to a table needs a step in the newest `migrations/format-N.ts`. */
export const FORMAT_VERSION = 2;

/** Written once. Every format version keeps this table and its `format` column. */
export const meta = table({
  name: "meta",
  columns: { id: int(), format: int(), origin: text(), secret: text() },
  key: ["id"],
});

/** The one row that every writer locks first. */
export const head = table({
  name: "ledger_head",
  columns: {
    id: int(),
    size: int(),
    hash: text(),
    frontier: text(),
    clock: int(),
    /** The latest that `clock` has been. It is later than `clock` only after a host's clock was ahead. */
    latest_clock: int(),
    nodes: int(),
    conversations: int(),
    /** Rises whenever something that a writer may have cached has changed. */
    epoch: int(),
    /** Memories up to this id are in the search index. A search scans the few beyond it. */
    searchable: int(),
    backlog: int(),
    observing: int(),
  },
  key: ["id"],
  merge: replacing(
    "size",
    "hash",
    "frontier",
    "clock",
    "latest_clock",
    "nodes",
    "conversations",
    "epoch",
    "searchable",
    "backlog",
    "observing",
  ),
});

/** The newest entries, those that change a status, and those of format 1. Read entries through `queries/tree.ts`. */
export const ledger = table({
  name: "ledger",
  columns: { id: int(), body: text() },
  key: ["id"],
  indexes: [STATUS_CHANGE_INDEX],
});

/** The other entries, deflated. Pack `id` holds `PACK_SIZE` places, from entry `id * PACK_SIZE` on. */
export const ledgerPack = table({ name: "ledger_pack", columns: { id: int(), data: blob() }, key: ["id"] });

/** The roots of the Merkle tree's larger subtrees, so that a proof reads few entries. */
export const subtree = table({
  name: "subtree",
  columns: { height: int(), start: int(), hash: text() },
  key: ["height", "start"],
});

/** Small documents that the ledger commits to: the policy, incidents, grants, tokens, keys. */
export const record = table({
  name: "record",
  columns: { kind: text(), id: text(), body: text(), salt: text() },
  key: ["kind", "id"],
  merge: replacing("body", "salt"),
});

/** Housekeeping that decides nothing, such as the time of the last sweep. */
export const setting = table({
  name: "setting",
  columns: { id: text(), body: text() },
  key: ["id"],
  merge: replacing("body"),
});

export const conversation = table({
  name: "conversation",
  columns: {
    id: int(),
    digest: text(),
    scope: text(),
    /** A keyed digest of the user, or "" if there is none. */
    owner: text(),
    name: maybe(text()),
    person: maybe(text()),
    salt: maybe(text()),
    /** Rises whenever the text of its events is dropped or restored. */
    evidence_version: int(),
    /** A keyed digest of its name, set when that is erased. */
    name_digest: maybe(text()),
  },
  key: ["id"],
  indexes: ["(digest)", "(scope)", "(owner, scope)", "(name, scope)", "(name_digest) WHERE name_digest IS NOT NULL"],
  merge: replacing("name", "person", "salt", "name_digest"),
});

/** The content-derived names of imported conversations, by a digest of each run of opening events. */
export const opening = table({ name: "opening", columns: { digest: text(), name: text() }, key: ["digest"] });

/** Events, memories and plans. A parent always has a lower id than its child. */
export const node = table({
  name: "node",
  columns: {
    id: int(),
    kind: text<NodeKind>(),
    conv: int(),
    entry: int(),
    at: maybe(int()),
    seen: int(),
    class: maybe(text<SourceClass>()),
    basis: text(),
    /** 1 if it depends on every earlier event since its conversation's latest reset. Its other parents are listed. */
    contextual: int(),
    parents: text(),
    marks: text(),
    tool: maybe(text()),
    revision: maybe(text()),
    url: maybe(text()),
    final_url: maybe(text()),
    agent: maybe(text()),
    event_digest: maybe(text()),
    /** The reply that it was witnessed under. For a turn's recalled block, the user's message. */
    answers: maybe(int()),
    /** For a reply: the host's digest of what it had changed in the request. */
    prefix: maybe(text()),
    /** Null once the node is erased. */
    salt: maybe(text()),
    /** The latest entry that states its content anew. */
    restated: maybe(int()),
    /** When an erasure sent it to review. */
    held_at: maybe(int()),
    /** A `Remnant` in JSON, once it is erased. Format 1 kept none. */
    remnant: maybe(text()),
    /** For a result whose rule has `fields` or `item`: a `Layout` in JSON. */
    layout: maybe(text()),
    /** The `Items` of such a result, or of a quote of one of its elements. Erasure leaves them, for incidents. */
    items: maybe(text()),
  },
  key: ["id"],
  indexes: [
    "(conv, id)",
    "(tool, at) WHERE tool IS NOT NULL",
    "(conv, id) WHERE kind = 'reset'",
    "(conv, id) WHERE kind = 'recall'",
  ],
});

export const edge = table({ name: "edge", columns: { parent: int(), child: int() }, key: ["parent", "child"] });

/** The text of the events that can be quoted. No other event's text is stored. */
export const evidence = table({
  name: "evidence",
  columns: { id: int(), body: text(), args: maybe(text()), kept_since: int() },
  key: ["id"],
  indexes: ["(kept_since)"],
});

export const memory = table({
  name: "memory",
  columns: {
    id: int(),
    conv: int(),
    seq: int(),
    scope: text(),
    /** Whose private memory it is, or "" if it is shared. */
    owner: text(),
    authority: text(),
    origin: text<Origin>(),
    /** The source that was quoted, or that is to blame for an untrusted basis. */
    source: text(),
    event: maybe(int()),
    /** The quoted event, or for own words the turn. */
    quote_or_turn: int(),
    /** A keyed digest of the scope, user, authority and key. */
    key_digest: maybe(text()),
    /** Its place among the values of its key: its time, unless it had to follow one that is dated in the future. */
    at: int(),
    /** 1 if the context that proposed it was trusted, so that it may hide an older value. */
    trusted_context: int(),
    hold: maybe(text<Hold>()),
    rule: maybe(text<Rule>()),
    erased: int(),
    digest: maybe(text()),
    /** The digest of the excerpt, where that is not the whole content. */
    excerpt_digest: maybe(text()),
    expires: maybe(int()),
    /** 1 if it holds in every conversation, as "always answer briefly" does. */
    standing: maybe(int()),
    /**
     * Set if it is a fact about its owner that rests on their words alone: the id of its first witness. That is its
     * own id, unless it is a repeat.
     */
    fact: maybe(int()),
    /** The format whose rules it was written by. A quote of format 1 is stored wider than it is shown. */
    format: int(),
  },
  key: ["id"],
  indexes: [
    "(key_digest, at, id) WHERE key_digest IS NOT NULL",
    "(hold, id) WHERE hold IS NOT NULL",
    "(expires) WHERE expires IS NOT NULL",
    "(fact) WHERE fact IS NOT NULL",
    "(owner, scope, id) WHERE owner <> ''",
    "(id) WHERE erased = 1",
    // The values that can hide others, so that finding one never walks through all those that cannot.
    "(key_digest, at, id) WHERE key_digest IS NOT NULL AND (trusted_context = 1 OR hold = 'approved')",
    "(owner, scope) WHERE standing = 1",
    "(digest, owner, scope, id) WHERE hold IS NOT NULL",
    "(scope, owner, id) WHERE hold = 'provisional'",
    "(digest, owner, scope, id) WHERE fact IS NOT NULL",
  ],
});

export const memoryText = table({
  name: "memory_text",
  columns: {
    id: int(),
    content: text(),
    excerpt: maybe(text()),
    key: maybe(text()),
    report: maybe(text()),
    /** Derived from the content and key, and outside the ledger, so that they can be made anew. */
    terms: text(),
    /** The terms that a format-1 entry commits to. Only `verify` reads them. */
    committed_terms: maybe(text()),
    /** For a learnt fact, a JSON list of `Citation`s. */
    evidence: maybe(text()),
    /** The host's own JSON, in the form that `encodeMetadata` gives. */
    metadata: maybe(text()),
  },
  key: ["id"],
});

export const plan = table({
  name: "plan",
  columns: {
    id: int(),
    conv: int(),
    /** A keyed digest of the conversation and the canonical actions. */
    request: maybe(text()),
    /** Keyed digests of the runs that asked for it. */
    runs: text(),
    /** The key of its receipt in the host's database. */
    receipt: maybe(text()),
    state: text<PlanStatus>(),
    /** Its group in review, if it needed one. */
    source: maybe(text()),
    ops: text(),
    external: int(),
    /** Set while it is open: when it lapses, or when its worker counts as lost. */
    expires: maybe(int()),
    undoes: maybe(int()),
    /** Its latest undo, whatever became of that. */
    undone: maybe(int()),
    history: text(),
    ending: maybe(text()),
    body: maybe(text()),
  },
  key: ["id"],
  indexes: ["(conv, request)", "(expires) WHERE expires IS NOT NULL"],
  merge: replacing("runs", "receipt", "state", "expires", "undone", "history", "ending"),
});

/** Erased memories that are still to be taken out of the search index, which is too slow to do in one commit. */
export const unindexing = table({ name: "unindexing", columns: { id: int(), tokens: text() }, key: ["id"] });

/** Denied proposals, so that `why` can find them. The text is never kept. */
export const refusal = table({
  name: "refusal",
  columns: { entry: int(), conv: int(), source: text(), digest: maybe(text()) },
  key: ["entry"],
  indexes: ["(digest) WHERE digest IS NOT NULL", "(source, entry)"],
});

/** What each incident reaches. */
export const revocation = table({
  name: "revocation",
  columns: { node: int(), incident: int() },
  key: ["node", "incident"],
});

/** The first event that an incident reaches in each context of a conversation. */
export const taint = table({
  name: "taint",
  columns: { conv: int(), incident: int(), node: int() },
  key: ["conv", "incident", "node"],
});

/** How many indexed memories each scope and owner has. */
export const partitionSize = table({
  name: "partition_size",
  columns: { scope: text(), owner: text(), size: int() },
  key: ["scope", "owner"],
  merge: "size = old.size + excluded.size",
});

export type TallyKind =
  "ALLOW" | "QUARANTINE" | "DENY" | "observed" | "result" | "unresolved" | "learning" | "imported";

/** Daily counts. `detail` is a decision's rule, or a tool result's class. `imported` counts an import's decisions again. */
export const tally = table({
  name: "tally",
  columns: { day: int(), scope: text(), kind: text<TallyKind>(), source: text(), detail: text(), total: int() },
  key: ["day", "scope", "kind", "source", "detail"],
  merge: "total = old.total + excluded.total",
});

export type MetaRow = RowOf<typeof meta>;
export type HeadRow = RowOf<typeof head>;
export type LedgerRow = RowOf<typeof ledger>;
export type RecordRow = RowOf<typeof record>;
export type ConversationRow = RowOf<typeof conversation>;
export type NodeRow = RowOf<typeof node>;
export type MemoryRow = RowOf<typeof memory>;
export type MemoryTextRow = RowOf<typeof memoryText>;
export type PlanRow = RowOf<typeof plan>;
export type TallyRow = RowOf<typeof tally>;

export const TABLES: readonly Table[] = [
  ...[meta, head, ledger, ledgerPack, subtree, record, setting, conversation, opening, node, edge, evidence],
  ...[memory, memoryText, unindexing, plan, refusal, revocation, taint, partitionSize, tally, mirror, copy],
  ...[hiding, learningTask, learningLease, embedder, vector],
  ...[alertState, alertEvent, webhook, delivery],
];
