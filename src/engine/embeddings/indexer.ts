import { EventEmitter } from "node:events";
import { EMBEDDING_LIMITS, type Embedder, type EmbeddingProgress, type EmbedOptions } from "../../api/embeddings.js";
import { yieldToEventLoop } from "../../store/database.js";
import {
  countUnembedded,
  type Embeddable,
  readEmbeddable,
  readEmbeddableAfter,
  readEmbedder,
  readRecalledAmong,
  readSkippedAfter,
  writeNoise,
} from "../../store/queries/vectors.js";
import type { Store } from "../../store/store.js";
import type { EmbedderRow } from "../../store/vector-tables.js";
import { measureNoise } from "./calibration.js";
import { EmbedderTimeout, embedChecked } from "./checked-embedder.js";
import { displaced, type Embedded, putBatch } from "./put.js";
import { textsOf } from "./texts.js";

const { batch: BATCH, batchTimeout } = EMBEDDING_LIMITS;
const SKIPPED_AT_ONCE = 2000;
/** Milliseconds. Writes that follow each other then share one call of the embedder, and one commit. */
const GATHER = 100;
const FIRST_PAUSE = 1000;
const LONGEST_PAUSE = 60_000;

export interface IndexerOptions {
  closed: AbortSignal;
  report(error: unknown): void;
  onProgress?(progress: EmbeddingProgress): void;
}

/** Embeds memories in the background, in the order of their ids. It never calls the embedder under the store's lock. */
export class Indexer {
  /** Emits `step` after each batch, and when a run ends. */
  readonly events = new EventEmitter().setMaxListeners(0);
  /** How many memories this process has embedded. */
  embedded = 0;
  /** Every memory up to this id has been dealt with. */
  through = 0;
  /** Why the last run ended early. */
  failure: unknown;
  readonly #store: Store;
  readonly #embedder: Embedder;
  readonly #options: IndexerOptions;
  #running: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #pause = FIRST_PAUSE;
  #wanted = false;
  #retrySkipped = false;
  /** Once the store has held this embedder's vectors, they are not put back over another's, or two would take turns. */
  #hasHeldStore = false;
  #progress: EmbeddingProgress | undefined;

