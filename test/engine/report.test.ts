import { describe, expect, test } from "vitest";
import { renderReport } from "../../src/index.js";
import { connect, serveNew } from "../server/support.js";
import { restore } from "../store/samples.js";
import { fakeClock, newStore, open, POLICY, STORES, tamper } from "../support/stores.js";

const MARKUP = "<img src=x onerror=alert(1)>";

async function exported(custody, filter?) {
  const entries: any[] = [];
  for await (const leaf of custody.export(filter)) entries.push(JSON.parse(leaf));
  return entries;
}

async function note(custody, scope, tool, content, user?) {
  const chat = custody.conversation({ id: content, scope, user });
  await chat.witness({ kind: "tool", tool, result: content });
  return (await chat.remember({ content })).id;
}

describe.each(STORES)("on %s", (kind) => {
  test("entries, status and the report cover a period, by type and a page at a time", async () => {
    const clock = fakeClock();
    const custody = await open({ ...newStore(kind), policy: POLICY, clock });
    for (const day of [1, 2, 3, 4]) {
      await note(custody, "acme", "vendor_portal", `Lot ${day} ships.`);
      await custody.review.reject({ ids: [await note(custody, "acme", "web", `Rumour ${day}.`)], reason: "no" });
      clock.advance(1);
    }
    const period = { since: "2026-08-02", until: "2026-08-04" };
    const inPeriod = (await exported(custody)).filter(({ time }) => time >= period.since && time < period.until);
    expect(inPeriod).toHaveLength(10);
    for (const types of [undefined, ["review"], ["decision", "review"]] as any[]) {
      const wanted = inPeriod.filter(({ type }) => !types || types.includes(type));
      for (const order of ["oldest", "newest"] as const) {
        const found: any[] = [];
        for (let after: any; after !== null; ) {
          const page = await custody.ledger.entries({ ...period, types, order, limit: 1, after });
          expect(page.items).toHaveLength(1);
          found.push(JSON.parse(page.items[0]));
          after = page.next;
        }
        expect(found).toEqual(order === "oldest" ? wanted : wanted.toReversed());
      }
    }
    const { decisions } = await custody.status(period);
    expect(decisions).toMatchObject({ allowed: 2, quarantined: 2 });
    const report = await custody.report({ ...period, limit: 1 });
    expect(report.decisions).toMatchObject(decisions);
    expect(report.reviews).toMatchObject({ counts: { rejected: 2 }, total: 2, items: [{ entry: inPeriod[9].index }] });
    expect(renderReport(report)).toContain("The newest 1 of 2 are listed");

    const refused = { code: "invalid-input" };
    const backwards = { since: period.until, until: period.since };
    await expect(custody.status(backwards)).rejects.toMatchObject(refused);
    await expect(custody.report(backwards)).rejects.toMatchObject(refused);
    await expect(custody.report({ since: "2030-01-01" })).rejects.toMatchObject(refused);
    await expect(custody.ledger.entries({ types: ["reviews" as any] })).rejects.toThrow(/review/);
  });

  test("a token's report covers its scopes, and what was decided for them from above", async () => {
    const { url, custody } = await serveNew(kind, POLICY);
    const ours = await note(custody, "acme/sales", "web", "Ours.");
    const theirs = await note(custody, "acme/finance", "web", "Theirs.");
    await custody.review.approve({ ids: [ours, theirs], reason: "both checked" });
    await custody.review.reject({ ids: [await note(custody, "acme/finance", "web", "More.")], reason: "finance only" });
    await custody.trust.grant({ tool: "ledgers", scope: "acme/finance", class: "application", reason: "finance only" });
    await custody.revoke({ tool: "web", reason: "breach" });
    await custody.erase({ id: theirs, reason: "finance only" });
    const { token } = await custody.tokens.create({ name: "sales", role: "auditor", scopes: ["acme/sales"] });
    const auditor = await connect(url, token);

    const report = await auditor.report();
    expect(report).toMatchObject({
      scopes: ["acme/sales"],
      decisions: { allowed: 0, quarantined: 1 },
      reviews: { counts: { approved: 1 }, items: [{ actor: "admin", reason: "both checked", records: [ours] }] },
      incidents: { items: [{ withheld: 1 }] },
      erasures: { total: 0 },
      access: { total: 0 },
    });
    const entries = await exported(auditor);
    expect(report.entries.total).toBe(entries.length);
    expect(JSON.stringify([report, entries])).not.toContain("finance");
    expect((await custody.report({ scope: "acme/sales" })).entries).toEqual(report.entries);
    await expect(auditor.report({ scope: "acme" })).rejects.toMatchObject({ code: "forbidden" });
  });

  test("a store of format 1 is reported whole", async () => {
    const custody = await open(await restore(kind));
    const entries = await exported(custody);
    const report = await custody.report();
    expect(report.entries.total).toBe(entries.length);
    expect(report.decisions).toMatchObject((await custody.status()).decisions);
    expect(report.incidents.total).toBe(entries.filter(({ type }) => type === "incident-opened").length);
    expect(report.erasures.total).toBeGreaterThan(0);
    expect(renderReport(report)).not.toMatch(/undefined|NaN|\[object/);
  });
});

test("a lifted incident shows what it withheld while it stood, in the periods in which it did", async () => {
  const clock = fakeClock();
  const custody = await open({ ...newStore(), policy: POLICY, clock });
  await note(custody, "acme", "vendor_portal", "Before.");
  const { id } = await custody.revoke({ tool: "vendor_portal", reason: "breach" });
  clock.advance(2);
  await custody.incidents.lift(id, { reason: "false alarm" });
  clock.advance(2);
  await note(custody, "acme", "vendor_portal", "After.");

  const during = await custody.report({ since: "2026-08-02", until: "2026-08-03" });
  expect(during.incidents.items).toMatchObject([{ id, status: "lifted", withheld: 1, reason: "breach" }]);
  expect(during.entries.total).toBe(0);
  expect((await custody.report({ since: "2026-08-04" })).incidents.total).toBe(0);
});

test("users' decisions and reviewers' looks are listed, without their text or an erased user's id", async () => {
  const custody = await open({ ...newStore(), policy: POLICY, actor: MARKUP });
  const user = { scope: "acme", user: "ana@example.com" };
  const chat = custody.conversation({ id: "c", ...user });
  const { events } = await chat.witness([
    { kind: "user", text: "I keep bees." },
    { kind: "tool", tool: MARKUP, result: "Bees swarm in May." },
  ]);
  const { id } = (await chat.remember({ content: "The user is fond of bees." })) as any;
  await custody.review.read(id, { event: events[0].id });
  await custody.user(user).confirm(id);
  await custody.revoke({ conversation: "c", scope: "acme", reason: `${MARKUP}\u202e` });
  await custody.user(user).erase({ reason: "Asked by user:ana@example.com, in ticket 7." });
  await custody.tokens.mint({ conversation: { id: "other", scope: "acme" } });

  const report = await custody.report();
  expect(report).toMatchObject({
    looks: { items: [{ actor: MARKUP, records: [events[0].id, id] }] },
    confirmations: { counts: { confirmed: 1 }, items: [{ records: [id] }] },
    reviews: { total: 0 },
    access: { total: 0 },
    erasures: { counts: { byUsers: 1 }, items: [{ reason: "Asked by user:[erased user], in ticket 7." }] },
  });
  const page = renderReport(report);
  expect(page + JSON.stringify(report)).not.toMatch(/bees|ana@/i);
  expect(page).toContain("&#60;img src=x onerror=alert(1)&#62;\\u202e");
  expect(page).not.toMatch(/<img|<script|\u202e/);
});

test("an unreadable entry fails the report of its period alone, and a failed check is shown", async () => {
  const clock = fakeClock();
  const options = { ...newStore(), policy: POLICY, clock };
  const custody = await open(options);
  for (const content of ["One.", "Two."]) {
    await note(custody, "acme", "vendor_portal", content);
    clock.advance(1);
  }
  await custody.checkpoint();
  await tamper(options, "UPDATE ledger SET body = '{broken' WHERE id = 2");
  const reader = await open({ ...options, readOnly: true });
  await expect(reader.report()).rejects.toMatchObject({
    code: "ledger-mismatch",
    message: expect.stringContaining("Entry 2 "),
  });
  await reader.verify();
  const later = await reader.report({ since: "2026-08-02" });
  expect(later).toMatchObject({ entries: { first: 3, last: 4 }, ledgerFailed: true });
  expect(renderReport(later)).toContain("has failed a check");
});
