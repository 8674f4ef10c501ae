import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tryMaintenance } from "../../src/store/sqlite/maintenance-lock.js";
import { filesOf } from "../../src/store/sqlite/scrub.js";
import { expectSound, failure, holdLock, say, startProcess, startThread, times, using } from "../fleet/support.js";
import { fakeClock, newStore, open, tamper, tempFolder } from "../support/stores.js";

/** Read by another process, because closing a database's file drops the locks that this one holds on it. */
const marksIn = (folder) =>
  spawnSync("grep", ["-raoh", "<<[0-9][0-9]*>>", folder], { encoding: "utf8", maxBuffer: 1e8 })
    .stdout.split("\n")
    .filter(Boolean)
    .map((mark) => Number(mark.slice(2, -2)));

async function tell(custody, user, mark) {
  const chat = custody.conversation({ id: user, scope: "acme", user });
  await chat.witness({ kind: "user", text: `I am <<${mark}>>.` });
  return chat.remember({ content: `I am <<${mark}>>.` });
}

/** VACUUM raises it by one. */
const schemaVersion = async (options) => (await tamper(options, "PRAGMA schema_version"))[0].schema_version;

test("scrubbing clears the copies that secure_delete leaves in rebalanced pages, and nothing else", async () => {
  const folder = tempFolder();
  const file = join(folder, "churned.db");
  let state = 7;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const database = new Sqlite(file);
  database.exec(
    "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; CREATE TABLE t (id INTEGER PRIMARY KEY, body TEXT); BEGIN",
  );
  const [insert, remove] = ["INSERT INTO t VALUES (?, ?)", "DELETE FROM t WHERE id = ?"].map((text) =>
    database.prepare(text),
  );
  for (let id = 0; id < 30_000; id++) insert.run(id, `<<${id}>>`.repeat(2 + Math.floor(80 * random() ** 3)));
  const deleted = new Set(Array.from({ length: 30_000 }, () => Math.floor(30_000 * random())));
  for (const id of deleted) remove.run(id);
  database.exec("COMMIT");
  const before = database.prepare("SELECT * FROM t").all();
  database.close();
  const left = () => marksIn(folder).filter((id) => deleted.has(id));
  expect(left().length).toBeGreaterThan(0);

  expect(await filesOf(file, { folder, timeout: 10_000 }).rewrite()).toBe(true);

  expect(left()).toEqual([]);
  const reopened = new Sqlite(file);
  expect(reopened.pragma("integrity_check", { simple: true })).toBe("ok");
  expect(reopened.prepare("SELECT * FROM t").all()).toEqual(before);
  reopened.close();
});

