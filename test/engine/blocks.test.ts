import { describe, expect, test } from "vitest";
import { STORES, tamper } from "../support/stores.js";
import { learningWorld, reason, SCOPE } from "./learning/support.js";
import { contents, failsWith, ids, user } from "./world.js";

describe.each(STORES)("a turn's block, on %s", (kind) => {
  async function setUp(more?) {
    const world = await learningWorld(kind, more);
    const chat = world.chat("thread");
    const blocks = async () => (await chat.recalled()).blocks.map(({ hits }) => hits);
    async function turn(text, options = {}) {
      const { events } = await chat.witness(user(text));
      const shown = ids((await blocks()).flat());
      return chat.recall(text, { block: { turn: events[0].id, shown }, ...options });
    }
    async function keep(text, proposal = {}, id = "elsewhere") {
      world.clock.advance(1 / 1440);
      await world.chat(id).witness(user(text));
      return (await world.chat(id).remember({ content: text, ...proposal })).id;
    }
    return { ...world, thread: chat, blocks, turn, keep };
  }

  test("comes back as it was given, and holds nothing that is shown already, nor its twin", async () => {
    const { blocks, turn, keep } = await setUp();
    await keep("My beagle is called Rex.");
    const first = await turn("Which beagle?");
    await keep("My beagle is called Rex.", {}, "a third");
    await keep("My beagle hates baths.");
    const second = await turn("That beagle again.");
    expect(contents(second)).toEqual(["My beagle hates baths."]);
    expect(await turn("The beagle, once more.")).toEqual([]);
    const asShown = (hits) => hits.map(({ matched: _matched, ...hit }) => hit);
    expect(await blocks()).toEqual([asShown(first), asShown(second)]);
  });

  test("holds the standing memories whatever the query, once, and within a budget of their own", async () => {
    const { learner, say, turn } = await setUp();
    learner.onExtract = ({ messages }) => ({
      facts: messages
        .filter(({ fresh }) => fresh)
        .map(({ text }) => ({ content: text, quotes: [text], standing: true })),
    });
    await say("Always answer briefly.");
    await say("Always use metric units.");
    expect(contents(await turn("Hello.", { budget: 30 }))).toEqual(["Always use metric units."]);
    expect(contents(await turn("And?"))).toEqual(["Always answer briefly."]);
    expect(await turn("Anything else?")).toEqual([]);
  });

  test("keeps a superseded line, and the next holds its successor, even a value that has come back", async () => {
    const { say, blocks, turn, keep } = await setUp();
    await keep("My desk is by the window.", { key: "desk" });
    await say("I live in Leeds.");
    expect(await turn("Leeds desk")).toHaveLength(2);
    await keep("My desk is by the door.", { key: "desk" });
    await say("I live in Paris.");
    await say("I live in Porto.");
    expect(contents(await turn("Hello."))).toEqual(["My desk is by the door.", "The user lives in Porto."]);
    await keep("My desk is by the window.", { key: "desk" });
    expect(contents(await turn("Hello."))).toEqual(["My desk is by the window."]);
    expect((await blocks()).map(({ length }) => length)).toEqual([2, 2, 1]);
  });

  test("loses what is forgotten, expired, revoked or erased, and a cursor misses none of it", async () => {
    const { custody, clock, thread, say, turn, keep } = await setUp();
    await say("I work at the zoo.");
    await keep("The zoo pass runs out soon.", { expires: "2026-08-03" });
    const [revoked, erased] = [await keep("The zoo shuts on Mondays."), await keep("The zoo is by the river.")];
    await turn("zoo");
    await thread.recall("zoo");
    let { cursor } = await thread.recalled();
    expect(await thread.recalled({ after: cursor })).toMatchObject({ additions: true, blocks: [], others: [] });
    const changes = {
      works: () => say("Forget where I work."),
      pass: () => clock.advance(4),
      Mondays: () => custody.revoke({ id: revoked, reason }),
      river: () => custody.erase({ id: erased, reason }),
    };
    for (const [place, [word, change]] of Object.entries(changes).entries()) {
      await change();
      const now = await thread.recalled({ after: cursor });
      cursor = now.cursor;
      expect([now.additions, now.blocks[0].hits.length, now.others.length]).toEqual([false, 3 - place, 3 - place]);
      expect(JSON.stringify(now)).not.toContain(word);
    }
  });

  test("loses the words of a withdrawn neighbour", async () => {
    const { chat, clock, thread, turn } = await setUp();
    await chat().witness(user("I keep a cat and I am away all week."));
    await chat().remember({ content: "I keep a cat", key: "pet" });
    await chat().remember({ content: "I am away all week", expires: "2026-08-03" });
    expect(contents(await turn("cat", { key: "pet" }))).toEqual(["I keep a cat and I am away all week."]);
    const { cursor } = await thread.recalled();
    clock.advance(4);
    const [hit] = (await thread.recalled({ after: cursor })).blocks[0].hits;
    expect(hit.content).toMatch(/^I keep a cat(?!.*away)/);
  });

  test("belongs to a message of its own conversation, and verify finds one that was moved", async () => {
    const { custody, options, thread, chat, turn, keep } = await setUp({ verifies: false });
    await keep("My beagle is called Rex.");
    const { events } = await chat("another").witness(user("Hello."));
    await failsWith(thread.recall("beagle", { block: { turn: events[0].id, shown: [] } }), "not-found");
    await turn("Which beagle?");
    await tamper(options, "UPDATE node SET answers = answers - 1 WHERE kind = 'recall'");
    expect((await custody.verify()).problem.message).toContain("has been changed");
  });

  test("loses a superseded fact while its successor is forgotten", async () => {
    const { custody, thread, blocks, say, turn } = await setUp();
    await say("I live in Leeds.");
    await turn("Where do I live?");
    await say("I live in Porto.");
    await turn("Hello.");
    const { cursor } = await thread.recalled();
    const { forgotten } = await say("Forget where I live.");
    expect(await thread.recalled({ after: cursor })).toMatchObject({ additions: false });
    expect((await blocks()).flat()).toEqual([]);
    await custody.user({ scope: SCOPE, user: "ana" }).confirm(forgotten[0]);
    expect(contents((await blocks()).flat())).toEqual(["The user lives in Leeds.", "The user lives in Porto."]);
  });

  test("loses a key's old value when the new one expires, though that was never shown", async () => {
    const { clock, thread, blocks, turn, keep } = await setUp();
    await keep("My desk is on floor one.", { key: "desk" });
    await turn("Which desk?");
    await keep("My desk is on floor two.", { key: "desk", expires: "2d" });
    const { cursor } = await thread.recalled();
    expect((await blocks()).flat()).toHaveLength(1);
    clock.advance(3);
    expect(await thread.recalled({ after: cursor })).toMatchObject({ additions: false, blocks: [{ hits: [] }] });
  });
});
