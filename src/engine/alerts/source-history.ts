import { groupBy } from "../../core/groups.js";
import type { Policy } from "../../core/policy.js";
import {
  addCounts,
  type CountsByScope,
  NO_COUNTS,
  type SourceCounts,
  type SourceHistory,
  type Split,
} from "../../core/refusal-jump.js";
import { DAY } from "../../core/time.js";
import { readSourceTallies, type SourceTally } from "../../store/queries/alerts.js";
import type { Store } from "../../store/store.js";

const MINUTE = 60_000;
const HISTORY_DAYS = 35;
/** How many days back a jump may have begun. */
const JUMP_DAYS = 7;
const SAMPLES_KEPT_FOR = 180 * MINUTE;
/** A result comes before the writes that it leads to. */
const LEAD = 10 * MINUTE;

const dayOf = (time: number): number => Math.floor(time / DAY);

function countsOf([, , kind, , detail, total]: SourceTally, policy: Policy): SourceCounts {
  if (kind === "result") return { ...NO_COUNTS, trusted: policy.trusted.has(detail) ? total : 0 };
  // These refusals follow from an incident, which has an alert of its own.
  if (detail === "revoked-source") return NO_COUNTS;
  // An import's decisions are in the other tallies too, and say nothing of how the source fares today.
  const decided = kind === "imported" ? -total : total;
  const isRefusal = kind === "imported" ? detail !== "" : kind !== "ALLOW";
  return { refused: isRefusal ? decided : 0, decided, trusted: 0 };
}

function sumBy<Key>(
  tallies: SourceTally[],
  keyOf: (tally: SourceTally) => Key,
  policy: Policy,
): Map<Key, SourceCounts> {
  const sums = new Map<Key, SourceCounts>();
  for (const tally of tallies)
    sums.set(keyOf(tally), addCounts(sums.get(keyOf(tally)) ?? NO_COUNTS, countsOf(tally, policy)));
  return sums;
}

const sourceOf = ([, , , source]: SourceTally): string => source;

const sinceDay = (tallies: SourceTally[], first: number, policy: Policy): CountsByScope =>
  sumBy(
    tallies.filter(([day]) => day >= first),
    ([, scope]) => scope,
    policy,
  );

/** The tallies of the day so far, by source. */
interface Sample {
  at: number;
  tallies: Map<string, SourceTally[]>;
}

/**
 * Writes are tallied by the day. What a tally has gained since an earlier look gives the last minutes, at no cost to a
 * write. It keeps a look for each of the last ten minutes, and one for each ten before.
 */
export class TallySamples {
  private samples: Sample[] = [];

  async take(store: Store): Promise<void> {
    const at = store.clock();
    const slotOf = (time: number): number => Math.floor(time / (10 * MINUTE));
    const recent = this.samples.filter((each) => each.at <= at && at - each.at < SAMPLES_KEPT_FOR);
    if (at - (recent.at(-1)?.at ?? -Infinity) < MINUTE) return;
    const tallies = groupBy(await readSourceTallies(store.reader, undefined, dayOf(at)), sourceOf);
    this.samples = [
      ...recent.filter((each, i) => at - each.at < 10 * MINUTE || slotOf(each.at) !== slotOf(recent[i - 1]?.at ?? 0)),
      { at, tallies },
    ];
  }

  splits(source: string, tallies: SourceTally[], policy: Policy): Split[] {
    return this.samples.map(({ at, tallies: sampled }) => {
      const then = sinceDay(sampled.get(source) ?? [], dayOf(at), policy);
      const after = sinceDay(tallies, dayOf(at), policy);
      for (const [scope, counts] of after) after.set(scope, addCounts(counts, then.get(scope) ?? NO_COUNTS, -1));
      return { since: at - LEAD, after };
    });
  }
}

export interface RefusedSource extends SourceHistory {
  source: string;
  isTool: boolean;
}

/** The sources that were refused today or yesterday. Without samples, a jump can only be dated to a midnight. */
export async function readRefusedSources(
  store: Store,
  scopes: readonly string[] | undefined,
  policy: Policy,
  samples?: TallySamples,
): Promise<RefusedSource[]> {
  const today = dayOf(store.clock());
  const all = await readSourceTallies(store.reader, scopes, today - HISTORY_DAYS, today - 1);
  return [...groupBy(all, sourceOf)].map(([source, tallies]) => {
    const midnights = Array.from({ length: JUMP_DAYS + 1 }, (_, back) => ({
      since: (today - back) * DAY,
      after: sinceDay(tallies, today - back, policy),
    }));
    return {
      source,
      isTool: tallies.some(([, , kind]) => kind === "result"),
      total: sinceDay(tallies, 0, policy),
      days: [...sumBy(tallies, ([day]) => day, policy)].sort(([a], [b]) => a - b).map(([, counts]) => counts),
      lately: midnights[1] as Split,
      splits: [...midnights, ...(samples?.splits(source, tallies, policy) ?? [])],
    };
  });
}
