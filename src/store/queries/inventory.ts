import type { Table } from "../columns.js";
import { column, count, type Reader } from "../database.js";
import { PACK_SIZE } from "../ledger-packs.js";
import { Query, sql } from "../sql.js";
import type { RecordRow } from "../tables.js";

// Plain reads of whole tables, for checking them against the ledger.

const named = (table: Table): Query => new Query(`#${table.name}`);

export const ledgerEnd = async (reader: Reader): Promise<number> =>
  Math.max(
    await count(reader, sql`SELECT MAX(id) + 1 FROM #ledger`),
    PACK_SIZE * (await count(reader, sql`SELECT MAX(id) + 1 FROM #ledger_pack`)),
  );

/** The rows with ids from `first` to `last`, by id. */
export async function readRange<Row extends { id: number }>(
  reader: Reader,
  table: Table<Row>,
  first: number,
  last: number,
): Promise<Map<number, Row>> {
  const rows = await reader.all<Row>(
    sql`SELECT * FROM ${named(table as Table)} WHERE id >= ${first} AND id <= ${last}`,
  );
  return new Map(rows.map((row) => [row.id, row]));
}

export const countRows = (reader: Reader, table: Table): Promise<number> =>
  count(reader, sql`SELECT COUNT(*) FROM ${named(table)}`);

export async function readEdgesInto(
  reader: Reader,
  parents: readonly number[],
  first: number,
  last: number,
): Promise<Set<string>> {
  const rows = await reader.tuples(
    sql`SELECT parent, child FROM #edge WHERE parent IN ${parents} AND child >= ${first} AND child <= ${last}`,
  );
  return new Set(rows.map(String));
}

export const readAllRecords = (reader: Reader): Promise<RecordRow[]> => reader.all(sql`SELECT * FROM #record`);

export const readMarkedIncidents = (reader: Reader): Promise<number[]> =>
  column(reader, sql`SELECT incident FROM #revocation UNION SELECT incident FROM #taint`);
