import Sqlite from "better-sqlite3";
import * as z from "zod";

/** A host with one task in each of two scopes, and one operation on them. */
export function taskHost({ defineOperation, sqliteHost }) {
  const db = new Sqlite(":memory:");
  db.exec("CREATE TABLE task (scope TEXT, due TEXT); INSERT INTO task VALUES ('acme', 'Monday'), ('other', 'Monday')");
  const dueIn = (scope) => db.prepare("SELECT due FROM task WHERE scope = ?").pluck().get(scope);
  const set = (scope, due) => void db.prepare("UPDATE task SET due = ? WHERE scope = ?").run(due, scope);
  const setDue = defineOperation({
    name: "set_due",
    description: "Moves the task.",
    schema: z.object({ due: z.string() }),
    apply({ due }, { scope }) {
      const before = dueIn(scope);
      set(scope, due);
      return { before, after: due, result: { moved: true } };
    },
    current: (_input, { scope }) => dueIn(scope),
    undo: (_input, { scope, before }) => set(scope, before),
  });
  return { dueIn, options: { operations: [setDue], host: sqliteHost(db) } };
}
