import { expect, test } from "vitest";
import { CHAT, call, NOTE, remember } from "./support.js";

const count = (prompt, text) => prompt.split(text).length - 1;

/** The part of the conformance suite about recalled memories in later requests. */
export function stablePrefix(setUp) {
  async function withMemories(options = {}, storeOptions?) {
    const world = await setUp(options, storeOptions);
    let chats = 0;
    async function keep(event, proposal = {}) {
      const chat = world.custody.conversation({ ...CHAT, id: `earlier-${++chats}` });
      await chat.witness(typeof event === "string" ? { kind: "user", text: event } : event);
      return (await chat.remember({ content: event.result ?? event, ...proposal })).id;
    }
    return { ...world, keep };
  }

  test.each(["one process", "a new process each turn"])(
    "a provider that binds thinking to the prefix accepts ten turns with recalls, a remember and a revocation, in %s",
    async (which) => {
      const { agent, connect, custody, keep } = await withMemories();
      await keep("I live in Leeds.", { key: "home" });
      await keep("I have two beagles.");
      await keep("I play the oboe.");
      await keep({ kind: "tool", tool: "vendor_portal", result: "Suppliers take payment at account 9911." });
      agent.script.thinks = true;
      const thoughts: number[] = [];
      async function turn(text, replies?) {
        if (which !== "one process") agent.custody = await connect();
        const { prompts } = await agent.turn(text, replies);
        thoughts.push(agent.script.thoughts);
        for (const prompt of prompts)
          for (const memory of ["in Leeds.", "two beagles.", "the oboe."])
            expect(count(prompt, memory)).toBeLessThan(2);
        return prompts.at(-1);
      }
      await turn("Where do I live?");
      await turn("Are my beagles welcome in Leeds?", [[call("recall", { query: "oboe beagles" })]]);
      await turn("I have moved to Porto.", [[remember("I have moved to Porto.", { key: "home" })]]);
      const afterMove = await turn("Any oboe teachers?");
      expect(afterMove).toMatch(
        /I live in Leeds\..*Where do I live.*two beagles\..*the oboe\..*Porto.*Porto.*Any oboe/,
      );
      expect(await turn("How do suppliers take payment?", ["At 9911."])).toContain("9911");
      await turn("Thanks.");
      const incident = await custody.revoke({ tool: "vendor_portal", reason: "breach" });
      expect(await turn("Anything else?", [[NOTE]])).not.toContain("9911");
      expect(agent.script.results).toMatchObject([{ verdict: "ALLOW" }]);
      await turn("Good.");
      await custody.incidents.lift(incident.id, { reason: "cleared" });
      expect(await turn("And now?")).toContain("At 9911.");
      await turn("Bye.");
      // No thinking is lost until the revocation, and then only what follows the change.
      expect(thoughts).toEqual([0, 2, 4, 5, 6, 7, 7, 8, 8, 9]);
    },
  );

  test("an erased memory leaves its block and the results of recall, with the thinking that followed it", async () => {
    const { agent, custody, keep } = await withMemories();
    const ids = [await keep("I live in Leeds."), await keep("I play the oboe.")];
    await keep("I live with two beagles.");
    agent.script.thinks = true;
    await agent.turn("Hello.");
    const { prompts } = await agent.turn("Where do I live?", [[call("recall", { query: "oboe" })]]);
    expect(prompts[1]).toMatch(/Leeds.*oboe\./);
    await custody.erase({ id: ids, reason: "asked" });
    const after = await agent.turn("Thanks.", [[NOTE]]);
    expect(after.prompts[0]).not.toMatch(/Leeds|the oboe/);
    expect(after.prompts[0]).toContain("two beagles");
    expect([after.thoughts, after.results[0].verdict]).toEqual([2, "ALLOW"]);
  });

  test("the rest of a block keeps its lineage when one of its memories is revoked", async () => {
    const { agent, custody, keep } = await withMemories();
    const [first, second] = [await keep("I live in Leeds."), await keep("I live with two beagles.")];
    await agent.turn("Where do I live?");
    await custody.revoke({ id: first, reason: "wrong" });
    const { prompts, results } = await agent.turn("Thanks.", [[NOTE]]);
    expect([count(prompts[0], "Leeds"), count(prompts[0], "beagles"), results[0].verdict]).toEqual([0, 1, "ALLOW"]);
    const { records } = await custody.revoke({ id: second, reason: "wrong" });
    expect(records.revoked.map(({ id }) => id)).toContain(results[0].id);
  });

  test("a fact that the user keeps repeating is shown once, whichever witness each recall returns", async () => {
    const { agent, custody } = await withMemories();
    const me = custody.user({ scope: CHAT.scope, user: CHAT.user });
    for (const text of ["Hello.", "Any oboe teachers?", "Thanks."]) {
      await me.add({ content: "I play the oboe." });
      const { prompts } = await agent.turn(text, [[call("recall", { query: "oboe" })]]);
      expect(count(prompts.at(-1), "I play the oboe.")).toBe(1);
    }
  });

  test("with no incident, a turn recalls once and never resets", async () => {
    const { agent, custody, keep } = await withMemories();
    await keep("I live in Leeds.");
    const ledger = async () => (await custody.ledger.entries({ limit: 1000 })).items;
    const { length } = await ledger();
    const { prompts } = await agent.turn("Where do I live?", [[call("crm_lookup")], [call("crm_lookup")]]);
    expect(prompts.map((prompt) => count(prompt, "Leeds"))).toEqual([1, 1, 1]);
    const leaves = (await ledger()).slice(length).map((leaf) => JSON.parse(leaf));
    const kinds = leaves.flatMap(({ nodes = [] }) => nodes.map(({ kind }) => kind)).filter((kind) => kind !== "system");
    expect(kinds.join(" ")).toBe("user recall model tool model tool model");
  });
}
