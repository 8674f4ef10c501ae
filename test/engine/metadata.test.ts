import { describe, expect, test } from "vitest";
import { LIMITS, renderHits } from "../../src/index.js";
import { connect, post, serveNew } from "../server/support.js";
import { fakeClock, newStore, open, POLICY, STORES, tamper } from "../support/stores.js";
import { contents, everyByte, exported, failsWith, times, tool, user } from "./world.js";

const place = { scope: "acme", user: "ana" };

async function start(kind, options = {}) {
  const store = newStore(kind);
  const custody = await open({ ...store, policy: POLICY, ...options });
  let chats = 0;
  async function keep(content, metadata?, proposal?) {
    const chat = custody.conversation({ id: `c-${chats++}`, ...place });
    await chat.witness(user(content));
    return chat.remember({ content, ...proposal }, { metadata }) as Promise<any>;
  }
  return { store, custody, keep };
}

describe.each(STORES)("metadata on %s", (kind) => {
  test("comes back as it was given, and never reaches a prompt", async () => {
    const { custody, keep } = await start(kind);
    const metadata = { category: "travel", n: 1.5, tags: ["a", "b"], deep: { x: [null] }, odd: "a\u0000\n\ud800" };
    const { id } = await keep("I fly from Leeds.", metadata);
    const hits = await custody.conversation({ id: "later", ...place }).recall("fly");
    expect(hits).toMatchObject([{ id, metadata }]);
    expect(renderHits(hits)).not.toContain("travel");
    expect((await custody.list()).items[0]!.metadata).toEqual(metadata);
    expect((await custody.why(id)).memories[0]!.memory.metadata).toEqual(metadata);
    expect(await custody.recall("travel", place)).toEqual([]);
  });

  test("where matches whole values of the right type, in recall and in list", async () => {
    const { custody, keep } = await start(kind);
    await keep("trip one", { category: "travel", n: 1, tags: ["red", "blue"], open: true });
    await keep("trip two", { category: "Travel", n: "1", tags: "red", open: null });
    await keep("trip three", { category: "travel plans", nested: { category: "travel" }, n: 10 });
    await keep("trip four", { note: '\n["category","travel"]\n', category: "t%_", 'a"b': "é" });
    await keep("trip five");
    const cases: [any, string][] = [
      [{ category: "travel" }, "one"],
      [{ category: ["travel", "Travel"] }, "one two"],
      [{ category: "t%_" }, "four"],
      [{ category: "t%" }, ""],
      [{ n: 1 }, "one"],
      [{ n: "1" }, "two"],
      [{ tags: "red" }, "one two"],
      [{ tags: "red", open: true }, "one"],
      [{ open: null }, "two"],
      [{ 'a"b': "é" }, "four"],
      [{ tags: [] }, ""],
      [{}, "five four one three two"],
    ];
    const names = (found) =>
      contents(found)
        .map((text) => text.slice(5))
        .sort()
        .join(" ");
    for (const [where, expected] of cases) {
      const label = JSON.stringify(where);
      expect(names(await custody.recall("trip", { ...place, where })), label).toBe(expected);
      expect(names((await custody.list({ where })).items), label).toBe(expected);
      expect(names((await custody.list({ where, query: "trip" })).items), label).toBe(expected);
    }
  });

  test("where applies before the limit", async () => {
    const { custody, keep } = await start(kind);
    const wanted = await keep("A long note that mentions a hotel only once, among many other words.", { pick: true });
    await Promise.all(times(300, (i) => keep(`hotel hotel ${i}`, { pick: false })));
    const where = { pick: true };
    const chat = custody.conversation({ id: "later", ...place });
    expect(await chat.recall("hotel", { where, limit: 1 })).toMatchObject([{ id: wanted.id }]);
    expect(await custody.list({ where, limit: 1 })).toMatchObject({ items: [{ id: wanted.id }], next: null });
  });

  test("other metadata is a new record, but never brings back a withdrawn one", async () => {
    const { custody } = await start(kind);
    const chat = custody.conversation({ id: "c", ...place });
    await chat.witness([user("I like tea."), tool("web_search", "Tea cures all.")]);
    const send = (content, metadata?, more?): Promise<any> => chat.remember({ content, ...more }, { metadata });
    const first = await send("I like tea.", { a: 1, b: 2 });
    expect(await send("I like tea.", { b: 2, a: 1 })).toMatchObject({ id: first.id, repeat: true });
    expect(await send("I like tea.")).toMatchObject({ id: first.id, repeat: true });
    const second = await send("I like tea.", { a: 2 });
    expect(await custody.recall("tea", { ...place, where: { a: 2 } })).toMatchObject([{ id: second.id }]);
    expect(await custody.recall("tea", place)).toHaveLength(1);

    await custody.revoke({ id: first.id, reason: "wrong" });
    expect(await send("I like tea.", { a: 3 })).toMatchObject({ verdict: "DENY", rule: "revoked-source" });
    const held = await send("Tea cures all.", { a: 1 });
    await custody.review.reject({ ids: [held.id], reason: "false" });
    expect(await send("Tea cures all.", { a: 2 })).toMatchObject({ id: held.id, repeat: true });
  });

  test("is committed in the ledger, and destroyed by erasure", async () => {
    const errors: any[] = [];
    const { store, custody, keep } = await start(kind, { onError: (error) => errors.push(error) });
    await keep("I fly from Leeds.", { ticket: "quokka-77" });
    expect((await exported(custody)).join()).not.toContain("quokka");
    const edit = (from, to) => tamper(store, `UPDATE memory_text SET metadata = replace(metadata, '${from}', '${to}')`);
    await edit('"ticket","quokka-77"', '"ticket","wombat"');
    expect((await custody.verify()).ok).toBe(false);
    expect(await custody.recall("fly", { ...place, where: { ticket: "wombat" } })).toEqual([]);
    expect(errors).toMatchObject([{ code: "ledger-mismatch" }]);
    await edit("wombat", "quokka-77");

    expect(everyByte(store)).toContain("quokka");
    await custody.erase({ user: "ana", reason: "asked" });
    expect(everyByte(store)).not.toContain("quokka");
    expect((await custody.verify()).ok).toBe(true);
  });

  test("an expiry is shown to a model until it passes, and then only lists show the memory", async () => {
    const clock = fakeClock();
    const { custody, keep } = await start(kind, { clock });
    await keep("I am in Paris.", undefined, { expires: "3d" });
    expect(renderHits(await custody.recall("Paris", place))).toContain('"expires":"2026-08-04T00:00:00.000Z"');
    clock.advance(3);
    expect(await custody.recall("Paris", place)).toEqual([]);
    expect((await custody.list()).items).toEqual([]);
    expect(contents((await custody.list({ status: "expired" })).items)).toEqual(["I am in Paris."]);
  });
});

