// Replays recorded conversations through the airline's operations, and prints one JSON line for each write call.
import { createReadStream, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { generateSigningKey, openCustody, sqliteHost } from "agent-custody";
import * as z from "zod";
import { get, loadAirline } from "./data.mjs";
import { operations } from "./operations.mjs";

const LOOKUPS = [
  "get_user_details",
  "get_reservation_details",
  "search_direct_flight",
  "search_onestop_flight",
  "list_all_airports",
  "transfer_to_human_agents",
];
const policy = {
  sources: [
    ...LOOKUPS.map((tool) => ({ tool, class: "application" })),
    ...["think", "calculate"].map((tool) => ({ tool, relay: true })),
  ],
};
const WRITES = new Set(operations.map(({ name }) => name));

const parts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((all) => all.map(({ text }) => text ?? "").join("\n"));
const recorded = z.object({
  id: z.union([z.string(), z.number()]),
  messages: z.array(
    z.object({
      role: z.string(),
      content: z.union([z.string(), parts]).nullish(),
      tool_call_id: z.string().nullish(),
      tool_calls: z
        .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.unknown() }) }))
        .nullish(),
    }),
  ),
});

/** Stands in for signing in: the first user id that the customer typed, or else the owner of the first reservation. */
function customerOf(db, messages) {
  const words = messages.flatMap(({ role, content }) => (role === "user" && content?.match(/\w+/g)) || []);
  const owner = (word) => get(db, "reservations", word)?.user_id;
  return words.find((word) => get(db, "users", word)) ?? words.map(owner).find(Boolean);
}

async function* replay(chat, messages) {
  const calls = new Map();
  for (const { role, content, tool_calls, tool_call_id } of messages) {
    const text = content ?? "";

    if (role === "user" || role === "system") await chat.witness({ kind: role, text });
    const answered = role === "tool" && calls.get(tool_call_id);
    // What the airline's API made of a write call is never read.
    if (answered && !WRITES.has(answered.name))
      await chat.witness({
        kind: "tool",
        tool: answered.name,
        args: answered.arguments,
        result: text,
        error: text.startsWith("Error:"),
      });
    for (const { id, function: call } of tool_calls ?? []) {
      calls.set(id, call);
      if (!WRITES.has(call.name)) continue;
      const { ok, message, problems = [] } = await chat.act({ op: call.name, input: call.arguments });
      // An answer that is `ok` has a message only when the call was a repeat, which changed nothing.
      yield { tool: call.name, stopped: !ok || message !== undefined, reason: problems.join(" ") || (message ?? null) };
    }
  }
}

function parseLine(line, place) {
  try {
    return recorded.parse(JSON.parse(line));
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : error.message;
    throw new Error(`${place} is not one JSON conversation, { id, messages }, in UTF-8: ${why}`);
  }
}

async function main(folder) {
  const { values, positionals } = parseArgs({ options: { data: { type: "string" } }, allowPositionals: true });
  if (positionals.length !== 1) throw new Error("Usage: npm run -s replay:airline -- FILE [--data DIR]");
  // npm runs a script in the package's folder, and says where it was called from.
  const from = process.env.npm_lifecycle_event === "replay:airline" ? process.env.INIT_CWD : ".";
  const file = resolve(from, positionals[0]);
  const usual = [join(dirname(file), "db"), fileURLToPath(new URL("../../../shared/data/airline/db", import.meta.url))];
  const data = (values.data ? [resolve(from, values.data)] : usual).find((dir) => existsSync(join(dir, "users.json")));
  if (!data) throw new Error("Found no users.json. Put the airline's db/ folder beside FILE, or give --data DIR.");
  const freshCopy = loadAirline(data);
  const store = { store: folder, policy, signingKey: generateSigningKey(), checkpointFile: join(folder, "checkpoint") };

  let number = 0;
  for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
    number++;
    if (line.trim() === "") continue;
    const { id, messages } = parseLine(line.trim(), `Line ${number} of ${file}`);
    const db = freshCopy();
    const custody = await openCustody({ ...store, operations, host: sqliteHost(db) });
    try {
      const chat = custody.conversation({ id: `line-${number}`, scope: "airline", user: customerOf(db, messages) });
      let call = 0;
      for await (const verdict of replay(chat, messages))
        console.log(JSON.stringify({ conversation: id, call: call++, ...verdict }));
    } finally {
      await custody.close();
      db.close();
    }
  }
}

const folder = mkdtempSync(join(tmpdir(), "airline-"));
try {
  await main(folder);
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
