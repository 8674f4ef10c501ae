import { describe, expect, test } from "vitest";
import { runScenarios } from "./scenario-runner.js";
import { CHAT, call, kinds, remember } from "./support.js";

/** What every adapter must do, whichever way the store is reached. */
export function conformance(name, makeAgent, makeWorld) {
  async function setUp() {
    const world = await makeWorld();
    const custody = await world.connect();
    const another = (conversation) => makeAgent(custody, { conversation, tools: { crm_lookup: () => "Forty." } });
    return { ...world, custody, another, agent: another(CHAT) };
  }

  describe(name, () => {
    runScenarios(makeAgent, makeWorld);

    // These read what the adapter sends, which no public call shows.

    test("a step sends only what is new, one commit for each event", async () => {
      const { agent, custody } = await setUp();
      for (const text of ["One", "Two"]) await agent.turn(text, [[call("crm_lookup")]]);
      custody.sent.length = 0;
      await agent.turn("Three", [[call("crm_lookup")]]);
      expect(custody.sent.map(kinds)).toEqual([["user"], ["model"], ["crm_lookup"], ["model"]]);
    });

    test("instructions are witnessed once, a reply with its text, and a recalled memory as nobody's text", async () => {
      const { agent, another, connect, events } = await setUp();
      await agent.turn("I prefer short answers.", [[remember("I prefer short answers.")], "They have forty seats."]);
      agent.custody = await connect();
      await agent.turn("Yes");
      expect(events.filter(({ kind, text }) => kind === "system" && text)).toMatchObject([
        { text: expect.stringContaining("Be brief.") },
      ]);
      expect(events.map(({ text }) => text)).toContain("They have forty seats.");

      const later = another({ ...CHAT, id: "c-2" });
      await later.turn("How long should answers be?", [[call("recall", { query: "short" })]]);
      expect((await later.turn("Thanks.")).prompts[0]).toContain("I prefer");
      expect(events.filter(({ conversation, text }) => conversation === "c-2" && text?.includes("I prefer"))).toEqual(
        [],
      );
    });
  });
}
