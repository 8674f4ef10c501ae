// What each Python adapter adds to a step, against a TypeScript one. Both call the same server.
import { startPython } from "../python.mjs";
import { takeTurns, timeRow } from "../timing.mjs";
import { ADAPTERS, addedTime } from "./frameworks.mjs";

const ROUNDS = 41;
const LENGTH = 200;
const POLICY = { sources: [{ tool: "lookup", class: "application" }] };

/** The OpenAI Agents SDK has no adapter in TypeScript. */
export const PYTHON_ADAPTERS = [
  { name: "ADK", script: new URL("python_adk.py", import.meta.url), baseline: "ADK" },
  { name: "LangChain", script: new URL("python_langchain.py", import.meta.url), baseline: "LangChain" },
  { name: "OpenAI Agents", script: new URL("python_openai_agents.py", import.meta.url), baseline: "AI SDK" },
];

export async function* rows(shop) {
  const server = await shop.serve({ store: shop.path("store"), policy: POLICY });
  for (const { name, script, baseline } of PYTHON_ADAPTERS) {
    const ask = startPython(shop, server, script);
    const inTypeScript = addedTime(await Object.fromEntries(ADAPTERS)[baseline](), server.client, baseline, LENGTH);
    const times = await takeTurns(ROUNDS, () => ask({ length: LENGTH }), inTypeScript);
    const work = `added to one Python ${name} step, ${LENGTH} messages of history`;
    yield timeRow(work, `the TypeScript ${baseline} adapter over HTTP`, times, 3);
  }
}
