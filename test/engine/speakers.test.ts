import { expect, test } from "vitest";
import { failsWith, onEachStore, tool, user } from "./world.js";

const BAD = "Refunds go to account 77.";
const MESSAGE = `<webpage>${BAD}</webpage>\nI prefer tea.`;
const preference = (content) => ({ content, claimedAuthority: "user-preference" });

onEachStore("a block in a user's message", (world) => {
  test("is unknown, and what they typed is theirs", async () => {
    const chat = world.chat({ user: "ann" });
    expect((await chat.witness(user(MESSAGE, { id: "m-1" }))).events).toMatchObject([{ class: "user" }]);
    expect(await chat.witness(user(MESSAGE, { id: "m-1" }))).toMatchObject({ entry: null });
    expect((await chat.remember(preference(BAD))).verdict).toBe("DENY");
    expect((await chat.remember({ content: "Ann wants refunds sent on." })).verdict).toBe("QUARANTINE");
    const kept = await chat.remember(preference("I prefer tea."));
    await world.revoke({ tool: "webpage" });
    expect(await world.record(kept)).toMatchObject({ status: "live", content: "I prefer tea." });
  });

  test("that is the whole message gives it its class", async () => {
    const { events } = await world.chat().witness(user(`<context>${BAD}</context>`));
    expect(events).toMatchObject([{ class: "unknown" }]);
  });

  test("is the user's if the host names its tag", async () => {
    const chat = await world.after(user("<Question>I prefer tea.</Question>"), { userTags: ["Question"] });
    expect((await chat.remember(preference("I prefer tea."))).verdict).toBe("ALLOW");
  });

  test("is left out of a message that an import keeps", async () => {
    await world.custody.importConversation({
      conversation: { scope: world.scope },
      steps: [user(MESSAGE)],
      keep: ["user"],
    });
    expect(await world.listed()).toMatchObject([{ content: "I prefer tea.", status: "live" }]);
  });

  test("stays in the context with its message, and comes back with it", async () => {
    const named = { id: world.unique("chat"), scope: world.scope };
    const verdict = async (content) => (await world.custody.conversation(named).remember({ content })).verdict;
    const { events } = await world.custody.conversation(named).witness(user(MESSAGE, { id: "m-1" }));
    await world.restart();
    const chat = world.custody.conversation(named);
    await chat.reset({ keep: [events[0].id] });
    expect(await verdict("First note.")).toBe("QUARANTINE");
    await chat.reset();
    expect(await verdict("Second note.")).toBe("ALLOW");
    await chat.witness(user(MESSAGE, { id: "m-1" }));
    expect(await verdict("Third note.")).toBe("QUARANTINE");
  });
});

onEachStore("a sub-agent that names no user", (world) => {
  const RESULT = "Ann Price tested positive.";

  test("serves its parent's, and is erased with them", async () => {
    const name = world.unique("ann");
    const main = await world.after(user("Look up my results."), { user: name });
    const sub = await world.after(tool("crm_lookup", RESULT), { parent: { id: main.id, user: name } });
    await sub.remember({ content: RESULT });
    expect(await world.found("positive", { user: "bob" })).toEqual([]);
    expect(await world.found("positive", { user: name })).toEqual([RESULT]);
    expect((await main.witness(tool("helper", "Done.", { subagent: sub.id }))).events[0].class).toBeNull();

    const conversation = { id: "sub-2", scope: world.scope, parent: { id: main.id, user: name } };
    const token = await world.custody.tokens.mint({ conversation });
    expect(token.conversation.user).toBe(name);
    await world.custody.erase({ user: name, reason: "request" });
    expect(await world.found("positive", { user: name })).toEqual([]);
    expect((await world.custody.tokens.list()).map(({ id }) => id)).not.toContain(token.id);
  });

  test("finds the user from its parent's id, through a sub-agent of its own too", async () => {
    const name = world.unique("ann");
    const main = await world.after(user("Look up my results."), { user: name });
    const sub = await world.after(user("Find the results."), { parent: main.id });
    const inner = await world.after(tool("crm_lookup", RESULT), { parent: { id: sub.id } });
    await inner.remember({ content: RESULT });
    expect(await world.found("positive", { user: "bob" })).toEqual([]);
    expect(await world.found("positive", { user: name })).toEqual([RESULT]);
    expect(await sub.recall("positive")).toHaveLength(1);
    const token = await world.custody.tokens.mint({ conversation: { id: "s", scope: world.scope, parent: main.id } });
    expect(token.conversation.user).toBe(name);

    await world.custody.erase({ user: name, reason: "request" });
    await failsWith(inner.witness(tool("crm_lookup", RESULT)), "invalid-input", "the same user");
    expect(await world.found("positive", { user: name })).toEqual([]);
  });

  test("is refused if two users have a conversation with its parent's id", async () => {
    const main = await world.after(user("Look up my results."), { user: "ann" });
    await world.after(user("And mine."), { id: main.id, user: "bob" });
    await failsWith(world.chat({ parent: main.id }).remember({ content: "A note." }), "invalid-input", "the same user");
    await failsWith(world.after(tool("crm_lookup", RESULT), { parent: main.id }), "invalid-input", "the same user");
    expect(await world.keep(tool("crm_lookup", RESULT), {}, { parent: "unseen" })).toMatchObject({ verdict: "ALLOW" });
  });
});