test("erasures leave the file sound while other handles write all the while", async () => {
  const options = newStore();
  const [custody, other] = [await open(options), await open(options)];
  const write = async (handle, user, turn) => {
    const chat = handle.conversation({ id: `c-${turn % 50}`, scope: "acme", user });
    const text = `${user} said thing ${turn}. `.repeat(1 + (turn % 9));
    await chat.witness({ kind: "user", text });
    await chat.remember({ content: text, key: `k-${turn % 200}` });
  };
  await Promise.all(Array.from({ length: 4000 }, (_, turn) => write(custody, `u-${turn % 8}`, turn)));
  let erasing = true;
  const writer = (async () => {
    for (let turn = 0; erasing; turn++) await write(other, "bystander", turn);
  })();
  for (const user of ["u-1", "u-2", "u-4", "u-5", "u-7"])
    expect(await custody.erase({ user, reason: "asked" })).toMatchObject({ scrubbed: true });
  erasing = false;
  await writer;
  expect(await tamper(options, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(await custody.verify()).toMatchObject({ ok: true });
});

test("a reader that holds an old snapshot postpones the scrub, and the next sweep finishes it", async () => {
  const options = { ...newStore(), lockTimeout: 700 };
  const custody = await open(options);
  await custody.conversation({ id: "c", scope: "acme", user: "u" }).witness({ kind: "user", text: "<<1>>" });
  const reader = new Sqlite(join(options.store, "custody.db"));
  reader.exec("BEGIN; SELECT * FROM ledger_head");
  const receipt = await custody.erase({ user: "u", reason: "asked" });
  expect(receipt).toMatchObject({ scrubbed: false, warnings: [expect.stringContaining("sweep")] });
  expect((await custody.sweep()).warnings).toEqual(receipt.warnings);
  reader.close();
  expect((await custody.sweep()).warnings).toEqual([]);
  await custody.close();
  expect(marksIn(options.store)).toEqual([]);
});

test("100 erasures at once share one rewrite of the file", async () => {
  const options = newStore();
  const custody = await open(options);
  await times(101, (n) => tell(custody, `u-${n}`, n));
  const before = await schemaVersion(options);
  const receipts = await times(100, (n) => custody.erase({ user: `u-${n}`, reason: "inactive" }));
  expect(receipts.filter(({ scrubbed }) => scrubbed)).toHaveLength(100);
  expect(await schemaVersion(options)).toBe(before + 1);
  expect(new Set(marksIn(options.store))).toEqual(new Set([100]));
});

test.each(["FULL", "INCREMENTAL"])("a file with auto_vacuum = %s stays sound", async (mode) => {
  const options = newStore();
  await using(options, (custody) => times(600, (n) => tell(custody, `u-${n % 2}`, `${n % 2}`.repeat(1 + (n % 300)))));
  const database = new Sqlite(join(options.store, "custody.db"));
  database.exec(`PRAGMA auto_vacuum = ${mode}; VACUUM`).close();
  const custody = await open(options);
  expect(await custody.erase({ user: "u-0", reason: "asked" })).toMatchObject({ scrubbed: true });
  expect(marksIn(options.store)).not.toContain(0);
  expect(await tamper(options, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  await expectSound(custody);
});

test.runIf(process.platform === "linux")(
  "an erasure on a thread that ends leaves the process its locks and later writes",
  async () => {
    const options = newStore();
    const custody = await open(options);
    await tell(custody, "gone", 1);
    const { ino } = statSync(join(options.store, "custody.db"));
    const held = new RegExp(` ${process.pid} \\S+:${ino} `);
    const { worker, run } = await startThread();
    await run("open", options);
    expect(await run("erase", { user: "gone", reason: "asked" })).toMatchObject({ scrubbed: true });
    await run("close");
    await worker.terminate();
    expect(readFileSync("/proc/locks", "utf8")).toMatch(held);

    // A process that takes itself for the last one deletes the journal as it closes.
    const other = await startProcess();
    await other.run("open", options);
    await other.run("close");
    await times(50, (n) => tell(custody, "stays", n + 2));
    const { entries } = await custody.verify();
    await other.run("open", options);
    expect(await other.run("verify")).toMatchObject({ ok: true, entries });
    await other.run("close");
    expect(marksIn(options.store)).not.toContain(1);
  },
);

test("a writer waits past its lockTimeout for a rewrite, and for nothing else", async () => {
  const options = { ...newStore(), lockTimeout: 200, onError() {} };
  const custody = await open(options);
  const release = await holdLock(options);
  expect(await failure(say(custody, "Refused."))).toMatchObject({ code: "busy" });
  let writing;
  await tryMaintenance(options.store, async () => {
    writing = say(custody, "Kept.");
    await sleep(700);
    await release();
  });
  expect(await writing).toMatchObject({ verdict: "ALLOW" });
});

describe("in a large store, erasing one memory", () => {
  /** Its files were rewritten just now, and one memory has been erased since. */
  async function afterErasure() {
    const clock = fakeClock();
    const options = { ...newStore(), clock };
    const custody = await open(options);
    await tamper(options, "CREATE TABLE ballast AS SELECT zeroblob(17000000)");
    const [{ id }] = [await tell(custody, "u-1", 1), await tell(custody, "u-2", 2)];
    expect(await custody.erase({ user: "u-2", reason: "asked" })).toMatchObject({ scrubbed: true });
    expect(await custody.erase({ id, reason: "asked" })).toMatchObject({
      scrubbed: false,
      warnings: [expect.stringContaining("within a day")],
    });
    return { custody, options, clock };
  }

  test("leaves the files to a sweep, which rewrites them once a day", async () => {
    const { custody, options, clock } = await afterErasure();
    const before = await schemaVersion(options);
    clock.advance(0.9);
    await custody.sweep();
    expect(await schemaVersion(options)).toBe(before);
    expect(marksIn(options.store)).toContain(1);
    clock.advance(0.2);
    await custody.sweep();
    expect(marksIn(options.store)).toEqual([]);
  });

  test("is finished by a later writer that never sweeps", async () => {
    const { custody, options, clock } = await afterErasure();
    await custody.close();
    const before = await schemaVersion(options);
    clock.advance(1.1);
    await using(options, (later) => say(later, "Something else."));
    expect(await schemaVersion(options)).toBe(before + 1);
  });

  test("is finished by a handle that stays open and does nothing", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const { custody, options, clock } = await afterErasure();
    await custody.close();
    const idle = await open(options);
    const before = await schemaVersion(options);
    clock.advance(1.1);
    vi.advanceTimersToNextTimer();
    await idle.close();
    expect(await schemaVersion(options)).toBe(before + 1);
  });
});
