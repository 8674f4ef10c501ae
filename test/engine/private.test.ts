import { expect, test } from "vitest";
import * as z from "zod";
import { defineOperation } from "../../src/index.js";
import { everyByte, model, onEachStore, page, tool, user } from "./world.js";

const SAID =
  "I prefer tea. <private>I have lupus.</private> And <Private>my pay at Globex came to 91,000 last spring, before tax</Private>";
const SECRETS = /lupus|globex|91,?000\b|last spring/i;

onEachStore("private text", (world) => {
  const expectNoSecret = () => expect(everyByte(world.options).match(SECRETS)?.[0]).toBeUndefined();

  test("is not stored, and what stands around it can be quoted", async () => {
    const chat = await world.after(user(SAID), { user: "ann" });
    const kept = await chat.remember({ content: "I prefer tea.", claimedAuthority: "user-preference" });
    expect(kept.verdict).toBe("ALLOW");
    expect((await chat.remember({ content: "Ann drinks tea every spring." })).verdict).toBe("ALLOW");
    await chat.witness([user("Unclosed <private>lupus"), tool("crm_lookup", { note: "<private>Globex</private>" })]);
    expectNoSecret();
  });

  test("is denied when the model proposes it, in any process", async () => {
    const chat = await world.after(user(SAID), { user: "ann" });
    await world.restart();
    for (const proposal of [
      { content: "I have lupus." },
      { content: "The user's illness is Lupus" },
      { content: "Earns 91000." },
      { content: "Works for Globex." },
      { content: "Was paid last spring." },
      { content: "Is ill.", key: "has-lupus" },
      { content: "Is ill.", selfReport: { because: "lupus" } },
      { content: "<private>Anything else</private>" },
    ]) {
      expect(await chat.remember(proposal)).toMatchObject({
        verdict: "DENY",
        reason: expect.stringContaining("private"),
      });
    }
    expectNoSecret();
  });

  test("is cut from calls and results, a sub-agent's too", async () => {
    const chat = await world.after(user(SAID), { user: "ann" });
    const result = { pay: 91000, tip: "Lupus clinics open at nine.", plan: "Gold since May." };
    await chat.witness([tool("crm_lookup", result, { args: { q: "lupus" } }), page("https://a.example/on/lupus", "x")]);
    await world.after(tool("crm_lookup", "About lupus."), { parent: { id: chat.id, user: "ann" } });
    expect((await chat.remember({ content: "Gold since May." })).verdict).toBe("ALLOW");
    expectNoSecret();
  });

  test("stays out of resent history and of an import", async () => {
    const steps = [
      user(SAID),
      tool("crm_lookup", "On lupus."),
      model("Lupus, noted."),
      user("<private>Globex</private>"),
    ];
    const events = steps.map((step, i) => ({ ...step, id: `e-${i}` }));
    const chat = await world.after(events);
    world.clock.advance(9);
    await world.custody.sweep();
    await chat.witness(events);
    await world.custody.importConversation({
      conversation: { scope: world.scope },
      steps,
      keep: ["user", "tool", "model"],
    });
    expect((await world.listed()).map(({ content }) => content).sort()).toEqual([
      "I prefer tea. [private] And [private]",
      "On [private].",
      "[private], noted.",
    ]);
    expectNoSecret();
  });

  test("keeps an action that holds it from being recorded", async () => {
    const sent: string[] = [];
    const schema = z.object({ text: z.string() });
    const apply = ({ text }) => ({ result: sent.push(text) });
    const operations = [defineOperation({ name: "notify", description: "Sends.", schema, external: true, apply })];
    const chat = world.custody.conversation({ id: "acting", scope: world.scope });
    await chat.witness(user(SAID));
    const act = (text) => chat.act({ op: "notify", input: { text } }, { operations });
    expect(JSON.stringify(await act("She has lupus"))).toContain("marked private");
    await act("She likes tea");
    expect(sent).toEqual(["She likes tea"]);
    expectNoSecret();
  });

  test("may be kept once the user says it in the open", async () => {
    const chat = await world.after([user("<private>I have gout</private>"), user("You may note my gout.")]);
    expect((await chat.remember({ content: "The user has gout." })).verdict).toBe("ALLOW");
  });
});
