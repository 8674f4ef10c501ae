export interface Column<Value> {
  type: "int" | "text" | "blob";
  nullable: boolean;
  /** Never set: it only carries the type. */
  value?: Value;
}

export const int = (): Column<number> => ({ type: "int", nullable: false });
export const text = <Value extends string = string>(): Column<Value> => ({ type: "text", nullable: false });
export const blob = (): Column<Uint8Array> => ({ type: "blob", nullable: false });
export const maybe = <Value>(column: Column<Value>): Column<Value | null> => ({ ...column, nullable: true });

export interface Table<Row = Record<string, unknown>> {
  name: string;
  columns: { [Name in keyof Row]: Column<Row[Name]> };
  key: readonly string[];
  /** Each is what follows the table's name in CREATE INDEX. */
  indexes?: readonly string[];
  /** What writing a row whose key is taken does: the `SET` clause, in which `old` is the stored row. */
  merge?: string;
}

export type RowOf<T> = T extends Table<infer Row> ? Row : never;

export const table = <Row>(definition: Table<Row>): Table<Row> => definition;

/** A database's names for our types. */
export type ColumnTypes = Record<Column<unknown>["type"], string>;

export const columnDefinition = (name: string, column: Column<unknown>, types: ColumnTypes): string =>
  `${name} ${types[column.type]}${column.nullable ? "" : " NOT NULL"}`;

export function columnDefinitions(of: Table, types: ColumnTypes): string {
  const columns = Object.entries(of.columns).map(([name, column]) => columnDefinition(name, column, types));
  return `(${columns.join(", ")}, PRIMARY KEY (${of.key.join(", ")}))`;
}

/** An index is named by its place in its table's list, from 1. */
export const indexDefinition = (table: string, place: number, index: string): string =>
  `CREATE INDEX ${table}_${place} ON #${table} ${index}`;

export const indexDefinitions = (of: Table): string[] =>
  (of.indexes ?? []).map((index, i) => indexDefinition(of.name, i + 1, index));

export const conflictClause = (of: Table): string =>
  of.merge ? ` ON CONFLICT (${of.key.join(", ")}) DO UPDATE SET ${of.merge}` : "";

/** A `merge` that overwrites these columns. */
export const replacing = (...columns: string[]): string =>
  columns.map((name) => `${name} = excluded.${name}`).join(", ");
