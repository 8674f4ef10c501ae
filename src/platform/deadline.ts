export const TIMED_OUT = Symbol("timed out");

/** It ends only the wait: the work goes on after a time-out. */
export async function withDeadline<T>(milliseconds: number, work: Promise<T>): Promise<T | typeof TIMED_OUT> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<typeof TIMED_OUT>((resolve) => {
    timer = setTimeout(resolve, milliseconds, TIMED_OUT);
  });
  return Promise.race([work, expiry]).finally(() => clearTimeout(timer));
}
