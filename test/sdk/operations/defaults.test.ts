import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineOperation, sqliteHost } from "../../../src/index.js";
import { openNew, STORES } from "../../support/stores.js";
import { CHAT, rulesOf, take, withBank } from "./support.js";

const reason = "slip";

async function withLog(fields, options?) {
  const db = new Sqlite(":memory:").exec("CREATE TABLE log (who)");
  const write = (who) => void db.prepare("INSERT INTO log VALUES (?)").run(who);
  const operation = defineOperation({ name: "x", schema: z.object({}), apply: () => ({}), ...fields(write) });
  const custody = await openNew("sqlite", undefined, { operations: [operation], host: sqliteHost(db, options) });
  const act = (run?) => custody.conversation(CHAT).act({ op: "x", input: {} }, { run });
  return { custody, act, write, written: () => db.prepare("SELECT who FROM log").pluck().all() };
}

describe("a shared SQLite connection", () => {
  test("loses no write that a synchronous check sets off", async () => {
    const { act, written } = await withLog((write) => ({
      check() {
        queueMicrotask(() => write("host"));
        return "No.";
      },
    }));
    await act();
    expect(written()).toEqual(["host"]);
  });

  test("runs async operations, and loses none of the host's writes beside them", async () => {
    const { act, write, written } = await withLog((write) => ({
      check: async () => void (await null),
      async apply() {
        await null;
        write("plan");
      },
    }));
    let [writes, done] = [0, false];
    const host = (async () => {
      for (; !done; await new Promise(setImmediate)) for (let n = 0; n < 50; n++, writes++) await write("host");
    })();
    const answers = await Promise.all(["a", "b", "c"].map(act));
    done = true;
    await host;
    expect(answers.map(({ ok }) => ok)).toEqual([true, true, true]);
    expect(written()).toHaveLength(writes + 3);
  });

  test("refuses an operation that waits, keeps nothing of it, and acknowledges no write that it would lose", async () => {
    let hostError;
    const waiting = (write) => ({
      async apply() {
        write("early");
        await sleep(1);
        write("late");
      },
    });
    const { act, write, written } = await withLog((write) => ({
      apply() {
        setImmediate(() => {
          try {
            write("host");
          } catch (error) {
            hostError = error;
          }
        });
        return sleep(20).then(waiting(write).apply);
      },
    }));
    expect(await act()).toMatchObject({ status: "failed", problems: [expect.stringContaining("dedicated")] });
    write("afterwards");
    expect([written(), hostError.code]).toEqual([["afterwards"], "SQLITE_READONLY"]);

    const own = await withLog(waiting, { dedicated: true });
    await Promise.all(["a", "b"].map(own.act));
    expect(own.written()).toEqual(["early", "late", "early", "late"]);
  });
});

describe.each(STORES)("an undo with no current, on %s", (kind) => {
  test("puts the data back once, and is refused while it differs", async () => {
    const { bank, reopen } = await withBank(kind);
    const { current: _, ...withdraw } = bank.operations[0];
    const custody = await reopen({ operations: [withdraw] });
    const plan = await custody.conversation(CHAT).plan([take(10), take(5)]);
    await plan.apply();
    await bank.query("UPDATE accounts SET balance = 70");
    expect([rulesOf(await custody.actions.undo(plan.id, { reason })), await bank.balance()]).toEqual([
      ["changed-since"],
      70,
    ]);
    await bank.query("UPDATE accounts SET balance = 85");
    expect([(await custody.actions.undo(plan.id, { reason })).status, await bank.balance()]).toEqual(["applied", 100]);
  });
});

test("the rehearsal for an undo leaves nothing behind, and with no values to compare the undo is refused", async () => {
  for (const [change, status, rows] of [
    [{ before: 1, after: 1 }, "applied", ["apply", "undo"]],
    [{}, "refused", ["apply"]],
  ] as const) {
    const { custody, act, written } = await withLog((write) => ({
      apply: () => write("apply") ?? change,
      undo: () => write("undo"),
    }));
    expect([(await custody.actions.undo((await act()).plan, { reason })).status, written()]).toEqual([status, rows]);
  }
  await expect(withLog(() => ({ external: true, undo() {} }))).rejects.toThrow("Add current");
});

test("a description comes from the schema, or else the name", async () => {
  for (const [schema, description] of [
    [z.object({}).describe("Logs."), "Logs."],
    [z.object({}), "x"],
  ])
    expect((await withLog(() => ({ schema }))).custody.actions.tools()).toMatchObject([{ description }]);
});

test.each([
  ["booked", "booked"],
  [{ booking: 7 }, { booking: 7 }],
  [{ result: 7, refused: undefined }, 7],
])("an apply that returns %j has a result", async (returned, result) => {
  expect(await (await withLog(() => ({ apply: () => returned }))).act()).toMatchObject({ ok: true, result });
});

test("values too deep for the store fail before the host commits", async () => {
  const after = JSON.parse(`${"[".repeat(98)}"${"x".repeat(50)}"${"]".repeat(98)}`);
  const { act, written } = await withLog((write) => ({ apply: () => write("plan") ?? { after } }));
  expect([(await act()).status, written()]).toEqual(["failed", []]);
});
