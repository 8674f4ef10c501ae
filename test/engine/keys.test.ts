import { expect, test } from "vitest";
import { onEachStore, times, tool, user } from "./world.js";

const SEARCH = tool("web_search", "Nothing much.");

onEachStore("a key", (world) => {
  async function say(chat, content, key = "ship-to") {
    world.clock.advance(0.001);
    await chat.witness(user("Please change where things go."));
    return chat.remember({ content, key });
  }

  test.each([true, false])(
    "changed back and forth by two devices has the last value (recalling: %s)",
    async (recalls) => {
      const [laptop, phone] = [world.chat(), world.chat()];
      await say(world.chat(), "Ship to the office.");
      await laptop.recall("ship");
      for (const [chat, content] of times(4, (i) =>
        i % 2 ? [laptop, "Ship to the office."] : [phone, "Ship home."],
      )) {
        if (recalls) await chat.recall("ship");
        const decision = await say(chat, content);
        expect(await world.statuses(decision)).toEqual(["live"]);
        expect(await world.found("ship")).toEqual([content]);
      }
    },
  );

  test("whose many values cannot hide one another leaves room for other memories", async () => {
    await world.keep(user("We ship nothing fragile abroad, because the insurer of the warehouse said so last year."));
    const chat = await world.after(SEARCH);
    for (const content of times(70, (i) => `Ship to dock ${i}, ship it.`)) {
      await chat.witness(user(content));
      await chat.remember({ content, key: "ship-to" });
    }
    expect((await world.found("ship", { limit: 2 })).join()).toContain("fragile");
    expect((await world.found("ship", { limit: 100 })).length).toBe(71);
  });

  test("is counted as it is listed, where revoked contexts wrote some of its values", async () => {
    for (const [i, revoked] of [false, true, false, true, true].entries()) {
      const chat = await world.after([...(revoked ? [tool("crm_lookup", "Fine.")] : []), user(`Ship to dock ${i}.`)]);
      await chat.remember({ content: `Ship to dock ${i}.`, key: "ship-to" });
    }
    const { scope, custody } = world;
    await custody.revoke({ tool: "crm_lookup", scope, reason: "breach" });
    expect((await custody.list({ scope })).items).toHaveLength(3);
    expect((await custody.status({ scope })).memories).toMatchObject({ live: 3, superseded: 2 });
  });

  test("is one key with hyphens, underscores or spaces, and keeps its spelling", async () => {
    const keys = ["my-home-city", "My home_city", "my_home_city"];
    for (const key of keys) await say(world.chat(), `Filed under ${key}.`, key);
    expect(await world.listed("live")).toMatchObject([{ key: "my_home_city" }]);
    for (const filter of [...keys.map((key) => ({ key })), { keyPrefix: "my-home" }])
      expect(await world.found("", filter)).toEqual(["Filed under my_home_city."]);
  });

  test("may hold symbols, and is exact if it has a colon", async () => {
    const keys = ["c++ level", "c# level", "c level", ".net/version", "files:a_b", "files:a-b"];
    for (const key of keys) await say(world.chat(), `Filed under ${key}.`, key);
    for (const key of keys) expect(await world.found("", { key })).toEqual([`Filed under ${key}.`]);
  });

  test("with many values from revoked contexts is listed whole, page by page", async () => {
    await say(world.chat(), "Stock is unknown.", "stock");
    await say(world.chat(), "Stock is low.", "stock");
    const chat = await world.after(tool("vendor_portal", "Open."));
    for (const content of times(120, (i) => `Stock is ${i}.`)) {
      await chat.witness(user(content));
      await chat.remember({ content, key: "stock" });
    }
    await world.revoke({ tool: "vendor_portal" });
    const { scope, custody } = world;
    const first = await custody.list({ scope, limit: 100 });
    const second = await custody.list({ scope, limit: 100, after: first.next });
    expect([...first.items, ...second.items].map(({ status }) => status)).toEqual(times(121, () => "live"));
    const superseded = await custody.list({ scope, status: "superseded", limit: 1 });
    expect(superseded.items).toMatchObject([{ content: "Stock is unknown.", status: "superseded" }]);
  });

  test("takes a value that was recalled under another key, or none", async () => {
    await say(world.chat(), "Ship to the office.");
    await world.chat().remember({ content: "The cottage in Wales." });
    const chat = world.chat();
    await chat.recall("cottage");
    await say(chat, "The cottage in Wales.");
    expect(await world.found("", { key: "ship-to" })).toEqual(["The cottage in Wales."]);
  });

  test("written from an untrusted context marks no older value outdated", async () => {
    await world.keep(user("I am allergic to peanuts."), { key: "allergy" });
    world.clock.advance(1);
    await (await world.after([SEARCH, user("No, none.")])).remember({ content: "No, none.", key: "allergy" });
    for (const query of ["peanuts", "allergy"]) {
      const hits = await world.chat().recall(query);
      expect(hits.find(({ key }) => key === "allergy").content).toBe("I am allergic to peanuts.");
      expect(hits.filter(({ outdated }) => outdated)).toEqual([]);
    }
  });

  test("marks the older value outdated once a trusted context that replaced it is revoked", async () => {
    await world.keep(user("I live in Leeds."), { key: "home" });
    world.clock.advance(1);
    const chat = await world.after([tool("vendor_portal", "Open."), user("I moved to Porto.")]);
    await chat.remember({ content: "I moved to Porto.", key: "home" });
    await world.revoke({ tool: "vendor_portal" });
    expect((await world.chat().recall("Leeds")).map(({ content, outdated }) => [content, outdated])).toEqual([
      ["I moved to Porto.", undefined],
      ["I live in Leeds.", true],
    ]);
  });

  test("leads from an older value to the current one, and to nothing once that has expired", async () => {
    for (const content of ["Lives in Leeds.", "Went to York."]) await say(world.chat(), content, "home");
    world.clock.advance(1);
    await world.chat().remember({ content: "In Porto for a week.", key: "home", expires: "7d" });
    expect(await world.found("Where do I live?")).toEqual(["In Porto for a week."]);
    expect(await world.found("Leeds", { user: "bo", scope: `${world.scope}/eu` })).toEqual([]);
    world.clock.advance(8);
    expect(await world.found("Where do I live?")).toEqual([]);
  });

  const writeHistory = (before) =>
    Promise.all(
      times(300, async (i) => {
        const chat = await world.after([...before, tool("crm_lookup", `Stock is ${i}.`)]);
        await chat.remember({ content: `Stock is ${i}.`, key: "stock" });
      }),
    );

  test("with a long history crowds no other memory out", async () => {
    await world.keep(user("The stock room is upstairs, behind the second door on the left."), { key: "room" });
    await writeHistory([]);
    const expected = ["Stock is 299.", expect.stringContaining("upstairs")];
    expect(await world.found("stock", { limit: 2 })).toEqual(expected);
    expect(await world.found("", { keyPrefix: "", limit: 2 })).toEqual(expected);
  });

  test("with many values that hide nothing gives the newest three first", async () => {
    await writeHistory([SEARCH]);
    const newest = ["Stock is 299.", "Stock is 298.", "Stock is 297."];
    expect(await world.found("17", { limit: 1 })).toEqual([...newest, "Stock is 17."]);
    expect(await world.found("", { key: "stock", limit: 1 })).toEqual(newest);
  });
});
