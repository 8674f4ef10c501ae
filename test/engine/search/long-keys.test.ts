import { expect, test } from "vitest";
import { countReads } from "../../support/reads.js";
import { contents, onEachStore, page, times, tool, user, VENDOR } from "../world.js";

const VALUES = 700;
const key = "stock";
const level = (i) => `Stock is ${i} units.`;
const newest = (count) => times(count, (i) => level(VALUES - 1 - i));
const SEARCH = tool("web_search", "Nothing much.");

onEachStore("a key with a long history", (world) => {
  /** Each value in a conversation of its own, after these events. */
  async function rewrite(before, { source = user, textOf = level, ...proposal }: any = {}) {
    world.clock.advance(0.001);
    const texts = times(VALUES, textOf);
    const chats = await Promise.all(texts.map((text) => world.after([...before, source(text)])));
    world.clock.advance(0.001);
    await Promise.all(chats.map((chat, i) => chat.remember({ content: texts[i], key, ...proposal })));
  }

  /** The result of a call that must read far fewer rows than the key has values. */
  async function cheaply(call) {
    const { result, queries, rows } = await countReads<any>(call);
    // The backlog of the search index is read whole, and holds up to 255.
    expect(rows).toBeLessThan(VALUES / 2 + 50);
    expect(queries).toBeLessThan(25);
    return result;
  }

  const found = (query, options?) => cheaply(() => world.found(query, options));

  test("gives its current value, and other memories behind it", async () => {
    await world.keep(user("The stock room is locked on Sundays and on public holidays."));
    await rewrite([]);
    expect(await found("stock")).toEqual([...newest(1), expect.stringContaining("locked")]);
    expect(await found("stock 17")).toEqual([...newest(1), expect.stringContaining("locked")]);
    expect(await found("", { key })).toEqual(newest(1));
    expect(await found("", { key, history: true, limit: 5 })).toEqual(newest(5));
    expect(await found("units", { history: true, limit: 5 })).toEqual(newest(5));
    const { scope, custody } = world;
    expect(contents((await cheaply(() => custody.list({ scope, query: "units" }))).items)).toEqual(newest(1));
    const { result, queries } = await countReads<any>(() => custody.list({ scope }));
    expect(contents(result.items)).toEqual([...newest(1), expect.stringContaining("locked")]);
    expect(queries).toBeLessThan(15);
  });

  test("from untrusted contexts crowds out neither its trusted value nor other memories", async () => {
    await world.keep(user("Stock was counted by hand, and came to nine crates."), { key });
    await world.keep(user("The stock room is locked on Sundays and on public holidays."));
    await rewrite([SEARCH]);
    const hits = await found("stock", { limit: 5 });
    expect(hits.slice(0, 3)).toEqual(newest(3));
    expect(hits.join()).toMatch(/by hand/);
    expect(hits.join()).toMatch(/locked/);
    expect(await found("stock 17", { limit: 1 })).toEqual([...newest(3), level(17)]);
    expect(await found("", { key, limit: 4 })).toEqual(newest(4));
  });

  test("of two texts by turns, from untrusted contexts, is not read to its end", async () => {
    await rewrite([SEARCH], { textOf: (i) => (i % 2 ? "Stock is low." : "Stock is high.") });
    const { result, rows } = await countReads(() => world.found("stock", { limit: 2 }));
    expect(result).toEqual(["Stock is low.", "Stock is high."]);
    expect(rows).toBeLessThan(VALUES - 100);
  });

  test.each([
    ["held", (text) => page(VENDOR, text)],
    ["revoked", (text) => tool("vendor_portal", text)],
  ])("of %s values gives the live one before them", async (status, source) => {
    await world.keep(user("Stock is unknown."), { key });
    await world.keep(user("Stock is low."), { key });
    await rewrite([], { source });
    if (status === "revoked") await world.revoke({ tool: "vendor_portal" });
    expect(await found("stock")).toEqual(["Stock is low."]);
    expect(await found("", { key })).toEqual(["Stock is low."]);
    expect(await found("", { key, history: true })).toEqual(["Stock is low.", "Stock is unknown."]);
  });

  test("from revoked contexts hides nothing, and is listed beside the keys around it", async () => {
    const others = ["a", "b", "c", "d", "e", "f"].map((name) => `stock-${name}`);
    await world.keep(user("Stock is unknown."), { key });
    await world.keep(user("Stock is low."), { key });
    await rewrite([tool("vendor_portal", "Open.")]);
    await world.revoke({ tool: "vendor_portal" });
    world.clock.advance(0.001);
    for (const other of others) await world.keep(user(`Filed under ${other}.`), { key: other });
    expect(await found("", { keyPrefix: key, limit: 9 })).toEqual([
      ...others.toReversed().map((other) => `Filed under ${other}.`),
      ...newest(3),
    ]);
    const all = await world.found("", { key, limit: 1000 });
    expect(all).toEqual([...newest(VALUES), "Stock is low."]);
  });

  test("has no current value once the newest has expired, and takes a recalled one anew", async () => {
    await rewrite([]);
    const chat = await world.after(user("How much is left?"));
    await chat.recall("stock");
    world.clock.advance(0.001);
    await world.keep(user("Stock is frozen."), { key, expires: new Date(world.clock() + 60_000).toISOString() });
    world.clock.advance(1);
    expect(await found("", { key })).toEqual([]);
    const decision = await cheaply(() => chat.remember({ content: level(VALUES - 1), key }));
    expect(decision.repeat).toBeFalsy();
    expect(await found("", { key })).toEqual(newest(1));
  });
});
