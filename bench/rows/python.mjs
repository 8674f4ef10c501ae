// What each Python adapter adds to a step, against a TypeScript one. Both call the same server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { makeEnvironment, program } from "../../scripts/python/environment.mjs";
import { takeTurns, timeRow } from "../timing.mjs";
import { ADAPTERS, addedTime } from "./frameworks.mjs";

const ROUNDS = 41;
const LENGTH = 200;
const POLICY = { sources: [{ tool: "lookup", class: "application" }] };
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** The OpenAI Agents SDK has no adapter in TypeScript. */
const PAIRS = [
  { name: "ADK", script: "python_adk.py", baseline: "ADK" },
  { name: "LangChain", script: "python_langchain.py", baseline: "LangChain" },
  { name: "OpenAI Agents", script: "python_openai_agents.py", baseline: "AI SDK" },
];

export async function* rows(shop) {
  makeEnvironment();
  const { url, token, client } = await shop.serve({ store: shop.path("store"), policy: POLICY });
  const env = { ...process.env, CUSTODY_URL: url, CUSTODY_TOKEN: token, PYTHONPATH: pathOf("../../python/src") };
  env.OPENAI_AGENTS_DISABLE_TRACING = "1";
  for (const { name, script, baseline } of PAIRS) {
    const child = spawn(program("python"), ["-B", pathOf(script)], { env, stdio: ["pipe", "pipe", "inherit"] });
    const exited = once(child, "exit");
    shop.later(() => child.stdin.end() && exited);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function inPython() {
      child.stdin.write(`${LENGTH}\n`);
      return JSON.parse((await lines.next()).value);
    }
    const inTypeScript = addedTime(await Object.fromEntries(ADAPTERS)[baseline](), client, baseline, LENGTH);
    const times = await takeTurns(ROUNDS, inPython, inTypeScript);
    const work = `added to one Python ${name} step, ${LENGTH} messages of history`;
    yield timeRow(work, `the TypeScript ${baseline} adapter over HTTP`, times, 3);
  }
}
