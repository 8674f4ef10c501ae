export type IdSet = Pick<ReadonlySet<number>, "has" | "size">;

/** For thousands of distinct ids that serve one call: a bit for each id in their range is far faster than a `Set`. */
export function idSet(ids: readonly number[]): IdSet {
  const least = ids.reduce((a, b) => Math.min(a, b), ids[0] ?? 0);
  const most = ids.reduce((a, b) => Math.max(a, b), least);
  const bits = new Uint8Array(((most - least) >>> 3) + 1);
  const byteOf = (id: number): number => (id - least) >>> 3;
  const bitOf = (id: number): number => 1 << ((id - least) & 7);
  for (const id of ids) bits[byteOf(id)] = (bits[byteOf(id)] as number) | bitOf(id);
  return {
    size: ids.length,
    has: (id) => id >= least && id <= most && ((bits[byteOf(id)] as number) & bitOf(id)) !== 0,
  };
}
