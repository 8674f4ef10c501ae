export const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
export const median = (values) => quantile(values, 0.5);

/** Milliseconds that the work took. */
export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * The median result of each side. They take turns, so that a slow moment of the machine falls on all alike.
 * Round 0 warms up, and is not counted.
 */
export async function takeTurns(rounds, ...sides) {
  const results = sides.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, side] of sides.entries()) {
      const result = await side(round);
      if (round > 0) results[index].push(result);
    }
  }
  return results.map(median);
}

export const perSecond = async (count, work) => (1000 * count) / (await time(work));

export const short = (value) => Number(value.toPrecision(3)).toLocaleString("en-US");

/** A row whose rate must be at least `target` times its baseline's. */
export const rateRow = (work, baseline, [ours, theirs], target) => ({
  work,
  baseline,
  figures: `${short(ours)}/s against ${short(theirs)}/s`,
  result: `${short(ours / theirs)}× the rate`,
  target: `at least ${target}×`,
  met: ours / theirs >= target,
});

/** A row whose time must be at most `target` times its baseline's. */
export const timeRow = (work, baseline, [ours, theirs], target) => ({
  work,
  baseline,
  figures: `${short(ours)} ms against ${short(theirs)} ms`,
  result: `${short(ours / theirs)}× the time`,
  target: `at most ${target}×`,
  met: ours / theirs <= target,
});

export const and = (row, figures, target, met) => ({
  ...row,
  figures: `${row.figures}; ${figures}`,
  target: `${row.target}, ${target}`,
  met: row.met && met,
});
