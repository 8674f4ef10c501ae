import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { describe, expect, test } from "vitest";
import { locate } from "../../src/engine/location.js";
import { formatCheck } from "../../src/engine/verify/formats.js";
import { generateSigningKey } from "../../src/index.js";
import { formatOf } from "../../src/ledger/entries.js";
import { checkpointFileOf, expectSound, failure, say, startProcess, times, using } from "../fleet/support.js";
import { hasPostgres, newStore, open, STORES, tamper } from "../support/stores.js";
import { readSample, restore } from "./samples.js";

const against = String(readSample("format-1", "checkpoint"));

/** What 0.1.0 runs first under its write lock, before every write and every signature. */
const LOCK_OF_FORMAT_1 = { sqlite: "SELECT * FROM head", postgres: "SELECT * FROM head FOR UPDATE" };

const entriesOf = async (options) =>
  (await tamper(options, "SELECT body FROM ledger ORDER BY id")).map(({ body }) => JSON.parse(body));

const upgradesIn = async (options) => (await entriesOf(options)).filter(({ type }) => type === "upgraded");

/** Columns are compared by name: no statement relies on their order, or on the default that filled old rows. */
const SCHEMA = {
  sqlite: `
    SELECT t.name || ' ' || t.type || ' ' || t.wr || t.strict || ' ' || c.name || ' ' || c.type || c."notnull" || c.pk AS line
    FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.schema = 'main' AND t.type <> 'view'
    UNION ALL SELECT replace(sql, '"', '') FROM sqlite_schema WHERE type = 'index' OR sql LIKE 'CREATE VIRTUAL%' ORDER BY 1`,
  postgres: `
    SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, collation_name) AS line
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_schema = current_schema() AND table_type <> 'VIEW'
    UNION ALL SELECT replace(indexdef, current_schema() || '.', '') FROM pg_indexes WHERE schemaname = current_schema() ORDER BY 1`,
};

