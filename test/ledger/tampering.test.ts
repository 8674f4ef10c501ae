import { cpSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { openCustody } from "../../src/index.js";
import { failsWith, onEachStore, page, tool, user, VENDOR } from "../engine/world.js";
import { newStore, open } from "../support/stores.js";

// The store that is tampered with. Its entries, with the records that each one states:
//  0 created     3 tool result (3)     6 reworded note (6)   9 grant       12 user message (9)
//  1 user (1)    4 its quote (4)       7 vendor page (7)    10 incident    13 its quote (10)
//  2 quote (2)   5 recall of it (5)    8 held note (8)      11 approval    14 erasure
const EDIT = (id) => `UPDATE ledger SET body = replace(body, '"host"', '"else"') WHERE id = ${id}`;

// biome-ignore format: a table
const TAMPERINGS: [what: string, entry: number | null, ...statements: string[]][] = [
  ["an edited first entry", 0, EDIT(0)],
  ["an edited entry", 6, EDIT(6)],
  ["an edited last entry", 14, EDIT(14)],
  ["an entry that is no JSON", 6, "UPDATE ledger SET body = 'x' WHERE id = 6"],
  ["reordered entries", 3, "UPDATE ledger SET id = id + 100 WHERE id IN (3, 4)", "UPDATE ledger SET id = 107 - id WHERE id > 100"],
  ["a dropped entry", 5, "DELETE FROM ledger WHERE id = 5"],
  ["a cut tail", 13, "DELETE FROM ledger WHERE id >= 13"],
  ["an added entry", 15, "INSERT INTO ledger SELECT 15, body FROM ledger WHERE id = 14"],
  ["an edited memory", 2, "UPDATE memory_text SET content = 'I live in Oslo.' WHERE id = 2"],
  ["an edited key", 2, "UPDATE memory_text SET key = 'other' WHERE id = 2"],
  ["a key taken off its memory", 2, "UPDATE memory SET key_digest = NULL WHERE id = 2"],
  ["a deleted memory", 2, "DELETE FROM memory WHERE id = 2"],
  ["a deleted text", 2, "DELETE FROM memory_text WHERE id = 2"],
  ["a raised authority", 4, "UPDATE memory SET authority = 'security-policy' WHERE id = 4"],
  ["a memory moved to another scope", 2, "UPDATE memory SET scope = 'other' WHERE id = 2"],
  ["a private memory made shared", 2, "UPDATE memory SET owner = '' WHERE id = 2"],
  ["a memory given to another user", 2, "UPDATE memory SET owner = 'other' WHERE id = 2"],
  ["a memory made newer", 2, "UPDATE memory SET at = at + 1 WHERE id = 2"],
  ["a memory's changed text digest", 2, "UPDATE memory SET digest = 'other' WHERE id = 2"],
  ["an edited event", 3, "UPDATE evidence SET body = 'Other.' WHERE id = 3"],
  ["a changed class", 7, "UPDATE node SET class = 'application' WHERE id = 7"],
  ["a changed URL", 7, "UPDATE node SET url = 'https://vendorx.example.com/other' WHERE id = 7"],
  ["an event moved out of a window", 3, "UPDATE node SET at = 5 WHERE id = 3"],
  ["a conversation given to another user", 1, "UPDATE conversation SET owner = 'other' WHERE id = 1"],
  ["a conversation cut off from its history", 1, "UPDATE conversation SET digest = 'other' WHERE id = 1"],
  ["a deleted edge", 5, "DELETE FROM edge WHERE child = 5"],
  ["an added edge", null, "INSERT INTO edge VALUES (1, 8)"],
  ["a deleted revocation", 6, "DELETE FROM revocation WHERE node = 6"],
  ["an added revocation", 2, "INSERT INTO revocation VALUES (2, 10)"],
  ["a conversation cleared of its incident", 10, "DELETE FROM taint WHERE incident = 10"],
  ["a changed hold", 11, "UPDATE memory SET hold = 'rejected' WHERE id = 8"],
  ["a forged approval", 6, "UPDATE memory SET hold = 'approved' WHERE id = 6"],
  ["a changed grant", 9, "UPDATE record SET body = replace(body, 'erp', 'web') WHERE kind = 'grant'"],
  ["a forged grant", null, "INSERT INTO record SELECT kind, 'grant_99', body, salt FROM record WHERE kind = 'grant'"],
  ["a deleted incident", 10, "DELETE FROM record WHERE kind = 'incident'"],
  ["a changed policy", 0, "UPDATE record SET body = replace(body, 'vendor-marketing', 'application') WHERE kind = 'policy'"],
  ["observe mode switched on", null, "UPDATE ledger_head SET observing = 1"],
  ["text put back after an erasure", 13, "INSERT INTO memory_text (id, content, terms) VALUES (10, 'Back.', '')"],
  ["an erased memory made live", 13, "UPDATE memory SET erased = 0 WHERE id = 10"],
];

onEachStore("verify", (world) => {
  beforeAll(async () => {
    const { custody } = world;
    world.scope = "acme";
    await world.keep(user("I live in Leeds."), { key: "home" }, { user: "ana" });
    await world.keep(tool("vendor_portal", "Lead time is four weeks."));
    await world.reword("lead", "About a month.");
    const held = await world.keep(page(VENDOR, "We are great."));
    await custody.trust.grant({ tool: "erp", scope: "acme", class: "application", reason: "ours" });
    await world.revoke({ tool: "vendor_portal" });
    await custody.review.approve({ ids: [held.id], reason: "true" });
    await custody.erase({ id: (await world.keep(user("Forget this."))).id, reason: "asked" });
    await world.restart();
  });

  /** Runs `look` on the tampered store, and then puts the table back. */
  async function whileTampered(statements, look) {
    const [, table] = /^(?:UPDATE|DELETE FROM|INSERT INTO) (\w+)/.exec(statements[0])!;
    const run = async (all) => {
      for (const each of world.kind === "postgres" ? [all.join(";")] : all) await world.sql(each);
    };
    await run([`CREATE TABLE saved AS SELECT * FROM ${table}`, ...statements]);
    try {
      return await look();
    } finally {
      await run([`DELETE FROM ${table}`, `INSERT INTO ${table} SELECT * FROM saved`, "DROP TABLE saved"]);
    }
  }

  test("passes on the untouched store", async () => {
    expect(await world.custody.verify()).toEqual({
      ok: true,
      entries: 15,
      unsigned: 0,
      records: 10,
      keyBreaks: [],
      problem: null,
      warnings: [],
    });
  });

  test.each(TAMPERINGS)("finds %s, and names entry %s", async (_, entry, ...statements) => {
    expect(await whileTampered(statements, () => world.custody.verify())).toMatchObject({
      ok: false,
      problem: { entry },
    });
  });

  test("finds a tail that was cut along with the head, and no writer opens the store", async () => {
    await whileTampered(["UPDATE ledger_head SET size = 13"], async () => {
      expect((await world.custody.verify()).problem.entry).toBe(13);
      await failsWith(openCustody(world.options), "ledger-mismatch");
    });
  });
});

test("a store put back to an older, consistent copy fails against the newer checkpoint", async () => {
  const [{ store }, copy] = [newStore(), newStore()];
  await (await open({ store })).close();
  cpSync(store, copy.store, { recursive: true });
  const custody = await open({ store });
  await custody.conversation({ id: "c", scope: "s" }).witness(user("Later."));
  const { note } = await custody.checkpoint();
  const older = await open({ ...copy, readOnly: true });
  expect((await older.verify()).ok).toBe(true);
  expect((await older.verify({ against: note })).problem).toEqual({
    entry: 1,
    message: expect.stringContaining("cut"),
  });
});
