// What the Python ADK adapter adds to a step, against the TypeScript one. Both call the same server.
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

export async function* rows(shop) {
  makeEnvironment();
  const { url, token, client } = await shop.serve({ store: shop.path("store"), policy: POLICY });
  const env = { ...process.env, CUSTODY_URL: url, CUSTODY_TOKEN: token, PYTHONPATH: pathOf("../../python/src") };
  const child = spawn(program("python"), [pathOf("python_adk.py")], { env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  shop.later(() => child.stdin.end() && exited);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function inPython() {
    child.stdin.write(`${LENGTH}\n`);
    return JSON.parse((await lines.next()).value);
  }
  const inTypeScript = addedTime(await Object.fromEntries(ADAPTERS).ADK(), client, "ADK", LENGTH);
  const times = await takeTurns(ROUNDS, inPython, inTypeScript);
  yield timeRow(
    `added to one Python ADK step, ${LENGTH} messages of history`,
    "the TypeScript adapter over HTTP",
    times,
    3,
  );
}
