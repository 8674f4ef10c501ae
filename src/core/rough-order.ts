/** Ascending ids, each with the place of its score in a table. Few scores differ, so records are grouped, not sorted. */
interface Merged {
  ids: Float64Array;
  tiers: Int32Array;
}

/** Adds the records that hold one more term. `raise` gives the tier that it lifts a record to, from 0 for a new one. */
function merge(before: Merged, holders: readonly number[], raise: (tier: number) => number): Merged {
  const known = before.ids.length;
  const ids = new Float64Array(known + holders.length);
  const tiers = new Int32Array(ids.length);
  let size = 0;
  for (let old = 0, added = 0; old < known || added < holders.length; size++) {
    const oldId = old < known ? (before.ids[old] as number) : Infinity;
    const addedId = added < holders.length ? (holders[added] as number) : Infinity;
    const tier = oldId <= addedId ? (before.tiers[old++] as number) : 0;
    ids[size] = Math.min(oldId, addedId);
    tiers[size] = addedId <= oldId ? raise(tier) : tier;
    if (addedId <= oldId) added++;
  }
  return { ids: ids.subarray(0, size), tiers: tiers.subarray(0, size) };
}

/** Links the places of each tier, from its newest record to its oldest. A chain ends in -1. */
function chains(tiers: Int32Array, count: number): { newest: Int32Array; older: Int32Array } {
  const newest = new Int32Array(count).fill(-1);
  const older = new Int32Array(tiers.length);
  for (let place = 0; place < tiers.length; place++) {
    older[place] = newest[tiers[place] as number] as number;
    newest[tiers[place] as number] = place;
  }
  return { newest, older };
}

/**
 * Record ids in order of the summed rarity of the terms that they hold, the newest first among equals. Each list of
 * postings is ascending.
 */
export function* roughOrder(postings: readonly (readonly number[])[], weights: readonly number[]): Generator<number> {
  const scores = [0];
  const tierByScore = new Map<number, number>();
  const tierOf = (score: number): number => {
    if (!tierByScore.has(score)) tierByScore.set(score, scores.push(score) - 1);
    return tierByScore.get(score) as number;
  };
  const terms = postings.map((holders, term) => ({ holders, weight: weights[term] as number }));
  let merged: Merged = { ids: new Float64Array(), tiers: new Int32Array() };
  // The shortest first, so that a long list is copied least often.
  for (const { holders, weight } of terms.sort((a, b) => a.holders.length - b.holders.length)) {
    const raised = new Int32Array(scores.length);
    merged = merge(merged, holders, (tier) => (raised[tier] ||= tierOf((scores[tier] as number) + weight)));
  }

  const { newest, older } = chains(merged.tiers, scores.length);
  for (const [, tier] of [...tierByScore].sort((a, b) => b[0] - a[0]))
    for (let place = newest[tier] as number; place >= 0; place = older[place] as number)
      yield merged.ids[place] as number;
}
