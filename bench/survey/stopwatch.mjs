import { median } from "../timing.mjs";

/** Times work by a clock that gives milliseconds. */
export function stopwatch(now = () => performance.now()) {
  async function once(work) {
    const start = now();
    await work();
    return now() - start;
  }
  /** The median time of some runs of the work, which is told which run it is. */
  async function typical(count, work) {
    const times = [];
    for (let run = 0; run < count; run++) times.push(await once(() => work(run)));
    return median(times);
  }
  return { once, typical };
}

export const { once, typical } = stopwatch();

/** A call that was refused, or found nothing, would be quick and mean nothing. */
export async function checked(pending, holds) {
  const result = await pending;
  if (!holds(result))
    throw new Error(`A timed call failed the check ${holds}: ${JSON.stringify(result)?.slice(0, 500)}`);
  return result;
}

export const someFound = (pending) => checked(pending, (found) => (found.items ?? found).length > 0);

export async function drain(items) {
  let count = 0;
  for await (const _ of items) count++;
  return count;
}
