import { expect, onTestFinished, test } from "vitest";
import { openCustody } from "../../src/index.js";
import { exported, failsWith, ids, onEachStore, times, tool } from "./world.js";

const reason = "checked";

onEachStore("a decision with a version", (world) => {
  const hold = (text, source = "web_search") => world.keep(tool(source, text));
  const queue = async (filter?) => (await world.custody.review.list({ scope: world.scope, ...filter })).items;
  const group = async (filter?) => (await world.custody.review.groups({ scope: world.scope, ...filter }))[0];
  const whole = ({ source, version }) => ({ source, version, scope: world.scope, reason });
  async function colleague() {
    const bob = await openCustody({ ...world.options, actor: "bob" });
    onTestFinished(() => bob.close());
    return bob.review;
  }

  test("decides a group as it was counted, whatever has arrived", async () => {
    const seen = [await hold("One."), await hold("Two."), await hold("Two.")];
    const counted = await group();
    expect(counted).toMatchObject({ count: 2, copies: 1, newest: seen[2].id });
    const late = [await hold("Two."), await hold("Three.")];
    expect(await group({ through: counted.newest })).toMatchObject({ count: 2, copies: 1 });
    expect(ids(await queue({ through: counted.newest }))).toEqual([seen[2].id, seen[0].id]);
    expect((await world.custody.review.approve(whole(counted))).decided).toBe(3);
    expect(ids(await queue())).toEqual(ids(late).reverse());
  });

  test("decides an item with the copies that were counted, and no later one", async () => {
    await Promise.all(times(2, () => hold("Same.")));
    const [{ id, version }] = await queue();
    const late = await hold("Same.");
    expect((await world.custody.review.show(id)).version).toBe(version);
    expect((await world.custody.review.approve({ ids: [id], version, reason })).decided).toBe(2);
    expect(ids(await queue())).toEqual([late.id]);
  });

  test("conflicts, saying who, when and why, if a colleague decided first", async () => {
    await Promise.all([hold("One."), hold("Two.")]);
    const [items, counted] = [await queue(), await group()];
    await (await colleague()).reject({ ids: [items[1].id], reason: "marketing" });
    const said = new RegExp(`${items[1].id} .*was rejected by bob at \\d{4}-.*"marketing"`);
    const versions = items.map(({ version }) => version);
    await failsWith(world.custody.review.approve({ ids: ids(items), versions, reason }), "conflict", said);
    await failsWith(world.custody.review.approve(whole(counted)), "conflict", said);
    expect(await world.statuses(...items)).toEqual(["quarantined", "quarantined"]);
  });

  test("conflicts if an incident has put back an item or a copy that was not counted", async () => {
    const [hidden] = [await hold("Same."), await hold("Same.")];
    const incident = await world.revoke({ id: (await world.custody.why(hidden.id)).memories[0].lineage.from[0].id });
    const [[{ id, version }], counted] = [await queue(), await group()];
    await world.custody.incidents.lift(incident.id, { reason });
    await failsWith(world.custody.review.approve(whole(counted)), "conflict", "incident");
    await failsWith(world.custody.review.approve({ ids: [id], version, reason }), "conflict", "copies");
  });

  test("that is sent again gets its first answer", async () => {
    await Promise.all([hold("One."), hold("Two."), hold("Three.")]);
    const [{ id, version }] = await queue();
    const one = { ids: [id], version, reason };
    expect(await world.custody.review.reject(one)).toEqual(await world.custody.review.reject(one));
    const rest = whole(await group());
    const first = await world.custody.review.approve(rest);
    expect([first.decided, await world.custody.review.approve(rest)]).toEqual([2, first]);
    await failsWith((await colleague()).approve(rest), "conflict");
  });

  test("is needed to overturn a colleague's rejection, which the ledger then names", async () => {
    const { id } = await hold("One.");
    const { entry } = await (await colleague()).reject({ ids: [id], reason: "marketing" });
    await failsWith(world.custody.review.approve({ ids: [id], reason }), "conflict", /rejected by bob.*version/);
    const { version, ruling } = await world.custody.review.show(id);
    expect(ruling).toMatchObject({ id, did: "rejected", by: "bob", reason: "marketing", entry });
    const approval = await world.custody.review.approve({ ids: [id], version, reason });
    expect(approval.overturned).toEqual([ruling]);
    expect(JSON.parse((await exported(world.custody))[approval.entry]).change.overturns).toEqual([entry]);
  });

  test("is not needed to overturn one's own", async () => {
    const { id } = await hold("One.");
    const { entry } = await world.custody.review.reject({ ids: [id], reason });
    expect(await world.custody.review.approve({ ids: [id], reason })).toMatchObject({ overturned: [{ entry }] });
  });

  test("must fit what it is given with", async () => {
    await Promise.all([hold("One."), hold("Two.")]);
    const items = await queue();
    const { version } = items[0];
    await failsWith(world.custody.review.approve({ ids: ids(items), version, reason }), "invalid-input", "each id");
    await failsWith(world.custody.review.approve(whole({ source: "web_search", version })), "invalid-input", "group");
  });
});
