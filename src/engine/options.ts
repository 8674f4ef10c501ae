import * as z from "zod";
import type { AlertEvent } from "../api/alerts.js";
import type { Embedder, EmbeddingProgress } from "../api/embeddings.js";
import type { LearnerOptions } from "../api/learning.js";
import type { MirrorOptions } from "../api/mirrors.js";
import type { ActionOptions } from "../api/operations.js";
import type { PostgresPool } from "../api/postgres.js";
import { name } from "../core/fields.js";
import type { PolicyDocument } from "../core/policy-schema.js";
import type { UpgradeProgress } from "../store/migrations/upgrade.js";
import { isEmbedder } from "./embeddings/checked-embedder.js";

export type { UpgradeProgress };

export interface StoreOptions extends ActionOptions, LearnerOptions, MirrorOptions {
  /**
   * A folder for SQLite, a `postgres://` URL, or your own `pg.Pool`. It is created on first use. Default: `.custody`.
   */
  store?: string | PostgresPool;
  /** A YAML or JSON file, or an object. It is installed if it is new. Default: whatever the store has. */
  policy?: string | PolicyDocument;
  /** Who the ledger names for calls made through this handle. Default: `host`. */
  actor?: string;
  /** Refuse every write, and create nothing. No signing key is needed. */
  readOnly?: boolean;
  /** The PostgreSQL schema of our tables. Default: the URL's `schema` parameter, or `custody`. */
  schema?: string;
  /**
   * Needed for PostgreSQL. Default: `CUSTODY_SIGNING_KEY`, or a SQLite store's own key file. To rotate, give
   * `NEW,CURRENT`.
   */
  signingKey?: string;
  /** A file with the signing key. Default: `CUSTODY_SIGNING_KEY_FILE`. */
  signingKeyFile?: string;
  /** Where the newest checkpoint is kept. Default: `CUSTODY_CHECKPOINT_FILE`, the store's folder, or the user's state folder. */
  checkpointFile?: string;
  /** How many milliseconds a write waits for other writers before it fails as `busy`. Default: 30,000. */
  lockTimeout?: number;
  /** Called with the progress of an upgrade, when an older release wrote the store. */
  onUpgrade?: (progress: UpgradeProgress) => void;
  /** Lets recall match by meaning as well as by words. */
  embedder?: Embedder;
  /** Called with the embedder's progress through a backlog, as after a change of model. */
  onEmbedding?: (progress: EmbeddingProgress) => void;
  /** Called within seconds when an alert opens, grows or closes, whichever process caused it. It is not awaited. */
  onEvent?: (event: AlertEvent) => unknown;
  /** Returns epoch milliseconds. For tests and simulations. */
  clock?: () => number;
  /** Called with background failures, such as a checkpoint that could not be written. Default: a process warning. */
  onError?: (error: unknown) => void;
}

const callback = z.custom((value) => typeof value === "function", "must be a function").optional();
const isPool = (value: unknown): boolean =>
  typeof (value as PostgresPool | null)?.connect === "function" && "idleCount" in (value as object);

export const storeOptions = z.strictObject({
  store: z
    .custom(
      (value) => (typeof value === "string" ? value !== "" : isPool(value)),
      "must be a folder, a postgres:// URL or a pg.Pool",
    )
    .optional(),
  policy: z.unknown().optional(),
  actor: name.optional(),
  readOnly: z.boolean().optional(),
  schema: z.string().optional(),
  signingKey: z.string().optional(),
  signingKeyFile: z.string().optional(),
  checkpointFile: z.string().optional(),
  lockTimeout: z.int().min(1).max(3_600_000).optional(),
  operations: z.unknown().optional(),
  host: z.unknown().optional(),
  mirrors: z.unknown().optional(),
  learner: z.unknown().optional(),
  embedder: z
    .custom(
      isEmbedder,
      "must have a name and the method embed, and any timeout must be from 1 ms to two minutes, and any minSimilarity from -1 to 1. " +
        'Pass localEmbedder() from "agent-custody/embeddings", or modelEmbedder(model) from "agent-custody/ai-sdk"',
    )
    .optional(),
  onEmbedding: callback,
  clock: callback,
  onError: callback,
  onEvent: callback,
  onUpgrade: callback,
});