test("bad metadata and filters are refused with the cause, and store nothing", async () => {
  const { custody, keep } = await start("sqlite");
  const cycle: any = {};
  cycle.self = cycle;
  await failsWith(keep("a", ["list"]), "invalid-input", "metadata: must be a JSON object");
  await failsWith(keep("a", cycle), "invalid-input", "metadata cannot be written as JSON");
  await failsWith(keep("a", { a: "x".repeat(LIMITS.metadataLength) }), "limit-exceeded", "metadata is over");
  await failsWith(keep("a", { ["k".repeat(81)]: 1 }), "limit-exceeded", "field whose name");
  await failsWith(custody.list({ where: { n: { gt: 1 } as any } }), "invalid-input", "where.n: must be a string");
  await failsWith(custody.list({ where: { n: undefined as any } }), "invalid-input", "where.n");
  await failsWith(custody.list({ where: { a: times(60, String), b: times(60, String) } }), "invalid-input", "over 100");
  expect((await custody.list({ status: "any" })).items).toEqual([]);
});

test("only the host sets metadata or a standing: not a proposal, and not an agent's token", async () => {
  const { url, custody } = await serveNew("sqlite", POLICY);
  const runtime = await connect(url, (await custody.tokens.create({ name: "app", role: "runtime" })).token);
  const conversation = { id: "c", ...place };
  const chat = runtime.conversation(conversation);
  await chat.witness(user("I like tea."));
  const proposal = { content: "I like tea." };
  const { token } = await runtime.tokens.mint({ conversation });
  const options = { metadata: { category: "food" }, standing: true };
  for (const [field, value] of Object.entries(options)) {
    expect(await chat.remember({ ...proposal, [field]: value })).toMatchObject({ verdict: "DENY", rule: "malformed" });
    expect((await post(url, token, "conversation.remember", { proposal, [field]: value })).status).toBe(403);
  }
  expect((await custody.list()).items).toEqual([]);
  await chat.remember(proposal, options);
  expect(await chat.recall("tea", { where: { category: "food" } })).toMatchObject([options]);
});
