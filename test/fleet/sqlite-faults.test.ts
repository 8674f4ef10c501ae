import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sql } from "../../src/store/sql.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { Store } from "../../src/store/store.js";
import { newStore, open, tamper, tempFolder } from "../support/stores.js";
import { contents, digestOf, expectSound, failure, listed, say, startProcess, using } from "./support.js";

async function openDatabase() {
  const database = await openSqlite(newStore().store, { readOnly: false, lockTimeout: 1000 });
  onTestFinished(() => database.close());
  return database;
}

test("commits are synced to disk", async () => {
  const locked = await (await openDatabase()).lock();
  const settings = sql`SELECT * FROM pragma_synchronous, pragma_fullfsync, pragma_journal_mode`;
  expect(await locked.all(settings)).toEqual([{ synchronous: 2, fullfsync: 1, journal_mode: "wal" }]);
  await locked.rollback();
});

test("when files cannot grow, each write is either stored or fails as store-full", async () => {
  const options = newStore();
  const { run } = await startProcess(["sh", "-c", 'ulimit -f 2000 && exec "$@"', "sh"]);
  await run("open", options);
  const outcomes = await run("fill", 2000);
  await run("close");
  const stored = outcomes.flatMap(({ id }) => id ?? []);
  expect(stored.length).toBeGreaterThan(0);
  expect(new Set(outcomes.flatMap(({ code }) => code ?? []))).toEqual(new Set(["store-full"]));
  const custody = await open(options);
  expect((await listed(custody)).map(({ id }) => id).sort()).toEqual(stored.sort());
  await expectSound(custody);
});

test("a full database fails only the call that does not fit, and takes it once there is room", async () => {
  const store = new Store(await openDatabase(), Date.now);
  const limit = (pages) => store.commit({ run: (tx) => tx.all(pages) });
  const put = (id, length) => store.commit({ run: (tx) => tx.putSetting(id, "x".repeat(length)) });
  await limit(sql`PRAGMA max_page_count = 1`);
  const [, error] = await Promise.all([put("a", 1), failure(put("b", 500_000)), put("c", 1)]);
  expect(error).toMatchObject({ code: "store-full" });
  expect(await store.reader.tuples(sql`SELECT id FROM #setting`)).toEqual([["a"], ["c"]]);
  await limit(sql`PRAGMA max_page_count = 100000`);
  await put("b", 500_000);
  expect(await store.reader.tuples(sql`SELECT id FROM #setting`)).toHaveLength(3);
});

test("a read-only folder is a typed error, for a new store and for an old one", async () => {
  const options = newStore();
  await using(options, (custody) => say(custody, "Kept."));
  const parent = dirname(options.store);
  const files = readdirSync(options.store).map((name) => join(options.store, name));
  const allow = (folderMode, fileMode) => {
    for (const folder of [parent, options.store]) chmodSync(folder, folderMode);
    for (const file of files) chmodSync(file, fileMode);
  };
  const { run } = await startProcess();
  await run("becomeNobody", tempFolder());
  allow(0o555, 0o444);
  const errors = [await failure(run("open", { store: join(parent, "new") }))];
  errors.push(await failure(run("open", options).then(() => run("say", "c", "Lost."))));
  allow(0o700, 0o600);
  expect(errors.map(({ code }) => code)).toEqual(["store-read-only", "store-read-only"]);
  expect(await contents(await open(options))).toEqual(["Kept."]);
});

test.each(["closed", "killed"])("a newer format is refused byte for byte untouched, its writer %s", async (ending) => {
  const options = newStore();
  const { child, run } = await startProcess();
  await run("open", options);
  await run("say", "c", "Kept.");
  await tamper(options, "UPDATE meta SET format = format + 1");
  if (ending === "closed") await run("close");
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(existsSync(join(options.store, "custody.db-wal"))).toBe(ending === "killed");
  // The -shm file is an index of the journal that SQLite rebuilds at every first open.
  const files = () => readdirSync(options.store).filter((name) => !name.endsWith("-shm"));
  const digests = () => files().map((name) => [name, digestOf(join(options.store, name))]);
  const before = digests();
  for (const readOnly of [false, true])
    expect(await failure(open({ ...options, readOnly }))).toMatchObject({ code: "store-version" });
  expect(digests()).toEqual(before);
});
