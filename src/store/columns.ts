export interface Column<Value> {
  type: "int" | "text";
  nullable: boolean;
  /** Never set: it only carries the type. */
  value?: Value;
}

export const int = (): Column<number> => ({ type: "int", nullable: false });
export const text = <Value extends string = string>(): Column<Value> => ({ type: "text", nullable: false });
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

export function columnDefinitions(of: Table, types: { int: string; text: string }): string {
  const columns = Object.entries(of.columns).map(
    ([name, column]) => `${name} ${types[column.type]}${column.nullable ? "" : " NOT NULL"}`,
  );
  return `(${columns.join(", ")}, PRIMARY KEY (${of.key.join(", ")}))`;
}

export const indexDefinitions = (of: Table): string[] =>
  (of.indexes ?? []).map((index, i) => `CREATE INDEX ${of.name}_${i + 1} ON #${of.name} ${index}`);

export const conflictClause = (of: Table): string =>
  of.merge ? ` ON CONFLICT (${of.key.join(", ")}) DO UPDATE SET ${of.merge}` : "";

/** A `merge` that overwrites these columns. */
export const replacing = (...columns: string[]): string =>
  columns.map((name) => `${name} = excluded.${name}`).join(", ");
