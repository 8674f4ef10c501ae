import { setTimeout as sleep } from "node:timers/promises";

/** Runs `task` at the start and then after each pause, never two at once, and not at all if the pause is 0. Returns the way to stop. */
export function repeat(pause: number, task: () => Promise<void>): () => Promise<void> {
  const stop = new AbortController();
  const running = (async (): Promise<void> => {
    while (pause > 0 && !stop.signal.aborted) {
      await task();
      await sleep(pause, undefined, { signal: stop.signal }).catch(() => {});
    }
  })();
  return () => {
    stop.abort();
    return running;
  };
}
