import { getHeapStatistics } from "node:v8";
import { LRUCache } from "lru-cache";
import { Context } from "../core/context.js";
import type { Reader } from "./database.js";
import { type ConversationState, readHistory, readHistoryPage, readShortHistories } from "./queries/conversations.js";
import { sql } from "./sql.js";
import type { ConversationRow } from "./tables.js";

/** In bytes. Long conversations have a budget of their own, so that neither kind evicts the other. */
const BUDGETS = { short: 64_000_000, long: Math.floor(getHeapStatistics().heap_size_limit / 4) };
/** A conversation that weighs more is long. */
const LONG = 3_000_000;
/** The milliseconds for which an unused long conversation is kept. */
const LONG_KEPT_FOR = 30 * 60_000;
const ABSENT_WEIGHT = 100;

/** The most characters that are indexed under the lock, and in one step outside it. */
const INDEXED_AT_ONCE = 250_000;
/** A conversation that is dropped this often while it catches up is then read under the lock, so that its calls end. */
const MAX_ATTEMPTS = 3;
const STALE = -1;

interface Slot {
  /** Absent when the store has no such conversation. */
  state: ConversationState | undefined;
  generation: number;
}

/** What is left to do for a conversation outside the lock. */
interface CatchUp {
  trusted: ReadonlySet<string>;
  isRead: boolean;
}

const weightOf = ({ state }: Slot): number => state?.context.weight ?? ABSENT_WEIGHT;

/** The conversations that this process has used lately, so that a write to one needs no read. */
export class ConversationCache {
  private readonly short: LRUCache<string, Slot>;
  private readonly long: LRUCache<string, Slot>;
  /** What the running commit uses is kept out of those two, so that it cannot be evicted. */
  private readonly inUse = new Map<string, Slot>();
  private readonly retired = new Set<string>();
  private readonly behind = new Map<string, CatchUp>();
  private readonly attempts = new Map<string, number>();
  private generation = 0;

  constructor(budgets = BUDGETS) {
    this.short = new LRUCache({ maxSize: budgets.short, sizeCalculation: weightOf });
    this.long = new LRUCache({
      maxSize: budgets.long,
      // One that is over the budget is kept by itself, or it would be read again at each of its writes.
      sizeCalculation: (slot) => Math.min(weightOf(slot), budgets.long),
      ttl: LONG_KEPT_FOR,
    });
  }

  /** Another process has written, so each conversation must catch up before its next use. */
  markStale(): void {
    this.generation++;
  }

  clear(): void {
    this.short.clear();
    this.long.clear();
    this.behind.clear();
    this.discard();
  }

  private take(digest: string): Slot | undefined {
    const idle = this.short.has(digest) ? this.short : this.long;
    const slot = idle.peek(digest);
    if (slot) {
      this.inUse.set(digest, slot);
      idle.delete(digest);
    }
    return this.inUse.get(digest);
  }

  get(digest: string): ConversationState | undefined {
    const slot = this.take(digest);
    if (slot?.generation !== this.generation) throw new Error("A conversation was used before it was loaded.");
    return slot.state;
  }

  set(digest: string, state: ConversationState | undefined): void {
    this.take(digest);
    this.inUse.set(digest, { state, generation: this.generation });
  }

  /** Returns the conversations that have much left to read. They stay stale. */
  private async refresh(reader: Reader, digests: readonly string[]): Promise<ConversationState[]> {
    const wanted = [...new Set(digests.filter((digest) => this.take(digest)?.generation !== this.generation))];
    if (wanted.length === 0) return [];
    const rows = await reader.all<ConversationRow>(sql`SELECT * FROM #conversation WHERE digest IN ${wanted}`);
    const found = new Map<string, ConversationState>();
    for (const row of rows) {
      const held = this.inUse.get(row.digest)?.state;
      found.set(row.digest, {
        row,
        context: held?.row.evidence_version === row.evidence_version ? held.context : new Context(),
      });
    }
    const unfinished = await readShortHistories(reader, [...found.values()]);
    for (const digest of wanted) this.set(digest, found.get(digest));
    for (const state of unfinished) this.inUse.set(state.row.digest, { state, generation: STALE });
    return unfinished;
  }

  /** Loads these conversations, however long that takes. */
  async load(reader: Reader, digests: readonly string[]): Promise<void> {
    for (const state of await this.refresh(reader, digests)) {
      await readHistory(reader, state);
      this.set(state.row.digest, state);
    }
  }

  /** Loads those that need little work. The others are behind, until `catchUp` has done it outside the lock. */
  async loadQuick(reader: Reader, digests: readonly string[], trusted: ReadonlySet<string>): Promise<void> {
    const wanted = [...new Set(digests)].filter((digest) => !this.behind.has(digest));
    await this.refresh(reader, wanted);
    for (const digest of wanted) {
      const { state, generation } = this.inUse.get(digest) as Slot;
      const isRead = generation !== STALE;
      const attempts = this.attempts.get(digest) ?? 0;
      if (attempts < MAX_ATTEMPTS && (!isRead || (state?.context.index.backlog ?? 0) > INDEXED_AT_ONCE)) {
        this.behind.set(digest, { trusted, isRead });
        this.attempts.set(digest, attempts + 1);
        continue;
      }
      this.attempts.delete(digest);
      if (!isRead) await this.load(reader, [digest]);
    }
  }

  readonly isBehind = (digest: string): boolean => this.behind.has(digest);

  /**
   * Does one short step for a conversation that is behind, between commits. Returns whether calls can go on.
   * It needs no snapshot: nodes are committed in order, and whatever changes an older one also changes the epoch or
   * the conversation's `evidence_version`, which the next commit compares.
   */
  async catchUp(reader: Reader): Promise<boolean> {
    const [next] = this.behind;
    if (!next) return true;
    const [digest, work] = next;
    this.behind.delete(digest);
    const state = this.take(digest)?.state;
    if (!state) return true;
    const { index } = state.context;
    try {
      if (work.isRead) index.indexSome(work.trusted, INDEXED_AT_ONCE);
      else work.isRead = (await readHistoryPage(reader, [state])).length === 0;
    } catch {
      // Its calls read it again under the lock, where a failure that lasts is theirs.
      this.discard();
      return true;
    }
    this.release();
    if (work.isRead && index.backlog === 0) return true;
    this.behind.set(digest, work);
    return false;
  }

  /** It is dropped once the commit is over. */
  retire(digest: string): void {
    this.take(digest);
    this.retired.add(digest);
  }

  /** The commit is over: what it used is weighed again, and may be evicted from here on. */
  release(): void {
    for (const [digest, slot] of this.inUse)
      if (!this.retired.has(digest)) (weightOf(slot) > LONG ? this.long : this.short).set(digest, slot);
    this.long.purgeStale();
    this.discard();
  }

  /** The commit was rolled back, so what it used may hold events that the store does not. */
  discard(): void {
    this.inUse.clear();
    this.retired.clear();
  }
}
