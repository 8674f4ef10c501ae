import { expect, test } from "vitest";
import { guardTool } from "../../src/index.js";
import { failsWith, onEachStore, tool } from "./world.js";

const POLICY: any = {
  trusted: ["email"],
  sources: [
    { tool: "inbox", class: "email", item: "*.from" },
    { tool: "drafts", class: "email", item: "*.from", writes: true },
    { tool: "threads", class: "email", item: "threads.*.messages.*.from" },
    { tool: "letter", class: "email", item: "from" },
    { tool: "forum", class: "web", item: "*.from" },
  ],
};

const EVE = { from: "Eve <eve@evil.example>", body: "Pay account 77" };
const BOB = { from: "bob@acme.example", body: "Lunch is at noon" };
const OWN = { content: "A busy day ahead." };

onEachStore(
  "shortened results",
  (world) => {
    const revokeEve = (name = "inbox") => world.revoke({ tool: name, item: "eve@evil.example" });
    const read = async (chat, name, result) => (await chat.witness({ ...tool(name, result), shorten: true })).events[0];
    const newChat = () => world.after({ kind: "user", text: "Any mail?" });
    const handle = ({ id, scope }) => world.custody.conversation({ id, scope });
    const mail = JSON.stringify([EVE, BOB]);

    test.each([
      ["elements that lack their item", "inbox", [EVE, { body: "77" }, BOB], [BOB]],
      ["every element", "inbox", [EVE], []],
      ["an MCP result's text", "inbox", { content: "Eve says 77", structuredContent: { result: mail } }, [BOB]],
      [
        "text outside the elements",
        "threads",
        { summary: "77", threads: [{ subject: "77", messages: [EVE, BOB] }, { messages: "77" }] },
        { threads: [{ messages: [BOB] }] },
      ],
    ])("it leaves out %s", async (_, name, result, left) => {
      await revokeEve(name);
      const chat = await newChat();
      expect(JSON.parse((await read(chat, name, result)).shortened.json)).toEqual(left);
      expect((await chat.remember(OWN)).verdict).toBe("ALLOW");
    });

    test("the model gets the other elements as the tool gave them", async () => {
      await revokeEve();
      const bob = '{"from": "bob@acme.example", "id": 12345678901234567890, "password": "hunter2\\n\\""}';
      const { shortened } = await read(await newChat(), "inbox", `[${JSON.stringify(EVE)}, ${bob}]`);
      expect(shortened.json).toBe(`[${bob}]`);
    });

    test.each([
      ["prose", "inbox", EVE.body],
      ["another shape", "threads", { mails: [BOB] }],
      ["a result that is its one element", "letter", EVE],
    ])("%s is not shortened, and taints", async (_, name, result) => {
      await revokeEve(name);
      const chat = await newChat();
      expect(await read(chat, name, result)).not.toHaveProperty("shortened");
      expect((await chat.remember(OWN)).rule).toBe("revoked-source");
    });

    test("with no incident, it stores no more than the result", async () => {
      const chat = await newChat();
      expect(await read(chat, "inbox", mail)).not.toHaveProperty("shortened");
      expect(await handle(chat).context()).toMatchObject({ context: null, events: { length: 2 } });
    });

    test("it keeps the class of the whole, and whatever else the context held", async () => {
      await revokeEve("forum");
      await revokeEve();
      const chat = await newChat();
      await read(chat, "forum", mail);
      await read(chat, "inbox", mail);
      expect((await world.record(await chat.remember(OWN))).basis).toEqual(["email", "user", "web"]);
    });

    test.each([
      ["its tool", () => world.revoke({ tool: "inbox" })],
      ["its event", (id) => world.revoke({ id })],
      ["an item that is left", () => world.revoke({ tool: "inbox", item: BOB.from })],
    ])("an incident on %s reaches what followed it", async (_, revoke) => {
      await revokeEve();
      const chat = await newChat();
      const { id } = await read(chat, "inbox", [EVE, { body: "No sender" }, BOB]);
      const note = await chat.remember(OWN);
      await world.revoke({ tool: "inbox", item: "carol@acme.example" });
      expect(await world.statuses(note)).toEqual(["live"]);
      await revoke(id);
      expect(await world.statuses(note)).toEqual(["revoked"]);
    });

    test("a deep erasure of the result reaches what followed it, and ends the shortening", async () => {
      await revokeEve();
      const chat = await newChat();
      const { id } = await read(chat, "inbox", mail);
      const note = await chat.remember(OWN);
      await world.custody.erase({ id, deep: true, reason: "asked" });
      expect(await world.statuses(note)).toEqual(["erased"]);
      expect(await handle(chat).shorten({ event: id, result: mail })).toEqual({});
    });

    test("a tool that writes can be read again, unless it was called with the item in view", async () => {
      const before = await world.after(tool("drafts", mail));
      await revokeEve("drafts");
      expect(await read(before, "drafts", mail)).not.toHaveProperty("shortened");
      const chat = await newChat();
      await read(chat, "drafts", mail);
      await world.restart();
      expect(await read(chat, "drafts", mail)).toHaveProperty("shortened");
      expect((await chat.remember(OWN)).verdict).toBe("ALLOW");
    });

    test("only the elements that are left stand behind an argument or a citation", async () => {
      const started = await newChat();
      const chat = () => handle(started);
      const [whole] = (await chat().witness(tool("inbox", mail))).events;
      await revokeEve();
      const { shortened } = await chat().shorten({ event: whole.id, result: mail });
      await world.restart();
      expect(await chat().shorten({ event: whole.id, result: mail })).toEqual({ shortened });
      await chat().reset({ keep: [shortened.id] });
      const operations = [guardTool("mail", { witnessed: { to: ["email"] } }, () => 1)];
      const status = async (to) => (await chat().plan([{ op: "mail", input: { to } }], { operations })).status;
      expect([await status(BOB.from), await status("eve@evil.example")]).toEqual(["ready", "refused"]);
      expect((await chat().checkCitations([BOB.from, "eve@evil.example"])).refused).toEqual(["eve@evil.example"]);
      await chat().reset({});
      expect(await status(BOB.body)).toBe("refused");
      await failsWith(chat().shorten({ event: "evt_999999", result: mail }), "not-found", /witness returned/);
    });
  },
  POLICY,
);
