import { describe, expect, test } from "vitest";
import { openCustody } from "../../src/index.js";
import { generate } from "../laws/generate.js";
import { Product } from "../laws/product.js";
import { connect, serveNew } from "../server/support.js";
import { restore } from "../store/samples.js";
import { ScriptedLearner } from "../support/learner.js";
import { newStore, open, POLICY, STORES } from "../support/stores.js";
import { contents, exported, failsWith, ids, onEachStore, page, RULES, times, tool, user, VENDOR } from "./world.js";

const DAY = 86_400_000;
const reason = "a test";
const everything = { status: "any", limit: 10_000 } as const;
const standingOf = ({ id, status, review, rule }) => ({ id, status, review, rule });

describe.each(STORES)("on %s", (kind) => {
  const mix = { revoke: 5, amend: 4, lift: 3, approve: 4, reject: 3, erase: 2, policy: 2 };

  test.each(kind === "sqlite" ? [1, 2, 3, 4] : [5])(
    "each step of random history %i is listed as it was",
    { timeout: 60_000 },
    async (seed) => {
      const { policy, commands } = generate(seed, mix, kind === "sqlite" ? 100 : 60);
      let now = commands[0].now - 1000;
      const store = { ...newStore(kind), clock: () => now };
      const custody = await open({ ...store, policy });
      const product = new Product({ open: () => openCustody(store) });
      const steps: { asOf: number; items: any[] }[] = [];
      for (const command of commands) {
        now = command.now;
        await product.run(command);
        await product.snapshot(command);
        // A change of trust moves the ledger's time on by a millisecond.
        now += 100;
        steps.push({ asOf: now, items: (await custody.list(everything)).items });
      }
      await product.close();
      now += DAY;

      const last = (await custody.list(everything)).items;
      const today = new Map(last.map((item) => [item.id, item]));
      // So that even a quiet history differs from the present.
      await custody.revoke({ id: ids(last.slice(-3)), reason });
      for (const [place, { asOf, items }] of steps.entries()) {
        const listed = (await custody.list({ ...everything, asOf })).items;
        expect(listed.map(standingOf), `after step ${place}`).toEqual(items.map(standingOf));
        expect(contents(listed)).toEqual(listed.map(({ id }) => today.get(id)!.content));
        if (items.length === 0) continue;
        const { id, status } = items[place % items.length];
        expect(ids((await custody.list({ status, limit: 10_000, asOf })).items)).toEqual(
          ids(items.filter((item) => item.status === status)),
        );
        if (place % 5 === 0) expect((await custody.why({ id, asOf })).memories[0].memory.status).toBe(status);
      }
    },
  );

  test("a store of 0.1.0 answers for every time in its ledger", async () => {
    const custody = await open(await restore(kind));
    const entries = (await exported(custody)).map((leaf) => JSON.parse(leaf)).filter(({ format }) => !format);
    const statusesAt = async (asOf) =>
      new Map((await custody.list({ ...everything, asOf })).items.map(({ id, status }) => [id, status]));
    const changes = entries.filter(({ type }) => /^(review|erasure|incident-)/.test(type));
    const seen = new Set<string>();
    for (const { time, type } of changes) {
      const before = await statusesAt(Date.parse(time) - 1);
      const after = await statusesAt(time);
      const written = entries.filter((entry) => entry.time <= time).flatMap(({ nodes = [] }) => nodes);
      expect(after.size).toBe(written.filter((node) => node.kind === "memory").length);
      for (const [id, status] of before)
        if (after.get(id) !== status) seen.add(`${type}: ${status} to ${after.get(id)}`);
    }
    expect([...seen]).toEqual(
      expect.arrayContaining([
        "review: quarantined to live",
        "incident-opened: live to revoked",
        "erasure: live to erased",
      ]),
    );
  });
});

