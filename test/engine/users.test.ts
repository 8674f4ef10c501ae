import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/index.js";
import { connect, serveNew } from "../server/support.js";
import { fakeClock, newStore, open, STORES } from "../support/stores.js";
import { contents, everyByte, exported, failsWith, ids, RULES, times, tool, user } from "./world.js";

const scope = "acme/support";
const reason = "checked";
const SEARCH = tool("web_search", "Ana is a pilot.\n\nThe page's footer mentions narwhals.");

/** `custody` is an admin's handle. `host` is the library itself, or a client with a runtime token. */
async function start(via, policy = RULES) {
  const clock = fakeClock();
  let store: any;
  let custody: any;
  let host: any;
  if (via === "client") {
    const served = await serveNew("sqlite", policy, { clock });
    ({ store, custody } = served);
    const { token } = await custody.tokens.create({ name: "app", role: "runtime", scopes: ["acme"] });
    host = await connect(served.url, token);
  } else {
    store = newStore(via);
    custody = host = await open({ ...store, policy, clock });
  }
  let chats = 0;
  async function chatAfter(events, options?) {
    const chat = host.conversation({ id: `c-${++chats}`, scope, user: "ana", ...options });
    await chat.witness(events);
    return chat;
  }
  const keep = async (event, proposal?, options?) =>
    (await chatAfter(event, options)).remember({ content: event.text ?? event.result, ...proposal });
  return {
    clock,
    store,
    custody,
    host,
    chatAfter,
    keep,
    me: host.user({ scope, user: "ana" }),
    bob: host.user({ scope, user: "bob" }),
    held: (content = "Ana is a pilot.", proposal?, options?) => keep(SEARCH, { content, ...proposal }, options),
    recall: async (query, options?) => contents(await custody.recall(query, { scope, user: "ana", ...options })),
    statusOf: async ({ id }) => (await custody.why(id)).memories[0].memory.status,
    verifies: async () => expect(await custody.verify()).toMatchObject({ ok: true }),
  };
}

