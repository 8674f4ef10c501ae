import * as z from "zod";
import { label, name, scope } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { named } from "./define.js";
import { query } from "./memories.js";

export const DEFAULT_HITS = 10;

export const MIRROR_LIMITS = {
  /** The mirrors of one handle. */
  mirrors: 16,
  /** How many copies are written or deleted at once. */
  batch: 16,
  /** How much of a memory is sent, since embedders refuse long input. Recall returns all of it. */
  textLength: 8000,
  /** How much of a query is sent. */
  queryLength: 2000,
  /** The shelves that one recall searches. */
  shelvesSearched: 16,
  /** How much of a mirror's error message is kept. */
  messageLength: 300,
  /** Milliseconds for one write or delete. */
  writeTimeout: 30_000,
  /**
   * Milliseconds that a claimed batch stays claimed. It is far longer than a write, so a slow one is rarely sent twice.
   */
  lease: 120_000,
} as const;

export const copyAddress = named("CopyAddress", () =>
  z.strictObject({
    /** The memory's id. */
    id: z.string(),
    /** Stands for one scope and one user of one store, in letters and digits. */
    shelf: z.string(),
    /** What `put` last returned, if that was recorded. */
    ref: z.string().optional(),
  }),
);
/** Where a copy is. Neither part reveals a text, a scope or a user, so both outlive an erasure. */
export type CopyAddress = z.output<typeof copyAddress>;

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

export const mirrorStatus = named("MirrorStatus", () =>
  z.strictObject({
    name: z.string(),
    /** `null` for all. */
    scopes: z.array(z.string()).nullable(),
    copies: z.int(),
    /** Its pending writes and deletes, and how many of those have failed before. */
    backlog: z.strictObject({
      puts: z.int(),
      deletes: z.int(),
      failing: z.int(),
      oldest: z.string().nullable(),
      ageSeconds: z.number().nullable(),
    }),
    /** `null` once nothing is failing. */
    lastError: z.strictObject({ at: z.string(), message: z.string() }).nullable(),
    retains: z.string().nullable(),
  }),
);
export type MirrorStatus = z.output<typeof mirrorStatus>;

export const outsideCopies = named("OutsideCopies", () =>
  z.strictObject({
    mirror: z.string(),
    /** Deletes that it has not confirmed. */
    owed: z.int(),
    /** Texts that it may keep even after their delete, for the reason in `retains`. */
    kept: z.int(),
    retains: z.string().nullable(),
  }),
);
/** What one mirror still has of the memories that an erasure destroyed. */
export type OutsideCopies = z.output<typeof outsideCopies>;

export const task = named("Task", () =>
  copyAddress.unwrap().extend({
    /** Whether a copy may be there, which must be deleted first. */
    clear: z.boolean(),
    /** The text to put there, if the memory is live. */
    text: z.string().optional(),
  }),
);
export type Task = z.output<typeof task>;

export const claim = named("Claim", () =>
  z.strictObject({
    lease: z.string(),
    tasks: z.array(task),
    /** Whether more may be due. */
    more: z.boolean(),
  }),
);
export type Claim = z.output<typeof claim>;

const message = z.string().max(MIRROR_LIMITS.messageLength);

export const taskOutcome = z.strictObject({
  id: name,
  /** `running`: it timed out, and may yet happen. */
  result: z.enum(["put", "deleted", "failed", "running"]),
  ref: z.string().max(LIMITS.nameLength).optional(),
  /** `kind` is the error's name and code. Only `message` may quote a memory. */
  error: z.strictObject({ kind: message, message }).optional(),
});
export type TaskOutcome = z.output<typeof taskOutcome>;

export const mirrorIdentity = z.strictObject({
  name: label,
  scopes: z.array(scope).min(1).max(100).optional(),
  retains: message.optional(),
});

export const searched = {
  query,
  /** The ids that each mirror found, best first. `null` is a hit that came without one. */
  found: z.array(z.array(name.nullable()).max(2 * LIMITS.hitsPerRecall)).max(MIRROR_LIMITS.mirrors),
};

export const shelf = named("Shelf", () => z.strictObject({ scope: z.string(), shelf: z.string() }));
export type Shelf = z.output<typeof shelf>;
