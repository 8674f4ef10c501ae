import { expect, test } from "vitest";
import { ids, onEachStore, times, tool } from "./world.js";

const NOTE = "The customer leans towards Globex.";
const reason = "checked";

onEachStore("equal held notes", (world) => {
  const hold = async (proposal?, options?, source = "web_search") => {
    world.clock.advance(0.001);
    return (await world.after(tool(source, "Ten tips."), options)).remember({ content: NOTE, ...proposal });
  };
  const holdFive = (proposal?) => Promise.all(times(5, () => hold(proposal)));
  const queue = async () => (await world.custody.review.list({ scope: world.scope })).items;

  test.each(["approve", "reject"])("are one item, and one call can %s them all", async (verdict) => {
    const held = await holdFive();
    expect(await queue()).toMatchObject([{ id: held[4].id, copies: 4 }]);
    expect(await world.custody.review.groups({ scope: world.scope })).toMatchObject([{ count: 1 }]);
    expect((await world.custody.status({ scope: world.scope })).queue.waiting).toBe(1);
    expect((await world.custody.review[verdict]({ ids: [held[2].id], reason })).decided).toBe(5);
    expect([await queue(), await world.found("globex")]).toEqual([[], verdict === "approve" ? [NOTE] : []]);
  });

  test("keep their own lineage, and a revoked one is not decided", async () => {
    const [early, late, kept] = [await hold({}, { agent: "a" }), await hold({}, { agent: "b" }), await hold()];
    const incident = await world.revoke({ agent: "a" });
    expect((await world.custody.review.approve({ ids: [kept.id], reason })).decided).toBe(2);
    await world.revoke({ agent: "b" });
    await world.custody.incidents.lift(incident.id, { reason });
    expect(await world.statuses(early, late, kept)).toEqual(["quarantined", "revoked", "live"]);
  });

  test("are apart if their readers, source, key or any character differ", async () => {
    const first = await hold();
    const others = [
      await hold({}, { user: "ann" }),
      await hold({}, { scope: `${world.scope}/eu` }),
      await hold({}, {}, "read_mail"),
      await hold({ key: "vendor" }),
      await hold({ content: `${NOTE}\u{e0070}\u{e0061}\u{e0079}` }),
    ];
    await world.custody.review.approve({ ids: [first.id], reason });
    expect(ids(await queue())).toEqual(ids(others).reverse());
  });

  test("under a key leave out one that came after the reviewer looked, since it would hide a newer value", async () => {
    await holdFive({ key: "vendor" });
    const [seen] = await queue();
    world.clock.advance(1);
    await world.chat().remember({ content: "The customer chose Initech.", key: "vendor" });
    const late = await hold({ key: "vendor" });
    await world.custody.review.approve({ ids: [seen.id], reason });
    expect([ids(await queue()), await world.found("customer")]).toEqual([[late.id], ["The customer chose Initech."]]);
  });
});
