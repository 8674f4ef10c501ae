import type { MemoryRecord, Ruling } from "../../api/memories.js";
import { requireId } from "../../core/ids.js";
import { type Entry, fromRuns } from "../../ledger/entries.js";
import { plansIn } from "../../ledger/records.js";
import type { Reader } from "../../store/database.js";
import { readReviews } from "../../store/queries/reviews.js";

export const numberOf = ({ id }: { id: string }): number => requireId(id, "mem", "plan");

/** The memories and plans that a `review` entry decided. */
export const decidedBy = ({ change }: Pick<Entry, "change">): number[] => [
  ...fromRuns(change?.held),
  ...plansIn({ change }).map(({ id }) => id),
];

export const rulingIn = ({ index, actor, time, change }: Entry, id: string): Ruling => ({
  id,
  did: String(change?.hold),
  by: change?.by === "user" ? "its user" : actor,
  at: time,
  reason: (change?.reason as string | undefined) ?? null,
  entry: index,
});

const hasBeenDecided = ({ review }: MemoryRecord): boolean =>
  review !== null && review !== "pending" && review !== "observed" && review !== "provisional";

/** The latest decision on each of these items that is not waiting for one. */
export async function readRulings(reader: Reader, items: readonly MemoryRecord[]): Promise<Ruling[]> {
  const wanted = new Map(items.filter(hasBeenDecided).map((item) => [numberOf(item), item]));
  if (wanted.size === 0) return [];
  const rulings: Ruling[] = [];
  for await (const entry of readReviews(reader, Math.min(...[...wanted.values()].map((item) => item.entry)))) {
    for (const number of decidedBy(entry)) {
      const item = wanted.get(number);
      if (item) rulings.push(rulingIn(entry, item.id));
      wanted.delete(number);
    }
    if (wanted.size === 0) break;
  }
  return rulings;
}
