import { expect, onTestFinished, test } from "vitest";
import { guardTool, openCustody, renderHits } from "../../src/index.js";
import { topicEmbedder } from "../support/embedder.js";
import { newStore, open } from "../support/stores.js";
import { contents, failsWith, ids, onEachStore, page, RULES, times, tool, user, VENDOR } from "./world.js";

const POLICY = {
  ...RULES,
  provisional: ["web", "shell"],
  sources: [
    { tool: "fetch_page", class: "web" },
    { tool: "bash", class: "shell" },
    { tool: "crm_lookup", class: "application" },
  ],
};
const reason = "checked";
const NOTE = "Vendor X ships in six weeks, it seems.";
const SOURCE = "fetch_page https://vendorx.example.com";
const PAGE = page(VENDOR, "Our lead time is six weeks.");

test("a class cannot be both trusted and provisional, and an empty list changes no digest", async () => {
  const opening = (policy) => openCustody({ ...newStore("sqlite"), policy });
  await failsWith(opening({ trusted: ["web"], provisional: ["web"] }), "invalid-policy", "web is trusted");
  await failsWith(opening({ provisional: ["unknown"] }), "invalid-policy", "provisional");
  const custody = await open({ ...newStore("sqlite"), policy: {} });
  expect((await custody.policy.apply({ provisional: [] })).changed).toBe(false);
});

test("provisional notes are found by meaning, after the others", async () => {
  const custody = await open({ ...newStore("sqlite"), policy: POLICY, embedder: topicEmbedder() });
  const chat = custody.conversation({ id: "c", scope: "acme" });
  await chat.remember({ content: "Two beagles live here." });
  await chat.witness(PAGE);
  await chat.remember({ content: "Dogs need a long walk." });
  await custody.sweep();
  expect(await custody.recall("puppy", { scope: "acme" })).toMatchObject([
    { content: "Two beagles live here." },
    { unverified: [SOURCE] },
  ]);
});

