import { spawn } from "node:child_process";
import { once } from "node:events";
import { createConnection } from "node:net";
import { createInterface } from "node:readline";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { connectCustody } from "../../src/sdk/client/index.js";
import { startServer } from "../../src/server/index.js";
import { newStore, tempFolder } from "../support/stores.js";

/** Starts a server on a free loopback port, with no timed sweep, and stops it when the current test ends. */
export async function serve(options) {
  const server = await startServer({ port: 0, sweepEvery: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}

/** A client that is closed when the current test ends. */
export async function connect(url, token, options?) {
  const custody = await connectCustody({ url, token, ...options });
  onTestFinished(() => custody.close());
  return custody;
}

/** A server on a new store, with its admin's token and a client that holds it. `store` opens the same store again. */
export async function serveNew(kind = "sqlite", policy?, options?) {
  const store = newStore(kind);
  const server = await serve({ ...store, policy, ...options });
  const token = server.adminToken!;
  return { url: server.url, token, custody: await connect(server.url, token), server, store };
}

/** One request, as a client in another language would make it. `call` is a name such as `store.status`. */
export async function post(url, token, call, body: unknown = {}, headers = {}) {
  const response = await fetch(`${url}/v1/${call.replaceAll(".", "/")}`, {
    method: "POST",
    headers: { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json", ...headers },
    body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, body: (await response.json()) as any };
}

export const get = (url, path, token?) =>
  fetch(url + path, { headers: token ? { authorization: `Bearer ${token}` } : {} });

/** Writes bytes to a server of the test's own, and resolves with all that it says before it hangs up. */
export function raw(url, text): Promise<string> {
  const socket = createConnection(Number(new URL(url).port), "127.0.0.1");
  onTestFinished(() => void socket.destroy());
  socket.write(text);
  return readText(socket);
}

export const COMMAND = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export const environmentOf = ({ store, signingKey = "", checkpointFile = "" }) => ({
  ...process.env,
  CUSTODY_STORE: store,
  CUSTODY_SIGNING_KEY: signingKey,
  CUSTODY_CHECKPOINT_FILE: checkpointFile,
});

/** `custody serve` as a process of its own, killed when the current test ends. */
export async function spawnServer(store, ...flags) {
  const child = spawn(process.execPath, [COMMAND, "serve", "--json", "--port", "0", ...flags], {
    env: environmentOf(store),
    cwd: tempFolder(),
  });
  const exited = once(child, "exit");
  const log = readText(child.stderr);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  for await (const line of createInterface(child.stdout)) return { ...JSON.parse(line), child, exited, log };
  throw new Error(await log);
}
