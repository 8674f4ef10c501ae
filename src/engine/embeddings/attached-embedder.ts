import { once, setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import type { CallEffect } from "../../api/define.js";
import { EMBEDDING_LIMITS, type Embedder, type EmbeddingProgress } from "../../api/embeddings.js";
import { messageOf } from "../../core/errors.js";
import { safeText } from "../../core/text/safe-text.js";
import { chanceLevel, type Noise, type Similarities, USUAL_NOISE } from "../../core/vectors.js";
import { TIMED_OUT, withDeadline } from "../../platform/deadline.js";
import { warn } from "../../platform/warn.js";
import { readEmbedder, readNewestMemoryId } from "../../store/queries/vectors.js";
import type { Embeddings } from "../../store/session.js";
import type { Query } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import type { EmbedderRow } from "../../store/vector-tables.js";
import { EmbedderTimeout, embedChecked, embedderFailure } from "./checked-embedder.js";
import { Indexer } from "./indexer.js";
import { displaced } from "./put.js";
import { VectorCache } from "./vector-cache.js";

// Times are in milliseconds.
/** An embedder that hangs is left alone for this long, so that it does not slow every recall. */
const REST = 10_000;
/** A sweep waits for the backlog while it shrinks, but not so long that an HTTP client would give up. */
const SWEEP_WAIT = 240_000;
const SWEEP_STALL = 15_000;
const CLOSE_WAIT = 3000;
/** A recall waits for the vectors of what was just written, unless the backlog spans more ids than this. */
const RECENT_IDS = 256;
const QUERIES_KEPT = 256;
const CLEAR_DEVIATIONS = 3;

export interface EmbeddingOptions {
  readOnly: boolean;
  onProgress?(progress: EmbeddingProgress): void;
}

/** One process's embedder, attached to its store. Whatever the embedder does, no call fails. */
export class AttachedEmbedder implements Embeddings {
  readonly name: string;
  readonly #store: Store;
  readonly #embedder: Embedder;
  readonly #indexer: Indexer | undefined;
  readonly #vectors = new VectorCache();
  readonly #queries = new LRUCache<string, Int8Array>({ max: QUERIES_KEPT });
  readonly #closed = new AbortController();
  #isWindingDown = false;
  #restUntil = 0;
  #queriesFail = false;
  /** Where the indexer stood when it last kept a recall waiting in vain. */
  #stalledAt: number | undefined;

  constructor(store: Store, embedder: Embedder, { readOnly, onProgress }: EmbeddingOptions) {
    this.name = embedder.name;
    this.#store = store;
    this.#embedder = embedder;
    const closed = this.#closed.signal;
    setMaxListeners(0, closed);
    const report = (error: unknown): void => this.#report(error);
    if (!readOnly) this.#indexer = new Indexer(store, embedder, { closed, report, onProgress });
    this.#indexer?.schedule(true);
    void this.#prepare();
  }

  async #prepare(): Promise<void> {
    try {
      await this.#embedder.prepare?.();
      this.#restUntil = 0;
    } catch (error) {
      this.#noteQueryFailure(embedderFailure(this.#embedder, error));
    }
  }

  #report(error: unknown): void {
    try {
      this.#store.onError(error);
    } catch (thrown) {
      warn(thrown);
    }
  }

  #noteQueryFailure(error: unknown): void {
    if (error instanceof EmbedderTimeout) this.#restUntil = performance.now() + REST;
    if (!this.#queriesFail && !this.#closed.signal.aborted) this.#report(error);
    this.#queriesFail = true;
  }

  get #timeout(): number {
    return this.#embedder.timeout ?? EMBEDDING_LIMITS.queryTimeout;
  }

  /** Follows up a call that has had these effects. */
  after(effects: readonly CallEffect[]): void {
    const erases = effects.includes("erases-text");
    if (erases) {
      this.#vectors.clear();
      this.#queries.clear();
    }
    if (effects.includes("changes-memories")) this.#indexer?.schedule(erases || effects.includes("changes-trust"));
  }

  /** Waits for the indexer's next batch, or its end. False if the time runs out first. */
  async #step({ events }: Indexer, milliseconds: number): Promise<boolean> {
    const waiting = new AbortController();
    const outcome = await withDeadline(milliseconds, once(events, "step", { signal: waiting.signal }));
    waiting.abort();
    return outcome !== TIMED_OUT;
  }

  async #awaitRecentWrites(state: EmbedderRow | undefined, milliseconds: number): Promise<void> {
    const indexer = this.#indexer;
    if (!indexer || indexer.failure !== undefined || indexer.through === this.#stalledAt) return;
    const newest = await readNewestMemoryId(this.#store.reader);
    const through = state?.name === this.name ? state.through : 0;
    if (newest <= through) return;
    void indexer.run();
    if (newest - through > RECENT_IDS) return;
    const deadline = performance.now() + milliseconds;
    do {
      if (await this.#step(indexer, deadline - performance.now())) continue;
      this.#stalledAt = indexer.through;
      return;
    } while (indexer.isRunning && indexer.through < newest);
  }

  async #embedQuery(query: string, state: EmbedderRow | undefined): Promise<Int8Array | undefined> {
    // Masked before it is cut, or half of a credential could go out.
    const text = safeText(query).slice(0, EMBEDDING_LIMITS.queryLength).toWellFormed().trim();
    const key = this.#store.digest(`query\n${text}`);
    if (this.#queries.has(key) || performance.now() < this.#restUntil || text === "") return this.#queries.get(key);
    const dimensions = (state?.name === this.name && state.dimensions) || undefined;
    try {
      const request = { purpose: "query", dimensions, timeout: this.#timeout, signal: this.#closed.signal } as const;
      const [vector] = await embedChecked(this.#embedder, [text], request);
      this.#queries.set(key, vector);
      this.#queriesFail = false;
      return vector;
    } catch (error) {
      this.#noteQueryFailure(error);
      return undefined;
    }
  }

  async similarTo(
    query: string,
    partitions: Query,
    { floor, uncounted = 0 }: { floor?: number; uncounted?: number } = {},
  ): Promise<Similarities | undefined> {
    const { reader } = this.#store;
    const before = await readEmbedder(reader);
    if (!this.#indexer && before?.name !== this.name) {
      if (before) this.#noteQueryFailure(displaced(this.name, before.name));
      return undefined;
    }
    const [vector] = await Promise.all([
      this.#embedQuery(query, before),
      this.#awaitRecentWrites(before, this.#timeout),
    ]);
    const state = vector && (await readEmbedder(reader));
    if (!vector || state?.name !== this.name || state.dimensions !== vector.length) return undefined;
    const noise: Noise = state.noise === null ? USUAL_NOISE : JSON.parse(state.noise);
    const floorFor = (vectors: number): number => floor ?? this.#embedder.minSimilarity ?? chanceLevel(noise, vectors);
    const counted = (vectors: number): number => floorFor(Math.max(1, vectors - uncounted));
    const { compared, ...near } = await this.#vectors.search(reader, state, partitions, vector, counted);
    return { ...near, floorForAll: floorFor(compared), clearMargin: CLEAR_DEVIATIONS * noise.deviation };
  }

  async catchUp(): Promise<{ embedded: number; warnings: string[] }> {
    const indexer = this.#indexer;
    if (!indexer) return { embedded: 0, warnings: [] };
    const before = indexer.embedded;
    const deadline = performance.now() + SWEEP_WAIT;
    let isMoving = true;
    // A run that is under way began before this call, so it takes a second to cover everything.
    for (let runs = indexer.isRunning ? 2 : 1; runs > 0 && isMoving && !this.#isWindingDown; runs--) {
      void indexer.run(true);
      while (indexer.isRunning && isMoving && !this.#isWindingDown)
        isMoving = (await this.#step(indexer, SWEEP_STALL)) && performance.now() < deadline;
    }
    const embedded = indexer.embedded - before;
    if (embedded > 0) this.#restUntil = 0;
    return { embedded, warnings: indexer.failure === undefined ? [] : [messageOf(indexer.failure)] };
  }

  windDown(): void {
    this.#isWindingDown = true;
    this.#indexer?.events.emit("step");
  }

  /** Gives what was just written a few seconds. The rest waits for the next process. */
  async close(): Promise<void> {
    const state = await readEmbedder(this.#store.reader).catch(() => undefined);
    await this.#awaitRecentWrites(state, CLOSE_WAIT).catch(() => {});
    this.#closed.abort();
    await this.#indexer?.stop();
  }
}
