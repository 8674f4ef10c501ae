import { onTestFinished } from "vitest";
import { connectCustody } from "../../src/client/index.js";
import { startServer } from "../../src/server/index.js";
import { newStore } from "../support/stores.js";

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
