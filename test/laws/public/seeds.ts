import { expect, test } from "vitest";
import { type Dice, dice } from "../dice.js";

// The tests in this folder judge by what the public API returns. They take nothing from the reference model.

/**
 * Plays a game once for each seed. It counts the cases that it meets, and each of `cases` must come up.
 * `CUSTODY_LAW_RUNS` sets the number of runs, and `CUSTODY_LAW_SEED` the first seed.
 */
export function forSeeds(
  title: string,
  { runs: usual, cases }: { runs: number; cases: string[] },
  play: (choices: Dice, met: (name: string) => void) => Promise<void>,
) {
  const runs = Number(process.env.CUSTODY_LAW_RUNS ?? usual);
  const first = Number(process.env.CUSTODY_LAW_SEED ?? 0);
  test(title, { timeout: 60_000 + runs * 5000 }, async () => {
    const seen = new Set<string>();
    for (let seed = first; seed < first + runs; seed++) {
      await play(dice(seed), (name) => seen.add(name)).catch((error) => {
        error.message += `\nCUSTODY_LAW_SEED=${seed} fails.`;
        throw error;
      });
    }
    if (runs >= usual) expect(cases.filter((name) => !seen.has(name))).toEqual([]);
  });
}

/** A word for each number, which no stemmer takes for another. */
export const marker = (number: number) => `zq${number}x`;
export const markersIn = (text: string): string[] => text.match(/zq\d+x/g) ?? [];
