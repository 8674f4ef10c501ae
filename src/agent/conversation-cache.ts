import { LRUCache } from "lru-cache";

/** An erasure may come from any process, so no history is kept for long after its last use. */
const LIFETIME = { ttl: 3_600_000, ttlAutopurge: true, ttlResolution: 0 };
const EMPTY_WEIGHT = 4_000;

/** What a process knows of its conversations, within a budget of bytes. */
export class ConversationCache<Value extends { weight: number }> {
  /** No value counts as more, or the cache would drop it at once. */
  readonly largest: number;
  readonly #values: LRUCache<string, Value>;

  constructor(bytes: number) {
    this.largest = bytes / 2;
    this.#values = new LRUCache({ maxSize: bytes, ...LIFETIME });
  }

  /** The value of this key, weighed anew. */
  use(key: string, create: () => Value): Value {
    const value = this.#values.get(key) ?? create();
    // The cache weighs a value only when it is new to it.
    this.#values.delete(key);
    this.#values.set(key, value, { size: Math.min(EMPTY_WEIGHT + value.weight, this.largest) });
    return value;
  }

  /** For a value that has grown since `use`. One that has grown too large is dropped. */
  reweigh(key: string): void {
    const value = this.#values.peek(key);
    if (value && value.weight > this.largest) this.#values.delete(key);
    else if (value) this.use(key, () => value);
  }

  clear(): void {
    this.#values.clear();
  }
}
