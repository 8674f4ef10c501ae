// The scripted models of the kill test. Each call takes a moment, so that a kill can land inside it.
import { setTimeout as sleep } from "node:timers/promises";

export const factOf = (message) => `The user said: ${message}`;

/** Gives one fact for each message and calls none a repeat, so a message that is learnt twice has two. */
export const learner = {
  async extract({ messages }) {
    await sleep(2);
    const fresh = messages.filter((message) => message.fresh);
    return { facts: fresh.map(({ text }) => ({ content: factOf(text), quotes: [text] })) };
  },
  compare: async () => ({}),
};

export const embedder = {
  name: "digits",
  minSimilarity: 0.5,
  async embed(texts) {
    await sleep(10);
    return texts.map((text) => [1, ...[..."0123456789"].map((digit) => Number(text.includes(digit)))]);
  },
};

/** A clock that is this many hours ahead, to outlast the lease of a writer that was killed. */
export const hoursAhead = (hours) => () => Date.now() + hours * 3_600_000;
