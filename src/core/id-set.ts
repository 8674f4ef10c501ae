/** Whether an ascending list holds an id. */
export function holdsId(ids: ArrayLike<number>, id: number): boolean {
  let low = 0;
  for (let high = ids.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((ids[middle] as number) < id) low = middle + 1;
    else high = middle;
  }
  return ids[low] === id;
}

export type IdSet = Pick<ReadonlySet<number>, "has" | "size">;

/** For thousands of distinct ids that serve one call: sorting them takes a fraction of filling a `Set`. */
export function idSet(ids: readonly number[]): IdSet {
  const sorted = new Float64Array(ids).sort();
  return { size: sorted.length, has: (id) => holdsId(sorted, id) };
}
