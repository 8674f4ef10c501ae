import { LRUCache } from "lru-cache";
import { EMBEDDING_LIMITS } from "../../api/embeddings.js";
import { dot, lengthOf, type Similar } from "../../core/vectors.js";
import { type Reader, yieldToEventLoop } from "../../store/database.js";
import { readVectorPartitions, readVectorsAfter, type VectorPartition } from "../../store/queries/vectors.js";
import type { Query } from "../../store/sql.js";
import type { EmbedderRow } from "../../store/vector-tables.js";

const PAGE = 2000;
/** After about so many vectors a scan lets other requests run. */
const BLOCK_SIZE = 4096;
/** What a vector's id, part and length take. */
const ENTRY_BYTES = 24;

/** Vectors side by side in one array, which is what makes a scan fast. */
class Block {
  values = new Int8Array(0);
  readonly ids: number[] = [];
  readonly parts: number[] = [];
  readonly lengths: number[] = [];

  add(id: number, part: number, vector: Int8Array): void {
    const start = this.ids.length * vector.length;
    if (start === this.values.length) {
      const grown = new Int8Array(Math.max(vector.length, 2 * start));
      grown.set(this.values);
      this.values = grown;
    }
    this.values.set(vector, start);
    this.ids.push(id);
    this.parts.push(part);
    this.lengths.push(lengthOf(vector));
  }

  get isFull(): boolean {
    return this.ids.length === BLOCK_SIZE;
  }

  scan(query: Int8Array, floor: number, found: Map<number, Similar>): void {
    const { values, ids, parts, lengths } = this;
    const queryLength = lengthOf(query);
    for (let i = 0; i < ids.length; i++) {
      const similarity = dot(query, values, i * query.length) / (queryLength * (lengths[i] as number));
      const id = ids[i] as number;
      if (similarity > floor && similarity > (found.get(id)?.similarity ?? floor))
        found.set(id, { similarity, part: parts[i] as number });
    }
  }
}

/** One partition's vectors, up to a serial. */
class PartitionVectors {
  readonly blocks: Block[] = [];
  count = 0;
  #serial: number;
  #loading: Promise<void> = Promise.resolve();
  readonly #embedder: EmbedderRow;

  constructor(embedder: EmbedderRow) {
    this.#embedder = embedder;
    this.#serial = embedder.base_serial;
  }

  get bytes(): number {
    return this.blocks.reduce((sum, { values }) => sum + values.length, (this.count + 1) * ENTRY_BYTES);
  }

  isBehind({ serial }: VectorPartition): boolean {
    return (serial ?? 0) > this.#serial;
  }

  /** One at a time, or two recalls would each add the same rows. */
  catchUp(reader: Reader, partition: VectorPartition): Promise<void> {
    const load = (): Promise<void> => this.#load(reader, partition);
    this.#loading = this.#loading.then(load, load);
    return this.#loading;
  }

  async #load(reader: Reader, partition: VectorPartition): Promise<void> {
    while (this.isBehind(partition)) {
      const rows = await readVectorsAfter(reader, partition, this.#embedder, this.#serial, PAGE);
      for (const [id, serial, data] of rows) {
        this.#add(id, Buffer.from(data, "base64"));
        this.#serial = serial;
      }
      if (rows.length < PAGE) return;
      await yieldToEventLoop();
    }
  }

  #add(id: number, bytes: Buffer): void {
    const { dimensions } = this.#embedder;
    for (let part = 0; (part + 1) * dimensions <= bytes.length; part++) {
      if (this.blocks.at(-1)?.isFull ?? true) this.blocks.push(new Block());
      this.blocks.at(-1)?.add(id, part, new Int8Array(bytes.buffer, bytes.byteOffset + part * dimensions, dimensions));
      this.count++;
    }
  }
}

/** The vectors of the partitions that were searched lately. A search is exact: it compares the query with each. */
export class VectorCache {
  readonly #partitions = new LRUCache<string, PartitionVectors>({ maxSize: EMBEDDING_LIMITS.cacheBytes });
  #version = "";

  clear(): void {
    this.#partitions.clear();
  }

  async #read(reader: Reader, embedder: EmbedderRow, partitions: Query): Promise<PartitionVectors[]> {
    const version = `${embedder.base_serial} ${embedder.removals}`;
    if (version !== this.#version) this.clear();
    this.#version = version;
    const read: PartitionVectors[] = [];
    for (const partition of await readVectorPartitions(reader, partitions)) {
      const key = `${version}\n${partition.scope}\n${partition.owner}`;
      const vectors = this.#partitions.get(key) ?? new PartitionVectors(embedder);
      if (vectors.isBehind(partition)) {
        this.#partitions.set(key, vectors, { size: vectors.bytes });
        await vectors.catchUp(reader, partition);
        // The cache takes a new size only with a new entry.
        this.#partitions.delete(key);
        this.#partitions.set(key, vectors, { size: vectors.bytes });
      }
      read.push(vectors);
    }
    return read;
  }

  /** The memories that are nearer to the query than the floor for so many vectors. */
  async search(
    reader: Reader,
    embedder: EmbedderRow,
    partitions: Query,
    query: Int8Array,
    floorFor: (vectors: number) => number,
  ): Promise<{ found: Map<number, Similar>; floor: number; compared: number }> {
    const read = await this.#read(reader, embedder, partitions);
    const compared = read.reduce((sum, { count }) => sum + count, 0);
    const floor = floorFor(compared);
    const found = new Map<number, Similar>();
    let scanned = 0;
    for (const block of read.flatMap(({ blocks }) => blocks)) {
      if (scanned >= BLOCK_SIZE) {
        scanned = 0;
        await yieldToEventLoop();
      }
      block.scan(query, floor, found);
      scanned += block.ids.length;
    }
    return { found, floor, compared };
  }
}