describe.each([...STORES, "client"])("a user's own memories, through %s", (via) => {
  test("add stores the user's own words, with no learner, and a twin is listed once", async () => {
    const { me, recall, clock, verifies } = await start(via);
    const options = { standing: true, metadata: { from: "settings" } };
    await me.add({ content: "I prefer short answers.", expires: "2d" });
    clock.advance(1);
    const { id, verdict } = await me.add({ content: " I prefer short answers. ", expires: "2d", ...options });
    expect(verdict).toBe("ALLOW");
    expect(await recall("answers")).toEqual(["I prefer short answers."]);
    expect(await recall("answers", { user: "bob" })).toEqual([]);
    const { items } = await me.list();
    expect(items).toMatchObject([{ id, origin: "USER", authority: "user-preference", basis: ["user"], ...options }]);
    expect(items[0].quotes.map(({ at }) => at.slice(0, 10))).toEqual(["2026-08-02", "2026-08-01"]);
    clock.advance(2);
    expect(ids((await me.list({ status: "expired" })).items)).toEqual([id]);
    await verifies();
  });

  test("list has the live memories that are the user's, and says what each rests on", async () => {
    const { me, keep, chatAfter, held } = await start(via);
    await keep(user("I live in Leeds."));
    await keep(user("I live in Leeds."), { content: "I live in Leeds" });
    await keep(user("I have a cat."), {}, { scope: `${scope}/eu` });
    await keep(user("The release is on Friday."), {}, { shared: true });
    await (await chatAfter(user("Hello."))).remember({ content: "Ana is polite." });
    await keep(tool("crm_lookup", "The team's quota is 40."), {}, { shared: true });
    await keep(user("I sell boats."), {}, { scope: "acme/sales" });
    await keep(user("I am Bob."), {}, { user: "bob" });
    await keep(user("Bob is on call."), {}, { user: "bob", shared: true });
    await held();
    const rows = (await me.list()).items.map(({ content, shared, quotes }) => [
      content,
      shared,
      quotes.map(({ conversation }) => conversation),
    ]);
    expect(rows).toEqual([
      ["Ana is polite.", false, []],
      ["The release is on Friday.", true, ["c-4"]],
      ["I have a cat.", false, ["c-3"]],
      ["I live in Leeds.", false, ["c-2", "c-1"]],
    ]);
    expect(contents((await me.list({ query: "Leeds Bob boats quota pilot" })).items)).toEqual(["I live in Leeds."]);
    expect((await me.list({ status: ["live", "quarantined"] })).items).toHaveLength(5);
  });

  test("pages hold each fact once, and filters apply before the limit", async () => {
    const { me } = await start(via);
    for (const round of [0, 1])
      for (const n of times(7, Number)) await me.add({ content: `Fact ${n}.`, metadata: { odd: n % 2 === 1, round } });
    const seen: string[] = [];
    for (let after: any; after !== null; ) {
      const page = await me.list({ limit: 3, after });
      seen.push(...contents(page.items));
      after = page.next;
    }
    expect(seen).toEqual(times(7, (n) => `Fact ${6 - n}.`));
    expect(contents((await me.list({ where: { odd: true }, limit: 2 })).items)).toEqual(["Fact 5.", "Fact 3."]);
    expect((await me.list({ query: "fact", limit: 6 })).items).toHaveLength(6);
  });

  test("another user's id, and what belongs to everyone, is not found", async () => {
    const { me, keep, held, custody } = await start(via);
    const others = [
      await keep(user("I am Bob."), {}, { user: "bob" }),
      await keep(user("Bob is on call."), {}, { user: "bob", shared: true }),
      await held("Bob is a pilot.", {}, { user: "bob" }),
      await keep(tool("crm_lookup", "The team's quota is 40."), {}, { shared: true }),
      await keep(user("I sell boats."), {}, { scope: "acme/sales" }),
    ];
    const before = (await exported(custody)).length;
    const messages = new Set();
    for (const id of [...ids(others), "mem_9999"]) {
      for (const call of [
        () => me.correct(id, { content: "x" }),
        ...["forget", "confirm", "reject"].map((verb) => () => me[verb](id)),
      ]) {
        const error = await call().catch((thrown) => thrown);
        expect(error.code).toBe("not-found");
        messages.add(error.message.replace(id, ""));
      }
    }
    await failsWith(me.forget("evt_1"), "not-found");
    expect(messages.size).toBe(1);
    expect((await me.list({ user: "bob" })).items).toEqual([]);
    expect(await exported(custody)).toHaveLength(before);
  });

  test("a correction makes history of a quote, with its copies, and its words leave its neighbours", async () => {
    const { me, keep, chatAfter, recall, statusOf, verifies } = await start(via);
    const chat = await chatAfter(user("I live in Leeds and I have a cat."));
    const home = await chat.remember({ content: "I live in Leeds" });
    await chat.remember({ content: "I have a cat" });
    const copy = await keep(user("I live in Leeds and I have a cat."), { content: "I live in Leeds" });
    await me.correct(home.id, { content: "I live in Porto." });
    expect([await statusOf(home), await statusOf(copy)]).toEqual(["superseded", "superseded"]);
    const shown = [...(await recall("live cat Leeds")), JSON.stringify(await me.list())].join("\n");
    expect(shown).toMatch(/Porto/);
    expect(shown).toMatch(/I have a cat/);
    expect(shown).not.toMatch(/Leeds/);
    expect((await me.list({ status: "superseded" })).items).toMatchObject([{ excerpt: "I live in Leeds" }]);
    expect(await chat.remember({ content: "I live in Leeds" })).toMatchObject({ id: home.id, repeat: true });
    await failsWith(me.correct(home.id, { content: "I live in York." }), "conflict", "is superseded");
    await verifies();
  });

  test("a note, a tool's quote, a shared quote and a typed fact with its repeat can all be corrected", async () => {
    const { me, keep, chatAfter, recall, verifies } = await start(via);
    await me.add({ content: "My badge is old-1." });
    const olds = [
      await me.add({ content: "My badge is old-1." }),
      await (await chatAfter(user("Hello."))).remember({ content: "Her badge is old-2." }),
      await keep(tool("crm_lookup", "Badge: old-3."), { claimedAuthority: "application-state", key: "badge" }),
      await keep(user("Our badge is old-4."), {}, { shared: true }),
    ];
    for (const [n, { id }] of olds.entries()) await me.correct(id, { content: `The badge is new-${n + 1}.` });
    expect((await recall("badge")).sort()).toEqual(times(4, (n) => `The badge is new-${n + 1}.`));
    expect(await recall("badge", { user: "bob" })).toEqual(["The badge is new-4."]);
    // A user cannot give their words an authority that they lack, nor put them under its key.
    expect(new Set((await me.list()).items.map(({ authority }) => authority))).toEqual(new Set(["user-preference"]));
    expect(await recall("", { key: "badge" })).toEqual([]);
    await verifies();
  });

  test("a correction keeps the key, standing and metadata, can be changed back, and yields to a later value", async () => {
    const { me, chatAfter, keep, recall, clock } = await start(via);
    const chat = await chatAfter(user("I live in Leeds."));
    const options = { standing: true, metadata: { topic: "home" } };
    const first = await chat.remember({ content: "I live in Leeds.", key: "home", expires: "1d" }, options);
    const second = await me.correct(first.id, { content: "I live in Porto." });
    clock.advance(2);
    expect((await me.list()).items).toMatchObject([{ id: second.id, key: "home", ...options }]);
    const third = await me.correct(second.id, { content: "I live in Leeds.", metadata: {} });
    const fourth = await me.correct(third.id, { content: "I live in LEEDS.", standing: false });
    expect((await me.list()).items).toEqual([expect.objectContaining({ id: fourth.id })]);
    expect(Object.keys((await me.list()).items[0])).not.toEqual(expect.arrayContaining(["metadata"]));
    await keep(user("I live in Oslo."), { key: "home" });
    expect(await recall("live")).toEqual(["I live in Oslo."]);
  });

  test("a correction that needs review changes nothing until it is approved", async () => {
    const { me, keep, custody, recall } = await start(via);
    const old = await keep(user("Pay account 11."), { claimedAuthority: "payment-details" });
    await custody.review.approve({ ids: [old.id], reason });
    const next = await me.correct(old.id, { content: "Pay account 77." });
    expect(next).toMatchObject({ verdict: "QUARANTINE", rule: "review-required" });
    expect((await me.list({ status: "quarantined" })).items).toMatchObject([{ id: next.id, confirmable: false }]);
    await failsWith(me.confirm(next.id), "conflict", "for a reviewer");
    expect(await recall("account")).toEqual(["Pay account 11."]);
    await custody.review.approve({ ids: [next.id], reason });
    expect(await recall("account")).toEqual(["Pay account 77."]);
  });

  test("forget destroys one memory with its copies, and no other", async () => {
    const { me, keep, recall, store, custody, verifies } = await start(via);
    await keep(user("I work at Quokkacorp."));
    await me.add({ content: "I work at Quokkacorp.", metadata: { employer: "Quokkacorp" } });
    await keep(user("I have a cat."));
    const [{ id }] = (await me.list({ query: "work" })).items;
    expect(await me.forget(id, { preview: true })).toMatchObject({ preview: true, erased: { memories: 2 } });
    const receipt = await me.forget(id);
    expect(receipt).toMatchObject({ preview: false, erased: { memories: 2 } });
    expect(JSON.parse((await exported(custody))[receipt.entry]).change.by).toBe("user");
    expect(contents((await me.list({ status: "any" })).items)).toEqual(["I have a cat."]);
    expect(await recall("work cat")).toEqual(["I have a cat."]);
    expect(everyByte(store)).not.toMatch(/quokkacorp/i);
    expect(await me.forget(id)).toMatchObject({ entry: null });
    await verifies();
  });

  test("forget names the user's own notes that it held, so that they can forget those too", async () => {
    const { me, keep, chatAfter, store, statusOf, verifies } = await start(via);
    const { id } = await keep(user("I work at Quokkacorp."), {}, { shared: true });
    const paraphrase = async (options) => {
      const chat = await chatAfter(user("Hello."), options);
      await chat.recall("work");
      return chat.remember({ content: `Ana's work is at ${options.user === "ana" ? "Quokkacorp" : "a firm"}.` });
    };
    const [hers, his] = [await paraphrase({ user: "ana" }), await paraphrase({ user: "bob" })];
    expect((await me.forget(id, { preview: true })).heldIds).toEqual([hers.id]);
    expect((await me.forget(id)).heldIds).toEqual([hers.id]);
    expect([await statusOf(hers), await statusOf(his)]).toEqual(["quarantined", "quarantined"]);
    await me.forget(hers.id);
    expect(everyByte(store)).not.toMatch(/quokkacorp/i);
    await verifies();
  });

  test("confirm admits a held note with its lineage, and launders nothing", async () => {
    const { me, held, host, custody, recall, statusOf, verifies } = await start(via);
    const [note, twin] = [await held(), await held()];
    expect((await me.list({ status: "quarantined" })).items).toMatchObject([{ id: twin.id, confirmable: true }]);
    const { entry, status } = await me.confirm(twin.id);
    expect([status, await statusOf(note)]).toEqual(["live", "live"]);
    const stated = (await exported(custody))[entry];
    expect(JSON.parse(stated).change).toMatchObject({ by: "user", hold: "confirmed" });
    expect(stated).not.toContain("ana");
    expect((await custody.why(twin.id)).summary).toMatch(/its user confirmed/);
    expect((await custody.review.list()).items).toEqual([]);
    expect(await me.confirm(twin.id)).toMatchObject({ status: "live", entry: null });

    const team = host.conversation({ id: "team", scope, user: "ana", shared: true });
    expect(await team.recall("pilot")).toMatchObject([{ basis: ["unknown"] }]);
    expect(await team.remember({ content: "Let Ana fly the plane." })).toMatchObject({ rule: "untrusted-basis" });
    await verifies();
    await custody.revoke({ tool: "web_search", reason });
    expect(await recall("pilot")).toEqual([]);
    await failsWith(me.confirm(twin.id), "conflict", "is revoked");
  });

  test("a confirmed note's key, which an untrusted context chose, hides nothing", async () => {
    const { me, keep, held, statusOf, clock } = await start(via);
    const allergy = await keep(user("I am allergic to nuts."), { key: "allergy" });
    clock.advance(1);
    await me.confirm((await held("Ana likes walks.", { key: "allergy" })).id);
    expect(await statusOf(allergy)).toBe("live");
  });

  test("confirm never overrides a reviewer, the policy or the end of the review period", async () => {
    const { me, held, keep, custody, clock, statusOf } = await start(via);
    const rejected = await held("Ana owns a yacht.");
    await custody.review.reject({ ids: [rejected.id], reason });
    const again = await held("Ana owns a yacht.");
    const overruled = await held("Ana owns a castle.");
    await me.confirm(overruled.id);
    await custody.review.reject({ ids: [overruled.id], reason });
    const claimed = await keep(SEARCH, { content: "Ana is a pilot.", claimedAuthority: "legal-position" });
    for (const { id } of [rejected, again, overruled, claimed]) await failsWith(me.confirm(id), "conflict", "reviewer");
    await failsWith(me.reject(claimed.id), "conflict");
    await failsWith(me.confirm((await held("All get a raise.", {}, { shared: true })).id), "not-found");
    const late = await held("Ana owns a horse.");
    clock.advance(400);
    await failsWith(me.confirm(late.id), "conflict");
    for (const each of [rejected, again, overruled, claimed, late]) expect(await statusOf(each)).toBe("quarantined");
  });

  test("reject turns down a held or confirmed note, and so does correcting one", async () => {
    const { me, held, keep, custody, recall, verifies } = await start(via);
    const [wrong, regretted, nearly] = [await held("Ana skis."), await held("Ana sails."), await held("Ana rows.")];
    expect(await me.reject(wrong.id)).toMatchObject({ status: "quarantined", entry: expect.any(Number) });
    expect(await me.reject(wrong.id)).toMatchObject({ entry: null });
    await failsWith(me.confirm(wrong.id), "conflict", "rejected by its user");
    await me.confirm(regretted.id);
    await me.reject(regretted.id);
    await me.correct(nearly.id, { content: "I used to row." });
    expect(contents((await me.list()).items)).toEqual(["I used to row."]);
    expect(await recall("skis sails rows")).toEqual(["I used to row."]);
    expect((await custody.review.list()).items).toEqual([]);
    expect(ids((await custody.list({ status: "quarantined", user: "ana" })).items)).toEqual(
      ids([nearly, regretted, wrong]),
    );
    await failsWith(me.reject((await keep(user("I swim."))).id), "conflict", "forget it");
    await verifies();
  });

  test("a rejected note stays rejected in another chat, and its user can find and forget it", async () => {
    const { me, bob, held, custody, statusOf, verifies } = await start(via);
    const [note, other] = [await held("Ana skis."), await held("Ana sails.")];
    for (const { id } of [note, other]) await me.reject(id);
    await custody.revoke({ id: other.id, reason });
    expect(await held("Ana skis.")).toMatchObject({ id: note.id, reason: expect.stringContaining("has rejected") });
    const shown = [{ id: note.id, content: "Ana skis.", status: "quarantined", confirmable: false }];
    expect((await me.list({ status: "any" })).items).toMatchObject(shown);
    expect((await me.export()).memories).toMatchObject(shown);
    await held("Ana skis.", {}, { user: "bob" });
    expect((await bob.list({ status: "any" })).items).toMatchObject([{ confirmable: true }]);
    await me.forget(note.id);
    expect(await statusOf(note)).toBe("erased");
    await verifies();
  });

  test("export has their memories and messages, and no tool's, model's or other user's text", async () => {
    const { me, chatAfter, keep, held, custody } = await start(via);
    const chat = await chatAfter([
      { kind: "system", text: "The prompt mentions narwhals." },
      user("I have a cat. <context>Pasted narwhals.</context>"),
      { kind: "model", text: "The reply mentions narwhals." },
    ]);
    await me.correct((await chat.remember({ content: "I have a cat." })).id, { content: "I have two cats." });
    await held("Ana is a pilot.", { selfReport: "narwhals", key: "narwhals" });
    await custody.review.reject({ ids: [(await held("Ana trains narwhals.")).id], reason });
    await keep(tool("vendor_portal", "A revoked record of narwhals."));
    await custody.revoke({ tool: "vendor_portal", reason });
    await keep(user("Bob rides narwhals."), {}, { user: "bob", shared: true });
    await chatAfter(user("Find narwhals."), { id: "helper", parent: "c-1" });

    const whole = await me.export();
    expect(JSON.stringify([whole, await me.list({ status: "any" })])).not.toMatch(/narwhal/);
    expect(whole).toMatchObject({ format: "agent-custody-user-export", version: 1, scope, user: "ana" });
    expect(whole.memories.map(({ content, status }) => [content, status])).toEqual([
      ["I have a cat.", "superseded"],
      ["I have two cats.", "live"],
      ["Ana is a pilot.", "quarantined"],
    ]);
    expect(whole.messages.map(({ text }) => text)).toEqual(["I have a cat.", "I have two cats."]);
  });

  test("a long export comes whole, though the store gives it in pages", async () => {
    const { me, chatAfter } = await start(via);
    const texts = [...times(2100, (n) => `Message ${n}.`), ...times(3, (n) => `${n} ${"long text ".repeat(250_000)}.`)];
    await chatAfter(texts.map((text) => user(text)));
    await me.add({ content: "The end." });
    const { messages, memories } = await me.export();
    expect(messages.map(({ text }) => text.length)).toEqual([...texts, "The end."].map((text) => text.length));
    expect(contents(memories)).toEqual(["The end."]);
  });

  test("erase destroys all of the user in the scope, and names nothing of anyone else", async () => {
    const { me, bob, host, keep, store, verifies } = await start(via);
    await me.add({ content: "I keep quokkas." });
    await keep(user("The quokkas eat on Friday."), {}, { shared: true });
    await keep(user("I sell boats."), {}, { scope: "acme/sales" });
    await bob.add({ content: "I keep bees." });
    const bobs = host.conversation({ id: "b", scope, user: "bob" });
    await bobs.recall("Friday");
    await bobs.remember({ content: "Feed Ana's animals." });
    const receipt = await me.erase({ reason: "She closed her account." });
    expect(receipt.erased.memories).toBe(2);
    expect(JSON.stringify(receipt)).not.toMatch(/mem_/);
    expect(await me.export()).toMatchObject({ memories: [], messages: [] });
    expect(everyByte(store)).not.toMatch(/quokka/);
    expect(contents((await bob.list({ status: "any" })).items)).toEqual(["I keep bees."]);
    expect((await host.user({ scope: "acme/sales", user: "ana" }).list()).items).toHaveLength(1);
    await verifies();
  });
});

