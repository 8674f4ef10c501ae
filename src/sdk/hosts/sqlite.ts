import { setImmediate as nextTurn } from "node:timers/promises";
import type { Host, MaybePromise } from "../../api/operations.js";
import { CustodyError } from "../../core/errors.js";
import { isThenable } from "../operations/routine.js";
import { type ReceiptOptions, receiptTable } from "./receipts.js";

/** The part of a `better-sqlite3` database that we use. */
export interface SqliteDatabase {
  readonly inTransaction: boolean;
  exec(source: string): unknown;
  prepare(source: string): { run(...values: unknown[]): { changes: number }; get(...values: unknown[]): unknown };
}

export interface SqliteHostOptions extends ReceiptOptions {
  /** Says that nothing but operations uses this connection, which allows them to wait for I/O. */
  dedicated?: boolean;
}

const SHARED_CONNECTION =
  "An operation waited for I/O or a timer inside a SQLite transaction, where other users of the connection would join it. " +
  "Wait in validate or before planning, or give sqliteHost a connection of its own and { dedicated: true }.";

/** Whether it settles before the event loop moves on. Called from a microtask, as a tick then follows the last of them. */
const settlesAtOnce = (pending: PromiseLike<unknown>): Promise<boolean> =>
  new Promise((resolve) => {
    Promise.allSettled([pending]).then(() => resolve(true));
    process.nextTick(resolve, false);
  });

/** Operations get `db` itself as their `tx`. */
export function sqliteHost<Database extends SqliteDatabase>(
  db: Database,
  options: SqliteHostOptions = {},
): Host<Database> {
  const table = receiptTable(options);
  db.exec(`CREATE TABLE IF NOT EXISTS ${table} (
    key TEXT PRIMARY KEY, receipt TEXT NOT NULL, at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP) WITHOUT ROWID`);
  const insert = db.prepare(`INSERT INTO ${table} (key, receipt) VALUES (?, ?) ON CONFLICT DO NOTHING`);
  const select = db.prepare(`SELECT receipt FROM ${table} WHERE key = ?`);
  const update = db.prepare(`UPDATE ${table} SET receipt = ? WHERE key = ?`);
  let last: Promise<unknown> = Promise.resolve();
  let abandoning: Promise<unknown> | undefined;

  /** Until the operation ends, every write fails: its own would escape the rollback, and nobody can tell them apart. */
  async function abandon(pending: PromiseLike<unknown>): Promise<never> {
    db.exec("ROLLBACK; PRAGMA query_only = ON");
    abandoning = Promise.allSettled([pending]);
    await abandoning;
    abandoning = undefined;
    db.exec("PRAGMA query_only = OFF");
    throw new CustodyError("invalid-input", SHARED_CONNECTION);
  }

  async function run<T>(work: (tx: Database) => MaybePromise<T>): Promise<T> {
    db.exec("BEGIN IMMEDIATE");
    let abandoned = false;
    try {
      let result = work(db);
      if (isThenable(result)) {
        abandoned = !options.dedicated && !(await settlesAtOnce(result));
        result = await (abandoned ? abandon(result) : result);
      }
      db.exec("COMMIT");
      return result as T;
    } catch (error) {
      if (!abandoned && db.inTransaction) db.exec("ROLLBACK");
      throw error;
    }
  }

  return {
    async transaction(work) {
      if (options.dedicated) {
        const result = last.then(() => run(work));
        last = result.catch(() => {});
        return result;
      }
      // A turn of its own starts with no other code queued, so even an async operation has the connection to itself.
      await nextTurn();
      while (abandoning) await abandoning.then(() => nextTurn());
      return run(work);
    },
    savepoint() {
      db.exec("SAVEPOINT custody");
      return () => db.exec("ROLLBACK TO custody");
    },
    claim: (_tx, key, receipt) =>
      insert.run(key, receipt).changes > 0 ? undefined : (select.get(key) as { receipt: string }).receipt,
    record: (_tx, key, receipt) => update.run(receipt, key),
  };
}
