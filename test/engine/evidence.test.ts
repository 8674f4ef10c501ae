import { expect, test } from "vitest";
import { everyByte, onEachStore, tool, user } from "./world.js";

onEachStore("the text of events", (world) => {
  const wait = async (days) => {
    world.clock.advance(days);
    await world.custody.sweep();
  };
  const quotable = async (chat, content, claimedAuthority = "user-preference") =>
    (await chat.remember({ content, claimedAuthority })).verdict === "ALLOW";
  const stored = async (text) => JSON.stringify(await world.sql("SELECT body FROM evidence")).includes(text);

  test("ages event by event in a busy thread", async () => {
    const chat = await world.after(user("My passport is X1234567."));
    for (let day = 1; day <= 8; day++) {
      await wait(1);
      await chat.witness(user(`It is day ${day}.`));
      expect(await stored("X1234567")).toBe(day < 8);
    }
    expect([await quotable(chat, "My passport is X1234567."), await quotable(chat, "It is day 2.")]).toEqual([
      false,
      true,
    ]);
  });

  test("comes back when the history is sent again, for every process, and ages again", async () => {
    const history = [
      user("I avoid peanuts.", { id: "m1" }),
      tool("crm_lookup", { a: "Gold tier", b: 1 }, { id: "m2" }),
    ];
    const chat = await world.after(history);
    await wait(8);
    const other = await world.another();
    const elsewhere = other.conversation({ id: chat.id, scope: chat.scope });
    expect(await quotable(elsewhere, "I avoid peanuts.")).toBe(false);

    const { events } = await chat.witness([history[0], { ...history[1], result: { b: 1, a: "Gold tier" } }]);
    expect(events).toMatchObject([{ repeat: true }, { repeat: true }]);
    expect(await quotable(elsewhere, "I avoid peanuts.")).toBe(true);
    expect(await world.record(await chat.remember({ content: "Gold tier" }))).toMatchObject({ origin: "TOOL" });
    expect((await world.custody.verify()).problem).toBeNull();
    await other.close();
    await wait(6);
    expect(await stored("peanuts")).toBe(true);
    await wait(2);
    expect(await stored("peanuts")).toBe(false);
  });

  test("does not come back once it is erased", async () => {
    const history = [user("I keep axolotls.", { id: "m1" })];
    const chat = await world.after(history);
    const { id } = await chat.remember({ content: "I keep axolotls." });
    await wait(8);
    await world.custody.erase({ id, reason: "asked" });
    await chat.witness([...history, user("Go on.")]);
    expect(await quotable(chat, "I keep axolotls.")).toBe(false);
    await world.custody.sweep();
    expect(everyByte(world.options)).not.toContain("axolotls");
  });

  test("comes back from an import only if the transcript has grown", async () => {
    const conversation = { id: "log", scope: world.scope };
    const take = (...steps) => world.custody.importConversation({ conversation, steps });
    await take(user("I play the ocarina."));
    await wait(8);
    await take(user("I play the ocarina."));
    expect(await stored("ocarina")).toBe(false);
    const proposal = { content: "I play the ocarina.", claimedAuthority: "user-preference" };
    expect(await take(user("I play the ocarina."), user("Note it."), { kind: "remember", proposal })).toMatchObject({
      allowed: 1,
    });
  });

  test("stays while a reviewer needs it, but a queue that never empties keeps no text for ever", async () => {
    const chat = await world.after(tool("search", "Zeppelins are cheap."));
    await wait(5);
    const { id } = await chat.remember({ content: "Fly by airship." });
    await wait(10);
    expect((await world.custody.review.show(id)).evidence).toMatchObject([{ text: "Zeppelins are cheap." }]);
    await chat.remember({ content: "Or by balloon." });
    await wait(5);
    expect(await stored("Zeppelins")).toBe(false);
  });
});
