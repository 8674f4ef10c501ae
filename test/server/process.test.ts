import { execFile } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { newStore, open, STORES, tempFolder } from "../support/stores.js";
import { COMMAND, connect, environmentOf, get, serveNew, spawnServer } from "./support.js";

const run = promisify(execFile);

describe.each(STORES)("custody serve on %s", (kind) => {
  test("shows one admin token among servers that start together, and each accepts it", async () => {
    const store = newStore(kind);
    const servers = await Promise.all([1, 2, 3].map(() => spawnServer(store)));
    const tokens = servers.flatMap(({ adminToken }) => adminToken ?? []);
    expect(tokens).toHaveLength(1);
    for (const { url } of servers) expect((await get(url, "/v1/me", tokens[0])).status).toBe(200);
  });

  test("killed under load, loses no acknowledged write, and its clients carry on without doubling one", async () => {
    const store = newStore(kind);
    const first = await spawnServer(store, "--quiet");
    const client = await connect(first.url, first.adminToken, { retryFor: 60_000 });
    const restarted = first.exited.then(() => spawnServer(store, "--quiet", "--port", new URL(first.url).port));
    const acknowledged = new Map();
    const [writers, each] = [32, 15];
    await Promise.all(
      Array.from({ length: writers }, async (_, writer) => {
        const chat = client.conversation({ id: `c${writer}`, scope: "acme" });
        for (let turn = 0; turn < each; turn++) {
          const content = `Writer ${writer} states fact ${turn}.`;
          await chat.witness({ kind: "user", text: content });
          acknowledged.set(((await chat.remember({ content })) as any).id, content);
          if (acknowledged.size === (writers * each) / 2) first.child.kill("SIGKILL");
        }
      }),
    );
    await restarted;
    const { items } = await client.list({ limit: 10_000 });
    expect(new Map(items.map(({ id, content }) => [id, content]))).toEqual(acknowledged);
    expect(await client.verify()).toMatchObject({ ok: true, records: 2 * writers * each });
  });
});

test("at SIGTERM it answers the request in flight, signs, and exits cleanly", async () => {
  const store = newStore();
  const { url, adminToken, child, exited, log } = await spawnServer(store);
  const headers = { authorization: `Bearer ${adminToken}`, expect: "100-continue" };
  const pending = request(`${url}/v1/conversation/remember`, { method: "POST", headers });
  await once(pending, "continue");
  child.kill("SIGTERM");
  await expect.poll(() => get(url, "/healthz").catch(() => "refused"), { timeout: 5000 }).toBe("refused");
  pending.end(JSON.stringify({ conversation: { id: "c", scope: "acme" }, proposal: { content: "Last words." } }));
  expect(await json((await once(pending, "response"))[0])).toMatchObject({ verdict: "ALLOW" });
  expect(await exited).toEqual([0, null]);
  expect(await log).toContain('"route":"/v1/conversation/remember","status":200');
  expect(await log).not.toContain(adminToken);
  expect(await (await open({ ...store, readOnly: true })).verify()).toMatchObject({ ok: true, unsigned: 0 });
});

test("custody token works on the store while a server runs", async () => {
  const { url, store } = await serveNew();
  const options = { env: environmentOf(store), cwd: tempFolder() };
  const token = async (...words) => (await run(process.execPath, [COMMAND, "token", ...words], options)).stdout;
  const made = JSON.parse(await token("create", "ops", "--role", "auditor", "--scope", "a", "--scope", "b", "--json"));
  expect(await (await get(url, "/v1/me", made.token)).json()).toMatchObject({
    name: "ops",
    role: "auditor",
    scopes: ["a", "b"],
  });
  expect(await token("list")).toMatch(/ops +auditor +never +a, b/);
  await token("revoke", made.id);
  await expect.poll(async () => (await get(url, "/v1/me", made.token)).status, { timeout: 20_000 }).toBe(401);
});
