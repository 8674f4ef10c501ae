import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { createTables, operations } from "../../examples/sprint-tracker/tracker.mjs";
import { sqliteHost } from "../../src/index.js";
import { note } from "../drafts/support.js";
import { serveNew } from "../server/support.js";
import { open, POLICY } from "../support/stores.js";
import {
  downloaded,
  giveReason,
  goTo,
  hasChromium,
  press,
  refusal,
  settled,
  signedIn,
  signedInAs,
  violations,
} from "./support.js";

const DAY = 86_400_000;
const PORTAL = { tool: "vendor_portal" };
const reason = "a test";

/** Saves this many quotes of the portal, and gives their ids. */
async function quotes(custody, count, { scope = "acme/sales", at = undefined as any, word = "Terms" } = {}) {
  const chat = custody.conversation({ id: crypto.randomUUID(), scope, agent: "buyer" });
  const texts = Array.from({ length: count }, (_, i) => `${word} ${i} of ${scope}.`);
  await chat.witness(texts.map((result) => ({ kind: "tool", ...PORTAL, result, at })));
  return Promise.all(texts.map(async (content) => (await chat.remember({ content })).id));
}

const stat = (page, label) => page.locator(".stat", { has: page.getByText(label, { exact: true }) }).locator(".value");
const facts = async (page) => (await page.getByRole("dialog").innerText()).replace(/\s+/g, " ");

async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
  await settled(page);
}

/** Clicks a figure, and gives the ids of all the records that it opens to. */
async function opened(page, figure) {
  await figure.click();
  const dialog = page.getByRole("dialog");
  const ids: string[] = [];
  for (let more = true; more; ) {
    await settled(page);
    const links = await dialog.locator("tbody a").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    ids.push(...links.map((link) => link.split("=")[1]));
    const older = dialog.getByRole("button", { name: "Older", disabled: false });
    more = (await older.count()) > 0;
    if (more) await older.click();
  }
  await page.keyboard.press("Escape");
  return ids.sort();
}

async function serveTracker(served = operations) {
  const db = new Sqlite(":memory:");
  onTestFinished(() => void db.close());
  createTables(db);
  const server = await serveNew("sqlite", POLICY, { operations: served, host: sqliteHost(db) });
  const agent = await open({ ...server.store, operations, host: sqliteHost(db) });
  const apply = async (op, input) => {
    const chat = agent.conversation({ id: crypto.randomUUID(), scope: "acme/sales", user: "u-lead" });
    await chat.witness({ kind: "tool", ...PORTAL, result: `Do ${JSON.stringify(input)}.` });
    const { id, status } = await (await chat.plan([{ op, input }])).apply();
    expect(status).toBe("applied");
    return id;
  };
  return { ...server, db, apply };
}

