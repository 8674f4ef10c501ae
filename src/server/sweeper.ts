import { setTimeout as sleep } from "node:timers/promises";

/** Runs `sweep` at the start and then after each pause, never two at once. Returns the way to stop. */
export function startSweeping(pause: number, sweep: () => Promise<void>): () => Promise<void> {
  const stop = new AbortController();
  const running = (async (): Promise<void> => {
    while (pause > 0 && !stop.signal.aborted) {
      await sweep();
      await sleep(pause, undefined, { signal: stop.signal }).catch(() => {});
    }
  })();
  return () => {
    stop.abort();
    return running;
  };
}
