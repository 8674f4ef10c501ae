import * as z from "zod";
import { paging, scope, time } from "../core/fields.js";
import { ENTRY_TYPES } from "../ledger/entries.js";
import { alert, webhookStatus } from "./alerts.js";
import { status } from "./common.js";
import { named } from "./define.js";
import { embeddingStatus } from "./embeddings.js";
import { learningStatus, learnt } from "./learning.js";
import { mirrorStatus } from "./mirrors.js";

export const verifyInput = z.strictObject({
  /** Checkpoints kept elsewhere, as signed notes. The ledger must extend each of them. */
  against: z.union([z.string(), z.array(z.string()).max(10_000)]).optional(),
  /** A public key that must be one of the store's. Default: that of the signing key, if there is one. */
  verifierKey: z.string().optional(),
  /** Check the hash chain, the tree and the signatures, but not the stored records. */
  ledgerOnly: z.boolean().optional(),
});
export type VerifyInput = z.input<typeof verifyInput>;

export const verification = named("Verification", () =>
  z.strictObject({
    ok: z.boolean(),
    entries: z.int(),
    /** Entries after the newest checkpoint, which could be cut without a trace. */
    unsigned: z.int(),
    /** How many events, memories and plans were compared with the ledger. */
    records: z.int(),
    /** The entries at which a lost signing key was replaced. */
    keyBreaks: z.array(z.int()),
    /** The first thing that is wrong. */
    problem: z.strictObject({ entry: z.int().nullable(), message: z.string() }).nullable(),
    warnings: z.array(z.string()),
  }),
);
export type Verification = z.output<typeof verification>;

export const checkpoint = named("Checkpoint", () =>
  z.strictObject({
    note: z.string(),
    verifierKey: z.string(),
  }),
);
export type Checkpoint = z.output<typeof checkpoint>;

export const ledgerFilter = {
  /** Only entries that were written at this time or later. */
  since: time.optional(),
  /** Only entries that were written before this time. */
  until: time.optional(),
  /** Only entries that concern this scope, or one below it. */
  scope: scope.optional(),
};

export const entriesInput = z.strictObject({
  ...ledgerFilter,
  /** Only entries of these types. */
  types: z.array(z.enum(ENTRY_TYPES)).min(1).max(100).optional(),
  order: z.enum(["oldest", "newest"]).optional(),
  ...paging,
});
export type EntriesInput = z.input<typeof entriesInput>;

export type ExportInput = Omit<EntriesInput, "order" | "limit" | "after">;

export const proofInput = z.strictObject({
  /** Prove that this entry is in the tree. */
  entry: z.int().min(0).optional(),
  /** In place of `entry`: prove that the tree extends the one of this size. */
  oldSize: z.int().min(1).optional(),
  /** The size of the tree. Default: that of the newest checkpoint. */
  size: z.int().min(1).optional(),
});
export type ProofInput = z.input<typeof proofInput>;

export const proof = named("Proof", () =>
  z.strictObject({
    size: z.int(),
    root: z.string(),
    proof: z.array(z.string()),
    leaf: z.string().optional(),
    leafHash: z.string().optional(),
    oldRoot: z.string().optional(),
  }),
);
/** Hashes are in hex. */
export type Proof = z.output<typeof proof>;

export const statusInput = z.strictObject({
  scope: scope.optional(),
  /** Count decisions from this day on. Default: all. */
  since: time.optional(),
  /** Count decisions before this time. Days are counted whole, so a time past midnight includes its day. */
  until: time.optional(),
});
export type StatusInput = z.input<typeof statusInput>;

export const verdictCounts = named("VerdictCounts", () =>
  z.strictObject({
    allowed: z.int(),
    quarantined: z.int(),
    denied: z.int(),
    /** Of those allowed, the ones that only observe mode let through. */
    observed: z.int(),
  }),
);
export type VerdictCounts = z.output<typeof verdictCounts>;

/** A refusal is a denial or a quarantine, or one that observe mode held back. Repeats are not counted. */
export const decisionCounts = named("DecisionCounts", () =>
  verdictCounts.unwrap().extend({
    refusalRate: z.number(),
    byRule: z.array(z.strictObject({ rule: z.string(), refused: z.int(), rate: z.number() })),
    bySource: z.array(z.strictObject({ source: z.string(), refused: z.int(), total: z.int(), rate: z.number() })),
    byDay: z.array(verdictCounts.unwrap().extend({ day: z.string() })),
  }),
);
export type DecisionCounts = z.output<typeof decisionCounts>;

export const storeStatus = named("StoreStatus", () =>
  z.strictObject({
    store: z.enum(["sqlite", "postgres"]),
    mode: z.enum(["enforce", "observe"]),
    policy: z.string(),
    memories: z.record(status.unwrap(), z.int()),
    decisions: decisionCounts,
    queue: z.strictObject({
      waiting: z.int(),
      groups: z.int(),
      oldest: z.string().nullable(),
      ageSeconds: z.number().nullable(),
    }),
    /** Plans with no outcome yet, and those whose outcome a person must find out. */
    actions: z.strictObject({ applying: z.int(), unknown: z.int() }),
    /** The open ones, the most serious first. */
    alerts: z.array(alert),
    /** Empty for a caller who is limited to some scopes, since a webhook serves them all. */
    webhooks: z.array(webhookStatus),
    mirrors: z.array(mirrorStatus),
    learning: learningStatus,
    /** Null if the store has never had an embedder. */
    embeddings: embeddingStatus.nullable(),
    unresolved: z.int(),
    standingIncidents: z.int(),
    lastSweep: z.string().nullable(),
    ledger: z.strictObject({ entries: z.int(), unsigned: z.int(), lastCheckpoint: z.string().nullable() }),
  }),
);
export type StoreStatus = z.output<typeof storeStatus>;

export const swept = named("Swept", () =>
  z.strictObject({
    /** Incidents opened for outstanding withdrawals. */
    incidents: z.array(z.string()),
    expired: z.strictObject({ evidence: z.int(), quarantine: z.int(), grants: z.int(), tokens: z.int() }),
    checkpoint,
    mirrors: z.array(mirrorStatus),
    /** Present if there is an embedder. `embedded` counts the memories that got their vectors. */
    embeddings: embeddingStatus.unwrap().extend({ embedded: z.int() }).optional(),
    /** Present if there is a learner. */
    learnt: learnt.optional(),
    /** What it could not finish, and why. */
    warnings: z.array(z.string()),
  }),
);
export type Swept = z.output<typeof swept>;
