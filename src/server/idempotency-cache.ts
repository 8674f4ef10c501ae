import { hash } from "node:crypto";
import { HttpRefusal } from "./problems.js";

interface Kept {
  fingerprint: string;
  /** Absent once an erasure has taken it. */
  answer?: Promise<string>;
}

const GENERATION_TIME = 5 * 60_000;
const GENERATION_SIZE = 4_000_000;
const OVERHEAD = 400;

/** The answers to recent requests, by idempotency key. They stay in memory only: one may hold a token's secret. */
export class IdempotencyCache {
  private recent = new Map<string, Kept>();
  private older = new Map<string, Kept>();
  private size = 0;
  private since = performance.now();

  /** A second request waits for the first one's answer. A failure is not kept, so its retry runs. */
  answer(key: string, request: string, run: () => Promise<string>, lost: () => Promise<string>): Promise<string> {
    this.age();
    const fingerprint = hash("sha256", request, "base64");
    const known = this.recent.get(key) ?? this.older.get(key);
    if (known?.fingerprint === fingerprint) return known.answer ?? lost();
    if (known)
      throw new HttpRefusal(422, "conflict", "This Idempotency-Key came with another request. Use a new key for each.");
    const generation = this.recent;
    const answer = run();
    generation.set(key, { fingerprint, answer });
    answer.then(
      (text) => (this.size += text.length + OVERHEAD),
      () => generation.delete(key),
    );
    return answer;
  }

  /** Drops every answer but that of one key, since any may quote what has just been erased. The keys stay. */
  blank(spared: string): void {
    for (const generation of [this.recent, this.older])
      for (const [key, kept] of generation) if (key !== spared) kept.answer = undefined;
  }

  private age(): void {
    const elapsed = performance.now() - this.since;
    if (elapsed < GENERATION_TIME && this.size < GENERATION_SIZE) return;
    this.older = elapsed < 2 * GENERATION_TIME ? this.recent : new Map();
    this.recent = new Map();
    this.size = 0;
    this.since += elapsed;
  }
}
