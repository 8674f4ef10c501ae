import { expect, test } from "vitest";
import { draftNotice } from "../../src/drafts/index.js";
import { note } from "../drafts/support.js";
import { connect, serveNew } from "../server/support.js";
import { POLICY } from "../support/stores.js";
import { failsWith, ids, onEachStore, tool, user } from "./world.js";

const PORTAL = { tool: "vendor_portal" };
const reason = "a test";

onEachStore("an incident", (world) => {
  const quote = (text, more?, options?) => world.keep(tool("vendor_portal", text, more), undefined, options);
  const counted = async (input) => {
    const found: string[] = [];
    for (let after; after !== null; ) {
      const page = await world.custody.incidents.records({ ...input, limit: 2, after });
      found.push(...ids([...page.memories, ...page.actions, ...page.events]));
      after = page.next;
    }
    return found;
  };

  test("that has been lifted reports what it withheld while it stood", async () => {
    const before = await quote("Ships in two days.");
    const { id } = await world.revoke(PORTAL);
    await quote("Ships in three days.");
    const standing = await world.custody.incidents.show(id);
    await world.custody.incidents.lift(id, { reason });
    await quote("Ships in four days.");
    await world.revoke({ id: before.id });
    await world.custody.erase({ id: standing.records.revoked[0].id, reason });

    const lifted = await world.custody.incidents.show(id);
    const figures = ({ roots, revoked, releasable, preserved, scopes }) => [
      roots,
      revoked,
      releasable,
      preserved,
      scopes,
    ];
    expect(figures(lifted)).toEqual(figures(standing));
    expect(lifted.records.revoked).toMatchObject([
      { status: "erased", content: "" },
      { id: before.id, status: "revoked" },
    ]);
    expect(await counted({ incident: id, count: "revoked" })).toEqual(ids(lifted.records.revoked));
    const { nodes } = await world.custody.incidents.graph({ incident: id });
    expect(nodes.filter(({ kind }) => kind === "memory")).toHaveLength(2);
    expect((await draftNotice(world.custody, { incident: id })).prose).toContain("withheld 2 memories");
  });

  test("is changed only as it was read, if the version is given", async () => {
    const { incidents } = world.custody;
    const old = await quote("Old terms.", { at: "9d" });
    const { id, version } = await world.revoke({ ...PORTAL, since: "3d" });
    const moved = await incidents.amend(id, { since: "10d", strict: true, version, reason: "began earlier" });
    const stale = /has changed since you read it: it was amended by .* \("began earlier"\)/;
    await failsWith(incidents.amend(id, { since: "3d", until: "1d", version, reason }), "conflict", stale);
    await failsWith(incidents.amend(id, { until: "1d", version, preview: true }), "conflict", stale);
    await failsWith(incidents.lift(id, { version, reason }), "conflict", stale);
    expect(await world.statuses(old)).toEqual(["revoked"]);
    expect(moved.history.map(({ strict }) => strict)).toEqual([false, true]);

    const preview = await incidents.amend(id, { since: "3d", preview: true });
    expect(preview).toMatchObject({ released: 1, amends: { since: moved.since, version: moved.version } });
    expect(await counted({ incident: id, since: "3d", count: "released" })).toEqual([old.id]);
    await incidents.lift(id, { version: moved.version, reason: "false alarm" });
    await failsWith(incidents.lift(id, { reason }), "conflict", /was lifted by .*false alarm/);
  });

  test("cannot start in the future", async () => {
    const since = world.clock() + 3_600_000;
    const { id } = await world.revoke(PORTAL);
    await failsWith(world.revoke({ ...PORTAL, since }), "invalid-input", "in the future");
    await failsWith(world.custody.incidents.amend(id, { since, reason }), "invalid-input", "in the future");
    const withdrawal = { ...PORTAL, scope: world.scope, since, reason };
    await failsWith(world.custody.trust.withdraw(withdrawal), "invalid-input", "in the future");
  });

  test("that stands is named in a preview of its source, or of one of its records", async () => {
    await quote("Terms.", { at: "9d" }, { agent: world.scope });
    const { id } = await world.revoke({ ...PORTAL, since: "1d" });
    const standing = async (selector) => ids((await world.revoke({ ...selector, preview: true })).standing);
    expect([await standing(PORTAL), await standing({ agent: world.scope }), await standing({ tool: "x" })]).toEqual([
      [id],
      [id],
      [],
    ]);
  });

  test("lists, for each figure and each node of its graph, as many records as that counts", async () => {
    const place = { scope: `${world.scope}/b`, reads: [world.scope] };
    await world.keep(user("My city is Leeds."), { key: "city" });
    await world.keep(tool("vendor_portal", "The city is Porto."), { key: "city" });
    for (const word of ["alpha", "beta", "gamma"]) {
      await quote(`Price ${word}.`);
      await world.reword(word, `Quote ${word} to customers.`, place);
    }
    await (await world.after([tool("vendor_portal", "Hello."), user("I like tea.")])).remember({
      content: "I like tea.",
    });
    const selector = { ...PORTAL, scope: world.scope };
    const report = await world.revoke({ ...selector, preview: true });
    expect(report).toMatchObject({ roots: 5, revoked: 7, exposed: 1, restored: 1 });
    for (const count of ["roots", "revoked", "exposed", "restored", "preserved"])
      expect(new Set(await counted({ ...selector, count })).size, count).toBe(report[count]);
    for (const { scope, revoked } of report.scopes)
      expect(await counted({ ...selector, count: "revoked", inScope: scope })).toHaveLength(revoked);

    const drawn = { ...selector, foldAbove: 0 };
    const { nodes } = await world.custody.incidents.graph(drawn);
    const members = await Promise.all(nodes.map(({ id }) => counted({ ...drawn, nodes: [id] })));
    expect(members.map(({ length }) => length)).toEqual(nodes.map(({ count }) => count));
    expect(new Set(members.flat()).size).toBe(12);
    await failsWith(world.custody.incidents.records(selector), "invalid-input", "either a count");
  });

  test("traced by agent, links that agent's records to each other", async () => {
    const agent = world.unique("agent");
    const first = await quote("Lead time is two days.", undefined, { agent });
    const second = await world.reword("lead time", "Promise delivery this week.", { agent });
    const { edges } = await world.custody.incidents.graph({ agent });
    expect(edges.map(({ from, to }) => [from, to])).toEqual([
      [`source:${world.scope}:vendor_portal`, first.id],
      [first.id, second.id],
    ]);
  });
});

test("one department is told its own share, and is shown only its own records", async () => {
  const { url, custody } = await serveNew("sqlite", POLICY);
  await note(custody, "vendor_portal", "Ours.", "acme/finance");
  for (const text of ["Theirs.", "Theirs too."]) await note(custody, "vendor_portal", text, "acme/sales");
  const { id: incident } = await custody.revoke({ ...PORTAL, reason });
  const { token } = await custody.tokens.create({ name: "finance", role: "auditor", scopes: ["acme/finance"] });
  const finance = await connect(url, token);
  expect((await draftNotice(finance, { incident })).prose).toContain("3 memories (1 in acme/finance, 2 elsewhere)");
  expect(await finance.incidents.records({ incident, count: "revoked" })).toMatchObject({
    total: 1,
    elsewhere: 2,
    memories: [{ content: "Ours." }],
  });
  await failsWith(finance.incidents.records({ incident, count: "revoked", inScope: "acme/sales" }), "forbidden");
});
