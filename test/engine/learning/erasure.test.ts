import { describe, expect, test } from "vitest";
import { openEngine } from "../../../src/engine/engine.js";
import { STORES } from "../../support/stores.js";
import { everyByte, model, user } from "../world.js";
import { learningWorld, reason } from "./support.js";

const [LEEDS, TEA] = ["The user lives in Leeds.", "The user likes tea."];

describe.each(STORES)("erasing what is learnt, on %s", (kind) => {
  test("a fact goes with its repeats, its messages and the user's quotes of it, and is never shown again", async () => {
    const { custody, learner, options, say, chat, texts } = await learningWorld(kind);
    await say("I like tea.");
    const [id] = (await say(["I work at Zyxcorp. I live in Leeds.", model("How is life at Zyxcorp?")])).facts;
    await say("I still work at Zyxcorp.", "c-2");
    await chat().remember({ content: "Zyxcorp", key: "job" });
    await chat().remember({ content: "I work at Zyxcorp. I live in Leeds." });
    expect(await custody.erase({ id, reason })).toMatchObject({ erased: { memories: 3, events: 2 }, heldIds: [] });
    expect(await texts()).toEqual([TEA, LEEDS, expect.stringContaining("I live in Leeds.")]);
    expect(everyByte(options)).not.toContain("Zyxcorp");
    learner.takeSent();
    await say("Yes, I like jazz.");
    expect(learner.extracts[0].map(({ text }) => text)).toEqual(["I like tea.", "Yes, I like jazz."]);
    expect(learner.takeSent()).not.toContain("Zyxcorp");
  });

  test("other facts stay live, even those that share its words, and lose them from their evidence", async () => {
    const { custody, learner, options, say, listed } = await learningWorld(kind);
    const said = "I like Zyxtea and jazz";
    learner.onExtract = () => ({
      facts: [
        { content: "The user likes Zyxtea.", quotes: ["I like Zyxtea"] },
        { content: "The user likes jazz.", quotes: [said] },
        { content: "The user likes a hot drink.", quotes: ["I like Zyxtea"] },
      ],
    });
    const [id, ...others] = (await say(said)).facts;
    expect(await custody.erase({ id, reason })).toMatchObject({ rewrittenIds: others, heldIds: [] });
    expect(await listed()).toMatchObject([{ evidence: [expect.stringContaining("jazz")] }, { id: others[1] }]);
    expect(everyByte(options)).not.toContain("Zyxtea");
  });

  test("the model's quote takes the fact that was learnt from the same words, and its repeats", async () => {
    const { custody, options, say, chat, texts } = await learningWorld(kind);
    await say("I work at Zyxcorp. I live in Leeds.");
    await say("I still work at Zyxcorp.", "c-2");
    const { id } = await chat().remember({ content: "I work at Zyxcorp." });
    await custody.erase({ id, reason });
    expect(await texts()).toEqual([LEEDS]);
    expect(everyByte(options)).not.toContain("Zyxcorp");
  });

  describe.each(["onExtract", "onCompare"] as const)("an erasure during %s", (hook) => {
    test.each(["user", "conversation", "message", "quote"])("of the %s leaves no fact behind", async (target) => {
      const { custody, learner, options, say, chat, texts, status } = await learningWorld(kind);
      await say("I like tea.", "c-0");
      const [event] = (await chat().witness(user("I work at Zyxcorp."))).events;
      const quote = await chat().remember({ content: "I work at Zyxcorp." });
      const stalled = learner.pause(hook);
      const learning = chat().learn();
      await stalled.reached;
      const selector = {
        user: { user: "ana" },
        conversation: { conversation: "c-1" },
        message: { id: event.id },
        quote: { id: quote.id },
      };
      await custody.erase({ ...selector[target], reason });
      learner.takeSent();
      stalled.resume();
      expect(await learning).toMatchObject({ facts: [], failed: 0, pending: 0 });
      expect(learner.takeSent()).not.toContain("Zyxcorp");
      expect(await texts()).toEqual(target === "user" ? [] : [TEA]);
      expect(everyByte(options)).not.toContain("Zyxcorp");
      expect((await status()).missed).toBe(0);
    });
  });

  test("a fact that is erased while a learner works is compared to nothing more, and the new message is still learnt", async () => {
    const { custody, learner, say, texts } = await learningWorld(kind);
    const [id] = (await say("I work at Zyxcorp.", "c-0")).facts;
    const stalled = learner.pause("onCompare");
    const learning = say("I like tea. I live in Leeds.");
    await stalled.reached;
    await custody.erase({ id, reason });
    learner.takeSent();
    stalled.resume();
    await learning;
    expect(learner.takeSent()).not.toContain("Zyxcorp");
    expect(await texts()).toEqual([TEA, LEEDS]);
  });

  test("a repeat that is stored while an erasure waits for the lock goes with its fact", async () => {
    const { options, say, chat, texts } = await learningWorld(kind);
    const [id] = (await say("I work at Zyxcorp.", "c-0")).facts;
    await chat().witness(user("I still work at Zyxcorp."));
    const engine = await openEngine(options);
    const call = engine.as();
    const { lease } = (await call("learning.claim", { timeout: 1000 })).batch!;
    const facts = [{ content: "The user works at Zyxcorp.", quotes: ["at Zyxcorp"] }];
    // The submission queues for the lock at once, but the erasure reads its targets before that commit.
    const [learnt] = await Promise.all([
      call("learning.submit", { lease, facts, forget: [], unclear: [], refused: 0 }),
      call("memories.erase", { id, reason }),
    ]).finally(engine.close);
    expect(learnt.facts).toHaveLength(1);
    expect(await texts()).toEqual([]);
    expect(everyByte(options)).not.toContain("Zyxcorp");
  });

  test("private text never reaches the learner, and no reply after it is kept", async () => {
    const { learner, options, say } = await learningWorld(kind);
    await say([
      "I like tea. <private>I work at Zyxcorp in secret.</private>",
      model("So you work at Zyxcorp in secret."),
    ]);
    expect(learner.takeSent() + everyByte(options)).not.toContain("Zyxcorp");
  });
});
