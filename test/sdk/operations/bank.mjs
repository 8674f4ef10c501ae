// A small host application on either database. Tests and the processes that they spawn share it.
import Sqlite from "better-sqlite3";
import pg from "pg";
import * as z from "zod";

const then = (value, next) => (value instanceof Promise ? value.then(next) : next(value));

export function openBank({ defineOperation, sqliteHost, postgresHost }, { file, url, schema }) {
  const db = file
    ? new Sqlite(file)
    : new pg.Pool({ connectionString: url, options: `-c search_path=${schema}`, max: 4 });
  function query(tx, text, ...values) {
    if (!file) return tx.query(text, values).then(({ rows }) => rows);
    const statement = tx.prepare(text.replace(/\$\d/g, "?"));
    return statement.reader ? statement.all(values) : void statement.run(values);
  }
  const account = (tx, id) => then(query(tx, "SELECT * FROM accounts WHERE id = $1", id), ([row]) => row);
  const setBalance = (tx, id, balance) => query(tx, "UPDATE accounts SET balance = $1 WHERE id = $2", balance, id);
  const withdraw = defineOperation({
    name: "withdraw",
    description: "Take money out.",
    schema: z.object({ id: z.string(), amount: z.int(), note: z.string().optional() }),
    validate: ({ amount }) => [amount <= 0 && "The amount must be positive."],
    check: ({ id, amount }, { tx, user }) =>
      then(account(tx, id), (row) =>
        row ? [row.owner !== user && "Not yours.", row.balance < amount && "Too little."] : "No such account.",
      ),
    apply: ({ id, amount }, { tx }) =>
      then(account(tx, id), ({ balance }) =>
        then(setBalance(tx, id, balance - amount), () => ({
          before: balance,
          after: balance - amount,
          result: { left: balance - amount },
        })),
      ),
    current: ({ id }, { tx }) => then(account(tx, id), (row) => row.balance),
    undo: ({ id }, { tx, before }) => then(setBalance(tx, id, before), () => {}),
  });
  const open = defineOperation({
    name: "open",
    description: "Open an account with 10 in it.",
    schema: z.object({ id: z.string() }),
    apply: ({ id }, { tx, user }) => then(query(tx, "INSERT INTO accounts VALUES ($1, $2, 10)", id, user), () => ({})),
  });
  return {
    operations: [withdraw, open],
    host: file ? sqliteHost(db) : postgresHost(db),
    query: async (...args) => query(db, ...args),
    balance: async (id = "a") => (await account(db, id))?.balance,
    close: () => (file ? db.close() : db.end()),
  };
}
