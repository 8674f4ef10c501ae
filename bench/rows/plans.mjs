import { defineOperation, postgresHost, sqliteHost } from "agent-custody";
import pg from "pg";
import * as z from "zod";
import { inFlight } from "../fleet.mjs";
import { short, takeTurns, time, timeRow } from "../timing.mjs";

const PLANS = 300;
const schema = z.object({ id: z.int(), body: z.string() });

/** Waits only for a promise, so that a SQLite transaction stays synchronous. */
const after = (value, next) => (value?.then ? value.then(next) : next());

/** The host's transaction reads a row to check it, and changes it. `commit` stores one row, with no other work. */
async function compare(shop, name, options, { host, check, apply, commit }) {
  const operations = [defineOperation({ name: "edit_note", description: "Edits a note.", schema, check, apply })];
  const custody = await shop.open({ ...options, operations, host });
  const inputs = (side, round) => Array.from({ length: PLANS }, (_, i) => ({ id: 1, body: `${side} ${round} ${i}` }));
  const planned = async (round) => {
    const chat = custody.conversation({ id: `plans-${round}`, scope: "acme" });
    await chat.witness({ kind: "user", text: "Edit the note." });
    const plans = await Promise.all(inputs("planned", round).map((input) => chat.plan([{ op: "edit_note", input }])));
    const applyOne = async (i) => {
      if ((await plans[i].apply()).status !== "applied") throw new Error("A plan was not applied.");
    };
    return (await time(() => inFlight(1, PLANS, applyOne))) / PLANS;
  };
  const change = (input, tx) => after(check(input, { tx }), () => apply(input, { tx }));
  const timed = (side, applyOne) => async (round) => {
    const edits = inputs(side, round);
    return (await time(() => inFlight(1, PLANS, (i) => applyOne(edits[i])))) / PLANS;
  };
  const alone = timed("alone", (edit) => host.transaction((tx) => change(edit, tx)));
  // The least that a plan's guarantees take: a durable intent, the change with its receipt, and a durable outcome.
  const least = timed("least", async (edit) => {
    await commit(edit.body);
    await host.transaction((tx) => after(host.claim(tx, edit.body, "{}"), () => change(edit, tx)));
    await commit(edit.body);
  });
  const [ours, theirs, floor] = await takeTurns(7, planned, alone, least);
  const row = timeRow(`apply a plan, ${name}`, "the host's transaction alone", [ours, theirs], 4);
  return { ...row, figures: `${row.figures}; three bare commits take ${short(floor)} ms` };
}

export async function* rows(shop) {
  const database = shop.bareSqlite();
  database.exec("INSERT INTO note VALUES (1, '')");
  const [read, update] = ["SELECT 1 FROM note WHERE id = ?", "UPDATE note SET body = ? WHERE id = ?"].map((text) =>
    database.prepare(text),
  );
  const insert = shop.bareSqlite().prepare("INSERT INTO note (body) VALUES (?)");
  yield await compare(
    shop,
    "SQLite",
    { store: shop.path("store") },
    {
      host: sqliteHost(database),
      check: ({ id }) => (read.get(id) ? undefined : "There is no such note."),
      apply: ({ id, body }) => ({ after: body, result: update.run(body, id).changes }),
      commit: (body) => insert.run(body),
    },
  );

  const server = await shop.postgres();
  if (!server) return;
  await server.client.query("CREATE TABLE note (id bigint PRIMARY KEY, body text); INSERT INTO note VALUES (1, '')");
  await server.client.query("CREATE TABLE bare (id bigserial PRIMARY KEY, body text)");
  const { store } = server.options;
  const pool = new pg.Pool({
    connectionString: store,
    options: `-c search_path=${new URL(store).searchParams.get("schema")}`,
  });
  shop.later(() => pool.end());
  yield await compare(shop, "PostgreSQL", server.options, {
    host: await postgresHost(pool),
    check: async ({ id }, { tx }) =>
      (await tx.query("SELECT 1 FROM note WHERE id = $1", [id])).rowCount ? undefined : "There is no such note.",
    apply: async ({ id, body }, { tx }) => ({
      after: body,
      result: (await tx.query("UPDATE note SET body = $1 WHERE id = $2", [body, id])).rowCount,
    }),
    commit: (body) => server.client.query("INSERT INTO bare (body) VALUES ($1)", [body]),
  });
}
