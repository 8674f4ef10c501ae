import { statSync } from "node:fs";
import { join } from "node:path";
import { openCustody } from "agent-custody";
import { inFlight, POLICY } from "../fleet.mjs";
import { textSource } from "../text.mjs";

const RECORDS = 50_000;
const SCHEMA_BYTES =
  "SELECT SUM(pg_total_relation_size(oid)) AS bytes FROM pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace";

/** How much a store grows for each record, its ledger entry and indexes included. Each is a call of its own. */
export async function* bytesPerRecord(shop, kind) {
  const server = kind === "SQLite" ? undefined : await shop.postgres();
  const options = server?.options ?? { store: shop.path("store") };
  const said = Array.from({ length: RECORDS }, textSource(shop.seed).sentence);
  async function sizeAfter(write) {
    const custody = await openCustody({ ...options, policy: POLICY });
    const chat = (i) =>
      custody.conversation({ id: `c-${Math.floor(i / 10)}`, scope: `acme/team-${Math.floor(i / 10) % 200}` });
    await inFlight(256, write ? RECORDS : 0, (i) => write(chat(i), said[i]));
    await custody.close();
    return server
      ? Number((await server.client.query(SCHEMA_BYTES)).rows[0].bytes)
      : statSync(join(options.store, "custody.db")).size;
  }
  const empty = await sizeAfter();
  const witnessed = await sizeAfter((chat, text) => chat.witness({ kind: "user", text }));
  const remembered = await sizeAfter((chat, content) => chat.remember({ content }));
  yield ["bytes of text in each", said.join("").length / RECORDS];
  yield ["bytes for each event", (witnessed - empty) / RECORDS];
  yield ["bytes for each memory", (remembered - witnessed) / RECORDS];
}
