import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { filesOf } from "../../src/store/sqlite/scrub.js";
import { newStore, open, tamper, tempFolder } from "../support/stores.js";

const marksIn = (folder) =>
  readdirSync(folder)
    .filter((name) => !name.endsWith("-shm"))
    .flatMap((name) =>
      [...readFileSync(join(folder, name), "latin1").matchAll(/<<(\d+)>>/g)].map(([, id]) => Number(id)),
    );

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
  const say = async (handle, user, turn) => {
    const chat = handle.conversation({ id: `c-${turn % 50}`, scope: "acme", user });
    const text = `${user} said thing ${turn}. `.repeat(1 + (turn % 9));
    await chat.witness({ kind: "user", text });
    await chat.remember({ content: text, key: `k-${turn % 200}` });
  };
  await Promise.all(Array.from({ length: 4000 }, (_, turn) => say(custody, `u-${turn % 8}`, turn)));
  let erasing = true;
  const writer = (async () => {
    for (let turn = 0; erasing; turn++) await say(other, "bystander", turn);
  })();
  for (const user of ["u-1", "u-2", "u-4", "u-5", "u-7"])
    expect(await custody.erase({ user, reason: "asked" })).toMatchObject({ scrubbed: true });
  erasing = false;
  await writer;
  expect(await tamper(options, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(await custody.verify()).toMatchObject({ ok: true });
});

test("a reader that holds an old snapshot postpones the scrub, and the next sweep finishes it", async () => {
  const options = { ...newStore(), lockTimeout: 1500 };
  const custody = await open(options);
  await custody.conversation({ id: "c", scope: "acme", user: "u" }).witness({ kind: "user", text: "<<1>>" });
  const reader = new Sqlite(join(options.store, "custody.db"));
  reader.exec("BEGIN; SELECT * FROM ledger_head");
  const receipt = await custody.erase({ user: "u", reason: "asked" });
  expect(receipt).toMatchObject({ scrubbed: false, warnings: [expect.stringContaining("sweep")] });
  reader.close();
  await custody.sweep();
  await custody.close();
  expect(marksIn(options.store)).toEqual([]);
});
