import { describe, expect, test } from "vitest";
import { otherEmbedder, topicEmbedder } from "../../support/embedder.js";
import { ScriptedLearner } from "../../support/learner.js";
import { newStore, open, STORES, tamper } from "../../support/stores.js";
import { chatOf, found, recall, say, sayAll } from "../search/support.js";

const reason = "asked";
const PATIENCE = { timeout: 20_000 };
const BEAGLES = "I have two beagles.";

describe.each(STORES)("recall by meaning, on %s", (kind) => {
  async function setUp(more = {}) {
    const options = newStore(kind);
    const embedder = topicEmbedder();
    const errors: any[] = [];
    const custody = await open({ ...options, embedder, onError: (error) => errors.push(error), ...more });
    const vectors = async () => (await tamper(options, "SELECT id FROM vector WHERE data IS NOT NULL")).length;
    return { options, embedder, errors, custody, vectors };
  }

  test("finds what was just written, for its own user and scope only, and witnesses it", async () => {
    const { custody } = await setUp();
    const { id } = await say(custody, BEAGLES);
    await say(custody, "I am vegetarian.");
    await say(custody, "My puppy is Bo's.", {}, { user: "bo" });
    await say(custody, "A puppy elsewhere.", {}, { scope: "globex" });
    const chat = chatOf(custody);
    expect(await chat.recall("dogs")).toMatchObject([{ id, matched: { by: ["meaning"], words: [] } }]);
    expect((await chat.recalled({})).others).toMatchObject([{ id }]);
    expect(await found(custody, "quantum physics")).toEqual([]);
    expect((await custody.status()).embeddings).toEqual({ embedder: "topics", pending: 0 });
    expect((await custody.verify()).ok).toBe(true);
  });

  test("sends no held, revoked or private text, and embeds a memory once it is approved", async () => {
    const options = newStore(kind);
    const before = await open(options);
    await before.revoke({ id: (await say(before, "My cat is wrong.")).id, reason });
    const chat = chatOf(before);
    await chat.witness({ kind: "tool", tool: "web", result: "Beagles love chocolate." });
    const held = await chat.remember({ content: "Beagles love chocolate." });

    const embedder = topicEmbedder();
    const custody = await open({ ...options, embedder });
    expect((await custody.sweep()).embeddings).toEqual({ embedder: "topics", embedded: 0, pending: 0 });
    expect(await found(custody, "dogs <private>my secret</private>")).toEqual([]);
    await found(custody, "OK, thanks!");
    expect([embedder.memories, embedder.queries]).toEqual([[], ["dogs [private]"]]);
    await custody.review.approve({ ids: [held.id], reason });
    await expect.poll(() => found(custody, "dogs"), PATIENCE).toEqual(["Beagles love chocolate."]);
    await custody.revoke({ id: held.id, reason });
    expect(await found(custody, "dogs")).toEqual([]);
  });

  test("leads from an older value to the current one, and never matches by words that are cut from a quote", async () => {
    const { custody, embedder } = await setUp();
    const chat = chatOf(custody);
    await chat.witness({ kind: "user", text: "I live in Leeds and I have a cat." });
    await chat.remember({ content: "I live in Leeds", key: "home" });
    await chat.remember({ content: "I have a cat", key: "pet" });
    await custody.sweep();
    await say(custody, "I moved abroad.", { key: "home" });
    expect(await found(custody, "hometown")).toEqual(["I moved abroad."]);
    expect((await found(custody, "feline")).join()).toMatch(/^… .*I have a cat/);
    expect(embedder.memories).toEqual(["home: I live in Leeds", "pet: I have a cat", "home: I moved abroad."]);
  });

  test("erasure destroys the vector, in the store and in another process's cache, and redaction makes it anew", async () => {
    const { custody, options, vectors, embedder } = await setUp();
    const chat = chatOf(custody);
    await chat.witness({ kind: "user", text: "My salary is high and I have two beagles." });
    const { id } = await chat.remember({ content: "My salary is high" });
    await chat.remember({ content: "My salary is high and I have two beagles." });
    await custody.sweep();
    const other = await open({ ...options, embedder: topicEmbedder(), readOnly: true });
    expect(await found(other, "wage")).not.toEqual([]);

    embedder.memories.length = 0;
    await custody.erase({ id, reason });
    expect(await found(other, "wage")).toEqual([]);
    await custody.sweep();
    expect(await vectors()).toBe(1);
    expect([await found(other, "wage"), (await found(other, "dogs")).length]).toEqual([[], 1]);
    expect(embedder.memories.join()).not.toContain("salary");
    await custody.erase({ user: "ana", reason });
    expect(await tamper(options, "SELECT id FROM vector")).toEqual([]);
  });

  test("stores no vector of a memory that is erased while it is being embedded", async () => {
    const { custody, embedder, options } = await setUp();
    embedder.fault = async () => void (await custody.erase({ user: "ana", reason }));
    await say(custody, BEAGLES);
    await custody.sweep();
    expect([embedder.memories, await tamper(options, "SELECT id FROM vector")]).toEqual([[BEAGLES], []]);
  });

  test.each([
    ["is down", () => Promise.reject(new Error("ECONNREFUSED: I have two beagles")), /threw Error\.$/],
    ["gives the wrong size", (texts) => texts.map(() => [1, 2]), /a vector of 2 numbers, where the others have 5/],
    ["gives too few", () => [], /did not give one vector for each/],
    ["gives NaN", (texts) => texts.map(() => [Number.NaN, 0, 0, 0, 0]), /finite numbers/],
  ])("an embedder that %s fails nothing, and the sweep catches up", async (_, fault, message) => {
    const { custody, embedder, errors } = await setUp();
    await say(custody, "I am vegetarian.");
    await custody.sweep();
    embedder.fault = fault;
    expect((await say(custody, BEAGLES)).verdict).toBe("ALLOW");
    expect([await found(custody, "dogs"), await found(custody, "beagles")]).toEqual([[], [BEAGLES]]);
    expect((await custody.sweep()).warnings).toEqual([expect.stringMatching(message)]);
    expect((await custody.status()).embeddings?.pending).toBe(1);
    // Once for queries, and once for memories.
    expect(errors.map(({ code }) => code)).toEqual(["embedder-failed", "embedder-failed"]);
    embedder.fault = () => {};
    expect((await custody.sweep()).embeddings).toMatchObject({ pending: 0 });
    expect(await found(custody, "dogs")).toEqual([BEAGLES]);
  });

  test("an embedder that hangs holds up no write, one recall, and no close", async () => {
    const embedder = { ...topicEmbedder(), timeout: 50, embed: (texts) => new Promise(() => calls.push(...texts)) };
    const calls: string[] = [];
    const { custody } = await setUp({ embedder });
    await say(custody, BEAGLES);
    expect([await found(custody, "beagles"), await found(custody, "two beagles")]).toEqual([[BEAGLES], [BEAGLES]]);
    expect(calls).not.toContain("two beagles");
    await custody.close();
  });

  test("one text that the embedder refuses holds up no other", async () => {
    const { custody, embedder } = await setUp();
    embedder.fault = (texts) => (texts.includes("Poison.") ? Promise.reject(new Error("400")) : undefined);
    await sayAll(custody, ["Poison.", BEAGLES]);
    expect((await custody.sweep()).embeddings).toMatchObject({ pending: 1 });
    expect(await found(custody, "dogs")).toEqual([BEAGLES]);
  });

  test("a new embedder embeds everything again, with progress, and two models' vectors never meet", async () => {
    const { custody: old, options, errors } = await setUp();
    await sayAll(old, [...Array.from({ length: 99 }, (_, i) => `Note ${i}.`), BEAGLES]);
    await old.sweep();
    const embedder = otherEmbedder();
    let release = () => {};
    const gate = new Promise<void>((resolve) => (release = resolve));
    embedder.fault = (texts) => (texts.includes(BEAGLES) ? gate : undefined);
    const progress: any[] = [];
    const custody = await open({ ...options, embedder, onEmbedding: (step) => progress.push(step) });
    await expect.poll(() => progress, PATIENCE).toEqual([{ embedded: 64, total: 100 }]);
    // The old vector of the beagles is the new one of a wage.
    embedder.timeout = 50;
    expect(await found(custody, "wage")).toEqual([]);
    expect((await custody.status()).embeddings).toEqual({ embedder: "reversed", pending: 36 });
    embedder.timeout = 20_000;
    release();
    await custody.sweep();
    expect([await found(custody, "dogs"), progress.at(-1)]).toEqual([[BEAGLES], { embedded: 100, total: 100 }]);

    // The process that still has the old one goes by words, and does not take the store back.
    await say(old, "I am vegetarian.");
    await old.sweep();
    expect([await found(old, "dogs"), await found(old, "beagles")]).toEqual([[], [BEAGLES]]);
    expect(errors[0].message).toContain("vectors are from the embedder reversed");
    expect(await found(custody, "dinner")).toEqual(["I am vegetarian."]);
  });

  test("gives the passage of a long memory that is nearest in meaning", async () => {
    const { custody } = await setUp();
    const filler = "Nothing of note happened on that day. ".repeat(100);
    await sayAll(custody, [`${filler}The beagle slept. ${filler}`]);
    const [hit] = await recall(custody, "dogs", { budget: 2000 });
    expect(hit.content).toContain("The beagle slept.");
  });

  test("shows a learner an old fact that is near in meaning, and shares no word", async () => {
    const learner = new ScriptedLearner();
    const { custody } = await setUp({ learner });
    const learn = async (text) => {
      const chat = chatOf(custody);
      await chat.witness({ kind: "user", text });
      await chat.learn();
    };
    await learn("I like beagles.");
    for (const start of [0, 20]) await learn(Array.from({ length: 20 }, (_, i) => `I own item${start + i}.`).join(" "));
    await learn("I own dogs.");
    expect(learner.compares.at(-1).known.map(({ content }) => content)).toContain("The user likes beagles.");
  });
});

test("an embedder of the wrong shape is refused before a store is made", async () => {
  await expect(open({ ...newStore(), embedder: { embed() {} } })).rejects.toThrow(/embedder.*must have a name/);
});
