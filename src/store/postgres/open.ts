import { CustodyError, hasCode } from "../../core/errors.js";
import { columnDefinitions, indexDefinitions } from "../columns.js";
import {
  type Database,
  type DatabaseOptions,
  firstRows,
  type Locked,
  noStore,
  one,
  type Reader,
  requireKnownFormat,
  SELECT_HEAD,
  SELECT_META,
} from "../database.js";
import { Query, sql } from "../sql.js";
import { type HeadRow, type MetaRow, TABLES } from "../tables.js";
import { type PostgresClient, PostgresConnection, type PostgresPool } from "./connection.js";
import { type Server, serverFailure } from "./errors.js";

const DEFINITIONS = [
  // Byte order, as on SQLite, so that a range of scopes means the same on both.
  ...TABLES.flatMap((table) => [
    `CREATE TABLE #${table.name} ${columnDefinitions(table, { int: "bigint", text: 'text COLLATE "C"' })}`,
    ...indexDefinitions(table),
  ]),
  "CREATE TABLE #search (id bigint NOT NULL, tokens tsvector NOT NULL)",
  "CREATE INDEX search_1 ON #search USING gin (tokens) WITH (gin_pending_list_limit = 512)",
  "CREATE INDEX search_2 ON #search (id)",
];

/** A lost connection is reported by the query that meets it. Unheard, the event would end the process. */
const ignore = (): void => {};

/** One transaction, on a connection taken from the pool. */
class PostgresTransaction extends PostgresConnection implements Locked {
  head!: HeadRow;
  private held: PostgresClient | undefined;

  constructor(client: PostgresClient, schema: string, server: Server) {
    super(client, schema, server);
    this.held = client;
    client.on("error", ignore);
  }

  private async end(command: Query): Promise<void> {
    const client = this.held;
    if (!client) return;
    this.held = undefined;
    try {
      await this.run(command);
    } catch (error) {
      client.release(true);
      throw error;
    }
    client.off("error", ignore);
    client.release();
  }

  async commit(): Promise<void> {
    await this.end(sql`COMMIT`).catch((cause: unknown) => {
      if (!hasCode(cause, "store-unavailable")) throw cause;
      const message = `${cause.message} The connection broke during the commit, so the write may or may not be stored.`;
      throw new CustodyError("outcome-unknown", message, { cause });
    });
  }

  async rollback(): Promise<void> {
    await this.end(sql`ROLLBACK`).catch(ignore);
  }
}

class PostgresDatabase implements Database {
  readonly kind = "postgres";
  meta!: MetaRow;
  readonly reader: PostgresConnection;
  readonly close: () => Promise<void>;
  private readonly pool: PostgresPool;
  private readonly schema: string;
  private readonly server: Server;

  constructor(pool: PostgresPool, schema: string, server: Server, close: () => Promise<void>) {
    this.pool = pool;
    this.schema = schema;
    this.server = server;
    this.close = close;
    this.reader = new PostgresConnection(pool, schema, server);
  }

  /** Runs the opening statements, and returns the rows of the last. */
  private async begin<Row>(statements: string[], retries = 3): Promise<[PostgresTransaction, Row[]]> {
    const client = await this.pool.connect().catch((error: unknown) => {
      throw serverFailure(error, this.server);
    });
    const transaction = new PostgresTransaction(client, this.schema, this.server);
    try {
      const results = await transaction.send<{ rows: Row[] }[]>(new Query(statements.join("; ")));
      return [transaction, results.at(-1)?.rows ?? []];
    } catch (error) {
      await transaction.rollback();
      // After a restart the pool may hand out connections that it does not yet know are dead.
      if (retries > 0 && hasCode(error, "store-unavailable")) return this.begin(statements, retries - 1);
      throw error;
    }
  }

  private beginWriting<Row>(lock: string): Promise<[PostgresTransaction, Row[]]> {
    return this.begin<Row>([
      "BEGIN ISOLATION LEVEL READ COMMITTED",
      // A stricter setting, such as remote_apply, is the host's choice and stays.
      "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
      `SET LOCAL lock_timeout = ${this.server.lockTimeout}`,
      // A writer that vanishes without closing its socket must not hold the lock for good.
      "SET LOCAL idle_in_transaction_session_timeout = '60s'",
      "SET LOCAL jit = off",
      lock,
    ]);
  }

  async load(readOnly: boolean): Promise<void> {
    const exists = sql`SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = ${this.schema} AND tablename = 'meta'`;
    if (!(await one(this.reader, exists))) {
      if (readOnly) throw noStore(this.server.place);
      const [transaction] = await this.beginWriting(
        `SELECT pg_advisory_xact_lock(hashtext('agent-custody ${this.schema}'))`,
      );
      try {
        if (!(await one(transaction, exists))) {
          // CREATE SCHEMA IF NOT EXISTS needs a right that a role with a ready-made schema may lack.
          const ready = await one(
            transaction,
            sql`SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = ${this.schema}`,
          );
          await transaction.run(
            new Query([...(ready ? [] : [`CREATE SCHEMA "${this.schema}"`]), ...DEFINITIONS].join("; ")),
          );
          await transaction.write(firstRows());
        }
        await transaction.commit();
      } finally {
        await transaction.rollback();
      }
    }
    this.meta = requireKnownFormat((await one(this.reader, SELECT_META)) as MetaRow, this.server.place);
  }

  async lock(): Promise<Locked> {
    const [transaction, rows] = await this.beginWriting<HeadRow>(`${SELECT_HEAD.text} FOR UPDATE`);
    transaction.head = rows[0] as HeadRow;
    return transaction;
  }

  async snapshot<T>(read: (reader: Reader) => Promise<T>): Promise<T> {
    const [transaction] = await this.begin([
      "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
      "SET LOCAL jit = off",
      "SELECT 1",
    ]);
    try {
      return await read(transaction);
    } finally {
      await transaction.rollback();
    }
  }

  /** Deleted rows are in no later dump. Their dead versions go with the server's own vacuum. */
  async scrub(): Promise<boolean> {
    return true;
  }
}

const invalid = (message: string): CustodyError => new CustodyError("invalid-input", message);

async function poolFor(url: URL, timeout: number): Promise<PostgresPool & { end(): Promise<void> }> {
  const { default: pg } = await import("pg").catch(() => {
    throw invalid("A postgres:// store needs the pg package. Run: npm install pg");
  });
  const pool = new pg.Pool({
    connectionString: url.href,
    connectionTimeoutMillis: timeout,
    keepAlive: true,
    allowExitOnIdle: true,
  });
  return pool.on("error", ignore);
}

export async function openPostgres(
  target: string | PostgresPool,
  options: DatabaseOptions & { schema?: string },
): Promise<Database> {
  if (typeof target === "string" && !URL.canParse(target)) {
    throw invalid("The postgres:// URL cannot be read. Percent-encode any / ? # or @ in its password.");
  }
  const url = typeof target === "string" ? new URL(target) : undefined;
  const schema = options.schema ?? url?.searchParams.get("schema") ?? "custody";
  if (!/^[a-z_][a-z0-9_]{0,62}$/.test(schema))
    throw invalid("The schema's name must be lower-case letters, digits and _.");
  const place = `${url ? `${url.host}${url.pathname}` : "the host's pool"} (schema ${schema})`;
  const own = url && (await poolFor(url, options.lockTimeout));
  const server = { place, lockTimeout: options.lockTimeout };
  const database = new PostgresDatabase(own ?? (target as PostgresPool), schema, server, async () => own?.end());
  await database.load(options.readOnly).catch(async (error: unknown) => {
    await database.close();
    throw error;
  });
  return database;
}
