import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { newStore, STORES } from "../support/stores.js";
import { expectSound, listed, startProcess, using } from "./support.js";

const RUNS = Number(process.env.CUSTODY_CRASH_RUNS ?? 5);
const SEED = Number(process.env.CUSTODY_CRASH_SEED ?? 1);
/** A new store now and then keeps each check cheap, and lets a kill land in the first open. */
const RUNS_PER_STORE = 10;

test.each(STORES)(
  `${RUNS} kills of a writer lose no acknowledged write on %s`,
  async (kind) => {
    const delays = fc.sample(fc.noBias(fc.integer({ min: 0, max: 150 })), { seed: SEED, numRuns: RUNS });
    let [options, acknowledged, total] = [newStore(kind), new Map(), 0];
    let next = startProcess();
    for (const [index, delay] of delays.entries()) {
      const { child, run } = await next;
      const first = index % RUNS_PER_STORE === 0;
      if (first) [options, acknowledged] = [newStore(kind), new Map()];
      const writing = run("writeUntilKilled", options, `run-${index}`).catch((error) => error.message);
      if (!first) await Promise.race([once(child.stdout!, "readable"), writing]);
      const output = text(child.stdout!);
      await sleep(delay);
      child.kill("SIGKILL");
      if (index + 1 < RUNS) next = startProcess();
      expect(await writing).toBe("The member has exited.");
      for (const line of (await output).split("\n").slice(0, -1)) {
        acknowledged.set(...(JSON.parse(line) as [string, string]));
        total++;
      }

      await using(options, async (custody) => {
        await expectSound(custody);
        const stored = new Map((await listed(custody)).map(({ id, content }) => [id, content]));
        const lost = [...acknowledged].filter(([id, content]) => stored.get(id) !== content);
        expect(lost, `run ${index}`).toEqual([]);
      });
    }
    expect(total).toBeGreaterThan(RUNS / 2);
    console.log(`${kind}: ${RUNS} kills, ${total} acknowledged writes, none lost`);
  },
  60_000 + RUNS * 10_000,
);
