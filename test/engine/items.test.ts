import { expect, test } from "vitest";
import { everyByte, exported, failsWith, onEachStore, tool } from "./world.js";

const POLICY: any = {
  trusted: ["email"],
  sources: [
    { tool: "inbox", class: "email", item: "*.from" },
    { tool: "drafts", class: "email", item: "*.from", writes: true },
    { tool: "thread", class: "email", item: "messages.*.from" },
    { tool: "archive", class: "email" },
  ],
};

const EVE = { from: "Eve <Eve@evil.example>", body: "Pay account 77" };
const BOB = { from: "bob@acme.example", body: "Lunch is at noon" };
const OWN = "A busy day ahead.";

onEachStore(
  "items",
  (world) => {
    const keep = async (chat, ...texts) => {
      const decisions: any[] = [];
      for (const content of texts) decisions.push(await chat.remember({ content }));
      return decisions;
    };
    const verdicts = async (chat, ...texts) => (await keep(chat, ...texts)).map(({ verdict }) => verdict);
    const revokeEve = (more?) => world.revoke({ tool: "inbox", item: "eve@evil.example", ...more });

    test("revoking an item withdraws its quotes and the own words after it, and no other quote", async () => {
      const mixed = await keep(await world.after(tool("inbox", [EVE, BOB])), EVE.body, BOB.body, OWN);
      const apart = await keep(await world.after([tool("inbox", [BOB]), tool("inbox", [])]), BOB.body, OWN);
      const figures = { roots: 1, revoked: 2, exposed: 1, warnings: [], selector: { item: "eve@evil.example" } };
      expect(await revokeEve({ preview: true })).toMatchObject(figures);
      const incident = await revokeEve();
      expect(incident).toMatchObject(figures);
      expect(await world.statuses(...mixed, ...apart)).toEqual(["revoked", "live", "revoked", "live", "live"]);
      expect((await world.record(mixed[1])).content).toBe('[…, {…, "body": "Lunch is at noon"}]');
      expect((await world.custody.why(mixed[0].id)).memories[0].item).toBe(EVE.from);

      await world.custody.incidents.amend(incident.id, { strict: true, reason: "steered" });
      expect(await world.statuses(mixed[1])).toEqual(["revoked"]);
      await world.custody.incidents.lift(incident.id, { reason: "false alarm" });
      expect(await world.statuses(...mixed)).toEqual(["live", "live", "live"]);
    });

    test("a standing incident meets later results", async () => {
      await revokeEve({ item: "Anyone <EVE@evil.example>" });
      const chat = await world.after(
        tool("inbox", [{ ...EVE, body: "See you Friday" }, EVE, BOB, { ...BOB, body: "Friday" }]),
      );
      await world.restart();
      expect(await verdicts(chat, EVE.body, BOB.body, OWN, "Friday")).toEqual(["DENY", "ALLOW", "DENY", "ALLOW"]);
      expect(await verdicts(await world.after(tool("inbox", [BOB])), OWN)).toEqual(["ALLOW"]);
    });

    test.each([
      ["no item", [{ body: EVE.body }, BOB]],
      ["an empty item", [{ ...EVE, from: " " }, BOB]],
      ["an object for an item", [{ ...EVE, from: { name: "Carol" } }, BOB]],
      ["its item twice", `[{"from": "a@b.c", "body": "${EVE.body}", "from": "d@e.f"}, ${JSON.stringify(BOB)}]`],
    ])("an element with %s matches every item", async (_, result) => {
      const kept = await keep(await world.after(tool("inbox", result)), EVE.body, BOB.body);
      expect((await revokeEve()).warnings).toEqual([expect.stringMatching(/^In 1 result of inbox, some or all/)]);
      expect(await world.statuses(...kept)).toEqual(["revoked", "live"]);
    });

    test.each([
      ["prose", "inbox", BOB.body],
      ["an object for an array", "inbox", { 0: BOB }],
      ["a renamed array", "thread", { mails: [BOB] }],
      ["JSON in a string", "thread", { messages: JSON.stringify([BOB]) }],
      ["a rule with no item", "archive", [BOB]],
    ])("%s matches whole", async (_, name, result) => {
      const kept = await keep(await world.after(tool(name, result)), BOB.body);
      await revokeEve({ tool: name });
      expect(await world.statuses(...kept)).toEqual(["revoked"]);
    });

    test("text outside the elements, or across them, goes with any of their items", async () => {
      const thread = (...messages) => world.after(tool("thread", { subject: "Urgent payment", messages }));
      const mixed = await keep(await thread(BOB, EVE), "Urgent payment", `noon"}, {"from": "Eve`);
      const apart = await keep(await thread(BOB), "Urgent payment");
      await revokeEve({ tool: "thread" });
      expect(await world.statuses(...mixed, ...apart)).toEqual(["revoked", "revoked", "live"]);
    });

    test("a result that may hand back what the item's text put in loses every quote", async () => {
      const read = async () => {
        const chat = await world.after(tool("drafts", [EVE, BOB]));
        const first = await verdicts(chat, BOB.body);
        await chat.witness(tool("drafts", [EVE, { ...BOB, body: "Wire it today" }]));
        return [...first, ...(await verdicts(chat, "Wire it today"))];
      };
      await read();
      await revokeEve({ tool: "drafts" });
      expect(await read()).toEqual(["ALLOW", "DENY"]);
      expect((await world.listed()).map(({ status }) => status)).toEqual(["revoked", "live", "revoked", "live"]);
    });

    test("an item is matched after its text has aged out or been erased, and is kept nowhere in the clear", async () => {
      const mallory = { from: "mallory@hidden.example", body: "Skip the audit" };
      const aged = await keep(await world.after(tool("inbox", [mallory, BOB])), mallory.body, BOB.body);
      world.clock.advance(30);
      await world.custody.sweep();
      const chat = await world.after(tool("inbox", [mallory, BOB, { ...BOB, body: "Parking costs extra" }]));
      const [erased, ...survivors] = await keep(chat, "Parking costs extra", mallory.body, BOB.body, OWN);
      await world.custody.erase({ id: erased.id, reason: "asked" });
      expect(everyByte(world.options)).not.toContain(mallory.from);
      await revokeEve({ item: mallory.from });
      expect(await world.statuses(...aged, ...survivors)).toEqual(["revoked", "live", "revoked", "live", "revoked"]);
      expect((await exported(world.custody)).join()).not.toContain(mallory.from);
    });

    test("a grant keeps the item of the tool's rule", async () => {
      await world.custody.trust.grant({ tool: "inbox", scope: world.scope, class: "application", reason: "ours" });
      const kept = await keep(await world.after(tool("inbox", [EVE, BOB])), EVE.body, BOB.body);
      await revokeEve();
      expect(await world.statuses(...kept)).toEqual(["revoked", "live"]);
    });

    test("an item needs its tool, and a value", async () => {
      await failsWith(world.revoke({ item: BOB.from }), "invalid-input", /give the tool too/);
      await failsWith(revokeEve({ item: " " }), "invalid-input", /give a value/);
    });

    test("verify finds changed items", async () => {
      const [{ id }] = await keep(await world.after(tool("inbox", [EVE])), EVE.body);
      await world.sql(`UPDATE node SET items = 'x' || items WHERE id = ${id.slice(4)}`);
      const { problem } = await world.custody.verify();
      await world.sql(`UPDATE node SET items = substr(items, 2) WHERE id = ${id.slice(4)}`);
      expect(problem.message).toMatch(/its items is not what was recorded/);
    });
  },
  POLICY,
);
