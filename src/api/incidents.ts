import * as z from "zod";
import { name, reason, scope, time, webUrl } from "../core/fields.js";
import type { MemoryRecord } from "./memories.js";
import type { OutsideCopies } from "./mirrors.js";

/** Every field that is given must match. */
export const sourceSelector = z.strictObject({
  tool: name.optional(),
  revision: name.optional(),
  /** Calls to this origin and path, or below it. */
  url: webUrl.optional(),
  agent: name.optional(),
  conversation: name.optional(),
  /** The ids of memories or events. */
  id: z.union([name, z.array(name).min(1).max(10_000)]).optional(),
  /** Where the source was used: this scope and those below it. Descendants are withdrawn in every scope. */
  scope: scope.optional(),
});
export type SourceSelector = z.input<typeof sourceSelector>;

const window = {
  /** `null` or `always` for no start. */
  since: time.nullish(),
  /** Not included. `null` or `never` for no end. */
  until: time.nullish(),
  /** Also withdraw exposed records: clean quotes chosen after the bad source entered their conversation. */
  strict: z.boolean().optional(),
};

export const reportOptions = {
  /** How many records of each kind the report lists. Default: 20. */
  limit: z.int().min(0).max(10_000).optional(),
};

const change = {
  /** Needed unless this is a preview. */
  reason: reason.optional(),
  /** Report what would happen, and change nothing. */
  preview: z.boolean().optional(),
  /** Whether a preview works out `growth`. Default: true. */
  growth: z.boolean().optional(),
  ...reportOptions,
};

export const revokeInput = sourceSelector.extend({ ...window, ...change });
export type RevokeInput = z.input<typeof revokeInput>;

/** A field that is left out stays as it is. */
export const amendOptions = z.strictObject({ ...window, ...change });
export type AmendOptions = z.input<typeof amendOptions>;

export const graphInput = sourceSelector.extend({
  ...window,
  /** An incident to draw, in place of a selector. */
  incident: name.optional(),
  /** Past this many records, those of one scope, status and generation are folded together. Default: 60. */
  foldAbove: z.int().min(0).max(2000).optional(),
});
export type GraphInput = z.input<typeof graphInput>;

export interface IncidentSummary {
  id: string;
  status: "standing" | "lifted";
  selector: SourceSelector;
  since: string | null;
  until: string | null;
  strict: boolean;
  reason: string;
  by: string;
  openedAt: string;
  history: {
    change: "opened" | "amended" | "lifted";
    at: string;
    by: string;
    reason: string;
    since: string | null;
    until: string | null;
  }[];
}

export interface Damage {
  selector: SourceSelector;
  since: string | null;
  until: string | null;
  strict: boolean;
  /** How many records the selector itself matched. */
  roots: number;
  /** Memories that it withdraws. */
  revoked: number;
  /** Memories of the whole store that no incident or erasure reaches. */
  preserved: number;
  /** Retrievals that came back without an id. What was written after them could not be traced. */
  unresolved: number;
  /** Clean quotes chosen after the bad source entered their conversation. They are kept unless `strict`. */
  exposed: number;
  /** Older values that are current again. */
  restored: number;
  /** The scopes touched. Those outside the caller's are summed under a `scope` of `null`. */
  scopes: { scope: string | null; revoked: number; exposed: number; actions: number }[];
  /** The plans that relied on a revoked record, newest first. */
  actions: string[];
  /** The newest of each kind, with their status as it stands. */
  records: { revoked: MemoryRecord[]; exposed: MemoryRecord[]; restored: MemoryRecord[] };
  /** In a preview: what an earlier `since` would withdraw. */
  growth?: { since: string | null; revoked: number }[];
  warnings: string[];
}

/** For a lifted incident, the figures are what it would withdraw if it stood. */
export interface IncidentReport extends IncidentSummary, Damage {
  preview: false;
}

export interface IncidentPreview extends Damage {
  preview: true;
}

export interface Lifted extends IncidentSummary {
  /** Memories that no incident reaches any longer. */
  released: number;
  /** Memories that another incident, or an erasure, still reaches. */
  stillRevoked: number;
}

export interface Activity {
  /** Equal spans from the source's first use to its last. */
  buckets: { start: string; end: string; events: number }[];
  /** Events imported with no time, which fall in every window. */
  undated: number;
}

/** It follows the newest 2,000 root events. Any others are counted in a node with the id `untraced`. */
export interface LineageGraph {
  nodes: {
    /** A record's id, or a made-up one for a source or a fold. */
    id: string;
    kind: "source" | "memory" | "plan";
    /** `null` outside the caller's scopes. */
    scope: string | null;
    label: string;
    /** For memories. */
    status?: string;
    /** How many records it stands for. */
    count: number;
  }[];
  edges: { from: string; to: string; count: number }[];
  folded: boolean;
}

export const eraseInput = z.strictObject({
  user: name.optional(),
  conversation: name.optional(),
  /** Alone, erases the scope and those below it. With `user` or `conversation`, narrows them. */
  scope: scope.optional(),
  id: sourceSelector.shape.id,
  /** Also destroy descendants that belong to other users. By default they are revoked, and listed. */
  deep: z.boolean().optional(),
  reason: reason.optional(),
  preview: z.boolean().optional(),
});
export type EraseInput = z.input<typeof eraseInput>;

export interface ErasureReceipt {
  preview: boolean;
  /** The ledger entry that proves it, and its time. `null` in a preview, and when nothing was left to erase. */
  entry: number | null;
  at: string | null;
  erased: { memories: number; events: number; plans: number; conversations: number };
  /** Other users' memories that derive from what was erased. */
  revoked: number;
  /** Their ids, within the caller's scopes. */
  revokedIds: string[];
  /** Whether the database's files have been cleared of what was deleted. If not, `sweep` tries again. */
  scrubbed: boolean;
  /** The mirrors that still have, or may keep, some of the erased text. */
  outside: OutsideCopies[];
  warnings: string[];
}
