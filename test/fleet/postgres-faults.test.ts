import { inspect } from "node:util";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { openPostgres } from "../../src/store/postgres/open.js";
import { sql } from "../../src/store/sql.js";
import { TABLES } from "../../src/store/tables.js";
import { available } from "../support/needs.js";
import { freePort, postgresBin, startCluster } from "../support/postgres-cluster.mjs";
import { hasPostgres, newStore, open, tamper } from "../support/stores.js";
import { contents, expectSound, failure, listed, note, say, schemaOf, startProxy, times, using } from "./support.js";

/** The statement, as the wire ends it, and not the COMMITTED of an isolation level. */
const COMMIT = "COMMIT\0";

const withParameter = (store, name, value) => `${store}&${name}=${encodeURIComponent(value)}`;

async function openThroughProxy(parameters = "") {
  const options = newStore("postgres");
  await using(options, (custody) => say(custody, "Before."));
  const proxy = await startProxy(options.store);
  return { proxy, custody: await open({ ...options, store: proxy.url + parameters, onError() {} }) };
}

function hostPool(options, settings) {
  const pool = new pg.Pool({ connectionString: options.store, ...settings });
  onTestFinished(() => pool.end());
  return { ...options, store: pool, schema: schemaOf(options) };
}

describe.skipIf(!hasPostgres)("a broken line to PostgreSQL", () => {
  test.each([
    { moment: "as it takes the lock", text: "FOR UPDATE", fault: "cut-after", code: undefined, stored: true },
    { moment: "as it sends rows", text: "INSERT INTO", fault: "cut-after", code: "store-unavailable", stored: false },
    { moment: "before COMMIT arrives", text: COMMIT, fault: "cut", code: "outcome-unknown", stored: false },
    { moment: "after COMMIT arrives", text: COMMIT, fault: "cut-after", code: "outcome-unknown", stored: true },
  ] as const)("$moment is reported truly, and a retry stores one record", async ({ text, fault, code, stored }) => {
    const { proxy, custody } = await openThroughProxy();
    proxy.at(text, fault);
    expect((await note(custody, "During.").catch((error) => error)).code).toBe(code);
    expect((await contents(custody)).includes("During.")).toBe(stored);
    expect(await note(custody, "During.")).toMatchObject({ verdict: "ALLOW" });
    expect(await contents(custody)).toEqual(["Before.", "During."]);
    await expectSound(custody);
  });

  test("while idle, or during a read, goes unnoticed", async () => {
    const { proxy, custody } = await openThroughProxy();
    await times(8, () => contents(custody));
    proxy.cutAll();
    await say(custody, "Later.");
    proxy.at("memory_text", "cut");
    expect(await contents(custody)).toEqual(["Before.", "Later."]);
  });

  test.each([
    ["INSERT INTO", "store-unavailable"],
    [COMMIT, "outcome-unknown"],
  ])("that falls silent at %j hangs no call, and is recovered from", async (text, code) => {
    const { proxy, custody } = await openThroughProxy("&query_timeout=1000");
    proxy.at(text, "freeze");
    expect(await failure(note(custody, "Lost."))).toMatchObject({ code });
    const calls = [note(custody, "Lost."), custody.list(), custody.verify(), custody.status()];
    for (const error of await Promise.all(calls.map(failure))) expect(error.code).toBe("store-unavailable");
    proxy.thaw();
    await say(custody, "Later.");
    expect(await contents(custody)).toEqual(["Before.", "Later."]);
  });
});

