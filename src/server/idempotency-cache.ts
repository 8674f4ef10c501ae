import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { HttpRefusal } from "./problems.js";

interface Kept {
  fingerprint: string;
  /** Absent once an erasure has taken it. */
  answer?: Promise<string>;
}

const KEPT_FOR = 5 * 60_000;
/** Sizes count the characters of an answer, and an allowance for its key and its entry. */
const CAPACITY = 4_000_000;
const OVERHEAD = 400;
/** A larger answer counts as this much, so that it is kept too, and does not push out all the others. */
const LARGEST_SIZE = CAPACITY / 4;

/** The answers to recent requests, by idempotency key. They stay in memory only: one may hold a token's secret. */
export class IdempotencyCache {
  /** Apart, so that nothing pushes out a request that still runs. */
  private readonly running = new Map<string, Kept>();
  private readonly answered = new LRUCache<string, Kept>({ maxSize: CAPACITY, ttl: KEPT_FOR, ttlAutopurge: true });

  /** A second request waits for the first one's answer. A failure is not kept, so its retry runs. */
  answer(key: string, request: string, run: () => Promise<string>, lost: () => Promise<string>): Promise<string> {
    const fingerprint = hash("sha256", request, "base64");
    const known = this.running.get(key) ?? this.answered.get(key);
    if (known?.fingerprint === fingerprint) return known.answer ?? lost();
    if (known)
      throw new HttpRefusal(422, "conflict", "This Idempotency-Key came with another request. Use a new key for each.");
    const answer = run();
    const kept = { fingerprint, answer };
    this.running.set(key, kept);
    answer.then(
      (text) => {
        this.running.delete(key);
        this.answered.set(key, kept, { size: Math.min(text.length + OVERHEAD, LARGEST_SIZE) });
      },
      () => this.running.delete(key),
    );
    return answer;
  }

  /** Drops every answer but that of one key, since any may quote what has just been erased. The keys stay. */
  blank(spared: string): void {
    for (const [key, kept] of [...this.running, ...this.answered]) if (key !== spared) kept.answer = undefined;
  }
}
