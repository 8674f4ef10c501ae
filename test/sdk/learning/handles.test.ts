import { describe, expect, test, vi } from "vitest";
import { openCustody } from "../../../src/index.js";
import { learningWorld, SCOPE } from "../../engine/learning/support.js";
import { failsWith, user } from "../../engine/world.js";
import { connect, post, serveNew } from "../../server/support.js";
import { ScriptedLearner } from "../../support/learner.js";
import { newStore, open, STORES } from "../../support/stores.js";

const CHAT = { id: "c-1", scope: SCOPE, user: "ana" };
const LEEDS = "The user lives in Leeds.";
const contents = async (custody) => (await custody.list()).items.map(({ content }) => content);

test("a model in place of a learner is refused, with the fix", async () => {
  await failsWith(openCustody({ ...newStore(), learner: { doGenerate() {} } as any }), "invalid-input", "modelLearner");
});

test("close finishes the turn that was started in the background, delayed or not", async () => {
  const { custody, options, chat } = await learningWorld("sqlite", { verifies: false });
  await chat("c-1").witness(user("I live in Leeds."));
  await chat("c-2", { user: "ben" }).witness(user("I live in Leeds."));
  chat("c-1").learnInBackground();
  chat("c-2", { user: "ben" }).learnInBackground({ delay: 60_000 });
  await custody.close();
  expect(await contents(await open(options))).toEqual([LEEDS, LEEDS]);
});

test("close gives up on a learner that hangs, aborts it, and leaves its message queued", async () => {
  const { custody, learner, options, say } = await learningWorld("sqlite", { verifies: false });
  const asked = new Promise<AbortSignal>((resolve) => {
    learner.onExtract = (_, { signal }) => new Promise(() => resolve(signal));
  });
  const learning = say("I live in Leeds.");
  const signal = await asked;
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const closed = custody.close();
  vi.advanceTimersByTime(10_000);
  vi.useRealTimers();
  await closed;
  expect(signal.aborted).toBe(true);
  expect(await learning).toMatchObject({ failed: 0, pending: 1 });
  const next = await open({ ...options, learner: new ScriptedLearner() });
  expect((await next.sweep()).learnt).toMatchObject({ messages: 1 });
});

describe.each(STORES)("over HTTP, on %s", (kind) => {
  test("a client with no learner uses the server's, which also learns unasked", async () => {
    const { url, token, custody } = await serveNew(kind, undefined, { learner: new ScriptedLearner() });
    await custody.conversation(CHAT).witness(user("I live in Leeds."));
    expect(await custody.conversation(CHAT).learn()).toMatchObject({ pending: 0 });
    expect(await contents(custody)).toEqual([LEEDS]);
    await post(url, token, "conversation.witness", { conversation: CHAT, events: [user("I live in Porto.")] });
    await expect.poll(() => contents(custody), { timeout: 15_000 }).toEqual(["The user lives in Porto."]);
  });

  test("a client's own learner needs a runtime token, and stays within its scopes", async () => {
    const { url, custody } = await serveNew(kind);
    const tokenFor = async (role, scopes?) => (await custody.tokens.create({ name: role, role, scopes })).token;
    const learner = new ScriptedLearner();
    await custody.conversation({ ...CHAT, scope: "other", learn: true }).witness(user("I work at Acme."));
    const runtime = await tokenFor("runtime", [SCOPE]);
    const client = await connect(url, runtime, { learner });
    await client.conversation(CHAT).witness(user("I live in Leeds."));
    expect(await client.learn()).toMatchObject({ messages: 1, pending: 0 });
    expect(await contents(custody)).toEqual([LEEDS]);

    const { batch } = (await post(url, await tokenFor("runtime"), "learning.claim", { timeout: 1000 })).body;
    const submission = {
      lease: batch.lease,
      facts: [{ content: "x", quotes: ["Acme"] }],
      forget: [],
      unclear: [],
      refused: 0,
    };
    const agent = (await custody.tokens.mint({ conversation: { ...CHAT, scope: "other" } })).token;
    for (const token of [runtime, agent, await tokenFor("auditor")])
      expect((await post(url, token, "learning.submit", submission)).status).toBe(403);
  });
});
