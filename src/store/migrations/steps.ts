import { type Column, columnDefinition, indexDefinition, type Table } from "../columns.js";
import { count, type Dialect, type Writer, yieldToEventLoop } from "../database.js";
import { Query } from "../sql.js";

export interface StepContext {
  writer: Writer;
  dialect: Dialect;
  /** Says how much of a long step is done. */
  report(done: number, total: number): void;
}

/** One change of a migration. All steps share one transaction. */
export interface Step {
  /** What the user is told is going on, if it can take long. */
  label?: string;
  run(context: StepContext): Promise<void>;
}

export interface Migration {
  /** The format that it leads to, from the one before. */
  format: number;
  steps: readonly Step[];
}

/** How many ids a backfill takes at a time. */
const BATCH = 2000;

export const statements = (spell: (dialect: Dialect) => string[]): Step => ({
  async run({ writer, dialect }) {
    for (const text of spell(dialect)) await writer.run(new Query(text));
  },
});

/** With its indexes. */
export const createTable = <Row>(table: Table<Row>): Step =>
  statements((dialect) => dialect.createTable(table as Table));

export const renameTable = (from: string, to: string): Step => statements((dialect) => dialect.renameTable(from, to));

export const renameColumn = (table: string, from: string, to: string): Step =>
  statements(() => [`ALTER TABLE #${table} RENAME COLUMN ${from} TO ${to}`]);

/** A column that cannot be null needs `oldRows`: an SQL constant, such as `0` or `''`. No row is rewritten. */
export const addColumn = (table: string, name: string, column: Column<unknown>, oldRows?: string): Step =>
  statements(({ types }) => [
    `ALTER TABLE #${table} ADD COLUMN ${columnDefinition(name, column, types)}${oldRows ? ` DEFAULT ${oldRows}` : ""}`,
  ]);

/** `place` is the index's place in the table's `indexes`, from 1. */
export const createIndex = (table: string, place: number, index: string): Step => ({
  ...statements(() => [indexDefinition(table, place, index)]),
  label: `Indexing the table ${table}`,
});

/** Goes through a table by its `id`, a range at a time, so that memory stays flat. Both ends belong to the range. */
export const backfill = (
  label: string,
  table: string,
  fill: (writer: Writer, first: number, last: number) => Promise<void>,
): Step => ({
  label,
  async run({ writer, report }) {
    const end = await count(writer, new Query(`SELECT MAX(id) + 1 FROM #${table}`));
    for (let first = 0; first < end; first += BATCH) {
      await fill(writer, first, first + BATCH - 1);
      report(Math.min(first + BATCH, end), end);
      await yieldToEventLoop();
    }
  },
});
