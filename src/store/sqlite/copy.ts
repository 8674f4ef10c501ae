import { join } from "node:path";
import type { Table } from "../columns.js";
import type { Writer } from "../database.js";
import { writeWhole } from "../files.js";
import { indexBacklog } from "../queries/search.js";
import { Query } from "../sql.js";
import { type HeadRow, head, partitionSize, TABLES } from "../tables.js";
import { SqliteConnection } from "./connection.js";
import { DATABASE_FILE } from "./open.js";
import { Readers } from "./readers.js";

/** About how many characters of rows go in one statement. */
const PAGE_WEIGHT = 2_000_000;

/** Milliseconds. A read waits only while another process recovers the journal. */
const RECOVERY_WAIT = 5000;

/**
 * Copies the database as of one moment, and blocks no writer. Only live rows are copied, so nothing that was erased
 * goes along in a free page. False if `to` already has a database.
 */
export async function copyFile(from: string, to: string): Promise<boolean> {
  const readers = new Readers(join(from, DATABASE_FILE), { readOnly: true, lockTimeout: RECOVERY_WAIT });
  const copy = ({ native }: SqliteConnection): Promise<boolean> => {
    const fill = (draft: string): void => {
      // `query_only` would also refuse to write the copy.
      native.exec("PRAGMA query_only = OFF; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
      native.prepare("VACUUM INTO ?").run(draft);
    };
    return writeWhole(join(to, DATABASE_FILE), fill, "keep");
  };
  return readers.read(copy).finally(() => readers.close());
}

async function copyTable(source: SqliteConnection, table: Table, target: Writer): Promise<void> {
  let page: object[] = [];
  let weight = 0;
  for (const row of source.prepare(`SELECT * FROM ${table.name}`).iterate() as Iterable<object>) {
    page.push(row);
    for (const value of Object.values(row)) weight += 20 + ((value as { length?: number } | null)?.length ?? 0);
    if (weight < PAGE_WEIGHT) continue;
    await target.write(new Map([[table, page]]));
    [page, weight] = [[], 0];
  }
  if (page.length === 0) return;
  await target.write(new Map([[table, page]]));
}

/** Copies every row into empty tables, and builds their search index. The caller holds the source's write lock. */
export async function copyRows(from: string, locked: HeadRow, target: Writer): Promise<void> {
  const source = new SqliteConnection(join(from, DATABASE_FILE), from, { readonly: true });
  try {
    // The partitions count what is indexed, so indexing writes them.
    for (const table of TABLES.filter(({ name }) => name !== partitionSize.name)) {
      await copyTable(source, table, target);
      // Without statistics, the planner would scan these tables whole for each page that is indexed or verified.
      await target.run(new Query(`ANALYZE #${table.name}`));
    }
  } finally {
    source.native.close();
  }
  const indexed = { ...locked, searchable: 0 };
  await indexBacklog(target, indexed);
  await target.write(new Map([[head as Table, [indexed]]]));
}
