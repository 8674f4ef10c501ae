import { inspect } from "node:util";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { CALLS } from "../../src/api/calls.js";
import { openEngine } from "../../src/engine/engine.js";
import { fakeClock, newStore, POLICY, STORES } from "../support/stores.js";
import { membersOf, mutated, ODD_NUMBERS, outcomeOf, runs, withMember } from "./mutations.js";
import { examples, SETUP } from "./requests.js";

/** Faults that a bad request must never be able to cause. */
const STORE_FAULTS = /^(store-|outcome-unknown|ledger-mismatch|busy)/;
/** Fields that hold something random, or name the kind of store. */
const OWN_TO_A_STORE =
  /^(store|token|digest|key|lease|note|verifierKey|root|oldRoot|proof|leaf|leafHash|shelf|unsigned|lastCheckpoint|warnings|scrubbed)$/;

function comparable(name, outcome) {
  if (/^(tokens\.|ledger\.entries)/.test(name)) return outcome.code;
  return JSON.stringify(outcome, (key, value) => (OWN_TO_A_STORE.test(key) ? undefined : value))?.replace(
    /(transcript-|alert_\w+","version":")[\w-]+/g,
    "its own",
  );
}

/** Makes each call on every store, and lists what went wrong. */
async function faultsOf(name, inputs) {
  const engines = await Promise.all(
    STORES.map((kind) => openEngine({ ...newStore(kind), policy: POLICY, clock: fakeClock() })),
  );
  onTestFinished(async () => void (await Promise.all(engines.map((engine) => engine.close()))));
  const calls = engines.map((engine) => engine.as());
  for (const [step, input] of SETUP) await Promise.all(calls.map((call) => call(step, input)));

  const faults: string[] = [];
  for (const input of inputs) {
    const outcomes = await Promise.all(
      calls.map((call) => outcomeOf(() => call(name, input)).catch((error) => ({ raw: String(error) }))),
    );
    const isBroken = outcomes.some(({ raw, code = "" }: any) => raw || STORE_FAULTS.test(code));
    const answers = outcomes.map((outcome) => (isBroken ? JSON.stringify(outcome) : comparable(name, outcome)));
    if (isBroken || new Set(answers).size > 1)
      faults.push(`${inspect(input, { depth: 5, maxStringLength: 40, maxArrayLength: 8 })}\n${answers.join("\n")}`);
  }
  for (const call of calls) expect((await call("ledger.verify", {})).problem).toBeNull();
  expect({}).not.toHaveProperty("polluted");
  return faults.slice(0, 3);
}

/** What a database or a plain object would choke on, in each field in turn. */
const fieldByField = (example) =>
  membersOf(example).flatMap(([path, member]) =>
    (typeof member === "string" ? ["a\0b", "a\ud800", "__proto__"] : typeof member === "number" ? ODD_NUMBERS : []).map(
      (odd) => withMember(example, path, odd),
    ),
  );

test.each(Object.keys(CALLS))("%s answers or refuses odd input alike on every store", async (name) => {
  const valid = examples[name];
  for (const example of valid) expect(CALLS[name].input.safeParse(example).error).toBeUndefined();
  const random = fc.sample(fc.oneof(...valid.map(mutated)), runs(10));
  expect(await faultsOf(name, [...valid.flatMap(fieldByField), ...random, ...valid])).toEqual([]);
});

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1));
const reads = many(1000, (i) => `acme/team-${i}/*`);
const ids = many(10_000, (i) => `mem_${i}`);
const conversation = { id: "wide", scope: "acme/sales", reads };

test.each([
  ["memories.recall", { scope: "acme/sales", reads, query: "Lisbon" }],
  ["conversation.recall", { conversation, query: "", key: "city" }],
  ["conversation.why", { conversation, text: "I live in Lisbon" }],
  ["mirrors.shelves", { scope: "acme/sales", reads }],
  ["incidents.open", { id: ids, reason: "many" }],
  ["memories.erase", { id: ids, reason: "many" }],
  ["review.reject", { ids, reason: "many" }],
  ["trust.pin", { scope: "acme", tools: many(10_000, (i) => ({ tool: `tool-${i}`, revision: "1" })) }],
])("%s stays within SQL's own limits at the longest list that it takes", async (name, input) => {
  expect(CALLS[name].input.safeParse(input).error).toBeUndefined();
  expect(await faultsOf(name, [input])).toEqual([]);
});
