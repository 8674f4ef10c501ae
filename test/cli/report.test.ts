import { execFileSync } from "node:child_process";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { createTables, operations } from "../../examples/sprint-tracker/tracker.mjs";
import { seedFleet } from "../../src/demo/fleet.js";
import { sqliteHost } from "../../src/index.js";
import { newStore, open } from "../support/stores.js";
import { jsonLines, path, shell } from "./support.js";

/** The demo's month, and then a day on which people review, act, revoke and erase. */
async function busyStore() {
  const options = newStore();
  await seedFleet(options);
  const db = new Sqlite(":memory:");
  onTestFinished(() => void db.close());
  createTables(db);
  const custody = await open({ ...options, operations, host: sqliteHost(db) });
  const move = (due) => [{ op: "set_due_date", input: { issue: "WEB-1", due } }];
  const chat = custody.conversation({ id: "plans", scope: "acme/web", user: "u-lead" });
  await chat.witness({ kind: "tool", tool: "web_search", result: "The launch slips." });
  const held = await chat.plan(move("2030-01-02"));
  await chat.plan([{ op: "no_such_operation", input: {} }]);
  await custody.review.approve({ ids: [held.id], reason: "agreed" });
  await custody.actions.resume(held.id);
  await custody.actions.undo(held.id, { reason: "too soon" });
  const [group] = await custody.review.groups();
  await custody.review.reject({ source: group.source, reason: "junk" });
  await custody.revoke({ tool: "vendor_portal", since: "4d", reason: "breach" });
  await custody.erase({ user: "u-lead", reason: "asked" });
  await custody.close();
  return options;
}

function countBy(items, keyOf, weightOf = (_item) => 1) {
  const counts = {};
  for (const item of items) counts[keyOf(item)] = (counts[keyOf(item)] ?? 0) + weightOf(item);
  return counts;
}

const sizeOf = (runs: number[][] = []) => runs.reduce((sum, [first, last]) => sum + last - first + 1, 0);

test("the report's figures equal the ledger's, and its own steps check it", { timeout: 90_000 }, async () => {
  const cli = shell("sqlite", await busyStore());
  const all = jsonLines(await cli.text("export"));
  const since = all[Math.floor(all.length / 3)].time;
  const entries = all.filter(({ time }) => time >= since);
  const ofType = (pattern) => entries.filter(({ type }) => pattern.test(type));
  const report = await cli.json("report", "--since", since);

  const byType = countBy(entries, ({ type }) => type);
  expect(report.entries).toEqual({ total: entries.length, first: entries[0].index, last: all.length - 1, byType });
  const firsts = ofType(/^decision$/).filter(({ decision }) => !decision.repeats);
  const refusals = firsts.filter(({ decision }) => decision.verdict !== "ALLOW").map(({ decision }) => decision);
  const { allowed, quarantined, denied, repeats, byRule, bySource, byDay } = report.decisions;
  const verdicts = countBy(firsts, ({ decision }) => decision.verdict);
  expect({ ALLOW: allowed, QUARANTINE: quarantined, DENY: denied }).toEqual(verdicts);
  expect(repeats).toBe(ofType(/^decision$/).length - firsts.length);
  for (const [field, rows] of Object.entries<any>({ rule: byRule, source: bySource })) {
    const reported = Object.fromEntries(rows.map((row) => [row[field], row.refused]));
    expect(reported).toEqual(countBy(refusals, (decision) => decision[field]));
  }
  const perDay = Object.fromEntries(byDay.map((day) => [day.day, day.allowed + day.quarantined + day.denied]));
  expect(perDay).toEqual(countBy(firsts, ({ time }) => time.slice(0, 10)));

  const reviews = ofType(/^review$/).filter(({ change }) => !change.by);
  const decided = ({ change }) => sizeOf(change.held) + (change.plans?.length ?? 0);
  expect(report.reviews.counts).toEqual(countBy(reviews, ({ change }) => change.hold, decided));
  expect(report.reviews.items.map(({ actor, reason }) => [actor, reason])).toEqual(
    reviews
      .filter(({ change }) => change.hold !== "expired")
      .map(({ actor, change }) => [actor, change.reason])
      .reverse(),
  );
  expect(report.trust.counts).toEqual(countBy(ofType(/^(policy|rule-|trust-|tools-)/), ({ type }) => type));
  expect(report.incidentChanges.counts).toEqual(countBy(ofType(/^incident-/), ({ type }) => type));
  const erasures = ofType(/^erasure$/);
  const records = sizeOf(erasures.flatMap(({ change }) => change.erased));
  expect(report.erasures.counts).toMatchObject({ erasures: erasures.length, records });
  const proposed = entries.filter(({ nodes }) => nodes?.some(({ kind }) => kind === "plan"));
  const stopped = proposed.map(({ change }) => change.plans[0]).filter(({ state }) => /refused|review/.test(state));
  const settled = [...stopped, ...ofType(/^outcome$/).flatMap(({ change }) => change.plans)];
  expect(report.actions.counts).toEqual({ proposed: proposed.length, ...countBy(settled, ({ state }) => state) });
  expect(report.actions.items[0].what).toContain("Undid");

  const page = await cli.text("report", "--since", since);
  expect(page).toContain(`<dt>quarantined</dt><dd>${quarantined}</dd>`);
  expect(page).not.toMatch(/undefined|NaN|<script|(src|href)=|url\(/);
  const step = (id) =>
    new RegExp(`<pre id="${id}">([^<]*)`).exec(page)![1].replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  const custody = `custody() { "${process.execPath}" "${path("dist/cli/main.js")}" "$@"; }`;
  const env = { PATH: process.env.PATH, CUSTODY_STORE: cli.options.store };
  const run = (id) => execFileSync("sh", ["-c", `${custody}; ${step(id)}`], { cwd: cli.folder, env, encoding: "utf8" });
  cli.save("checkpoint.txt", step("checkpoint"));
  expect(run("verify")).toMatch(/^Verified\./);
  expect(Number(run("recount"))).toBe(entries.length);
  expect(jsonLines(await cli.text("export", "--since", since, "--type", "review"))).toEqual(ofType(/^review$/));
});
