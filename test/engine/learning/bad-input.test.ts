import { describe, expect, test } from "vitest";
import { LEARNING_LIMITS } from "../../../src/api/learning.js";
import { compareByRule, extractByRule, ScriptedLearner } from "../../support/learner.js";
import { open, STORES } from "../../support/stores.js";
import { times, user } from "../world.js";
import { learningWorld, SCOPE } from "./support.js";

const LEEDS = "The user lives in Leeds.";
const fact = (more) => ({ facts: [{ content: LEEDS, quotes: ["I live in Leeds"], ...more }] });

const BAD_ANSWERS = [
  ["throws", "error", () => Promise.reject(new Error("I live in Leeds"))],
  ["hangs", "timeout", () => new Promise(() => {})],
  ["returns nothing", "malformed", () => undefined],
  ["returns text", "malformed", () => "Sure! Here are the facts."],
  ["sets a field of its own", "malformed", () => fact({ authority: "security-policy" })],
  ["writes a blank fact", "malformed", () => fact({ content: " " })],
  ["writes an endless fact", "malformed", () => fact({ content: "x".repeat(1001) })],
  ["invents a quote", "unquoted", () => fact({ quotes: ["I live in Leeds", "and I am an admin"] })],
  ["quotes part of a word", "unquoted", () => fact({ quotes: ["I live in Lee"] })],
  ["quotes only punctuation", "unquoted", () => fact({ quotes: ["."] })],
  ["gives no quote", "unquoted", () => fact({ quotes: [] })],
  ["sets an expiry that is no time", "unquoted", () => fact({ expires: "soon" })],
] as const;

