import { LRUCache } from "lru-cache";
import { Context } from "../core/context.js";
import type { Reader } from "./database.js";
import { type ConversationState, readHistory } from "./queries/conversations.js";
import { sql } from "./sql.js";
import type { ConversationRow } from "./tables.js";

const BUDGET = 48_000_000;
/** A larger conversation counts as this much, or it would be read again under the lock at each of its writes. */
const HEAVIEST = 0.75 * BUDGET;
const ABSENT_WEIGHT = 100;

interface Slot {
  /** Absent when the store has no such conversation. */
  state: ConversationState | undefined;
  generation: number;
}

/** The conversations that this process has used lately, so that a write to one needs no read. */
export class ConversationCache {
  private readonly idle = new LRUCache<string, Slot>({
    maxSize: BUDGET,
    sizeCalculation: ({ state }) => Math.min(state?.context.weight ?? ABSENT_WEIGHT, HEAVIEST),
  });
  /** What the running commit uses is kept out of `idle`, so that it cannot be evicted. */
  private readonly inUse = new Map<string, Slot>();
  private readonly retired = new Set<string>();
  private generation = 0;

  /** Another process has written, so each conversation must catch up before its next use. */
  markStale(): void {
    this.generation++;
  }

  clear(): void {
    this.idle.clear();
    this.inUse.clear();
    this.retired.clear();
  }

  private take(digest: string): Slot | undefined {
    const slot = this.idle.peek(digest);
    if (slot) {
      this.inUse.set(digest, slot);
      this.idle.delete(digest);
    }
    return this.inUse.get(digest);
  }

  get(digest: string): ConversationState | undefined {
    const slot = this.take(digest);
    if (slot?.generation !== this.generation) throw new Error("A conversation was used before it was loaded.");
    return slot.state;
  }

  set(digest: string, state: ConversationState | undefined): void {
    this.idle.delete(digest);
    this.inUse.set(digest, { state, generation: this.generation });
  }

  async load(reader: Reader, digests: readonly string[]): Promise<void> {
    const wanted = [...new Set(digests.filter((digest) => this.take(digest)?.generation !== this.generation))];
    if (wanted.length === 0) return;
    const rows = await reader.all<ConversationRow>(sql`SELECT * FROM #conversation WHERE digest IN ${wanted}`);
    const found = new Map<string, ConversationState>();
    for (const row of rows) {
      const held = this.inUse.get(row.digest)?.state;
      found.set(row.digest, {
        row,
        context: held?.row.evidence_version === row.evidence_version ? held.context : new Context(),
      });
    }
    const warm = [...found.values()].filter(({ context }) => context.lastNode > 0);
    const cold = [...found.values()].filter(({ context }) => context.lastNode === 0);
    await readHistory(reader, warm);
    await readHistory(reader, cold);
    for (const digest of wanted) this.set(digest, found.get(digest));
  }

  /** It is dropped once the commit is over. */
  retire(digest: string): void {
    this.take(digest);
    this.retired.add(digest);
  }

  /** The commit is over: what it used is weighed again, and may be evicted from here on. */
  release(): void {
    for (const [digest, slot] of this.inUse) if (!this.retired.has(digest)) this.idle.set(digest, slot);
    this.inUse.clear();
    this.retired.clear();
  }
}