describe.skipIf(!hasPostgres)("PostgreSQL", () => {
  test.each([
    ["off", "on"],
    ["remote_apply", "remote_apply"],
  ])("with synchronous_commit %s by default, commits with %s", async (byDefault, used) => {
    const options = newStore("postgres");
    const store = withParameter(options.store, "options", `-c synchronous_commit=${byDefault}`);
    const custody = await open({ ...options, store });
    // A deferred trigger runs inside COMMIT, so it sees the setting that counts.
    await tamper(
      options,
      `CREATE TABLE seen (used text, usual text);
       CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
         INSERT INTO seen SELECT setting, reset_val FROM pg_settings WHERE name = 'synchronous_commit'; RETURN NULL; END $$;
       CREATE CONSTRAINT TRIGGER see AFTER INSERT ON ledger INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION see()`,
    );
    await say(custody, "Durable.");
    expect(await tamper(options, "SELECT DISTINCT * FROM seen")).toEqual([{ used, usual: byDefault }]);
  });

  test("never passes off the COMMIT of a failed transaction as a success", async () => {
    const database = await openPostgres(newStore("postgres").store, { readOnly: false, lockTimeout: 5000 });
    onTestFinished(() => database.close());
    const locked = await database.lock();
    await failure(locked.run(sql`SELECT 1 / 0`));
    expect(await failure(locked.commit())).toMatchObject({ code: "store-unavailable" });
  });

  test("that does not let the role create a store names the right to grant", async () => {
    const options = newStore("postgres");
    const store = withParameter(options.store, "options", "-c role=pg_read_all_data");
    expect(await failure(open({ ...options, store }))).toMatchObject({
      code: "store-read-only",
      message: expect.stringContaining("needs CREATE on the database"),
    });
  });

  test("that is read-only, or reports a full disk, gives a typed error", async () => {
    const options = { ...newStore("postgres"), onError() {} };
    const custody = await open(options);
    const store = withParameter(options.store, "options", "-c default_transaction_read_only=on");
    expect(await failure(note(await open({ ...options, store }), "Lost."))).toMatchObject({ code: "store-read-only" });
    await tamper(
      options,
      `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
       CREATE TRIGGER no_room BEFORE INSERT ON memory FOR EACH ROW EXECUTE FUNCTION no_room()`,
    );
    for (const error of await times(3, (n) => failure(note(custody, `Lost ${n}.`))))
      expect(error.code).toBe("store-full");
    await tamper(options, "DROP TRIGGER no_room ON memory");
    await note(custody, "Lost 1.");
    expect(await contents(custody)).toEqual(["Lost 1."]);
    await expectSound(custody);
  });

  test("of a newer format is refused with no row written", async () => {
    const options = newStore("postgres");
    await using(options, (custody) => say(custody, "Kept."));
    await tamper(options, "UPDATE meta SET format = format + 1");
    const everyRow = TABLES.map(({ name }) => `SELECT concat(xmin, ' ', xmax, ctid, t.*) FROM ${name} t`).join(
      " UNION ALL ",
    );
    const before = await tamper(options, everyRow);
    expect(await failure(open(options))).toMatchObject({ code: "store-version" });
    expect(await tamper(options, everyRow)).toEqual(before);
  });

  test.each([
    ["a single connection", { max: 1 }],
    ["its own type parsers", { types: { getTypeParser: () => () => "parsed by the host" } }],
  ])("works through a host's pool with %s, and leaves it as it was", async (_, settings) => {
    const options = hostPool(newStore("postgres"), settings);
    const state = async () => (await options.store.query("SELECT current_setting('lock_timeout'), 1::bigint")).rows;
    const before = await state();
    await using(options, async (custody) => {
      const [[first]] = await Promise.all([times(10, (n) => say(custody, `Fact ${n}.`)), expectSound(custody)]);
      expect(await custody.conversation({ id: "c", scope: "acme" }).recall("fact")).toHaveLength(10);
      expect(await custody.revoke({ id: first.id, reason: "test" })).toMatchObject({ revoked: 1 });
      await custody.erase({ id: first.id, reason: "test" });
      await custody.sweep();
      await expectSound(custody);
    });
    expect(options.store.idleCount).toBe(options.store.totalCount);
    expect(await state()).toEqual(before);
  });

  test("does not wait for ever on a host's pool that is used up", async () => {
    const options = hostPool(newStore("postgres"), { max: 1, query_timeout: 1500 });
    const custody = await open({ ...options, onError() {} });
    const hog = await options.store.connect();
    expect(await failure(note(custody, "Lost."))).toMatchObject({ code: "store-unavailable" });
    hog.release();
    expect(await note(custody, "Kept.")).toMatchObject({ verdict: "ALLOW" });
  });

  test("never shows a password in a message, a cause or a stack", async () => {
    const options = newStore("postgres");
    const { host } = new URL(options.store);
    const closed = `127.0.0.1:${await freePort()}`;
    const stores = [
      `postgres://nobody:hunter2@${closed}/db`,
      `postgres://nobody@${closed}/db?password=hunter2`,
      `postgres://nobody:hunter2@${host}/postgres`,
      `postgres://nobody:hunter2%zz@${closed}/db`,
      `postgres://nobody:hunter2@/db?host=${options.checkpointFile}`,
      ...["/", "#", "?"].flatMap((mark) => [
        `postgres://nobody:hunter2${mark}x@${closed}/db`,
        `postgres://${closed}${mark}hunter2@${closed}/db`,
      ]),
      `postgres:/nobody:hunter2@${closed}/db`,
      `"postgres://nobody:hunter2@${closed}/db"`,
      `mysql://nobody:hunter2@${closed}/db`,
      "host=127.0.0.1 password=hunter2",
    ];
    for (const store of stores) {
      const error = await failure(open({ ...options, store }));
      expect(error.code, store).toMatch(/^(invalid-input|store-unavailable)$/);
      expect(inspect(error, { depth: null, showHidden: true })).not.toContain("hunter2");
    }
  });
});

test.skipIf(!available("PostgreSQL's programs", postgresBin()))(
  "a database that crashes and restarts loses no acknowledged write, and the handle recovers",
  async () => {
    const cluster = (await startCluster())!;
    onTestFinished(() => cluster.stop());
    const store = withParameter(`${cluster.url}?schema=custody`, "options", "-c synchronous_commit=off");
    const custody = await open({ ...newStore("postgres"), store, onError() {} });
    const acknowledged: string[] = [];
    const errors = await times(6, async (lane) => {
      for (let n = 0; ; n++) {
        const outcome = await say(custody, `Fact ${n} of lane ${lane}.`).catch((error) => error);
        if (outcome instanceof Error) return outcome as any;
        if (acknowledged.push(outcome.id) === 40) cluster.halt();
      }
    });
    for (const { code } of errors) expect(code).toMatch(/^(store-unavailable|outcome-unknown)$/);
    cluster.start();
    acknowledged.push((await say(custody, "Later.")).id);
    expect((await listed(custody)).map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
    await expectSound(custody);
  },
);
