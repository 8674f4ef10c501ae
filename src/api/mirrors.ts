import * as z from "zod";
import { label, name, reason, scope } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { conversationOptions } from "./conversation.js";
import { type Hit, query, recallOptions, viewpoint } from "./memories.js";

export const DEFAULT_HITS = 10;

export const MIRROR_LIMITS = {
  mirrors: 16,
  /** How many copies are written or deleted at once. */
  batch: 16,
  /** The start of a longer memory is sent, since embedders refuse long input. Recall returns all of it. */
  textLength: 8000,
  queryLength: 2000,
  shelvesSearched: 16,
  messageLength: 300,
  /** Milliseconds. A claim outlasts a write by far, so that a slow write is rarely overtaken. */
  writeTimeout: 30_000,
  lease: 120_000,
} as const;

/** Where a copy is. Neither part reveals a text, a scope or a user, so both outlive an erasure. */
export interface CopyAddress {
  /** The memory's id. */
  id: string;
  /** Stands for one scope and one user of one store, in letters and digits. */
  shelf: string;
  /** What `put` last returned, if that was recorded. */
  ref?: string;
}

export interface MirrorHit {
  /** The id that was given to `put`. Leave it out if it was lost, or if the hit merges several memories. */
  id?: string | undefined;
  /** Higher is better. It orders the hits of different shelves. */
  score?: number | undefined;
}

export interface MirrorSettings {
  /** Names one outside store. Every process that uses the name must mean the same one. */
  name?: string;
  /** Only these scopes, and those below them. Default: all of the caller's. */
  scopes?: readonly string[];
  /** Hits that score less are ignored. */
  minScore?: number;
  /** How many milliseconds a recall waits for its search. Default: 2,000. */
  searchTimeout?: number;
}

/** An outside store that holds a copy of each live memory. Its methods run in the caller, under no lock. */
export interface Mirror extends MirrorSettings {
  name: string;
  /** Why a text may stay there after `delete`, if it may. An erasure's receipt repeats it. */
  retains?: string | undefined;
  /** May return the outside store's own id for the copy. */
  put(copy: CopyAddress & { text: string }): Promise<unknown>;
  /** Removes every copy with this id, with or without `ref`, and succeeds if there is none. */
  delete?(copy: CopyAddress): Promise<void>;
  /** The best matches on one shelf, best first. */
  search?(request: { query: string; shelf: string; limit: number }): Promise<readonly MirrorHit[]>;
}

export interface MirrorOptions {
  /** Outside stores to keep in step, and to search on recall. */
  mirrors?: readonly Mirror[];
}

export interface MirrorStatus {
  name: string;
  /** `null` for all. */
  scopes: string[] | null;
  copies: number;
  /** What it is still owed, and how many of those have failed before. */
  backlog: { puts: number; deletes: number; failing: number; oldest: string | null; ageSeconds: number | null };
  /** `null` once nothing is failing. */
  lastError: { at: string; message: string } | null;
  retains: string | null;
}

/** What one mirror still has of the memories that an erasure destroyed. */
export interface OutsideCopies {
  mirror: string;
  /** Deletes that it has not confirmed. */
  owed: number;
  /** Texts that it may keep even after their delete, for the reason in `retains`. */
  kept: number;
  retains: string | null;
}

export interface Mirrors {
  /** Sends the attached mirrors all that they are owed, retrying failures now, and reports on every mirror. */
  sync(): Promise<MirrorStatus[]>;
  /** Stops tracking an outside store that is gone or empty. It deletes nothing there. */
  forget(name: string, options: { reason: string }): Promise<{ untracked: number }>;
}

export interface Task extends CopyAddress {
  /** Whether a copy may be there, which must be deleted first. */
  clear: boolean;
  /** The text to put there, if the memory is live. */
  text?: string;
}

export interface Claim {
  lease: string;
  tasks: Task[];
  /** Whether more may be due. */
  more: boolean;
}

const message = z.string().max(MIRROR_LIMITS.messageLength);

const outcome = z.strictObject({
  id: name,
  /** `running`: it timed out, and may yet happen. */
  result: z.enum(["put", "deleted", "failed", "running"]),
  ref: z.string().max(LIMITS.nameLength).optional(),
  /** `kind` is the error's name and code. Only `message` may quote a memory. */
  error: z.strictObject({ kind: message, message }).optional(),
});
export type TaskOutcome = z.output<typeof outcome>;

export const mirrorIdentity = z.strictObject({
  name: label,
  scopes: z.array(scope).min(1).max(100).optional(),
  retains: message.optional(),
});

const searched = {
  query,
  /** The ids that each mirror found, best first. `null` is a hit that came without one. */
  found: z.array(z.array(name.nullable()).max(2 * LIMITS.hitsPerRecall)).max(MIRROR_LIMITS.mirrors),
};

export const MIRROR_REQUESTS = {
  "mirrors.attach": mirrorIdentity,
  "mirrors.claim": z.strictObject({
    name: label,
    /** Makes what is backing off due now. */
    retry: z.boolean().optional(),
    deletesOnly: z.boolean().optional(),
  }),
  "mirrors.settle": z.strictObject({ name: label, lease: name, outcomes: z.array(outcome).max(MIRROR_LIMITS.batch) }),
  "mirrors.shelves": viewpoint,
  "mirrors.recall": recallOptions.extend({ ...searched, conversation: conversationOptions }),
  "mirrors.peek": recallOptions.extend({ ...searched, ...viewpoint.shape }),
  "mirrors.copies": z.strictObject({ entry: z.int().min(0) }),
  "mirrors.sync": z.strictObject({}),
  "mirrors.forget": z.strictObject({ name: label, reason }),
} as const;

export interface MirrorResults {
  "mirrors.attach": { scopes: string[] | null };
  "mirrors.claim": Claim;
  "mirrors.settle": { recorded: number };
  /** The conversation's own scope comes first. */
  "mirrors.shelves": { scope: string; shelf: string }[];
  "mirrors.recall": Hit[];
  "mirrors.peek": Hit[];
  "mirrors.copies": OutsideCopies[];
  "mirrors.sync": MirrorStatus[];
  "mirrors.forget": { untracked: number };
}
