import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../core/errors.js";
import { lockTimedOut, MAINTENANCE_WAIT } from "../database.js";
import { fileFailure } from "./errors.js";

export interface Wait {
  folder: string;
  /** Milliseconds. */
  timeout: number;
  /** While this holds, the time does not count, up to `MAINTENANCE_WAIT`. */
  isExcused?: () => boolean;
}

const ASK_EVERY = 100;

/**
 * Repeats an attempt that returns false or meets a lock.
 * SQLite's own busy handler sleeps, which would freeze the event loop, so waiting is done here.
 */
export async function retry({ folder, timeout, isExcused }: Wait, attempt: () => unknown): Promise<void> {
  const start = performance.now();
  let deadline = start + timeout;
  let asked = start;
  for (;;) {
    try {
      if ((await attempt()) !== false) return;
    } catch (error) {
      const failure = fileFailure(error, folder);
      if (!hasCode(failure, "busy")) throw failure;
    }
    const now = performance.now();
    if (now > Math.min(deadline, asked + ASK_EVERY)) {
      asked = now;
      if (now < start + MAINTENANCE_WAIT && isExcused?.()) deadline = now + Math.max(timeout, ASK_EVERY);
    }
    if (now > deadline) throw lockTimedOut(timeout);
    await sleep(1 + Math.random() * 3);
  }
}
