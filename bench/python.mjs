import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { makeEnvironment, program } from "../scripts/python/environment.mjs";

const SOURCE = fileURLToPath(new URL("../python/src", import.meta.url));

/** Starts a script that is a client of this server. Returns the way to send it a line of JSON, and get one back. */
export function startPython(shop, { url, token }, script) {
  makeEnvironment();
  const env = { ...process.env, CUSTODY_URL: url, CUSTODY_TOKEN: token, PYTHONPATH: SOURCE };
  env.OPENAI_AGENTS_DISABLE_TRACING = "1";
  const child = spawn(program("python"), ["-B", fileURLToPath(script)], { env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  shop.later(() => child.stdin.end() && exited);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (question) => {
    child.stdin.write(`${JSON.stringify(question)}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error(`${script} has ended.`);
    return JSON.parse(value);
  };
}
