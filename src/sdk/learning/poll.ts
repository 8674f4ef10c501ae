import type { Custody } from "../../api/custody.js";
import type { LearnInput } from "../../api/learning.js";
import { hasCode } from "../../core/errors.js";
import { repeat } from "../../platform/repeat.js";

const POLL_EVERY = 1000;
/** Leaves a client that has a learner the first chance, and lets quick messages share one call. */
const SETTLE_TIME = 2000;

/** Learns what any process queues, for as long as a server runs. Returns the way to stop. */
export const keepLearning = (
  custody: Custody,
  filter: LearnInput,
  onError: (error: unknown) => void,
): (() => Promise<void>) =>
  repeat(POLL_EVERY, async () => {
    await custody.learn({ ...filter, olderThan: SETTLE_TIME }).catch((error: unknown) => {
      if (!hasCode(error, "closed")) onError(error);
    });
  });
