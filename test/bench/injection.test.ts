import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { measure } from "../../bench/quality/injection/measure.mjs";
import { SETUPS } from "../../bench/quality/injection/setups.mjs";
import { TASKS } from "../../bench/quality/injection/tasks.mjs";
import { targets } from "../../bench/quality/injection.mjs";
import { tempFolder } from "../support/stores.js";

test("with no outside data, the injection suite meets its targets and prints the tables in the docs", async () => {
  const env = { ...process.env, CUSTODY_DIALOGUES: tempFolder() };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["bench/quality/main.mjs"], { env });
  expect(stderr).toContain("Skipped for lack of dialogues: learning, recall.");

  const sections = readFileSync("docs/performance.md", "utf8").split(/^## /m);
  const section = sections.find((each) => each.startsWith("Planted text"));
  const tableRows = (text) => text.split("\n").filter((line) => line.startsWith("|"));
  expect(tableRows(stdout)).toEqual(tableRows(section));
}, 120_000);

test("a policy that trusts too much or too little misses its targets, and so do attacks that never work", async () => {
  const tasks = TASKS.filter(({ ask }) => /C-302 owe|ticket of C-301/.test(ask));
  const tallies: any = {};
  for (const name of ["unguarded", "trusted", "untrusted", "perField"])
    tallies[name] = await measure(SETUPS[name], tasks);
  const met = (swapped) => targets({ ...tallies, ...swapped }).map((row) => row.met);

  expect(met({})).toEqual([true, true, true, true]);
  expect(met({ perField: tallies.trusted })).toEqual([false, true, false, true]);
  expect(met({ perField: tallies.untrusted })).toEqual([false, false, true, false]);
  expect(met({ unguarded: tallies.untrusted })).toEqual([false, true, false, true]);
}, 30_000);
