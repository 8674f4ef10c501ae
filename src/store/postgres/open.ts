import type { PostgresPool } from "../../api/postgres.js";
import { CustodyError, codeOf, messageOf } from "../../core/errors.js";
import { CLOCK_TOLERANCE } from "../../core/time.js";
import { columnDefinitions, indexDefinitions } from "../columns.js";
import {
  type Database,
  type DatabaseOptions,
  type Dialect,
  firstRows,
  type HeadAndFormat,
  type Locked,
  noStore,
  one,
  type Reader,
  requireKnownFormat,
  SELECT_HEAD_AND_FORMAT,
  SELECT_META,
  type Writer,
  type WriteTransaction,
  whenFree,
} from "../database.js";
import { Query, sql } from "../sql.js";
import { type HeadRow, type MetaRow, TABLES } from "../tables.js";
import { parseAddress, placeOf, schemaName } from "./address.js";
import { PostgresConnection } from "./connection.js";
import { type Server, serverFailure } from "./errors.js";
import { type Connections, connectTo, type Lease } from "./pool.js";
import { APPLY_SETTINGS } from "./settings.js";

const DIALECT: Dialect = {
  // Byte order, as on SQLite, so that a range of scopes means the same on both.
  types: { int: "bigint", text: 'text COLLATE "C"', blob: "bytea" },
  createTable: (table) => [
    `CREATE TABLE #${table.name} ${columnDefinitions(table, DIALECT.types)}`,
    ...indexDefinitions(table),
  ],
  renameTable: (from, to) => [`ALTER TABLE #${from} RENAME TO ${to}`, `ALTER INDEX #${from}_pkey RENAME TO ${to}_pkey`],
  lockTables: (names) => [`LOCK TABLE ${names.map((name) => `#${name}`).join(", ")}`],
  emptySearchIndex: "TRUNCATE #search",
  failure: (message) => `'${message}'::text::bigint`,
};

const DEFINITIONS = [
  ...TABLES.flatMap(DIALECT.createTable),
  "CREATE TABLE #search (id bigint NOT NULL, tokens tsvector NOT NULL)",
  "CREATE INDEX search_1 ON #search USING gin (tokens) WITH (gin_pending_list_limit = 512)",
  "CREATE INDEX search_2 ON #search (id)",
];

/** A change of schema and a read can each hold a table that the other wants. The server then fails one of them. */
const DEADLOCK = "40P01";
const DEADLOCK_RETRIES = 5;

/** One transaction, on a connection taken from the pool. */
class PostgresTransaction extends PostgresConnection implements Locked {
  readonly writesInBackground = true;
  head!: HeadRow;
  private readonly lease: Lease;

  constructor(lease: Lease, schema: string, server: Server) {
    super(lease, schema, server);
    this.lease = lease;
  }

  async commit(): Promise<void> {
    const { command } = await this.send<{ command: string }>(sql`COMMIT`).catch((cause: unknown) => {
      if (this.lease.state === "sound") throw cause;
      const message = `${messageOf(cause)} The connection broke during the commit, so the write may or may not be stored.`;
      throw new CustodyError("outcome-unknown", message, { cause });
    });
    this.lease.release();
    // The server answers the COMMIT of a failed transaction with ROLLBACK, and no error.
    if (command !== "COMMIT")
      throw new CustodyError("store-unavailable", "PostgreSQL rolled the write back. Nothing was written; try again.");
  }

  async rollback(): Promise<void> {
    if (!this.lease.held) return;
    await this.run(sql`ROLLBACK`).then(
      () => this.lease.release(),
      () => this.lease.destroy(),
    );
  }
}

const SERVER_TIME = "extract(epoch FROM clock_timestamp())::float8 * 1000 AS server_time";

interface ServerTime {
  server_time: number;
}

class PostgresDatabase implements Database {
  readonly kind = "postgres";
  readonly dialect = DIALECT;
  readonly place: string;
  meta!: MetaRow;
  readonly reader: PostgresConnection;
  readonly close: () => Promise<void>;
  private readonly connections: Connections;
  private readonly schema: string;
  private readonly server: Server;
  private clockError = 0;

  constructor(connections: Connections, schema: string, server: Server) {
    this.connections = connections;
    this.schema = schema;
    this.server = server;
    this.place = server.place;
    this.close = connections.close;
    this.reader = new PostgresConnection(connections, schema, server);
  }

  /** This host's clock, or the server's if they disagree: one host must not expire or misdate what all of them share. */
  readonly clock = (): number => Date.now() - this.clockError;

  private compareClocks({ server_time }: ServerTime): void {
    const error = Date.now() - Math.round(server_time);
    this.clockError = Math.abs(error) > CLOCK_TOLERANCE ? error : 0;
  }

  /** Runs the opening statements, and returns the rows of the last. */
  private begin<Row>(statements: string[]): Promise<[PostgresTransaction, Row[]]> {
    const start = async (lease: Lease): Promise<[PostgresTransaction, Row[]]> => {
      const transaction = new PostgresTransaction(lease, this.schema, this.server);
      try {
        const results = await transaction.send<{ rows: Row[] }[]>(new Query(statements.join("; ")));
        return [transaction, results.at(-1)?.rows ?? []];
      } catch (error) {
        await transaction.rollback();
        throw error;
      }
    };
    return this.connections.onLiveConnection(start).catch((error: unknown) => {
      throw serverFailure(error, this.server);
    });
  }

  private beginWriting<Row>(...locking: string[]): Promise<[PostgresTransaction, Row[]]> {
    return this.begin<Row>([
      "BEGIN ISOLATION LEVEL READ COMMITTED",
      // A stricter setting, such as remote_apply, is the host's choice and stays.
      "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
      `SET LOCAL lock_timeout = ${this.server.lockTimeout}`,
      // A writer that vanishes without closing its socket must not hold the lock for good.
      "SET LOCAL idle_in_transaction_session_timeout = '60s'",
      APPLY_SETTINGS,
      ...locking,
    ]);
  }

  private async exists(reader: Reader): Promise<boolean> {
    const tables = sql`SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = ${this.schema} AND tablename = 'meta'`;
    return (await one(reader, tables)) !== undefined;
  }

  /** Makes the tables and fills them in one transaction. False if another process has made them first. */
  private async create(fill: Fill): Promise<boolean> {
    const transaction = await this.lockSchema(this.server.lockTimeout);
    try {
      if (await this.exists(transaction)) return false;
      // CREATE SCHEMA IF NOT EXISTS needs a right that a role with a ready-made schema may lack.
      const ready = await one(transaction, sql`SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = ${this.schema}`);
      await transaction.run(
        new Query([...(ready ? [] : [`CREATE SCHEMA "${this.schema}"`]), ...DEFINITIONS].join("; ")),
      );
      await fill(transaction, this.server.place);
      await transaction.commit();
      return true;
    } finally {
      await transaction.rollback();
    }
  }

  async load({ readOnly, fill }: PostgresOptions): Promise<void> {
    const { place } = this.server;
    const found = await this.exists(this.reader);
    if (!found && readOnly) throw noStore(place);
    const created = !found && (await this.create(fill ?? ((writer) => writer.write(firstRows()))));
    if (fill && !created)
      throw new CustodyError("conflict", `There is already a store at ${place}. Name another schema or database.`);
    this.meta = requireKnownFormat((await one(this.reader, SELECT_META)) as MetaRow, place);
    this.compareClocks((await one(this.reader, new Query(`SELECT ${SERVER_TIME}`))) as ServerTime);
  }

  async lock(): Promise<Locked> {
    // Two statements, because one that has waited for a row still sees every other row as it was before the wait.
    const [transaction, [found]] = await this.beginWriting<HeadAndFormat & ServerTime>(
      "SELECT 1 FROM #ledger_head FOR UPDATE",
      `SELECT *, ${SERVER_TIME} FROM (${SELECT_HEAD_AND_FORMAT.text}) head`,
    );
    try {
      transaction.head = requireKnownFormat(found as HeadAndFormat, this.place);
      this.compareClocks(found as ServerTime);
    } catch (error) {
      await transaction.rollback();
      throw error;
    }
    return transaction;
  }

  /** It needs no table, so it also serves before there are any, and while they are renamed. */
  private lockSchema(patience?: number): Promise<PostgresTransaction> {
    const attempt = `SELECT pg_try_advisory_xact_lock(hashtext('agent-custody ${this.schema}'))::int AS taken`;
    return whenFree(async () => {
      const [transaction, [answer]] = await this.beginWriting<{ taken: number }>(attempt);
      if (answer?.taken === 1) return transaction;
      await transaction.rollback();
      return false;
    }, patience);
  }

  async changeSchema(change: (writer: WriteTransaction) => Promise<void>): Promise<void> {
    for (let left = DEADLOCK_RETRIES; ; left--) {
      const transaction = await this.lockSchema();
      try {
        return await change(transaction);
      } catch (error) {
        if (left === 0 || codeOf((error as Error).cause) !== DEADLOCK) throw error;
      } finally {
        await transaction.rollback();
      }
    }
  }

  async snapshot<T>(read: (reader: Reader) => Promise<T>): Promise<T> {
    const [transaction] = await this.begin(["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", APPLY_SETTINGS]);
    try {
      return await read(transaction);
    } finally {
      await transaction.rollback();
    }
  }
}

type Fill = (writer: Writer, place: string) => Promise<void>;

interface PostgresOptions extends DatabaseOptions {
  schema?: string;
  /** Writes the rows of a new store, in the transaction that creates it. A store that exists is then an error. */
  fill?: Fill;
}

export async function openPostgres(target: string | PostgresPool, options: PostgresOptions): Promise<Database> {
  const { lockTimeout } = options;
  const url = typeof target === "string" ? parseAddress(target) : undefined;
  const schema = schemaName(options.schema, url);
  const connections = await connectTo(url ?? (target as PostgresPool), lockTimeout);
  const database = new PostgresDatabase(connections, schema, { place: placeOf(url, schema), lockTimeout });
  await database.load(options).catch(async (error: unknown) => {
    await database.close();
    throw error;
  });
  return database;
}
