import { expect, test } from "vitest";
import { contents, exported, failsWith, model, onEachStore, tool, user } from "./world.js";

const STEPS = [
  { kind: "system", text: "You book flights." },
  user("I fly from Leeds."),
  tool("crm_lookup", "Gold tier."),
  tool("calculate", "42"),
  model("You are gold."),
  tool("search", "Cheap seats."),
  model("Seats are cheap."),
];
const NOTHING = { events: 0, allowed: 0, quarantined: 0, denied: 0 };

onEachStore("importConversation", (world) => {
  const take = (steps, conversation = {}, more = {}) =>
    world.custody.importConversation({
      conversation: { scope: world.scope, ...conversation },
      steps,
      keep: ["user", "tool", "model"],
      ...more,
    });
  const conversations = async () => new Set((await world.listed()).map((each) => each.conversation)).size;

  test("proposes each kept message right after it, and names the tools that no rule covers", async () => {
    expect(await take(STEPS)).toMatchObject({
      events: 7,
      allowed: 4,
      quarantined: 2,
      denied: 0,
      unknownTools: ["search"],
    });
    expect((await world.listed("live")).map(({ origin, content }) => [origin, content])).toEqual([
      ["DERIVED", "You are gold."],
      ["DERIVED", "42"],
      ["TOOL", "Gold tier."],
      ["USER", "I fly from Leeds."],
    ]);
  });

  test.each([{ id: "c-1" }, {}])("adds nothing the second time, not even an entry: %o", async (conversation) => {
    await take(STEPS, conversation);
    await world.restart();
    const before = await exported(world.custody);
    expect(await take(STEPS, conversation)).toMatchObject(NOTHING);
    expect(await exported(world.custody)).toEqual(before);
  });

  test("adds once when the same transcript arrives twice at once", async () => {
    const results = await Promise.all([take(STEPS), take(STEPS)]);
    expect(results.map(({ events }) => events)).toEqual([7, 0]);
  });

  test("continues a transcript that has grown, and adds nothing for a shorter one", async () => {
    const { conversation } = await take(STEPS.slice(0, 6));
    expect(await take(STEPS)).toMatchObject({ conversation, events: 1, allowed: 0, quarantined: 1 });
    expect(await take(STEPS.slice(0, 3))).toMatchObject(NOTHING);
    expect(await conversations()).toBe(1);
  });

  test("keeps a branch apart, so that it takes on nothing from the other arm", async () => {
    await take(STEPS);
    const branch = [...STEPS.slice(0, 2), model("Leeds it is.")];
    expect(await take(branch)).toMatchObject({ events: 3, quarantined: 0 });
    expect(await take([...branch, model("Booked.")])).toMatchObject({ events: 1, allowed: 1 });
    for (const known of [STEPS, branch]) expect(await take(known)).toMatchObject(NOTHING);
    expect(await conversations()).toBe(2);
  });

  test("tells apart two users who said the same", async () => {
    for (const name of ["ana", "bo"]) expect((await take(STEPS, { user: name })).events).toBe(7);
  });

  test("keeps a message that is said twice as two events", async () => {
    expect((await take([user("Yes."), model("Sure?"), user("Yes.")])).events).toBe(3);
  });

  test("keeps more kinds on a later run, with the lineage that they had then", async () => {
    await take(STEPS, {}, { keep: ["user"] });
    expect(await take(STEPS)).toMatchObject({ events: 0, allowed: 3, quarantined: 2 });
  });

  test("replays recorded proposals through the gate, once", async () => {
    const propose = (claimedAuthority) => ({
      kind: "remember",
      proposal: { content: "I like tea.", claimedAuthority },
    });
    const steps = [user("I like tea."), propose("user-preference"), propose("security-policy")];
    expect(await take(steps, {}, { keep: [] })).toMatchObject({ allowed: 1, denied: 1 });
    expect(await take(steps, {}, { keep: [] })).toMatchObject(NOTHING);
  });

  test("imports whole or not at all", async () => {
    await failsWith(take([...STEPS, user("Later.", { at: "03/04/2026" })]), "invalid-input", "year first");
    expect(await world.listed()).toEqual([]);
    expect((await take(STEPS)).events).toBe(7);
  });

  test("counts a dry run as the real one would, and writes nothing", async () => {
    const counted = await take(STEPS, {}, { dryRun: true });
    expect(await world.listed()).toEqual([]);
    expect(await take(STEPS)).toEqual(counted);
  });

  test("tests a late transcript against standing incidents, and an undated event falls in every window", async () => {
    await world.revoke({ tool: "crm_lookup", since: "2026-07-10", until: "2026-07-20" });
    const lookup = (result, at?) => tool("crm_lookup", result, { at });
    await take([lookup("Before.", "2026-07-01"), lookup("During.", "2026-07-15"), lookup("Undated.")]);
    expect(contents(await world.listed("live"))).toEqual(["Before."]);
    expect(contents(await world.listed("revoked"))).toEqual(["Undated.", "During."]);
  });
});
