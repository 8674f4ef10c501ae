import type { Writable } from "node:stream";
import type { Queryable } from "../../api/postgres.js";

const SETTINGS = {
  // Our queries look rows up by their keys, a batch at a time. By default the planner would compile such a query,
  // start workers for it, or scan a whole table for each batch, and each of those takes longer than the lookups do.
  jit: "off",
  max_parallel_workers_per_gather: "0",
  random_page_cost: "1.1",
  // The one form that we parse.
  bytea_output: "hex",
};

const assignments = Object.entries(SETTINGS).map(([name, value]) => `set_config('${name}', '${value}', true)`);

/** Applies them until the transaction ends, and returns no row. */
export const APPLY_SETTINGS = `SELECT WHERE (${assignments.join(" || ")}) IS NULL`;

/** What `pg` offers to extensions that write protocol messages, as its cursors do. */
interface Protocol {
  stream: Partial<Pick<Writable, "cork" | "uncork">>;
  parse(message: { text: string }): void;
  bind(message: object): void;
  execute(message: object): void;
}

type Statement = Parameters<Queryable["query"]>[0];

function sendAfterSettings(client: Queryable, statement: Statement): Promise<unknown> {
  if (!statement.values?.length) return client.query({ ...statement, text: `${APPLY_SETTINGS}; ${statement.text}` });
  // With parameters, a text holds only one statement. But all that precedes the query's Sync is one transaction.
  const { connection } = client as Queryable & { connection: Protocol };
  connection.stream.cork?.();
  try {
    connection.parse({ text: APPLY_SETTINGS });
    connection.bind({});
    connection.execute({});
    return client.query(statement);
  } finally {
    connection.stream.uncork?.();
  }
}

/**
 * Runs a lone statement under the settings, in one round trip. They are never set for the session, which may be the
 * host's, or shared by a pooler.
 */
export const queryWithSettings = async (client: Queryable, statement: Statement): Promise<unknown> =>
  ((await sendAfterSettings(client, statement)) as unknown[]).at(-1);
