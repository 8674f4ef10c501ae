import type { Host, MaybePromise } from "../../api/operations.js";
import type { PostgresClient, PostgresPool } from "../../api/postgres.js";
import { codeOf } from "../../core/errors.js";
import { type ReceiptOptions, receiptTable } from "./receipts.js";

const ATTEMPTS = 30;
/** A serialization failure and a deadlock, after which PostgreSQL asks that the transaction be run again. */
const RETRIABLE = ["40001", "40P01"];

const rows = async <Row>(client: PostgresClient, text: string, values?: unknown[]): Promise<Row[]> =>
  ((await client.query({ text, values })) as { rows: Row[] }).rows;

async function transact<T>(
  pool: PostgresPool,
  begin: string,
  work: (tx: PostgresClient) => MaybePromise<T>,
): Promise<T> {
  const client = await pool.connect();
  let broken = false;
  // Without a listener, a connection that drops between two queries would end the process.
  const onError = (): void => {
    broken = true;
  };
  client.on("error", onError);
  try {
    await rows(client, begin);
    const result = await work(client);
    await rows(client, "COMMIT");
    return result;
  } catch (error) {
    await rows(client, "ROLLBACK").catch(onError);
    throw error;
  } finally {
    if (!broken) client.off("error", onError);
    client.release(broken);
  }
}

/**
 * Operations get a client of `pool` as their `tx`. Transactions are serializable, since under a weaker level two
 * plans could both pass a check that only one of them should.
 */
export function postgresHost(pool: PostgresPool, options: ReceiptOptions = {}): Host<PostgresClient> {
  const table = receiptTable(options);
  let created: Promise<void> | undefined;

  async function create(client: PostgresClient): Promise<void> {
    // Looking first lets a role that may not create tables use one that a migration made.
    const [found] = await rows<{ name: string | null }>(client, "SELECT to_regclass($1)::text AS name", [table]);
    if (found?.name) return;
    await rows(client, "SELECT pg_advisory_xact_lock(hashtext($1))", [table]);
    await rows(
      client,
      `CREATE TABLE IF NOT EXISTS ${table} (key text PRIMARY KEY, receipt text NOT NULL, at timestamptz NOT NULL DEFAULT now())`,
    );
  }

  return {
    async transaction(work) {
      created ??= transact(pool, "BEGIN", create).catch((error: unknown) => {
        created = undefined;
        throw error;
      });
      await created;
      for (let attempt = 1; ; attempt++) {
        try {
          return await transact(pool, "BEGIN ISOLATION LEVEL SERIALIZABLE", work);
        } catch (error) {
          if (attempt === ATTEMPTS || !RETRIABLE.includes(codeOf(error))) throw error;
          await new Promise((resolve) => setTimeout(resolve, Math.random() * Math.min(2 ** attempt, 250)));
        }
      }
    },
    async claim(tx, key, receipt) {
      const insert = `INSERT INTO ${table} (key, receipt) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING key`;
      if ((await rows(tx, insert, [key, receipt])).length > 0) return undefined;
      return (await rows<{ receipt: string }>(tx, `SELECT receipt FROM ${table} WHERE key = $1`, [key]))[0]?.receipt;
    },
    async savepoint(tx) {
      await rows(tx, "SAVEPOINT custody");
      return () => rows(tx, "ROLLBACK TO SAVEPOINT custody");
    },
    record: (tx, key, receipt) => rows(tx, `UPDATE ${table} SET receipt = $2 WHERE key = $1`, [key, receipt]),
  };
}