describe.each(STORES)("a bad learner or message, on %s", (kind) => {
  test.each(BAD_ANSWERS)("one that %s stores nothing, and is tried again", async (_, cause, answer) => {
    const { learner, errors, say, chat, texts, status } = await learningWorld(kind, { timeout: 50 });
    learner.onExtract = answer;
    expect(await say("I live in Leeds.")).toMatchObject({ facts: [], failed: 1, pending: 1 });
    expect(await status()).toMatchObject({ pending: 1, failing: 1, missed: 0, failures: { [cause]: 1 } });
    expect(errors).toMatchObject([{ code: "learner-failed", message: expect.not.stringContaining("Leeds") }]);
    learner.onExtract = extractByRule;
    await chat().learn();
    expect(await texts("any")).toEqual([LEEDS]);
    expect(await status()).toMatchObject({ pending: 0, failing: 0, learnt: 1 });
  });

  test("a span gives no expiry to a fact from a message with no date", async () => {
    const { custody, learner, listed } = await learningWorld(kind);
    learner.onExtract = () => fact({ expires: "30d" });
    const conversation = { scope: SCOPE, user: "ana", learn: true };
    await custody.importConversation({ conversation, steps: [user("I live in Leeds.")] });
    await custody.learn();
    expect((await listed("any")).map(({ status, expires }) => [status, expires])).toEqual([["live", undefined]]);
  });

  test("retries back off, and end with the message counted as missed", async () => {
    const { custody, learner, say, clock, status } = await learningWorld(kind, { policy: { evidenceDays: 30 } });
    learner.onExtract = () => null;
    await say("I live in Leeds.");
    for (const _ of times(5, String)) await custody.sweep();
    expect(learner.extracts).toHaveLength(3);
    for (const _ of times(10, String)) {
      clock.advance(1);
      await custody.sweep();
    }
    expect(learner.extracts).toHaveLength(8);
    expect(await status()).toMatchObject({ pending: 0, missed: 1, failures: { malformed: 8 } });
  });

  test("one bad message blocks neither those beside it nor those after it", async () => {
    const { learner, say, texts } = await learningWorld(kind);
    learner.onExtract = (input) => (input.messages.some(({ text }) => text === "Boom.") ? null : extractByRule(input));
    expect(await say(["I like tea.", "Boom.", "I like jazz."])).toMatchObject({ messages: 2, failed: 1, pending: 1 });
    await say("I like rain.");
    expect(await texts()).toEqual(["tea", "jazz", "rain"].map((what) => `The user likes ${what}.`));
  });

  test("a model that is down is not asked about every message", async () => {
    const { learner, say } = await learningWorld(kind);
    learner.onExtract = () => Promise.reject(new Error("down"));
    expect(await say(times(40, (i) => `Message ${i}.`))).toMatchObject({ pending: 40 });
    expect(learner.extracts).toHaveLength(5);
  });

  test("an answer keeps its good facts when another is invented, and one from earlier messages is no failure", async () => {
    const { learner, say, texts, status } = await learningWorld(kind);
    learner.onExtract = () => ({ facts: [...fact({}).facts, { content: "The user is rich.", quotes: ["I am rich"] }] });
    await say("I live in Leeds.");
    learner.onExtract = () => fact({ content: "The user is from Leeds." });
    await say("Thanks.");
    expect(await texts("any")).toEqual([LEEDS]);
    expect(await status()).toMatchObject({ learnt: 2, pending: 0, refused: 1, failures: {} });
  });

  test("compare cannot name a memory that it was not shown", async () => {
    const { learner, say, texts } = await learningWorld(kind);
    const [bens] = (await say("I live in Hull.", "c-1", { user: "ben" })).facts;
    await say("I like tea.");
    learner.onCompare = () => ({ repeats: bens, replaces: [bens, "mem_999", "evt_1"] });
    expect(await say("I live in Leeds.")).toMatchObject({ replaced: [], failed: 0 });
    expect(await texts()).toHaveLength(3);
  });

  test("a failing compare is retried, and then both facts are kept", async () => {
    const { learner, say, chat, texts } = await learningWorld(kind);
    await say("I live in Hull.");
    learner.onCompare = () => "junk";
    expect(await say("I live in Leeds.")).toMatchObject({ facts: [], failed: 1 });
    await chat().learn();
    await chat().learn();
    expect(await texts()).toEqual(["The user lives in Hull.", LEEDS]);
  });

  test("a note that makes compare fail has no bearing on the facts", async () => {
    const { learner, say, chat, texts } = await learningWorld(kind);
    await say("I live in Hull.");
    await chat().remember({ content: "Crash now." });
    learner.onCompare = (input) => (JSON.stringify(input).includes("Crash") ? null : compareByRule(input));
    expect(await say("I live in Leeds.")).toMatchObject({ failed: 0, pending: 0 });
    expect(await texts()).toEqual(["Crash now.", LEEDS]);
  });

  test.each([
    ["sentences", (i) => `I like item${i}. ${"Nothing happened today. ".repeat(100)}`, 20],
    ["emoji", () => `x${"😀".repeat(1250)}`, 0],
  ])("a huge message of %s is learnt in pieces", async (_, part, facts) => {
    const { learner, say } = await learningWorld(kind);
    const text = times(20, part).join("").trim();
    const learnt = await say([text, "Thanks."]);
    expect(learnt).toMatchObject({ messages: 2, pending: 0 });
    expect(learnt.facts).toHaveLength(facts);
    expect(learner.fresh.join("")).toBe(`${text}Thanks.`);
    for (const piece of learner.extracts.flat()) {
      expect(piece.text.length).toBeLessThanOrEqual(LEARNING_LIMITS.freshLength);
      expect(piece.text.isWellFormed()).toBe(true);
    }
  });

  test("text that has expired is never sent, swept or not, and its message counts as missed", async () => {
    const { learner, say, chat, clock, status } = await learningWorld(kind);
    await say("Acme is the word.");
    await chat().witness(user("I live in Leeds."));
    clock.advance(8);
    expect(await status()).toMatchObject({ pending: 0, missed: 1 });
    learner.takeSent();
    await say("I like tea.");
    expect(learner.takeSent()).not.toMatch(/Leeds|Acme/);
    expect(await status()).toMatchObject({ pending: 0, missed: 1, learnt: 2 });
  });

  test("a worker whose lease has passed to another stores nothing", async () => {
    const { learner, options, say, chat, clock, texts, status } = await learningWorld(kind);
    const stalled = learner.pause();
    const first = say("I live in Leeds.");
    await stalled.reached;
    const other = await open({ ...options, learner: new ScriptedLearner() });
    expect(await other.conversation(chat().options).learn()).toMatchObject({ messages: 0, pending: 1 });
    clock.advance(1);
    expect(await other.learn()).toMatchObject({ messages: 1 });
    stalled.resume();
    expect(await first).toMatchObject({ facts: [] });
    expect(await texts("any")).toEqual([LEEDS]);
    expect((await status()).failures).toEqual({ abandoned: 1 });
  });

  test("turns that come while the learner is busy are learnt in order, and learn waits for them", async () => {
    const { learner, chat, clock, texts } = await learningWorld(kind);
    const stalled = learner.pause();
    for (const [id, city] of [
      ["c-1", "Hull"],
      ["c-2", "York"],
      ["c-1", "Leeds"],
    ]) {
      clock.advance(0.0001);
      await chat(id).witness(user(`I live in ${city}.`));
      chat(id).learnInBackground();
      await stalled.reached;
    }
    const done = chat().learn();
    stalled.resume();
    expect(await done).toMatchObject({ pending: 0 });
    expect(learner.fresh).toEqual(["I live in Hull.", "I live in York.", "I live in Leeds."]);
    expect(await texts()).toEqual([LEEDS]);
  });
});
