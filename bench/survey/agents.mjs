import { POLICY, SMALL_SCOPE } from "../fleet.mjs";
import { ADAPTERS, addedTime } from "../rows/frameworks.mjs";
import { connect } from "../rows/mcp.mjs";
import { textSource } from "../text.mjs";
import { takeTurns } from "../timing.mjs";
import { COMMAND, environmentFor } from "../workshop.mjs";
import { typical } from "./features.mjs";

/** Milliseconds that each adapter adds to a step, and that each MCP tool takes over stdio. It changes the policy. */
export async function* timeAgents(shop, options) {
  const sources = [...POLICY.sources, { tool: "lookup", class: "application" }];
  const custody = await shop.open({ ...options, policy: { sources, trusted: ["unwitnessed"] } });
  for (const [adapter, load] of ADAPTERS) {
    const [added] = await takeTurns(15, addedTime(await load(), custody, adapter, 10));
    yield [`added to one ${adapter} step`, added];
  }
  const environment = { ...environmentFor(options), XDG_STATE_HOME: shop.path("state") };
  const client = await connect(shop, [COMMAND, "mcp", "--scope", SMALL_SCOPE, "--store", options.store], environment);
  const text = textSource(shop.seed + 2);
  const inputs = { remember: () => ({ content: text.sentence() }), recall: () => ({ query: text.question() }) };
  for (const [name, input] of Object.entries(inputs)) {
    const call = async () => {
      const { isError, content } = await client.callTool({ name, arguments: input() });
      if (isError) throw new Error(`${name} failed: ${content[0].text}`);
    };
    yield [`MCP ${name}`, await typical(100, call)];
  }
}
