import { SMALL_SCOPE } from "../fleet.mjs";
import { startPython } from "../python.mjs";
import { ADAPTERS, addedTime } from "../rows/frameworks.mjs";
import { PYTHON_ADAPTERS } from "../rows/python.mjs";
import { takeTurns } from "../timing.mjs";
import { pastedDocuments } from "./data.mjs";
import { mcpFor } from "./mcp.mjs";
import { typical } from "./stopwatch.mjs";

/** Milliseconds that each adapter adds to a step, and that each MCP tool takes over stdio. */
export async function* timeAgents(shop, custody, options, text) {
  for (const [adapter, load] of ADAPTERS) {
    const [added] = await takeTurns(9, addedTime(await load(), custody, adapter, 10));
    yield [`added to one ${adapter} step`, added];
  }
  const call = await mcpFor(shop, options, "--scope", SMALL_SCOPE);
  yield ["MCP remember", await typical(100, () => call("remember", { content: text.sentence() }))];
  yield ["MCP recall", await typical(100, () => call("recall", { query: text.question() }))];
}

/** For each adapter, the way to measure what it adds to a step. Python's go through the server. */
export async function startAdapters(shop, custody, server) {
  const adapters = {};
  let turns = 0;
  for (const [name, load] of ADAPTERS) {
    const turn = await load();
    adapters[name] = ({ length, ...pasted }) => addedTime(turn, custody, name, length, pasted)(turns++);
  }
  for (const { name, script } of PYTHON_ADAPTERS) adapters[`Python ${name}`] = startPython(shop, server, script);
  return adapters;
}

/** Milliseconds that each adapter adds to a step, after a history and with documents of this size. */
export async function* timeAdapters(adapters, text, size) {
  for (const [name, measure] of Object.entries(adapters)) {
    const [afterHistory, withDocuments] = await takeTurns(
      3,
      () => measure({ length: size.messages }),
      () => measure({ length: 0, ...pastedDocuments(text, size.documents) }),
    );
    yield [`messages: added to one ${name} step`, afterHistory];
    yield [`documents: added to one ${name} step`, withDocuments];
  }
}
