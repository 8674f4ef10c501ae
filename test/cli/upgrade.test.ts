import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSample, restore } from "../store/samples.js";
import { hasPostgres, newStore, STORES, tamper } from "../support/stores.js";
import { SAMPLES, shell } from "./support.js";

const formatOf = async (options) => Number((await tamper(options, "SELECT format FROM meta"))[0].format);

/** The command, on a store that 0.1.0 wrote. */
async function oldShell(kind = "sqlite") {
  const options = await restore(kind);
  writeFileSync(options.checkpointFile ?? join(options.store, "checkpoint"), readSample("format-1", "checkpoint"));
  return shell(kind, options);
}

test.each(STORES)("a command that reads says to upgrade, and upgrade does so once, on %s", async (kind) => {
  const { run, json } = await oldShell(kind);
  expect((await run("status")).stderr).toContain("Run `custody upgrade`");
  expect(await run("upgrade")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Upgraded."),
    stderr: expect.stringContaining("from format 1 to 2"),
  });
  expect(await json("upgrade")).toEqual({ upgraded: false });
  expect(await json("verify")).toMatchObject({ ok: true, unsigned: 0 });
});

test("upgrade makes no store", async () => {
  const { run, options } = shell();
  expect((await run("upgrade")).stderr).toContain("There is no store");
  expect(existsSync(options.store)).toBe(false);
});

test.each([
  [["sweep"], 2],
  [["ingest", SAMPLES, "--scope", "acme"], 2],
  [["ingest", SAMPLES, "--scope", "acme", "--dry-run"], 1],
  [["erase", "--scope", "acme"], 1],
])("only a command that writes upgrades by itself: %j", async (args, format) => {
  const { run, options } = await oldShell();
  const { code, stderr } = await run(...args);
  expect([await formatOf(options), code === 0, stderr.includes("custody upgrade")]).toEqual([
    format,
    format === 2,
    format === 1,
  ]);
});

test("a backup of an old store is verified, and keeps the old format as the way back", async () => {
  const { json, run, options } = await oldShell();
  const [copy, damaged] = [newStore(), newStore()];
  const [{ size }] = await tamper(options, "SELECT size FROM head");
  expect(await json("backup", copy.store)).toMatchObject({ ok: true, verification: { entries: size, unsigned: 0 } });
  expect(readdirSync(copy.store).sort()).toEqual(["checkpoint", "custody.db"]);
  expect([await formatOf(options), await formatOf(copy)]).toEqual([1, 1]);

  await tamper(options, "UPDATE memory_text SET content = 'Changed.'");
  expect(await run("backup", damaged.store)).toMatchObject({ code: 1, stdout: expect.stringContaining("NOT verify") });
});

test.runIf(hasPostgres)("migrate says to upgrade an old store first, and then moves it", async () => {
  const { run, json, options } = await oldShell();
  const target = newStore("postgres");
  expect((await run("migrate", "--to", target.store)).stderr).toContain("Run `custody upgrade`");
  expect(await formatOf(options)).toBe(1);
  await json("upgrade");
  expect(await json("migrate", "--to", target.store)).toMatchObject({ ok: true });
});
