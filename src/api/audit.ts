import * as z from "zod";
import { paging, scope, time } from "../core/fields.js";
import type { Status } from "../core/vocabulary.js";
import type { MirrorStatus } from "./mirrors.js";

export const verifyInput = z.strictObject({
  /** Checkpoints kept elsewhere, as signed notes. The ledger must extend each of them. */
  against: z.union([z.string(), z.array(z.string()).max(10_000)]).optional(),
  /** A public key that must be one of the store's. Default: that of the signing key, if there is one. */
  verifierKey: z.string().optional(),
  /** Check the hash chain, the tree and the signatures, but not the stored records. */
  ledgerOnly: z.boolean().optional(),
});
export type VerifyInput = z.input<typeof verifyInput>;

export interface Verification {
  ok: boolean;
  entries: number;
  /** Entries after the newest checkpoint, which could be cut without a trace. */
  unsigned: number;
  /** How many events, memories and plans were compared with the ledger. */
  records: number;
  /** The first thing that is wrong. */
  problem: { entry: number | null; message: string } | null;
  warnings: string[];
}

export interface Checkpoint {
  note: string;
  verifierKey: string;
}

export const entriesInput = z.strictObject({ order: z.enum(["oldest", "newest"]).optional(), ...paging });
export type EntriesInput = z.input<typeof entriesInput>;

export const proofInput = z.strictObject({
  /** Prove that this entry is in the tree, */
  entry: z.int().min(0).optional(),
  /** or that the tree extends the one of this size. */
  oldSize: z.int().min(1).optional(),
  /** The size of the tree. Default: that of the newest checkpoint. */
  size: z.int().min(1).optional(),
});
export type ProofInput = z.input<typeof proofInput>;

/** Hashes are in hex. */
export interface Proof {
  size: number;
  root: string;
  proof: string[];
  leaf?: string;
  leafHash?: string;
  oldRoot?: string;
}

export const statusInput = z.strictObject({
  scope: scope.optional(),
  /** Count decisions from this day on. Default: all. */
  since: time.optional(),
});
export type StatusInput = z.input<typeof statusInput>;

export interface VerdictCounts {
  allowed: number;
  quarantined: number;
  denied: number;
  /** Of those allowed, the ones that only observe mode let through. */
  observed: number;
}

export interface StoreStatus {
  store: "sqlite" | "postgres";
  mode: "enforce" | "observe";
  policy: string;
  memories: Record<Status, number>;
  /** A refusal is a denial or a quarantine, or one that observe mode held back. Repeats are not counted. */
  decisions: VerdictCounts & {
    refusalRate: number;
    byRule: { rule: string; refused: number; rate: number }[];
    bySource: { source: string; refused: number; total: number; rate: number }[];
    byDay: (VerdictCounts & { day: string })[];
  };
  queue: { waiting: number; groups: number; oldest: string | null; ageSeconds: number | null };
  /** Plans with no outcome yet, and those whose outcome a person must find out. */
  actions: { applying: number; unknown: number };
  mirrors: MirrorStatus[];
  unresolved: number;
  standingIncidents: number;
  lastSweep: string | null;
  ledger: { entries: number; unsigned: number; lastCheckpoint: string | null };
}

export interface Swept {
  /** Incidents opened for outstanding withdrawals. */
  incidents: string[];
  expired: { evidence: number; quarantine: number; grants: number; tokens: number };
  checkpoint: Checkpoint;
  mirrors: MirrorStatus[];
}
