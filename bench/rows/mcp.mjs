import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { inFlight, LARGE_SCOPE, POLICY } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { perSecond, rateRow, takeTurns } from "../timing.mjs";
import { COMMAND } from "../workshop.mjs";

const STORED = 10_000;
const REFERENCE = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-memory/dist/index.js"));

export async function connect(shop, args, env) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  shop.later(() => client.close());
  return client;
}

/** The rate of `count` calls, one at a time. Each answer must hold `proof`, so that a refusal is never timed. */
const calling = (client, count, nextCall, proof) => () => {
  const calls = Array.from({ length: count }, nextCall);
  return perSecond(count, () =>
    inFlight(1, count, async (index) => {
      const { content, isError } = await client.callTool(calls[index]);
      if (isError || !proof.test(content[0].text)) throw new Error(`Not written: ${content[0].text}`);
    }),
  );
};

export async function* rows(shop) {
  const text = textSource(shop.seed + 1);
  let entities = 0;
  const entity = () => ({ name: `fact-${entities++}`, entityType: "note", observations: [text.sentence()] });
  const [graph, policy] = [shop.path("graph"), shop.path("policy")];
  const lines = Array.from({ length: STORED }, () => JSON.stringify({ type: "entity", ...entity() }));
  writeFileSync(graph, lines.join("\n"));
  writeFileSync(policy, JSON.stringify({ ...POLICY, trusted: ["unwitnessed"] }));

  const flags = ["--scope", LARGE_SCOPE, "--store", await shop.filled(STORED), "--policy", policy];
  const ours = await connect(shop, [COMMAND, "mcp", ...flags], { XDG_STATE_HOME: shop.path("state") });
  const theirs = await connect(shop, [REFERENCE], { MEMORY_FILE_PATH: graph });
  const remember = () => ({ name: "remember", arguments: { content: text.sentence() } });
  const create = () => ({ name: "create_entities", arguments: { entities: [entity()] } });
  yield rateRow(
    "MCP write over stdio, 10,000 stored",
    "`@modelcontextprotocol/server-memory`",
    await takeTurns(7, calling(ours, 500, remember, /^(?!.*"repeat").*"ALLOW"/), calling(theirs, 20, create, /fact-/)),
    20,
  );
}
