import type { Caller } from "../core/caller.js";
import type { Similarities } from "../core/vectors.js";
import type { Query } from "./sql.js";
import type { Store } from "./store.js";

/** The embedder that this process opened the store with. */
export interface Embeddings {
  readonly name: string;
  /**
   * The memories of these partitions that are near a text in meaning, whatever their status. Undefined if the embedder
   * fails. Without a `floor`, they are those nearer than chance would bring them, not counting the
   * chances of `uncounted` memories.
   */
  similarTo(
    text: string,
    partitions: Query,
    level?: { floor?: number; uncounted?: number },
  ): Promise<Similarities | undefined>;
  /** Works off the backlog, for a bounded time. */
  catchUp(): Promise<{ embedded: number; warnings: string[] }>;
}

/** What every use case is given. */
export interface Session {
  store: Store;
  caller: Caller;
  embeddings?: Embeddings;
}
