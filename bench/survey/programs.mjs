import { writeFileSync } from "node:fs";
import { embedAll } from "../embedder.mjs";
import { commandFor } from "./command.mjs";
import { timeConsole } from "./console.mjs";
import { addFacts, addHeldPlans, addProvisionalNotes, askAbout } from "./data.mjs";
import { flagsFor, HOST, pathOf } from "./host/index.mjs";
import { mcpFor } from "./mcp.mjs";
import { checked, once, typical } from "./stopwatch.mjs";

const USER = { scope: "acme/assistant", user: "u-1" };
const RESEARCHER = { scope: "acme/research", user: "u-2" };
const flagsOf = ({ scope, user }) => ["--scope", scope, "--user", user];

async function* commands({ custody, options, text, facts }) {
  const command = commandFor(options);
  const run = (...args) => once(() => checked(command(...args), (printed) => printed.length > 0));
  const forUser = (...args) => run(...args, ...flagsOf(USER));
  const query = askAbout(facts[0]);
  yield ["facts: `custody recall` by meaning", await forUser("recall", query, ...flagsFor("embedder"))];
  const filters = ["--since", "1h", "--where", "category=travel", "--history"];
  yield ["facts: `custody recall` by time and metadata, with history", await forUser("recall", query, ...filters)];
  yield ["facts: `custody user list`", await forUser("user", "list", "--limit", "100")];
  yield ["facts: `custody user export`", await forUser("user", "export")];
  yield ["facts: `custody user add`", await forUser("user", "add", text.sentence())];
  const { items } = await custody.user(USER).list({ limit: 2 });
  yield ["facts: `custody user correct`", await forUser("user", "correct", items[0].id, text.sentence())];
  yield ["facts: `custody user forget`", await forUser("user", "forget", items[1].id, "--reason", "survey", "--yes")];
  await custody.conversation({ ...USER, id: "new", learn: true }).witness({ kind: "user", text: text.sentence() });
  yield ["facts: `custody sweep`, learning from a message", await run("sweep", ...flagsFor("learner"))];
  yield ["provisional notes: `custody review list`", await run("review", "list", "--provisional")];
  yield ["held plans: `custody user plans`", await run("user", "plans", "--limit", "100", ...flagsOf(RESEARCHER))];
}

async function* mcp({ shop, custody, options, facts, size }) {
  const call = await mcpFor(shop, options, ...flagsOf(USER), ...flagsFor("embedder"));
  const recalling = (filter) => (i) =>
    checked(call("recall", { query: askAbout(facts[i]), ...filter }), (hits) => hits.includes("mem_"));
  yield ["facts: MCP `recall` by meaning", await typical(5, recalling())];
  yield ["facts: MCP `recall` since a time", await typical(5, recalling({ since: "1h" }))];

  const config = shop.path("servers.json");
  const mail = { command: process.execPath, args: [pathOf("mail-server")] };
  writeFileSync(config, JSON.stringify({ mcpServers: { mail } }));
  const gateway = await mcpFor(shop, options, "--scope", "acme/mail", "--config", config);
  const reading = (sender) => gateway("mail__inbox", { count: size.records, sender });
  yield ["items: a result through the MCP gateway", await typical(3, () => reading("bob@example.org"))];
  const item = "eve@example.org";
  await custody.revoke({ tool: "mail__inbox", item, reason: "survey" });
  const shortened = () => checked(reading(item), (result) => !result.includes(item) && result.includes("mail-1"));
  yield ["items: the same, less a revoked sender", await typical(3, shortened)];
}

async function* pages({ shop, custody, options }) {
  yield* timeConsole(await shop.serveBeside(custody, options), {
    "facts: the console's People": `people?${new URLSearchParams(USER)}`,
    "provisional notes and held plans: the console's Review": "review",
    "provisional notes and held plans: the console's Overview": "overview",
  });
}

/** Milliseconds of the command, MCP and the console, on inputs of this size in the empty store that `custody` has open. */
export async function* timePrograms(shop, custody, options, text, size) {
  const facts = await addFacts(custody, USER, text, size.records);
  await addProvisionalNotes(custody, RESEARCHER, text, size.records);
  await addHeldPlans(custody, RESEARCHER, text, size.plans);
  await (await embedAll(await shop.open({ ...options, embedder: HOST.embedder }))).close();
  for (const program of [commands, mcp, pages]) yield* program({ shop, custody, options, text, facts, size });
}
