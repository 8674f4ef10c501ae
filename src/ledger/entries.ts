import type { GateFacts } from "../core/gate.js";
import type { HidingKind, Hold, NodeKind, Origin, Rule, Verdict } from "../core/vocabulary.js";

// Properties are declared, and built, in alphabetical order: that is the fast path of `canonicalJson`.

export interface MemoryStatement {
  authority: string;
  expires?: string;
  fact?: number;
  hides: boolean;
  hold?: Hold;
  origin: Origin;
  /** Where it is placed among the values of its key, if not at its own time. */
  placedAt?: string;
  private: boolean;
  rule?: Rule;
  scope: string;
  source: string;
  standing?: true;
}

/** What the ledger says of one new event, memory or plan. */
export interface NodeStatement {
  agent?: string;
  answers?: number;
  at: string | null;
  basis: string;
  class?: string;
  /** A salted commitment to its content. */
  content: string;
  contextual: boolean;
  conversation: number;
  id: number;
  /** A digest of the keyed digests of its items. */
  items?: string;
  kind: NodeKind;
  /** A digest of its `Layout`. */
  layout?: string;
  marks?: string;
  memory?: MemoryStatement;
  parents?: number[];
  prefix?: string;
  /** Only on an event of an erased conversation, which is stored as erased from the start. */
  remnant?: string;
  revision?: string;
  site?: string;
  tool?: string;
  /** A salted commitment to its URLs. */
  urls?: string;
}

export interface ConversationStatement {
  id: number;
  /** A salted commitment to its name and user. */
  identity: string;
  scope: string;
}

export interface RecordStatement {
  /** A salted commitment to its body, or `null` when it is deleted. */
  body: string | null;
  id: string;
  kind: string;
}

export interface DecisionStatement {
  conversation: number;
  /** Absent when the proposal is malformed. */
  facts?: GateFacts;
  /** Events of the source that the proposal named. */
  named?: number[];
  /** What enforcement would have said. */
  observed?: { rule: Rule; verdict: Verdict };
  policy: string;
  /** The one event that the text came from. */
  quoted?: number;
  /** The equal memory that was already stored. */
  repeats?: number;
  rule?: Rule;
  source: string;
  /** A keyed digest of a claimed authority that the policy lacked, so that a later policy can be tried on it. */
  unlisted?: string;
  verdict: Verdict;
}

/** Runs of ids, each as its first and last. */
export type IdRuns = [number, number][];

export type HidingStatement = [memory: number, kind: HidingKind, cause: number];

/** What takes the place of parts of a node's first statement. */
export interface Restatement {
  content: string;
  /** When an erasure sent the memory to review, and under which rule. */
  heldAt?: string;
  id: number;
  rule?: Rule;
}

/** The particulars of a change of state. They never hold content, a user id or a URL's path. */
export interface ChangeStatement {
  /** Set when a user made the change to their own memories. The actor is then the host that acted for them. */
  by?: string;
  /** Memories whose standing in review became `hold`. */
  held?: IdRuns;
  hold?: Hold;
  erased?: IdRuns;
  /** The records from which an erasure withdraws all that derives. */
  cascade?: IdRuns;
  /** The survivors of an erasure that lost some of their content. */
  rewritten?: IdRuns;
  /** A digest of what an erasure left for incidents to go by. */
  remains?: string;
  erasedConversations?: IdRuns;
  hidden?: HidingStatement[];
  restated?: Restatement[];
  restored?: HidingStatement[];
  [detail: string]: unknown;
}

export const ENTRY_TYPES = [
  "created",
  "upgraded",
  "key-rotated",
  "key-replaced",
  "witness",
  "reset",
  "decision",
  "policy",
  "rule-withdrawn",
  "trust-granted",
  "trust-withdrawn",
  "tools-pinned",
  "incident-opened",
  "incident-amended",
  "incident-lifted",
  "erasure",
  "redaction",
  "hiding",
  "review",
  "evidence-read",
  "expiry",
  "evidence-dropped",
  "evidence-restored",
  "token-created",
  "token-revoked",
  "alert-dismissed",
  "plan",
  "intent",
  "outcome",
  "mirror-attached",
  "mirror-forgotten",
] as const;
export type EntryType = (typeof ENTRY_TYPES)[number];

export interface EntryFields {
  actor: string;
  change?: ChangeStatement;
  decision?: DecisionStatement;
  scope?: string;
  type: EntryType;
}

export interface Entry extends EntryFields {
  conversations?: ConversationStatement[];
  /** Absent in format 1. Read it with `formatOf`. */
  format?: number;
  index: number;
  nodes?: NodeStatement[];
  /** The leaf hash of the entry before. */
  previous: string;
  records?: RecordStatement[];
  time: string;
}

/** The entry in a leaf, or `undefined` if the leaf is too damaged to show. Only `verify` tells whether it is genuine. */
export function readableEntry(leaf: string): Entry | undefined {
  try {
    const entry = JSON.parse(leaf) as Entry;
    const hasNames = [entry.actor, entry.previous, entry.time, entry.type].every((field) => typeof field === "string");
    return hasNames && Number.isInteger(entry.index) && !Number.isNaN(Date.parse(entry.time)) ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** Read without parsing the entry: canonical JSON puts `type` last. */
export const typeIn = (leaf: string): string => leaf.slice(leaf.lastIndexOf('"', leaf.length - 3) + 1, -2);

/** The format whose rules an entry was written by, and is to be judged by. */
export const formatOf = (entry: Entry): number => entry.format ?? 1;

export function toRuns(ids: Iterable<number>): IdRuns {
  const runs: IdRuns = [];
  for (const id of Float64Array.from(ids).sort()) {
    const last = runs.at(-1);
    if (last && id <= last[1] + 1) last[1] = id;
    else runs.push([id, id]);
  }
  return runs;
}

export function* fromRuns(runs: IdRuns = []): Generator<number> {
  for (const [first, last] of runs) for (let id = first; id <= last; id++) yield id;
}

/** The records from which an erasure withdraws all that derives. In format 1 those were all that it erased. */
export const cascadeOf = (entry: Entry): Iterable<number> =>
  fromRuns(formatOf(entry) === 1 ? entry.change?.erased : entry.change?.cascade);
