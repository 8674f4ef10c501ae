import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { newStore, STORES, tamper } from "../support/stores.js";
import { embedder, factOf, hoursAhead, learner } from "./models.mjs";
import { expectSound, listed, startProcess, using } from "./support.js";

const RUNS = Number(process.env.CUSTODY_CRASH_RUNS ?? 5);
const SEED = Number(process.env.CUSTODY_CRASH_SEED ?? 1);
/** A new store now and then keeps each check cheap, and lets a kill land in the first open. */
const RUNS_PER_STORE = 10;

const rowsIn = async (options, from) => Number((await tamper(options, `SELECT COUNT(*) AS n FROM ${from}`))[0].n);

/** The next process must finish what the writer left: one fact for each message, and a vector for each memory. */
async function expectCaughtUp(custody, options, acknowledged: string[]) {
  await custody.learn();
  await custody.sweep();
  const messages = await rowsIn(options, "node WHERE kind = 'user'");
  const memories = await listed(custody, { status: "any" });
  const facts = memories.filter(({ origin }) => origin === "MODEL").map(({ content }) => content);
  const distinct = new Set(facts);
  expect([facts.length, distinct.size]).toEqual([messages, messages]);
  expect(acknowledged.filter((message) => !distinct.has(factOf(message)))).toEqual([]);
  const { learning, embeddings } = await custody.status();
  expect(learning).toMatchObject({ pending: 0, missed: 0, learnt: messages });
  expect(embeddings.pending).toBe(0);
  expect(await rowsIn(options, "vector WHERE data IS NOT NULL")).toBe(memories.length);
  await expectSound(custody);
}

test.each(STORES)(
  `${RUNS} kills of a writer lose no acknowledged write, fact or vector on %s`,
  async (kind) => {
    const delays = fc.sample(fc.noBias(fc.integer({ min: 0, max: 150 })), { seed: SEED, numRuns: RUNS });
    let [options, acknowledged, total] = [newStore(kind), new Map(), 0];
    const interrupted = { learning: 0, embedding: 0 };
    let next = startProcess();
    for (const [index, delay] of delays.entries()) {
      const { child, run } = await next;
      const first = index % RUNS_PER_STORE === 0;
      if (first) [options, acknowledged] = [newStore(kind), new Map()];
      const hours = 2 * (index % RUNS_PER_STORE);
      const writing = run("writeUntilKilled", options, `run-${index}`, hours).catch((error) => error.message);
      const output = text(child.stdout!);
      if (!first) await run("untilLearntAndEmbedded");
      await sleep(delay);
      child.kill("SIGKILL");
      if (index + 1 < RUNS) next = startProcess();
      expect(await writing).toBe("The member has exited.");
      for (const line of (await output).split("\n").slice(0, -1)) {
        acknowledged.set(...(JSON.parse(line) as [string, string]));
        total++;
      }

      await using({ ...options, clock: hoursAhead(hours) }, async (custody) => {
        await expectSound(custody);
        const stored = new Map((await listed(custody)).map(({ id, content }) => [id, content]));
        const lost = [...acknowledged].filter(([id, content]) => stored.get(id) !== content);
        expect(lost, `run ${index}`).toEqual([]);
        if (await rowsIn(options, "learning_lease")) interrupted.learning++;
        if ((await custody.status()).embeddings?.pending) interrupted.embedding++;
      });
      await using({ ...options, learner, embedder, clock: hoursAhead(hours + 1) }, (custody) =>
        expectCaughtUp(custody, options, [...acknowledged.values()]),
      );
    }
    expect(total).toBeGreaterThan(RUNS / 2);
    expect(Math.min(interrupted.learning, interrupted.embedding)).toBeGreaterThan(0);
    console.log(
      `${kind}: ${RUNS} kills, ${interrupted.learning} inside a learner's batch and ${interrupted.embedding} with ` +
        `memories still to embed; ${total} acknowledged writes, none lost`,
    );
  },
  60_000 + RUNS * 10_000,
);
