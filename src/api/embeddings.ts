import * as z from "zod";
import { named } from "./define.js";

export const EMBEDDING_LIMITS = {
  /** The texts in one call of `embed`. */
  batch: 64,
  /** A longer memory is embedded in parts, since one vector would blur its subjects. Each fits in a passage. */
  partLength: 500,
  /** How much of a memory is embedded. */
  textLength: 32_000,
  /** How much of a query is embedded. */
  queryLength: 2000,
  /** A vector's dimensions. */
  dimensions: 16_384,
  /** Milliseconds that a recall waits for the embedder, unless it sets its own `timeout`. */
  queryTimeout: 2000,
  /** Milliseconds for one batch. */
  batchTimeout: 120_000,
  /** The vectors that one process keeps in memory. */
  cacheBytes: 512 * 2 ** 20,
} as const;

export interface EmbedOptions {
  /** Some models embed a query and a stored text differently. */
  purpose: "query" | "memory";
  signal: AbortSignal;
}

/** Turns texts into vectors, so that recall can go by meaning. */
export interface Embedder {
  /** Names the model, and all else that shapes its vectors. Under a new name, every memory is embedded again. */
  name: string;
  /** One vector for each text, in order. */
  embed(texts: string[], options?: EmbedOptions): Promise<ArrayLike<number>[]>;
  /** Slow work that comes before the first vector, such as loading a model. It is started when the store opens. */
  prepare?(): Promise<void>;
  /** How many milliseconds a recall waits for its query's vector, before it goes by words. Default: 2,000. */
  timeout?: number;
  /** The cosine under which a memory does not match by meaning. Default: measured for the model. */
  minSimilarity?: number;
}

export const embeddingStatus = named("EmbeddingStatus", () =>
  z.strictObject({
    /** The embedder's name. */
    embedder: z.string(),
    /** Live memories that have no vector yet, and so are found only by their words. */
    pending: z.int(),
  }),
);
export type EmbeddingStatus = z.output<typeof embeddingStatus>;

export interface EmbeddingProgress {
  embedded: number;
  /** What was pending when this run began, or `embedded` if that is more. */
  total: number;
}
