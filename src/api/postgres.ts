/** The part of a `pg` client or pool that we use. */
export interface Queryable {
  query(config: { text: string; values?: unknown[] }): Promise<unknown>;
}

export interface PostgresClient extends Queryable {
  release(destroy?: boolean): void;
  on(event: "error", listener: () => void): unknown;
  off(event: "error", listener: () => void): unknown;
}

/** A `pg.Pool`. */
export interface PostgresPool extends Queryable {
  connect(): Promise<PostgresClient>;
}
