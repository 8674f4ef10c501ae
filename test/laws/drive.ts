import { expect } from "vitest";
import type { Trace } from "./generate.js";
import { applies, type Command, snapshot, step } from "./model/step.js";
import { staleEvidence } from "./model/upkeep.js";
import { fold, World } from "./model/world.js";
import { type Deployment, Product } from "./product.js";

export type Deploy = (policy: any, clock: () => number) => Deployment | Promise<Deployment>;

/** What a law is shown after each command. `answer` and `records` are the product's own. */
export interface Moment {
  world: World;
  command: Command;
  answer: any;
  records: any[];
}

function compareHits(hits: any[], { hits: allowed, required }) {
  const texts = hits.map((hit) => fold(hit.content));
  expect(texts, "every match is shown").toEqual(expect.arrayContaining(required));
  const modelled = (hit) => allowed.find(({ shown }) => shown.id === hit.id);
  const hasRival = (hit) => hits.some((other) => modelled(hit)?.rivals.includes(other.id));
  for (const hit of hits) {
    const expected = modelled(hit);
    expect(hit).toEqual(expected?.shown);
    // A text comes twice only where it is also one of the values under a key, which are shown together.
    const twins = hits.filter((other) => other !== hit && fold(other.content) === fold(hit.content));
    for (const twin of twins) {
      expect(expected.rivals, "one key shows each text once").not.toContain(twin.id);
      expect(hasRival(hit) || hasRival(twin), "each text is shown once").toBe(true);
    }
    if (expected.comesWith) expect(texts, "an outdated value comes with the newest").toContain(expected.comesWith);
  }
}

/** Runs a trace on the model and on the product, and throws at the first difference or broken law. */
export async function drive(deploy: Deploy, { policy, commands }: Trace, law: (moment: Moment) => void) {
  const world = new World(policy);
  let now = world.now;
  const product = new Product(await deploy(policy, () => now));
  const both = async (command: Command) => {
    now = command.now;
    const answer = await product.run(command);
    const searches = command.do === "recall" || command.do === "search";
    const expected = step(world, command, searches ? answer.map(({ id }) => id) : undefined);
    const stored = await product.snapshot(command);
    law({ world, command, answer, records: stored.records });
    if (searches) compareHits(answer, expected);
    else expect(answer, `the answer to ${command.label}`).toEqual(expected);
    expect(stored, `the store after ${command.label}`).toEqual(snapshot(world));
  };
  try {
    for (const command of commands) {
      if (applies(world, command)) await both(command);
      // Writers drop stale evidence at a moment of their own choosing, so leave them none.
      if (staleEvidence(world).length > 0) await both({ do: "sweep", label: "sweep", now, handle: command.handle });
    }
    expect(await (await product.handle(0)).verify()).toMatchObject({ ok: true, problem: null });
  } finally {
    await product.close();
  }
}

const SHRINK_FOR = 10_000;

/** Takes commands out of a failing trace for as long as it still fails. */
export async function shrink(trace: Trace, error: Error, run: (trace: Trace) => Promise<void>) {
  const deadline = Date.now() + SHRINK_FOR;
  let smallest = { trace, error };
  for (const size of [32, 16, 8, 4, 2, 1, 1]) {
    for (let end = smallest.trace.commands.length; end > 0 && Date.now() < deadline; end -= size) {
      // A sweep that follows a leap in time stays, as the model expires nothing without one.
      const kept = smallest.trace.commands.filter(({ days }, index) => days || index < end - size || index >= end);
      const smaller = { ...trace, commands: kept };
      await run(smaller).catch((error) => {
        smallest = { trace: smaller, error };
      });
    }
  }
  return smallest;
}
