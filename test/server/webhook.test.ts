import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { Webhook } from "standardwebhooks";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { EVENTS_KEPT } from "../../src/engine/alerts/check.js";
import { startServer } from "../../src/server/index.js";
import { fakeClock, newStore, open, POLICY, STORES, tamper, tempFolder } from "../support/stores.js";
import { COMMAND, environmentOf, get, serve, spawnServer } from "./support.js";

const reason = "a reason";
const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;
const soon = (read) => expect.poll(read, { timeout: 20_000, interval: 25 });

/** Answers each message with `status`, or never if that is 0. A wrong signature fails the test. */
async function receiver(secret = newSecret()) {
  const hook = { status: 204, paths: [] as string[], attempts: [] as any[], taken: [] as any[], secret, url: "" };
  const server = createServer(async (request, response) => {
    hook.paths.push(request.url!);
    const event: any = new Webhook(secret).verify(await text(request), request.headers as any);
    expect(request.headers["webhook-id"]).toBe(event.id);
    hook.attempts.push(event);
    if (hook.status === 204) hook.taken.push(event);
    if (hook.status) response.writeHead(hook.status, { location: "/elsewhere" }).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  hook.url = `http://127.0.0.1:${(server.address() as any).port}/private-path`;
  return hook;
}

const sending = (store, { url, secret }, more = {}) =>
  serve({ ...store, webhook: { url, secret }, alertEvery: 20, ...more });
const told = (events) => events.map(({ type, data }) => `${type} ${data.ids}`);

describe.each(STORES)("on %s", (kind) => {
  test("what a webhook missed arrives after a restart, in order and under the same ids, and nothing older", async () => {
    const clock = fakeClock();
    const store = { ...newStore(kind), policy: POLICY, clock };
    const other = await open(store);
    const old = await other.revoke({ tool: "old", reason });
    const hook = await receiver();
    hook.status = 307;
    const lines: string[] = [];
    const first = await sending(store, hook, { log: { stream: { write: (line) => lines.push(line) } } });
    await other.incidents.lift(old.id, { reason });
    const { id } = await other.revoke({ tool: "vendor_portal", reason });
    await soon(async () => (await other.status()).webhooks).toMatchObject([
      { pending: 1, lastError: { message: "it answered 307, and redirects are not followed" } },
    ]);
    const metrics = await (await get(first.url, "/metrics", first.adminToken)).text();
    expect(metrics).toContain("custody_webhook_pending 1\n");
    expect(metrics).toContain('custody_alerts_open{kind="incident"} 1\n');
    await first.close();
    expect(lines.join()).toContain("webhook-failed");
    expect(lines.join() + JSON.stringify(await other.status())).not.toMatch(/whsec|private-path/);

    await other.incidents.lift(id, { reason });
    clock.advance(1);
    hook.status = 204;
    await sending(store, { ...hook, secret: `${newSecret()},${hook.secret}` });
    await soon(() => told(hook.taken)).toEqual([`alert.opened ${id}`, `alert.closed ${id}`]);
    expect(hook.attempts[0]).toEqual(hook.taken[0]);
    expect(new Set(hook.paths)).toEqual(new Set(["/private-path"]));
    await soon(async () => (await other.status()).webhooks).toMatchObject([
      { pending: 0, dropped: 0, lastError: null },
    ]);
  });

  test("two servers send each event once between them", async () => {
    const store = { ...newStore(kind), policy: POLICY };
    const other = await open(store);
    const hook = await receiver();
    await Promise.all([sending(store, hook), sending(store, hook)]);
    const expected: string[] = [];
    for (const tool of "abcdefgh") expected.push(`alert.opened ${(await other.revoke({ tool, reason })).id}`);
    await soon(() => hook.taken.length).toBeGreaterThanOrEqual(8);
    await soon(async () => (await other.status()).webhooks).toMatchObject([{ pending: 0 }]);
    expect(told(hook.attempts).sort()).toEqual(expected.sort());
  });

  test("the backlog is bounded, and what is dropped is counted", async () => {
    const clock = fakeClock();
    const store = { ...newStore(kind), policy: POLICY, clock };
    const other = await open(store);
    const hook = await receiver();
    hook.status = 500;
    await (await sending(store, hook)).close();
    for (const tool of "ab") await other.revoke({ tool, reason });
    await other.sweep();
    await tamper(store, `INSERT INTO alert_event VALUES (${EVENTS_KEPT}, 0, '', '{}')`);
    await other.revoke({ tool: "c", reason });
    await other.sweep();
    expect((await other.status()).webhooks).toMatchObject([{ pending: 2, dropped: 1 }]);
    clock.advance(3.1);
    const server = await sending(store, hook);
    await soon(async () => (await other.status()).webhooks).toMatchObject([{ pending: 0, dropped: 3 }]);
    await server.close();
    clock.advance(8);
    await other.sweep();
    expect((await other.status()).webhooks).toEqual([]);
  });
});

test("a server finds an ageing queue by itself, and the checks that skip the queue leave its alert open", async () => {
  const clock = fakeClock();
  const store = { ...newStore(), policy: POLICY, clock };
  const other = await open(store);
  const hook = await receiver();
  await sending(store, hook);
  const chat = other.conversation({ id: "c", scope: "acme" });
  await chat.witness({ kind: "tool", tool: "web_search", result: "A page." });
  await chat.remember({ content: "A note." });
  clock.advance(4);
  await soon(() => hook.taken).toHaveLength(1);
  await other.revoke({ tool: "vendor_portal", reason });
  await soon(() => hook.taken.map(({ type, data }) => `${type} ${data.kind}`)).toEqual([
    "alert.opened queue-ageing",
    "alert.opened incident",
  ]);
});

test("a webhook that never answers holds up no write and no shutdown", async () => {
  const store = { ...newStore(), policy: POLICY, lockTimeout: 5000 };
  const other = await open(store);
  const hook = await receiver();
  hook.status = 0;
  const server = await sending(store, hook);
  await other.revoke({ tool: "vendor_portal", reason });
  await soon(() => hook.attempts).toHaveLength(1);
  await other.conversation({ id: "c", scope: "acme" }).witness({ kind: "user", text: "Hello." });
  await server.close();
  expect((await other.status()).webhooks).toMatchObject([{ pending: 1, lastError: null }]);
  hook.status = 204;
  await sending(store, hook);
  await soon(() => hook.taken).toEqual([hook.attempts[0]]);
});

test("a server whose ledger has been cut takes no more writes, and still tells its webhook", async () => {
  const store = { ...newStore(), policy: POLICY };
  const hook = await receiver();
  const server = await sending(store, hook);
  await tamper(store, "UPDATE ledger_head SET hash = 'cut', size = size - 1");
  await tamper(store, "DELETE FROM ledger WHERE id = (SELECT MAX(id) FROM ledger)");
  const headers = { authorization: `Bearer ${server.adminToken}` };
  expect((await fetch(`${server.url}/v1/store/sweep`, { method: "POST", headers })).status).toBe(500);
  await soon(() => hook.taken).toMatchObject([{ type: "alert.opened", data: { kind: "ledger-failed" } }]);
});

test("a read-only server verifies the store by itself, and tells its webhook of the damage", async () => {
  const store = newStore();
  const custody = await open(store);
  const { entry } = await custody.conversation({ id: "c", scope: "acme" }).remember({ content: "A note." });
  await custody.close();
  await tamper(store, "UPDATE memory_text SET content = 'Another note.'");
  const hook = await receiver();
  await sending({ ...store, readOnly: true }, hook);
  await soon(() => hook.taken).toMatchObject([{ data: { kind: "ledger-failed", entry } }]);
});

test.each([
  [{ url: "ftp://127.0.0.1/hunter2", secret: newSecret() }, /http or https URL/],
  [{ url: "http://ann:hunter2@127.0.0.1/", secret: newSecret() }, /no user or password/],
  [{ url: "http://127.0.0.1/", secret: "hunter2" }, /CUSTODY_WEBHOOK_SECRET.*openssl/],
])("a faulty webhook is refused at the start, without being repeated (%#)", async (webhook, fix) => {
  const { message } = await startServer({ ...newStore(), port: 0, webhook }).catch((error) => error);
  expect(message).toMatch(fix);
  expect(message).not.toContain("hunter2");
});

test("the command's incident reaches the webhook of `custody serve`, and is listed and dismissed", async () => {
  const store = newStore();
  const hook = await receiver();
  const file = join(tempFolder(), "secret");
  writeFileSync(file, `${hook.secret}\n`);
  vi.stubEnv("CUSTODY_WEBHOOK_SECRET_FILE", file);
  onTestFinished(() => void vi.unstubAllEnvs());
  await spawnServer(store, "--webhook", hook.url);
  const custody = async (...words) =>
    (await promisify(execFile)(process.execPath, [COMMAND, ...words], { env: environmentOf(store as any) })).stdout;
  await custody("revoke", "--tool", "vendor_portal", "--reason", reason, "--yes");
  await soon(() => hook.taken).toHaveLength(1);
  const { id, summary, ids } = hook.taken[0].data;
  expect(await custody("alert", "list")).toContain(`custody incident show ${ids[0]}`);
  expect(await custody("status")).toMatch(
    new RegExp(`Alerts\n  ${id}  ${summary}[^]+Webhooks\n  hook_\\w+: up to date`),
  );
  await custody("alert", "dismiss", id, "--reason", reason);
  expect(await custody("alert", "list")).toBe("No open alerts.\n");
});