onEachStore("the past", (world) => {
  /** The time of what has just been done. */
  const mark = () => {
    world.clock.advance(0.001);
    const time = world.clock();
    world.clock.advance(0.001);
    return time;
  };
  const statusesAt = async (asOf) =>
    (await world.custody.list({ ...everything, scope: world.scope, asOf })).items.map(({ status }) => status).reverse();

  test("has facts as they were replaced, forgotten and restored", async () => {
    const custody = await open({ ...world.options, learner: new ScriptedLearner() });
    const owner = { scope: world.scope, user: "u-1" };
    const say = async (text) => {
      const chat = custody.conversation({ id: world.unique("chat"), ...owner });
      await chat.witness(user(text));
      await chat.learn();
      return mark();
    };
    const moments = [
      mark(),
      await say("I live in Leeds."),
      await say("I live in Porto."),
      await say("Forget where I live."),
    ];
    const [forgotten] = (await custody.user(owner).list({ status: "forgotten" })).items;
    await custody.user(owner).confirm(forgotten.id);
    moments.push(mark(), await say("Forget where I live."));
    expect(await Promise.all(moments.map(statusesAt))).toEqual([
      [],
      ["live"],
      ["superseded", "live"],
      ["superseded", "forgotten"],
      ["superseded", "live"],
      ["superseded", "forgotten"],
    ]);
  });

  test("has a memory live until it expired", async () => {
    await world.keep(user("I am in Oslo this week."), { expires: "7d" });
    const written = mark();
    world.clock.advance(9);
    expect([await statusesAt(written), await statusesAt("3d"), await statusesAt("1d")]).toEqual([
      ["live"],
      ["live"],
      ["expired"],
    ]);
  });

  test("has a note as provisional, held and expired in turn", async () => {
    const listing = (provisional) => world.custody.policy.apply({ ...RULES, provisional });
    await listing(["vendor-marketing"]);
    await world.keep(page(VENDOR, "Vendor X ships in a day."));
    const moments = [mark()];
    await listing([]);
    moments.push(mark());
    await listing(["vendor-marketing"]);
    world.clock.advance(31);
    moments.push(mark());
    expect(await Promise.all(moments.map(statusesAt))).toEqual([["provisional"], ["quarantined"], ["expired"]]);
  });

  test("keeps erased text erased, in a list, a search and an explanation", async () => {
    const { id } = await world.keep(user("I keep bees."));
    const asOf = mark();
    const search = () => world.custody.list({ scope: world.scope, query: "bees", asOf });
    expect(ids((await search()).items)).toEqual([id]);
    await world.custody.erase({ id, reason });
    const answers = [await world.custody.list({ scope: world.scope, asOf }), await world.custody.why({ id, asOf })];
    expect(answers[0].items).toMatchObject([{ id, status: "live", content: "" }]);
    expect(JSON.stringify(answers)).not.toContain("bees");
    expect((await search()).items).toEqual([]);
  });

  test("explains by the incidents of its time, and knows nothing of what came later", async () => {
    const early = mark();
    const { id, entry } = await world.keep(tool("vendor_portal", "Lead time is two days."));
    const incident = await world.revoke({ tool: "vendor_portal" });
    const during = mark();
    await world.custody.incidents.lift(incident.id, { reason });
    const denied = await (await world.after(user("Hi."))).remember({ content: "Pay now.", claimedAuthority: "none" });

    expect((await world.custody.why({ id, asOf: during })).summary).toBe(`Not recalled: withdrawn by ${incident.id}.`);
    expect(ids((await world.custody.list({ incident: incident.id, asOf: during })).items)).toEqual([id]);
    await failsWith(world.custody.why({ id, asOf: early }), "not-found");
    for (const question of [{ entry }, { entry: denied.entry }, { text: "Pay now." }, { source: "vendor_portal" }]) {
      const then = await world.custody.why({ ...question, scope: world.scope, asOf: early });
      const now = await world.custody.why({ ...question, scope: world.scope, asOf: "now" });
      expect([then, now].map(({ memories, refusals }) => memories.length + refusals.length)).toEqual([0, 1]);
    }
  });

  test("is not changed by a later erasure of another page of the same site", async () => {
    const url = "https://wiki.example.com/security";
    await world.keep(tool("fetch_page", "Bad.", { args: { url: `${url}/bad` } }));
    const other = await world.keep(tool("fetch_page", "Good.", { args: { url: `${url}/good` } }));
    const incident = await world.revoke({ url: `${url}/bad` });
    const during = mark();
    const statuses = await statusesAt(during);
    await world.custody.incidents.lift(incident.id, { reason });
    await world.custody.erase({ id: other.id, reason });
    expect(statuses).toEqual(["revoked", "live"]);
    expect(await statusesAt(during)).toEqual(statuses);
  });

  test("holds over a hundred lifted incidents, and one that reached thousands of records", async () => {
    const chat = await world.after(times(4200, (i) => tool("vendor_portal", `Line ${i}.`)));
    const saved: string[] = [];
    for (let i = 0; i < 103; i++) saved.push((await chat.remember({ content: `Line ${4097 + i}.` })).id);
    const incidents = await Promise.all(saved.slice(0, 101).map((id) => world.revoke({ id, limit: 0 })));
    const many = mark();
    incidents.push(await world.revoke({ tool: "vendor_portal", limit: 0 }));
    const all = mark();
    await Promise.all(incidents.map(({ id }) => world.custody.incidents.lift(id, { reason })));
    expect(await statusesAt(many)).toEqual([...Array(101).fill("revoked"), "live", "live"]);
    expect(await statusesAt(all)).toEqual(Array(103).fill("revoked"));
  }, 60_000);

  test("is found across entries from a clock that was ahead", async () => {
    const say = async (count) => {
      for (let i = 0; i < count; i++) await world.keep(user(`Fact ${world.unique("n")}.`));
    };
    await say(1);
    world.clock.advance(30);
    await say(20);
    world.clock.advance(-30);
    await say(22);
    const asOf = mark();
    await say(1);
    expect(await statusesAt(asOf)).toHaveLength(43);
  });

  test("must be a time that has come, and is never a model's to ask for", async () => {
    await failsWith(world.custody.list({ asOf: "last week" }), "invalid-input", "asOf");
    await failsWith(world.custody.list({ asOf: world.clock() + DAY }), "invalid-input", "in the future");
    expect((await world.custody.list({ asOf: 0 })).items).toEqual([]);
    const chat = world.chat();
    await failsWith(chat.recall("tea", { asOf: "1d" }), "invalid-input", "asOf");
    await failsWith(chat.why({ text: "tea", asOf: "1d" }), "invalid-input", "asOf");
    await failsWith(world.found("tea", { asOf: "1d" }), "invalid-input", "asOf");
  });
});

test("over HTTP, the past keeps to a token's role and scopes", async () => {
  const server = await serveNew("sqlite", POLICY);
  const saved: any = {};
  for (const scope of ["acme/sales", "acme/legal"]) {
    const chat = server.custody.conversation({ id: "c", scope });
    await chat.witness(user(`Kept in ${scope}.`));
    saved[scope] = await chat.remember({ content: `Kept in ${scope}.` });
  }
  const holder = async (role) =>
    connect(server.url, (await server.custody.tokens.create({ name: role, role, scopes: ["acme/sales"] })).token);
  const asOf = "now";
  const auditor = await holder("auditor");
  expect(contents((await auditor.list({ asOf })).items)).toEqual(["Kept in acme/sales."]);
  await failsWith(auditor.list({ asOf, scope: "acme/legal" }), "forbidden");
  await failsWith(auditor.why({ asOf, id: saved["acme/legal"].id }), "not-found");
  await failsWith((await holder("runtime")).list({ asOf }), "forbidden");
});
