/** Seeded choices. */
export function dice(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const below = (count: number) => Math.floor(next() * count);
  const pick = <T>(items: readonly T[]): T => items[below(items.length)];
  return {
    below,
    pick,
    chance: (odds: number) => next() < odds,
    /** These fields, or none. */
    maybe: <T extends object>(odds: number, fields: T): Partial<T> => (next() < odds ? fields : {}),
    weighted: (weights: Record<string, number>) =>
      pick(Object.entries(weights).flatMap(([name, weight]) => Array<string>(weight).fill(name))),
  };
}

export type Dice = ReturnType<typeof dice>;
