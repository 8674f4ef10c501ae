// Run it with: node examples/restaurants/main.mjs
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openCustody, sqliteHost } from "agent-custody";
import Database from "better-sqlite3";
import { createTables, operations, policy, suggest } from "./guide.mjs";

const folder = mkdtempSync(join(tmpdir(), "restaurants-"));
const db = new Database(join(folder, "guide.db"));
createTables(db);
const custody = await openCustody({ store: join(folder, "custody"), policy, operations, host: sqliteHost(db) });

// Scripted models, each with a fault of its own.
const answer = (id, text = `Try [${id}].`) => ({ picks: [{ id, why: "It is popular." }], text });
const cases = [
  ["fixes an unsafe pick", "u-1", ({ problems, found }) => answer(problems.length === 0 ? "r-1" : found[0].id)],
  ["cites an invented id", "u-1", () => answer("r-2", "Try [r-2], or [r-99].")],
  ["is down", "u-1", () => Promise.reject(new Error("503 Service Unavailable"))],
  ["never answers", "u-1", () => new Promise(() => {}), 50],
  ["has nothing safe to pick", "u-2", () => answer("r-1")],
];
for (const [fault, user, model, timeout] of cases) {
  const chat = custody.conversation({ id: fault, scope: "guide", user });
  console.log(
    JSON.stringify({ model: fault, ...(await suggest(db, chat, "Where should I eat tonight?", model, timeout)) }),
  );
}

await custody.close();
db.close();
rmSync(folder, { recursive: true });
