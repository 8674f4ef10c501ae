import { expect, test } from "vitest";
import { contents, failsWith, ids, model, onEachStore, page, tool, user, WIKI } from "./world.js";

const reason = "new facts";
const portal = (result, at?) => tool("vendor_portal", result, { at });
const PORTAL = { tool: "vendor_portal" };

onEachStore("incidents", (world) => {
  const amend = ({ id }, change) => world.custody.incidents.amend(id, { reason, ...change });
  const lift = ({ id }) => world.custody.incidents.lift(id, { reason });
  const revoked = async () => contents(await world.listed("revoked")).sort();
  const july = async () => {
    for (const day of ["01", "10", "20"]) await world.keep(portal(`July ${day}`, `2026-07-${day}`));
  };

  // First, because `preserved` and `unresolved` count the whole store.
  test("withdraw a source's descendants in every scope, and report them with what is left", async () => {
    const [sales, support, finance] = ["sales", "support", "finance"].map((name) => `${world.scope}/${name}`);
    const root = await world.keep(portal("Lead time is four weeks."), {}, { scope: sales });
    const child = await world.reword("lead", "Delivery takes a month.", { scope: support, reads: [sales] });
    const grandchild = await world.reword("delivery", "Bill in 30 days.", { scope: finance, reads: [support] });
    const elsewhere = await world.keep(portal("Lead time is two weeks."), {}, { scope: support });
    await world.after({ kind: "recall", hits: [{}] });

    const figures = { roots: 1, revoked: 3, preserved: 1, unresolved: 1, exposed: 0, warnings: [] };
    expect(await world.revoke({ ...PORTAL, scope: sales, preview: true })).toMatchObject(figures);
    expect(await revoked()).toEqual([]);
    const report = await world.revoke({ ...PORTAL, scope: sales });
    expect(report).toMatchObject({ ...figures, status: "standing", by: "host" });
    expect(report.scopes.map(({ scope }) => scope)).toEqual([finance, sales, support]);
    expect(await world.statuses(root, child, grandchild, elsewhere)).toEqual(["revoked", "revoked", "revoked", "live"]);
    expect(await world.custody.incidents.show(report.id)).toEqual(report);
    expect(ids((await world.custody.list({ incident: report.id })).items)).toEqual(ids([grandchild, child, root]));
    expect((await world.custody.incidents.graph({ incident: report.id })).edges).toMatchObject([
      { to: root.id },
      { from: root.id, to: child.id },
      { from: child.id, to: grandchild.id },
    ]);
  });

  test.each([
    [{ tool: "fetch_page" }, ["Moved.", "Sibling.", "Wiki."]],
    [{ tool: "vendor_portal", revision: "v2" }, ["Second."]],
    [{ url: WIKI }, ["Moved.", "Wiki."]],
    [{ agent: "scout" }, ["First."]],
    [{ conversation: "odd" }, ["Second."]],
  ])("select by %o, before and after the writes alike", async (selector, expected) => {
    const write = () =>
      Promise.all([
        world.keep(page(`${WIKI}/x?y=1`, "Wiki.")),
        world.keep(page(`${WIKI}-old`, "Sibling.")),
        world.keep(page("https://short.example/a", "Moved.", { finalUrl: WIKI })),
        world.keep(tool("vendor_portal", "First.", { revision: "v1" }), {}, { agent: "scout" }),
        world.keep(tool("vendor_portal", "Second.", { revision: "v2" }), {}, { id: "odd" }),
      ]);
    await write();
    await world.revoke(selector);
    expect(await revoked()).toEqual(expected);
    await write();
    expect(await revoked()).toEqual([...expected, ...expected].sort());
  });

  test("reach a URL however it is spelled or padded", async () => {
    await world.revoke({ url: WIKI });
    const padding = "x".repeat(20_000);
    const spellings = [
      WIKI.replace(".com", ".com."),
      WIKI.replace("/v", "/%76"),
      `${WIKI}?${padding}`,
      `${WIKI}/${padding}`,
    ];
    for (const url of spellings) expect((await world.keep(page(url, "Bad."))).rule).toBe("revoked-source");
  });

  test("reach a conversation that recalled the memory before the revocation", async () => {
    const root = await world.keep(portal("Lead time is four weeks."));
    const chat = world.chat();
    await chat.recall("lead");
    await world.revoke({ id: root.id });
    expect((await chat.remember({ content: "About a month." })).rule).toBe("revoked-source");
    expect(await world.found("month")).toEqual([]);
  });

  test("cover [since, until), and can be moved either way", async () => {
    await july();
    const incident = await world.revoke({ ...PORTAL, since: "2026-07-10", until: "2026-07-20T00:00Z" });
    expect(incident.warnings).toEqual([expect.stringMatching(/since .* UTC/)]);
    expect(await revoked()).toEqual(["July 10"]);
    expect((await amend(incident, { since: "always", preview: true })).revoked).toBe(2);
    expect(await revoked()).toEqual(["July 10"]);
    await amend(incident, { since: "always" });
    expect(await revoked()).toEqual(["July 01", "July 10"]);
    const { history } = await amend(incident, { since: "15d", until: null });
    expect(await revoked()).toEqual(["July 20"]);
    expect(history.map(({ change }) => change)).toEqual(["opened", "amended", "amended"]);
  });

  test("preview how the damage grows as the start moves back", async () => {
    await july();
    const { revoked: now, growth } = await world.revoke({ ...PORTAL, since: "2026-07-20", preview: true });
    expect([now, ...growth.map((step) => step.revoked)]).toEqual([1, 1, 1, 1, 2, 3, 3]);
    const { buckets } = await world.custody.incidents.activity({ ...PORTAL, scope: world.scope });
    expect(buckets.filter(({ events }) => events > 0).map(({ start }) => start.slice(8, 10))).toEqual([
      "01",
      "10",
      "20",
    ]);
  });

  test("that overlap are lifted one by one, and a lifted one stays lifted", async () => {
    await july();
    const early = await world.revoke({ ...PORTAL, until: "2026-07-15" });
    const late = await world.revoke({ ...PORTAL, since: "2026-07-05" });
    expect(await lift(early)).toMatchObject({ status: "lifted", released: 1, stillRevoked: 1 });
    expect(await revoked()).toEqual(["July 10", "July 20"]);
    await lift(late);
    expect(await revoked()).toEqual([]);
    await failsWith(lift(late), "conflict", "lifted");
    await failsWith(amend(late, { since: null }), "conflict", "lifted");
    expect(ids((await world.custody.incidents.list({ limit: 2 })).items)).toEqual([late.id, early.id]);
  });

  test("keep exposed quotes unless strict, which also takes their descendants and later quotes", async () => {
    const chat = await world.after(user("I like jam."));
    const clean = await chat.remember({ content: "I like jam." });
    await chat.witness([portal("Ask about tea."), user("I like tea."), user("I like figs.")]);
    const exposed = await chat.remember({ content: "I like tea." });
    const derived = await world.reword("tea", "Offer a hot drink.");
    const incident = await world.revoke(PORTAL);
    expect(incident).toMatchObject({
      revoked: 0,
      exposed: 1,
      records: { exposed: [{ id: exposed.id, status: "live" }] },
    });
    expect(await amend(incident, { strict: true })).toMatchObject({ revoked: 2, exposed: 0 });
    expect(await world.statuses(clean, exposed, derived)).toEqual(["live", "revoked", "revoked"]);
    expect((await chat.remember({ content: "I like figs." })).rule).toBe("revoked-source");
  });

  test("make current again the value that a revoked write hid", async () => {
    const old = await world.keep(tool("crm_lookup", "Pay to account 1."), { key: "account" });
    const bad = await world.keep(portal("Pay to account 2."), { key: "account" });
    expect((await world.revoke({ ...PORTAL, preview: true })).restored).toBe(1);
    const incident = await world.revoke(PORTAL);
    expect(incident).toMatchObject({ restored: 1, records: { restored: [{ id: old.id }] } });
    expect(await world.found("pay")).toEqual(["Pay to account 1."]);
    await lift(incident);
    expect(await world.statuses(old, bad)).toEqual(["superseded", "live"]);
  });

  test("free a conversation when lifted", async () => {
    const chat = await world.after([portal("Fine after all."), model("Noted.")]);
    await lift(await world.revoke(PORTAL));
    expect((await chat.remember({ content: "All is well." })).verdict).toBe("ALLOW");
  });

  test("are opened once by a call that is retried", async () => {
    const [first, second] = await Promise.all([world.revoke(PORTAL), world.revoke(PORTAL)]);
    expect(second.id).toBe(first.id);
  });

  test("warn when nothing matches, with near names or the times of use", async () => {
    await july();
    const warnings = async (selector) => (await world.revoke({ ...selector, preview: true })).warnings.join(" ");
    expect(await warnings({ tool: "vendor-portal" })).toContain("Did you mean vendor_portal");
    expect(await warnings({ ...PORTAL, since: "1d" })).toMatch(/2026-07-01.* to 2026-07-20/);
  });

  test.each([
    [{}, "invalid-input", "which source"],
    [{ ...PORTAL, reason: undefined }, "invalid-input", "reason"],
    [{ ...PORTAL, since: "2026-07-02", until: "2026-07-01" }, "invalid-input", "empty"],
    [{ ...PORTAL, since: "2026-02-30" }, "invalid-input", "since"],
    [{ ...PORTAL, snice: "3d" }, "invalid-input", "snice"],
    [{ id: "mem_99999" }, "not-found", "mem_99999"],
  ])("refuse %o", (selector, code, cause) => failsWith(world.revoke(selector), code, cause));
});
