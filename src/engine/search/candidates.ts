import { yieldToEventLoop } from "../../store/database.js";
import type { Match } from "../../store/queries/search.js";

/** How many of the best in a rough order are scored in full. */
const RERANKED = 50;
const MOST_AT_ONCE = 10_000;

/** Reads those of the ids that match, and may be returned. An id may be given twice. */
export type CandidateReader = (ids: number[]) => Promise<Match[]>;

/** What two memories share if they are shown as one. */
export const identityOf = ({ fact, digest }: { fact: number | null; digest: string | null }): string | number | null =>
  fact ?? digest;

function take(ids: Iterator<number>, count: number): number[] {
  const taken: number[] = [];
  for (let next = ids.next(); !next.done; next = ids.next()) if (taken.push(next.value) === count) break;
  return taken;
}

/** The candidates of one search. */
export class Candidates {
  /** Whether an order had more to give. */
  partial = false;
  /** By the memory, and by the one that it was found through. */
  readonly #matches = new Map<string, Match>();
  readonly #matched = new Set<number>();
  readonly #limit: number;
  readonly #identify: (match: Match) => unknown;

  constructor(limit: number, identify: (match: Match) => unknown) {
    this.#limit = limit;
    this.#identify = identify;
  }

  get matches(): Match[] {
    return [...this.#matches.values()];
  }

  async add(ids: readonly number[], read: CandidateReader): Promise<Match[]> {
    const unseen = ids.filter((id) => !this.#matched.has(id));
    const matches = unseen.length > 0 ? await read(unseen) : [];
    for (const match of matches) {
      this.#matches.set(`${match.id} ${match.matched_id}`, match);
      this.#matched.add(match.matched_id);
    }
    return matches;
  }

  /** Goes down these orders side by side, until they have given enough different memories to fill the limit. */
  async addBest(orders: readonly Iterator<number>[], read: CandidateReader): Promise<void> {
    const found = new Set(this.matches.map(this.#identify));
    for (let size = Math.max(RERANKED, 2 * this.#limit); ; size = Math.min(4 * size, MOST_AT_ONCE)) {
      const taken = orders.map((order) => take(order, size));
      for (const match of await this.add(([] as number[]).concat(...taken), read)) found.add(this.#identify(match));
      if (taken.every(({ length }) => length < size)) return;
      if (found.size >= this.#limit) break;
      await yieldToEventLoop();
    }
    this.partial = true;
  }
}