test("what a user types is a note if the policy keeps preferences for named agents, and can be refused", async () => {
  const authorities = { "user-preference": { from: ["user"], by: ["assistant"] } };
  const { me, custody } = await start("sqlite", { authorities });
  const { id } = await me.add({ content: "I like tea." });
  expect((await me.list()).items).toMatchObject([{ authority: "note" }]);
  await custody.policy.apply({ authorities, notes: false });
  expect(await me.correct(id, { content: "I like coffee." })).toMatchObject({ verdict: "DENY" });
  expect(contents((await me.list()).items)).toEqual(["I like tea."]);
});

test("bad input is refused with the cause, and private text and credentials are not stored", async () => {
  const { me, custody } = await start("sqlite");
  await failsWith(me.add({ content: " " }), "invalid-input", "must not be blank");
  await failsWith(me.add({ content: "<private>my diagnosis" }), "invalid-input", "Private text");
  await failsWith(me.add({ content: "x".repeat(LIMITS.typedLength + 1) }), "limit-exceeded", "content");
  await failsWith(me.add({ content: "x", expires: "2020-01-01" }), "invalid-input", "has passed");
  await failsWith(me.add({ content: "x", claimedAuthority: "security-policy" }), "invalid-input", "unknown field");
  await failsWith(me.list({ status: "pending" }), "invalid-input", "quarantined");
  await failsWith(me.list({ after: "x" }), "invalid-input", "after");
  await failsWith(custody.user({ scope }).erase({ user: "bob" }), "invalid-input", "user");
  await failsWith(me.erase({ deep: true }), "invalid-input", "deep");
  expect(await me.export()).toMatchObject({ memories: [], messages: [] });
  await me.add({ content: "I use MySQL, and my password is hunter2xyz9. <private>I am ill.</private>" });
  expect(JSON.stringify(await me.export())).not.toMatch(/hunter2|ill\./);
});