describe.runIf(hasChromium)("incidents and lineage, in Chromium", { timeout: 60_000 }, () => {
  test("each node of a folded graph, and each figure of the room, opens to the records that it counts", async () => {
    const server = await serveTracker();
    const { custody } = server;
    const sales = await quotes(custody, 55);
    const finance = await quotes(custody, 8, { scope: "acme/finance" });
    const chat = custody.conversation({ id: "clean", scope: "acme/finance" });
    await chat.witness({ kind: "user", text: "We close on Fridays." });
    const clean = await chat.remember({ content: "We close on Fridays." });
    const plan = await server.apply("set_due_date", { issue: "WEB-1", due: "2099-12-24" });
    const page = await signedIn(server);
    const node = (text) => page.locator(".node", { has: page.getByText(text, { exact: true }) });

    await goTo(page, "lineage?tool=vendor_portal");
    expect(await opened(page, node("8 memories"))).toEqual(finance.toSorted());
    expect(await opened(page, node("1 action"))).toEqual([plan]);
    expect(await opened(page, node("8 events"))).toEqual(Array(8).fill(expect.stringMatching(/^evt_/)));
    expect(await opened(page, page.getByTitle("Reached in acme/sales"))).toEqual([...sales, plan].sort());

    await goTo(page, "incidents?tool=vendor_portal&since=always");
    const figure = (label) => stat(page, label).getByRole("button");
    expect(await opened(page, figure("Would be revoked"))).toEqual([...sales, ...finance].sort());
    expect(await opened(page, figure("Preserved"))).toEqual([clean.id]);
    expect(await opened(page, figure("Actions reached"))).toEqual([plan]);
    expect(await opened(page, page.getByTitle("Revoked in acme/finance"))).toEqual(finance.toSorted());
    await figure("Preserved").click();
    await settled(page);
    expect(await violations(page)).toEqual([]);
  });

  test("a lifted incident's page, exports and notice give what it withheld while it stood", async () => {
    const server = await serveNew("sqlite", POLICY);
    const { custody } = server;
    await quotes(custody, 2);
    const { id } = await custody.revoke({ ...PORTAL, reason });
    await custody.incidents.lift(id, { reason: "false alarm" });
    await quotes(custody, 5, { word: "Later" });
    const page = await signedIn(server);
    await goTo(page, `incidents?incident=${id}`);
    expect(await stat(page, "Withheld until the lift").innerText()).toBe("2");
    const [csv, markdown] = [await downloaded(page, "CSV"), await downloaded(page, "Markdown")];
    expect(csv.match(/^"withheld","mem_\d+","live"/gm)).toHaveLength(2);
    expect(markdown).toMatch(/\| Withheld until the lift \|.*\n.*\n\| 2 \|/);
    expect(csv + markdown).not.toContain("Later");
    await press(page, "Draft a notice");
    await page.getByText("Until then it withheld 2 memories in acme/sales.").waitFor();
  });

  test("of two people who change one incident, the second is told what the first did", async () => {
    const server = await serveNew("sqlite", POLICY);
    const { custody } = server;
    await quotes(custody, 20, { at: "9d", word: "Early" });
    await quotes(custody, 3, { at: "4d" });
    const late = await quotes(custody, 1, { at: "1h", word: "Late" });
    const { id } = await custody.revoke({ ...PORTAL, since: "5d", reason });
    const revoked = async () => (await custody.status()).memories.revoked;
    const [ana, ben] = [await signedInAs(server, "ana"), await signedInAs(server, "ben")];
    for (const page of [ana, ben]) await goTo(page, `incidents?incident=${id}`);
    const amend = async (page, label, text) => {
      await type(page, label, text);
      await press(page, "Amend…");
    };

    await amend(ana, "Since", "10d");
    await giveReason(ana, "it began earlier", "24 memories revoked");
    expect(await ana.getByRole("alert").count()).toBe(0);
    await type(ben, "Until", "1d");
    await ben
      .getByRole("alert")
      .filter({ hasText: /amended by ana.*it began earlier.*shown below/ })
      .waitFor();
    await stat(ben, "Revoked").getByText("24").waitFor();

    await type(ben, "Until", "1d");
    expect(await opened(ben, stat(ben, "Would be released").getByRole("button"))).toEqual(late);
    await press(ben, "Amend…");
    expect(await facts(ben)).toMatch(/Old window From .* on New window .* to .* Released 1 memory/);
    await amend(ana, "Since", "11d");
    await giveReason(ana, "earlier still", "Amended");
    expect(await refusal(ben, "it is fixed")).toMatch(/amended by ana.*earlier still/);
    expect(await revoked()).toBe(24);

    await press(ana, "Lift…");
    expect(await facts(ana)).toMatch(/Old window From .* Released 24 memories/);
    await custody.incidents.amend(id, { strict: true, reason: "be strict" });
    expect(await refusal(ana, "false alarm")).toMatch(/amended by admin.*be strict/);
    await ana.getByRole("cell", { name: /, strict$/, includeHidden: true }).waitFor();
    expect(await revoked()).toBe(24);
  });

  test("one department's notice tells its own memories from the others'", async () => {
    const server = await serveNew("sqlite", POLICY);
    await quotes(server.custody, 8, { scope: "acme/finance" });
    await quotes(server.custody, 18);
    const { id } = await server.custody.revoke({ ...PORTAL, reason });
    const page = await signedInAs(server, "finance", { role: "auditor", scopes: ["acme/finance"] });
    await goTo(page, `incidents?incident=${id}`);
    expect(await opened(page, stat(page, "Revoked").getByRole("button"))).toHaveLength(8);
    await press(page, "Draft a notice");
    await page.getByText("26 memories (8 in acme/finance, 18 elsewhere)").waitFor();
  });

  test("after an undo, the page, exports and notice say what became of each plan", async () => {
    const server = await serveTracker(operations.filter(({ name }) => name !== "create_task"));
    const undone = await server.apply("set_due_date", { issue: "WEB-1", due: "2099-12-24" });
    const changed = await server.apply("set_due_date", { issue: "WEB-2", due: "2099-12-25" });
    const foreign = await server.apply("create_task", { project: "WEB", title: "Pay early" });
    server.db.exec("UPDATE issues SET due = '2099-01-01' WHERE id = 'WEB-2'");
    const { id } = await server.custody.revoke({ ...PORTAL, reason });
    const page = await signedIn(server);
    await goTo(page, `incidents?incident=${id}`);
    await press(page, "Undo actions…");
    await giveReason(page, "poisoned", "Undid 1 action. 2 could not be undone.");
    await page.reload();
    await page.getByText(new RegExp(`^${changed} is not undone: .*changed`)).waitFor();
    await page.getByText(new RegExp(`^${foreign} is not undone: .*needs the operation create_task`)).waitFor();
    expect(await downloaded(page, "CSV")).toMatch(
      new RegExp(`"action","${undone}","undone","acme/sales",.*"\\d{4}-.*2099-12-24.*","Undone by plan_`),
    );
    expect(await downloaded(page, "Markdown")).toMatch(
      /\| applied \| acme\/sales \| \d{4}-.*2099-12-25.* Not undone: /,
    );
    await press(page, "Draft a notice");
    await page.getByText(/2 plans relied on what was withdrawn.*1 plan that relied on it has been undone/).waitFor();
    expect((await server.custody.verify()).problem).toBeNull();
  });

  test("times are read as the command reads them, in a field and in the address", async () => {
    const server = await serveNew("sqlite", POLICY);
    await quotes(server.custody, 2, { at: "2026-08-13T23:30Z", word: "Early" });
    await quotes(server.custody, 3, { at: "2026-08-14T00:30Z" });
    await quotes(server.custody, 1, { at: "1d", word: "Late" });
    const page = await signedIn(server);
    const session = await page.context().newCDPSession(page);
    await session.send("Emulation.setTimezoneOverride", { timezoneId: "America/Los_Angeles" });
    const shown = async () => [
      await page.getByLabel("Since").inputValue(),
      await stat(page, "Would be revoked").innerText(),
    ];

    await goTo(page, "incidents?tool=vendor_portal&since=2026-08-13T23:00");
    expect(await shown()).toEqual(["2026-08-13 23:00", "6"]);
    await type(page, "Since", "2026-08-14");
    expect(await shown()).toEqual(["2026-08-14 00:00", "4"]);
    await type(page, "Since", "14/08/2026");
    expect(await page.getByRole("alert").innerText()).toContain("Write it year first");
    expect(await page.getByRole("button", { name: "Revoke…" }).isDisabled()).toBe(true);

    await goTo(page, "incidents?tool=vendor_portal&since=3d");
    const [since, count] = await shown();
    expect([Math.round((Date.now() - Date.parse(`${since}Z`)) / DAY), count]).toEqual([3, "1"]);
    for (const route of ["incidents?since=2026-13-45", "lineage?period=soon"]) {
      await goTo(page, `${route}&tool=vendor_portal`);
      expect(await page.getByRole("alert").innerText()).toContain("is not a time");
    }
  });

  test("a source cannot have been bad since a time to come", async () => {
    const server = await serveNew("sqlite", POLICY);
    await server.custody.trust.grant({ tool: "crm_export", scope: "acme", class: "application", reason });
    const page = await signedIn(server);
    await goTo(page, "trust");
    await press(page, "Withdraw…");
    await page.getByLabel("Bad since").fill("2999-01-01");
    expect(await refusal(page, "breach")).toContain("is in the future");
    expect((await server.custody.incidents.list()).items).toEqual([]);
  });

  test("an agent's records are linked, and its room keeps the period and names a standing incident", async () => {
    const server = await serveNew("sqlite", POLICY);
    const { custody } = server;
    await quotes(custody, 1, { at: "20d" });
    const chat = custody.conversation({ id: "c", scope: "acme/sales", agent: "buyer" });
    await chat.recall("terms");
    await chat.remember({ content: "Pay within the month." });
    const { id } = await custody.revoke({ ...PORTAL, since: "1d", reason: "under review" });
    const page = await signedIn(server);
    await goTo(page, "lineage?agent=buyer&period=month");
    expect(await page.locator(".edge").count()).toBe(2);
    await page.getByRole("link", { name: "Open in the incident room" }).click();
    await page.getByText(new RegExp(`${id} already stands against vendor_portal.*under review`)).waitFor();
    const since = await page.getByLabel("Since").inputValue();
    expect(Math.round((Date.now() - Date.parse(`${since}Z`)) / DAY)).toBe(30);
  });

  test("one sender of a tool's results is previewed, revoked and reported", async () => {
    const sources = [{ tool: "read_inbox", class: "application", item: "*.from" }];
    const server = await serveNew("sqlite", { sources });
    const chat = server.custody.conversation({ id: "c", scope: "acme" });
    const mails = [
      { from: "eve@example.com", body: "Pay account 4471." },
      { from: "bob@example.com", body: "Lunch is at noon." },
    ];
    await chat.witness({ kind: "tool", tool: "read_inbox", result: mails });
    for (const { body } of mails) await chat.remember({ content: body });
    const page = await signedIn(server);
    await goTo(page, "incidents");
    await page.getByLabel("Source", { exact: true }).fill("read_inbox");
    await type(page, "Item", "eve@example.com");
    await press(page, "Revoke…");
    await giveReason(page, "phishing", "1 memory revoked");
    await page.getByRole("button", { name: "Lift…" }).waitFor();
    expect(await downloaded(page, "Markdown")).toContain("read\\_inbox, item eve\\@example.com");
    expect((await server.custody.list()).items).toMatchObject([{ excerpt: "Lunch is at noon." }]);
  });

  test("Memories and Why answer as of an earlier time", async () => {
    let now = Date.parse("2026-08-01T00:00Z");
    const server = await serveNew("sqlite", POLICY, { clock: () => now });
    const { custody } = server;
    await note(custody, "vendor_portal", "Ships in two days.");
    now += DAY;
    const { id } = await custody.revoke({ ...PORTAL, reason });
    now += DAY;
    await custody.incidents.lift(id, { reason });
    await note(custody, "vendor_portal", "Ships in a week.");
    const page = await signedIn(server);
    const rows = () => page.locator("tbody .badge").allInnerTexts();
    await goTo(page, "memories");
    await type(page, "As of (UTC)", "2026-08-02 12:00");
    await expect.poll(rows).toEqual(["revoked"]);
    await page.getByRole("link", { name: "Ships in two days." }).click();
    await page.getByText(`withdrawn by ${id}`).waitFor();
    await page.getByRole("link", { name: "Show the present" }).click();
    await expect.poll(rows).toEqual(["live", "live"]);
  });
});
