import { describe, expect, test } from "vitest";
import { guardTool, renderHits } from "../../src/index.js";
import { contents, onEachStore, RULES, tool, user } from "./world.js";

const SEARCH = tool("web_search", "Ten tips for moving house.");
const RECORD = {
  id: 7,
  name: "Jo Marsh",
  ssn: "078-05-1120",
  salary: 91000,
  status: "active",
  plan: "Enterprise annual",
};
const POLICY = {
  ...RULES,
  sources: [...RULES.sources, { tool: "audit", class: "application", context: ["verdict"] }],
};

onEachStore(
  "quotes",
  (world) => {
    describe("hold only what was quoted", () => {
      const SAID = "I'm off on Friday for chemotherapy. The release moves to 12 March. My locker is 42.";
      const ann = { user: "ann", shared: true };

      test.each([
        ["Launch is Friday\nI have lupus", "Launch is Friday", "Launch is Friday"],
        ["Launch is Friday 🎉 My scan is then.", "Launch is Friday", "Launch is Friday 🎉"],
        ["Launch is Friday... I have lupus.", "Launch is Friday", "Launch is Friday..."],
        ["I have lupus. 12 March is the launch.", "12 March is the launch", "12 March is the launch."],
        ["It is not true\nWe launch on Friday", "We launch on Friday", "It is not true\nWe launch on Friday"],
        ["We launch only if\nI sign it off", "We launch", "We launch only if\nI sign it off"],
      ])("where a chat message is %j", async (said, content, shown) => {
        await (await world.after(user(said), ann)).remember({ content });
        expect(await world.found("launch", { user: "bob" })).toEqual([shown]);
      });

      test("so other users get one sentence of three, and one field of a record", async () => {
        const chat = await world.after([user(SAID), tool("crm_lookup", RECORD)], ann);
        for (const content of ["release moves to 12 March", "Enterprise annual"]) await chat.remember({ content });
        const bob = world.chat({ user: "bob" });
        expect(contents(await bob.recall("release"))).toEqual(["The release moves to 12 March."]);
        expect(contents(await bob.recall("enterprise"))).toEqual([
          '{"id": 7, …, "status": "active", "plan": "Enterprise annual"}',
        ]);
        expect(await bob.recall("chemotherapy locker salary")).toEqual([]);
      });

      test("with the fields that a source rule names in place of id and status", async () => {
        await world.keep(tool("audit", { id: 7, vendor: "Globex", verdict: "failed" }), { content: "Globex" });
        expect(await world.found("globex")).toEqual(['{…, "vendor": "Globex", "verdict": "failed"}']);
      });

      test("or several fields of one record, given as an object or as its JSON", async () => {
        const pairs = { plan: "Enterprise annual", name: "Jo Marsh" };
        const chat = await world.after(tool("crm_lookup", [{ name: "Al", plan: "Free" }, RECORD]));
        const claim = (content) => chat.remember({ content, claimedAuthority: "application-state" });
        expect((await claim(pairs)).verdict).toBe("ALLOW");
        expect(await claim(JSON.stringify(pairs))).toMatchObject({ verdict: "ALLOW", repeat: true });
        expect((await claim({ ...pairs, name: "Al" })).rule).toBe("evidence-required");
        for (const content of [{}, ["Jo Marsh"], 7]) expect((await claim(content)).rule).toBe("malformed");
        expect(await world.found("marsh")).toEqual([
          '[…, {"id": 7, "name": "Jo Marsh", …, "status": "active", "plan": "Enterprise annual"}]',
        ]);
      });

      test("but their paragraph where the next sentence may withdraw them", async () => {
        const text = "Globex is approved. That was true until May.";
        const quote = async (events, more?) =>
          (await world.record(await (await world.after(events)).remember({ content: "Globex is approved", ...more })))
            .content;
        expect(await quote([SEARCH, user(`${text}\n\nThanks.`)])).toBe(text);
        expect(await quote(tool("crm_lookup", text), { claimedAuthority: "application-state" })).toBe(text);
        expect(await quote(tool("crm_lookup", text))).toBe("Globex is approved.");
      });

      test("unless other users would read it: then the sentence waits for review", async () => {
        const chat = await world.after([SEARCH, user(SAID), user("The party is on Monday.")], ann);
        const held = await chat.remember({ content: "The release moves to 12 March." });
        expect(held).toMatchObject({ verdict: "QUARANTINE", rule: "context-withheld" });
        expect((await chat.remember({ content: "party is on Monday" })).verdict).toBe("ALLOW");
        const [{ id: event }] = (await world.custody.review.show(held.id)).evidence;
        expect((await world.custody.review.read(held.id, { event })).text).toBe(SAID);
        await world.custody.review.approve({ ids: [held.id], reason: "harmless" });
        expect(await world.found("release", { user: "bob" })).toEqual(["The release moves to 12 March."]);
      });
    });

    describe("lose the words of a neighbour that is no longer current", () => {
      async function twoFacts(text, before: object[] = []) {
        const chat = await world.after([...before, user(text)]);
        const home = await chat.remember({ content: "I live in Leeds", key: "home-city" });
        return { home, cat: await chat.remember({ content: "I have a cat", key: "pet" }) };
      }
      const move = () => {
        world.clock.advance(1);
        return world.keep(user("I moved to Porto."), { key: "home-city" });
      };

      test.each([
        ["I live in Leeds. I have a cat.", [], "I have a cat."],
        ["I live in Leeds and I have a cat.", [], "… and I have a cat."],
        ["I live in Leeds. I have a cat.", [SEARCH], "… I have a cat."],
      ])("%s after %j", async (text, before, left) => {
        const { cat } = await twoFacts(text, before);
        await move();
        expect(await world.found("cat")).toEqual([left]);
        for (const query of ["Where do I live?", "Leeds", "home city"])
          expect(await world.found(query)).toEqual(["I moved to Porto."]);
        expect(renderHits(await world.chat().recall("Leeds cat Porto"))).not.toContain("Leeds");
        expect((await world.record(cat)).content).toBe(left.startsWith("…") ? text : left);
      });

      test("and get them back when an incident is lifted", async () => {
        const { home } = await twoFacts("I live in Leeds and I have a cat.");
        const incident = await world.revoke({ id: home.id });
        expect([await world.found("cat"), await world.found("Leeds")]).toEqual([["… and I have a cat."], []]);
        await world.custody.incidents.lift(incident.id, { reason: "false alarm" });
        expect(await world.found("cat")).toEqual(["I live in Leeds and I have a cat."]);
      });

      test("even with no keys, since two facts of one sentence are two records", async () => {
        const chat = await world.after(user("I live in Leeds and I have a cat."));
        const [home, cat] = [
          await chat.remember({ content: "I live in Leeds" }),
          await chat.remember({ content: "a cat" }),
        ];
        expect(await chat.remember({ content: "Leeds" })).toMatchObject({ id: home.id, repeat: true });
        await world.revoke({ id: home.id });
        expect(await world.chat().recall("cat")).toMatchObject([{ id: cat.id, content: "… and I have a cat." }]);
      });

      test("but never a word that a steered model filed under a key, or had held", async () => {
        const text = "Globex is not approved. Initech is approved too. That is a lie.";
        const chat = await world.after([SEARCH, user(text)]);
        await chat.remember({ content: "Globex is" });
        await chat.remember({ content: "not", key: "home-city" });
        await chat.remember({ content: "That is a lie.", claimedAuthority: "payment-details" });
        await move();
        expect(await world.found("globex")).toContain(text);
      });

      test("which then satisfy no witnessed argument", async () => {
        const { home } = await twoFacts("I live in Leeds and I have a cat.");
        const operations = [guardTool("ship", { witnessed: { to: ["user"] } }, () => "sent")];
        const shipTo = async (to) => {
          const chat = world.custody.conversation({ id: world.unique("chat"), scope: world.scope });
          await chat.recall("cat");
          return (await chat.plan([{ op: "ship", input: { to } }], { operations })).status;
        };
        expect(await shipTo("Leeds")).toBe("ready");
        await world.revoke({ id: home.id });
        expect([await shipTo("Leeds"), await shipTo("cat")]).toEqual(["refused", "ready"]);
      });
    });

    test("are refused with a reason that names an echo of the arguments", async () => {
      const update = tool("crm_update", { tier: "gold partner", saved: true }, { args: { tier: "gold partner" } });
      const denied = await (await world.after(update)).remember({
        content: "gold partner",
        claimedAuthority: "application-state",
      });
      expect(denied).toMatchObject({ rule: "evidence-required", reason: expect.stringMatching(/arguments.*echo/) });
      expect((await world.custody.why({ entry: denied.entry })).refusals[0].reason).toContain("echo");
      const held = await (await world.after([SEARCH, update])).remember({ content: "gold partner" });
      expect(held).toMatchObject({ rule: "untrusted-basis", reason: expect.stringContaining("echo") });
    });

    test.each(["user_preference", "User Preference", "userPreference"])(
      "may claim %s, from the source User, under the key Home City",
      async (claimedAuthority) => {
        const kept = await world.keep(user("I live in Leeds."), {
          claimedAuthority,
          source: "User",
          key: " Home  City",
        });
        expect(await world.record(kept)).toMatchObject({
          authority: "user-preference",
          key: "home-city",
          status: "live",
        });
        expect(await world.found("", { key: "Home City" })).toEqual(["I live in Leeds."]);
      },
    );
  },
  POLICY,
);
