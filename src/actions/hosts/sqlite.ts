import type { Host, MaybePromise } from "../../api/operations/define.js";
import { isThenable } from "../../api/operations/routine.js";
import { CustodyError } from "../../core/errors.js";
import { type ReceiptOptions, receiptTable } from "./receipts.js";

/** The part of a `better-sqlite3` database that we use. */
export interface SqliteDatabase {
  readonly inTransaction: boolean;
  exec(source: string): unknown;
  prepare(source: string): { run(...values: unknown[]): { changes: number }; get(...values: unknown[]): unknown };
}

export interface SqliteHostOptions extends ReceiptOptions {
  /** Says that nothing but operations uses this connection, which allows them to be `async`. */
  dedicated?: boolean;
}

const SHARED_CONNECTION =
  "An operation returned a promise inside a SQLite transaction, where other users of the connection would join it. " +
  "Make check, preview, apply, current and undo synchronous, or give sqliteHost a connection of its own and { dedicated: true }.";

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

  async function run<T>(work: (tx: Database) => MaybePromise<T>): Promise<T> {
    db.exec("BEGIN IMMEDIATE");
    try {
      let result = work(db);
      if (isThenable(result)) {
        // It must end before the rollback, or the rest of it would write outside any transaction.
        if (!options.dedicated) await Promise.allSettled([result]);
        if (!options.dedicated) throw new CustodyError("invalid-input", SHARED_CONNECTION);
        result = await result;
      }
      db.exec("COMMIT");
      return result as T;
    } catch (error) {
      if (db.inTransaction) db.exec("ROLLBACK");
      throw error;
    }
  }

  return {
    transaction(work) {
      const result = last.then(() => run(work));
      last = result.catch(() => {});
      return result;
    },
    claim: (_tx, key, receipt) =>
      insert.run(key, receipt).changes > 0 ? undefined : (select.get(key) as { receipt: string }).receipt,
    record: (_tx, key, receipt) => update.run(receipt, key),
  };
}