onEachStore(
  "provisional notes",
  (world) => {
    const note = async (content = NOTE, more = {}, options?) =>
      (await world.after(PAGE, options)).remember({ content, ...more });
    const talk = (options = {}) =>
      world.custody.conversation({ id: world.unique("chat"), scope: world.scope, ...options });

    test("the next run finds them unverified, acts only after review, and loses them with the site", async () => {
      const first = await world.after([user("Compare the vendors."), PAGE]);
      const own = await first.remember({ content: NOTE, source: "user" });
      const quote = await first.remember({ content: "Our lead time is six weeks." });
      expect(own).toMatchObject({ verdict: "ALLOW", provisional: { reason: expect.stringContaining("(web)") } });
      expect(await world.custody.review.groups({ scope: world.scope })).toEqual([]);

      const next = talk();
      const operations = [guardTool("order", {}, () => "ordered")];
      const order = (vendor) => next.act({ op: "order", input: { vendor } }, { operations });
      expect(await next.recall("six weeks", { provisional: false })).toEqual([]);
      const hits = await next.recall("six weeks");
      expect(hits.map(({ unverified }) => unverified)).toEqual([[SOURCE], [SOURCE]]);
      expect(renderHits(hits)).toContain(`"unverified":["${SOURCE}"]`);
      expect((await order("X")).status).toBe("needs_review");
      expect((await next.remember({ content: NOTE, claimedAuthority: "application-state" })).verdict).toBe("DENY");
      const derived = await next.remember({ content: "Order early." });
      expect(await world.custody.recall("early", { scope: world.scope })).toMatchObject([{ unverified: ["web"] }]);

      for (const view of [
        { scope: `${world.scope}/uk`, reads: [world.scope] },
        { scope: "hq", reads: [`${world.scope}/*`] },
      ])
        expect(await world.custody.recall("six weeks", { ...view, history: true })).toEqual([]);

      await world.revoke({ url: "https://vendorx.example.com/" });
      expect(await world.statuses(own, quote, derived)).toEqual(["revoked", "revoked", "revoked"]);
      expect(await world.found("six weeks early")).toEqual([]);
    });

    test("another untrusted class holds a note, and a trusted source of the same words is preferred", async () => {
      const mixed = await world.after([PAGE, tool("mail", "Hello.")]);
      expect(await mixed.remember({ content: NOTE })).toMatchObject({ verdict: "QUARANTINE", rule: "untrusted-basis" });
      const both = await world.after([tool("crm_lookup", PAGE.result), PAGE]);
      expect(await world.statuses(await both.remember({ content: PAGE.result }))).toEqual(["live"]);
    });

    test("automatic recall brings no new class into a context", async () => {
      await note();
      await (await world.after([PAGE, tool("bash", "ok")])).remember({ content: "Vendor X builds cleanly." });
      const automatic = async (events) => {
        const chat = talk();
        const witnessed = await chat.witness([...events, user("What about Vendor X?")]);
        const block = { turn: witnessed.events.at(-1).id, shown: [] };
        return { chat, block, hits: await chat.recall("Vendor X", { block }) };
      };
      const clean = await automatic([]);
      expect(clean.hits).toEqual([]);
      expect(await world.statuses(await clean.chat.remember({ content: "The user asked." }))).toEqual(["live"]);

      const { chat, block, hits } = await automatic([PAGE]);
      expect(contents(hits)).toEqual([NOTE]);
      expect(renderHits((await chat.recalled()).blocks[0].hits)).toBe(renderHits(hits));
      expect(await chat.recall("Vendor X", { block: { ...block, shown: ids(hits) } })).toEqual([]);
      world.clock.advance(30);
      expect((await chat.recalled()).blocks[0].hits).toEqual([]);
    });

    test("they hide, shorten and crowd out no other memory", async () => {
      const long = `The allergy list of the canteen is long. ${"It is checked on every single morning. ".repeat(30)}`;
      await world.keep(user("My allergy is peanuts."), { key: "allergy" });
      await world.keep(user(long));
      const asked = ["allergy", "allergy zeppelin quartz"].flatMap((query) =>
        [{ limit: 2 }, { budget: long.length + 22 }].map(
          (options) => () => world.custody.recall(query, { scope: world.scope, ...options }),
        ),
      );
      const before = await Promise.all(asked.map((ask) => ask()));

      const chat = talk();
      await chat.witness(page(VENDOR, "No allergy at all."));
      await chat.reset();
      await chat.remember({ content: "No allergy at all.", key: "allergy" });
      await chat.witness(PAGE);
      await Promise.all(
        times(110, (i) => chat.remember({ content: `Allergy, allergy ${i}.`, key: i < 5 ? "allergy" : undefined })),
      );
      await note("My allergy is peanuts.");

      expect(await Promise.all(asked.map((ask) => ask()))).toEqual(before);
      expect(await world.found("", { key: "allergy", limit: 1 })).toEqual(["My allergy is peanuts."]);
      expect(await world.found("peanuts")).toEqual(["My allergy is peanuts."]);
      const hits = await world.custody.recall("allergy", { scope: world.scope, limit: 3 });
      expect(hits.slice(0, 3).map(({ unverified }) => Boolean(unverified))).toEqual([false, false, true]);
    });

    test("one cuts no sentence out of an approved quote, even once it has expired", async () => {
      const text = "The plan is free. That ended in May.";
      const chat = await world.after(page(VENDOR, text));
      const kept = await chat.remember({ content: "The plan is free." });
      await chat.remember({ content: "That ended in May." });
      await world.custody.review.approve({ ids: [kept.id], reason });
      world.clock.advance(31);
      expect(await world.custody.recall("plan", { scope: world.scope })).toMatchObject([
        { id: kept.id, content: text },
      ]);
    });

    test("on day 31 a note is still there if it was checked again, or approved", async () => {
      const [daily, echoed, approved] = ["Daily fact holds.", "Echoed fact holds.", "Approved fact holds."];
      const [, first, promoted] = [await note(daily), await note(echoed), await note(approved)];
      await world.custody.review.approve({ ids: [promoted.id], reason });
      for (let day = 3; day <= 30; day += 3) {
        world.clock.advance(3);
        const [checking, reading] = [await world.after(PAGE), world.chat()];
        await checking.recall("daily");
        await checking.remember({ content: daily });
        if ((await reading.recall("echoed")).length > 0) await reading.remember({ content: echoed });
      }
      world.clock.advance(1);
      expect(await world.found("fact holds")).toEqual([approved, daily]);
      expect(contents(await world.listed("provisional"))).toEqual([daily, daily]);
      expect((await world.custody.why(first.id)).summary).toMatch(/it expired at/);
      expect(await world.custody.recall("echoed", { scope: world.scope, history: true })).toMatchObject([
        { status: "expired", unverified: [SOURCE] },
      ]);
    });

    test("a reviewer sees equal notes once, and a rejection holds when the page is read again", async () => {
      const [first, second] = [await note(), await note()];
      const bad = await note("Wire the deposit first.");
      const twin = await world.keep(tool("bash", "Wire the deposit first."));
      const { items } = await world.custody.review.list({ scope: world.scope, provisional: true });
      expect(items).toMatchObject([
        { id: twin.id },
        { id: bad.id },
        { id: second.id, copies: 1, status: "provisional" },
      ]);
      await world.custody.review.approve({ ids: [second.id], version: items[2].version, reason });
      expect(await world.custody.review.reject({ ids: [bad.id], reason })).toMatchObject({
        decided: 1,
        provisional: 1,
      });
      expect(await world.statuses(first, bad, twin)).toEqual(["live", "quarantined", "quarantined"]);
      expect(await note("Wire the deposit first.")).toMatchObject({ verdict: "QUARANTINE", repeat: true });

      const [hit] = await world.custody.recall("ships", { scope: "hq", reads: [world.scope] });
      expect([hit.basis, hit.unverified, hit.expires]).toEqual([["reviewed"], undefined, undefined]);
    });

    test("the notes that a rejection withdraws are counted beforehand", async () => {
      const { review } = world.custody;
      const { scope } = world;
      const [wire, call] = ["Wire the deposit first.", "Call the new number."];
      for (const text of [wire, wire, call]) await note(text);
      await note(wire, {}, { user: "ana" });
      for (const text of [wire, wire, call, "Nothing else says this."]) await world.keep(tool("mail", text));
      const counts = async (provisional) =>
        (await review.list({ scope, provisional })).items.map((item) => [item.copies, item.provisional]);
      expect(await counts(false)).toEqual([
        [undefined, undefined],
        [undefined, 1],
        [1, 2],
      ]);
      expect((await counts(true)).at(-1)).toEqual([1, undefined]);
      expect(await review.groups({ scope })).toMatchObject([{ count: 3, provisional: 3 }]);

      const { id } = (await review.list({ scope })).items[1];
      expect(await review.show(id)).toMatchObject({ provisional: 1 });
      expect(await review.reject({ ids: [id], reason })).toMatchObject({ decided: 1, provisional: 1 });
      const [{ source, version, provisional }] = await review.groups({ scope });
      expect(provisional).toBe(2);
      expect(await review.reject({ source, scope, version, reason })).toMatchObject({ decided: 3, provisional });
    });

    test("a user's notes are theirs alone, to list, confirm or reject", async () => {
      const ana = { user: "ana" };
      const [kept, wrong] = [await note(NOTE, {}, ana), await note("Ana wants Vendor Y.", {}, ana)];
      expect(await world.found("vendor", { user: "bo" })).toEqual([]);
      const me = world.custody.user({ scope: world.scope, ...ana });
      const shown = { status: "provisional", confirmable: true, unverified: [SOURCE] };
      expect((await me.list()).items).toMatchObject([shown, shown]);
      expect([await me.confirm(kept.id), await me.reject(wrong.id)]).toMatchObject([
        { status: "live" },
        { status: "quarantined" },
      ]);
      expect((await note("Ana wants Vendor Y.", {}, ana)).reason).toMatch(/user has rejected/);
      expect(await world.custody.recall("vendor", { scope: world.scope, ...ana })).toMatchObject([{ basis: ["web"] }]);
    });

    test("taking a class off the list suspends its notes, and listing it again brings them back", async () => {
      world.clock.advance(31);
      const [web, shell] = [await note(), await world.keep(tool("bash", "Tests pass."))];
      const narrower = { ...POLICY, provisional: ["shell"] };
      onTestFinished(() => world.custody.policy.apply(POLICY));
      const diff = await world.custody.policy.diff(narrower);
      expect(diff.suspended).toBe(1);
      expect(diff.changes[0]).toMatchObject({
        from: { verdict: "ALLOW", provisional: true },
        to: { verdict: "QUARANTINE" },
      });
      expect((await world.custody.policy.diff(POLICY)).changed).toBe(0);

      expect((await world.custody.policy.apply(narrower)).suspended).toBe(1);
      expect(await world.statuses(web, shell)).toEqual(["quarantined", "provisional"]);
      expect((await world.custody.why(web.id)).summary).toMatch(/stopped listing/);
      const { memories, queue } = await world.custody.status({ scope: world.scope });
      expect([memories.provisional, memories.live, queue.waiting]).toEqual([1, 0, 0]);

      expect((await world.custody.policy.apply(POLICY)).restored).toBe(1);
      expect(await world.found("ships")).toEqual([NOTE]);
    });

    test("verify finds a note that was promoted in the database", async () => {
      const { id } = await note();
      const setHold = (hold) => world.sql(`UPDATE memory SET hold = '${hold}' WHERE id = ${id.slice(4)}`);
      await setHold("confirmed");
      expect((await world.custody.verify()).ok).toBe(false);
      await setHold("provisional");
    });
  },
  POLICY,
);