  constructor(store: Store, embedder: Embedder, options: IndexerOptions) {
    this.#store = store;
    this.#embedder = embedder;
    this.#options = options;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Says that there may be new memories, or with `retrySkipped` that some which were not live may be. */
  schedule(retrySkipped = false, delay = GATHER): void {
    this.#wanted = true;
    this.#retrySkipped ||= retrySkipped;
    if (!this.#running) this.#timer ??= setTimeout(() => this.run(), delay).unref();
  }

  /** Starts at once, even in the pause after a failure. It never rejects. */
  run(retrySkipped = false): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#wanted = true;
    this.#retrySkipped ||= retrySkipped;
    this.#running ??= this.#drain().finally(() => {
      this.#running = undefined;
      this.#progress = undefined;
      this.#planNext();
      this.events.emit("step");
    });
    return this.#running;
  }

  /** Resolves when the run under way has ended. The caller has aborted `closed`. */
  async stop(): Promise<void> {
    await this.#running;
    clearTimeout(this.#timer);
  }

  #planNext(): void {
    if (this.failure === undefined) {
      this.#pause = FIRST_PAUSE;
      if (this.#wanted) this.schedule();
    } else {
      this.schedule(true, this.#pause);
      this.#pause = Math.min(2 * this.#pause, LONGEST_PAUSE);
    }
  }

  async #drain(): Promise<void> {
    const retrySkipped = this.#retrySkipped;
    this.#wanted = false;
    this.#retrySkipped = false;
    try {
      this.#options.closed.throwIfAborted();
      while (await this.#embedNew()) await yieldToEventLoop();
      if (retrySkipped) await this.#embedSkipped();
      this.failure = undefined;
    } catch (error) {
      // One outage is reported once.
      if (this.failure === undefined && !this.#options.closed.aborted) this.#options.report(error);
      this.failure = error;
    }
  }

  async #readState(): Promise<EmbedderRow | undefined> {
    const state = await readEmbedder(this.#store.reader);
    const { name } = this.#embedder;
    if (state && state.name !== name && this.#hasHeldStore) throw displaced(name, state.name);
    this.#hasHeldStore = state?.name === name;
    this.through = state?.name === name ? state.through : 0;
    return state;
  }

  /** Whether there may be more. */
  async #embedNew(): Promise<boolean> {
    const state = await this.#readState();
    const memories = await readEmbeddableAfter(this.#store.reader, this.through, BATCH);
    const through = memories.at(-1)?.id;
    if (through === undefined) return false;
    if (memories.length === BATCH && this.#options.onProgress)
      this.#progress ??= { embedded: 0, total: await countUnembedded(this.#store.reader, this.through) };
    await this.#put(state, await this.#embedBatch(state, memories), through);
    await this.#calibrate();
    this.events.emit("step");
    return memories.length === BATCH;
  }

  async #embedSkipped(): Promise<void> {
    const { reader } = this.#store;
    for (let after = 0; ; await yieldToEventLoop()) {
      const skipped = await readSkippedAfter(reader, after, SKIPPED_AT_ONCE);
      if (skipped.length === 0) return this.#calibrate();
      const live = await readRecalledAmong(reader, skipped);
      for (let start = 0; start < live.length; start += BATCH) {
        const state = await this.#readState();
        const memories = await readEmbeddable(reader, live.slice(start, start + BATCH));
        await this.#put(state, await this.#embedBatch(state, memories));
        this.events.emit("step");
      }
      after = skipped.at(-1) as number;
    }
  }

  async #put(before: EmbedderRow | undefined, items: Embedded[], through?: number): Promise<void> {
    const { name } = this.#embedder;
    const embedded = await this.#store.commit({ run: (tx) => putBatch(tx, { name, before, items, through }) });
    this.embedded += embedded;
    if (!this.#progress) return;
    const done = this.#progress.embedded + embedded;
    this.#progress = { embedded: done, total: Math.max(done, this.#progress.total) };
    this.#options.onProgress?.(this.#progress);
  }

  #embed(state: EmbedderRow | undefined, texts: string[], purpose: EmbedOptions["purpose"]): Promise<Int8Array[]> {
    const dimensions = (state?.name === this.#embedder.name && state.dimensions) || undefined;
    return embedChecked(this.#embedder, texts, {
      purpose,
      dimensions,
      timeout: batchTimeout,
      signal: this.#options.closed,
    });
  }

  async #embedAll(state: EmbedderRow | undefined, memories: readonly Embeddable[]): Promise<Embedded[]> {
    const textsOfEach = memories.map(textsOf);
    const texts = textsOfEach.flat();
    const vectors: Int8Array[] = [];
    for (let start = 0; start < texts.length; start += BATCH)
      vectors.push(...(await this.#embed(state, texts.slice(start, start + BATCH), "memory")));
    return memories.map((memory, i) => ({ memory, vectors: vectors.splice(0, textsOfEach[i]?.length) }));
  }

  /** If the embedder refuses a batch but takes other text, each memory is tried alone, so that a bad one holds up no other. */
  async #embedBatch(state: EmbedderRow | undefined, memories: readonly Embeddable[]): Promise<Embedded[]> {
    try {
      return await this.#embedAll(state, memories);
    } catch (error) {
      if (error instanceof EmbedderTimeout) throw error;
      await this.#embed(state, ["Hello."], "memory");
      const items: Embedded[] = [];
      for (const { id } of memories) {
        // Read again, since it may have been revoked meanwhile.
        const alone = await readEmbeddable(this.#store.reader, [id]);
        const passedOver = (failure: unknown): Embedded[] => {
          if (failure instanceof EmbedderTimeout || this.#options.closed.aborted) throw failure;
          return alone.map((memory) => ({ memory, vectors: [] }));
        };
        items.push(...(await this.#embedAll(state, alone).catch(passedOver)));
      }
      if (items.some(({ memory, vectors }) => memory.text !== null && vectors.length === 0))
        this.#options.report(error);
      return items;
    }
  }

  /** Measures the model once. Until that works, a usual floor stands in. */
  async #calibrate(): Promise<void> {
    const state = await this.#readState();
    const { name, minSimilarity } = this.#embedder;
    if (state?.name !== name || state.dimensions === 0 || state.noise !== null || minSimilarity !== undefined) return;
    const noise = await measureNoise((texts, purpose) => this.#embed(state, texts, purpose)).catch(() => undefined);
    if (noise) await this.#store.commit({ run: (tx) => writeNoise(tx, name, noise) });
  }
}
