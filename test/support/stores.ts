import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { onTestFinished } from "vitest";
import { generateSigningKey, openCustody } from "../../src/index.js";
import { available } from "./needs.js";

export const postgresUrl = process.env.CUSTODY_TEST_POSTGRES;
export const hasPostgres = available("PostgreSQL", postgresUrl);
export const STORES = hasPostgres ? ["sqlite", "postgres"] : ["sqlite"];

/** A folder that is removed when the current test ends. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "custody-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Options that name a new, empty store. Open them as often as you like, from any process. */
export function newStore(kind = "sqlite") {
  const folder = tempFolder();
  if (kind === "sqlite") return { store: join(folder, "store") };
  const url = new URL(postgresUrl!);
  const schema = `test_${randomBytes(8).toString("hex")}`;
  url.searchParams.set("schema", schema);
  onTestFinished(() => tamper({ store: url.href }, `DROP SCHEMA IF EXISTS ${schema} CASCADE`).then(() => {}));
  return { store: url.href, signingKey: generateSigningKey(), checkpointFile: join(folder, "checkpoint") };
}

/** Opens a store, and closes it when the current test ends. */
export async function open(options) {
  const custody = await openCustody(options);
  onTestFinished(() => custody.close());
  return custody;
}

export const openNew = (kind, policy?, options?) => open({ ...newStore(kind), policy, ...options });

/** Runs SQL on a store's tables behind the product's back, and returns any rows. */
export async function tamper({ store }, statement): Promise<any[]> {
  if (!store.startsWith("postgres")) {
    const database = new Sqlite(join(store, "custody.db"));
    try {
      const prepared = database.prepare(statement);
      if (prepared.reader) return prepared.all();
      prepared.run();
      return [];
    } finally {
      database.close();
    }
  }
  const client = new pg.Client({
    connectionString: store,
    options: `-c search_path=${new URL(store).searchParams.get("schema")}`,
  });
  await client.connect();
  try {
    return (await client.query(statement)).rows;
  } finally {
    await client.end();
  }
}

/** A clock that moves only when told to. */
export function fakeClock(start = "2026-08-01T00:00:00Z") {
  let now = Date.parse(start);
  return Object.assign(() => now, {
    advance(days) {
      now += Math.round(days * 86_400_000);
    },
  });
}

/** The policy of the docs' examples. */
export const POLICY = {
  authorities: {
    "security-policy": { from: ["internal-security-policy", "security-authority"] },
    "user-preference": { from: ["user"] },
    "application-state": { from: ["application", "runtime"] },
  },
  trusted: ["internal-security-policy"],
  sources: [
    { tool: "crm_lookup", class: "application", scope: "acme/sales" },
    { tool: "fetch_page", url: "https://wiki.example.com/security/", class: "internal-security-policy" },
    { tool: "fetch_page", url: "https://vendorx.example.com/", class: "vendor-marketing" },
    { tool: "crm_update", class: "application", scope: "acme/sales", writes: true },
    { tool: "vendor_portal", class: "application" },
    { tool: "calculate", relay: true },
  ],
};