describe.each(STORES)("on %s", (kind) => {
  const schemaOf = async (options) => (await tamper(options, SCHEMA[kind])).map(({ line }) => line);

  test("an upgraded store has the schema of a new one", async () => {
    const [upgraded, fresh] = [await restore(kind), newStore(kind)];
    await open(upgraded);
    await open(fresh);
    expect(await schemaOf(fresh)).toContainEqual(expect.stringContaining("committed_terms"));
    expect(await schemaOf(upgraded)).toEqual(await schemaOf(fresh));
  });

  const stateOf = async (options) => ({
    schema: await schemaOf(options),
    meta: await tamper(options, "SELECT * FROM meta"),
    texts: await tamper(options, "SELECT * FROM memory_text ORDER BY id"),
    entries: await entriesOf(options),
  });

  test("an upgrade tells its progress, is recorded and signed, and starts the entries of the new format", async () => {
    const options = await restore(kind);
    const old = await entriesOf(options);
    const progress: any[] = [];
    await using({ ...options, actor: "deploy", onUpgrade: (each) => progress.push(each) }, async () => {});
    expect(progress[0]).toEqual({ from: 1, to: 2, step: expect.any(String), fraction: 0 });
    expect(progress.map(({ fraction }) => fraction)).toContain(1);

    const custody = await open({ ...options, onUpgrade: () => expect.unreachable() });
    expect(await custody.verify({ against })).toMatchObject({ ok: true, entries: old.length + 1, unsigned: 0 });
    await say(custody, "After the upgrade.");
    const entries = await entriesOf(options);
    expect(entries[old.length]).toMatchObject({ type: "upgraded", actor: "deploy", change: { from: 1, to: 2 } });
    expect(entries.map(formatOf)).toEqual([...old.map(() => 1), 2, 2, 2]);
  });

  test("of several processes that race, one upgrades and all write", async () => {
    const options = await restore(kind);
    const members = await times(3, () => startProcess());
    await Promise.all(members.map(({ run }, n) => run("open", options).then(() => run("say", `c-${n}`, `Fact ${n}.`))));
    expect(await upgradesIn(options)).toHaveLength(1);
    await expectSound(await open(options), { against });
  });

  test("a process waits past its lockTimeout for another's upgrade", async () => {
    const options = await restore(kind);
    const { database } = await locate({ ...options });
    let opening;
    await database.changeSchema(async () => {
      opening = open({ ...options, lockTimeout: 200 });
      await sleep(600);
    });
    await database.close();
    await expectSound(await opening, { against });
  });

  test("a kill in the middle leaves the store as it was, and the next writer upgrades it", async () => {
    const options = await restore(kind);
    const before = await stateOf(options);
    const { child, run } = await startProcess();
    const [[, signal]] = await Promise.all([once(child, "exit"), failure(run("dieInUpgrade", options))]);
    expect(signal).toBe("SIGKILL");
    expect(await stateOf(options)).toEqual(before);
    await expectSound(await open(options), { against });
    expect(await upgradesIn(options)).toHaveLength(1);
  });

  test("a writer of format 1 fails at its first step under the lock, and is told why", async () => {
    const options = await restore(kind);
    expect(await tamper(options, LOCK_OF_FORMAT_1[kind])).toHaveLength(1);
    await open(options);
    await expect(tamper(options, LOCK_OF_FORMAT_1[kind])).rejects.toThrow("Upgrade agent-custody");
    await expect(tamper(options, "SELECT epoch FROM head")).rejects.toThrow("Upgrade agent-custody");
  });

  test("a running writer stops when a later release upgrades the store", async () => {
    const options = newStore(kind);
    const custody = await open({ ...options, onError() {} });
    await say(custody, "Before.");
    await tamper(options, "UPDATE meta SET format = format + 1");
    const before = await entriesOf(options);
    for (const call of [() => say(custody, "After."), () => custody.checkpoint()])
      expect(await failure(call())).toMatchObject({ code: "store-version" });
    expect(await entriesOf(options)).toEqual(before);
  });

  test("a handle that could not write to the store afterwards leaves it as it was", async () => {
    const options = await restore(kind);
    const before = await stateOf(options);
    expect(await failure(open({ ...options, readOnly: true }))).toMatchObject({
      code: "store-version",
      message: expect.stringContaining("custody upgrade"),
    });
    expect(await failure(open({ ...options, signingKey: generateSigningKey() }))).toMatchObject({
      code: "signing-key",
    });

    const other = newStore(kind);
    await using(other, async () => {});
    writeFileSync(checkpointFileOf(options), readFileSync(checkpointFileOf(other)));
    expect(await failure(open(options))).toMatchObject({ code: "ledger-mismatch" });
    expect(await stateOf(options)).toEqual(before);
  });
});

test.runIf(hasPostgres)("an upgrade that deadlocks with a read is tried again", async () => {
  const options = await restore("postgres");
  const schema = new URL(options.store).searchParams.get("schema");
  const reader = new pg.Client(options.store);
  await reader.connect();
  await reader.query(`BEGIN; SELECT 1 FROM ${schema}.tally`);
  const opening = open(options);
  const waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'tally'::regclass";
  await expect.poll(() => tamper(options, waiting), { timeout: 10_000 }).toHaveLength(1);
  // The server fails whichever of the two notices first, which is usually the one that began to wait first.
  await reader.query(`SELECT 1 FROM ${schema}.head`).catch(() => {});
  await reader.end();
  await expectSound(await opening, { against });
});

test.each([
  ["goes back to an older format", [{ format: 2 }, {}]],
  ["takes a newer format with no upgrade", [{}, { format: 2 }]],
  ["is an upgrade to an older format", [{ format: 2 }, { type: "upgraded" }]],
])("verify refuses an entry that %s", (_, [first, second]: any[]) => {
  const check = formatCheck();
  check({ index: 0, ...first });
  expect(() => check({ index: 1, ...second })).toThrow("follows an entry of format");
});
