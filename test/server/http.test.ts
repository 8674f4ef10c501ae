import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import Fastify from "fastify";
import { expect, test } from "vitest";
import { guard } from "../../src/server/guard.js";
import { failureFields } from "../../src/server/logger-options.js";
import { fakeClock, newStore, open, POLICY } from "../support/stores.js";
import { get, post, raw, serve, serveNew } from "./support.js";

const conversation = { id: "c", scope: "acme" };
const head = (token, length) =>
  `POST /v1/conversation/witness HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\nContent-Type: application/json\r\nContent-Length: ${length}\r\n\r\n`;

test("a route with no rule stops the server from starting", () => {
  const app = Fastify();
  guard(app, undefined as never, []);
  expect(() => app.get("/new", () => "open")).toThrow(/has no rule/);
});

test("bad requests get problem+json that names the cause", async () => {
  const { url, token } = await serveNew();
  const cases = [
    ["store.status", "{oops", 400, /must be JSON/],
    ["store.status", new Uint8Array([0x22, 0xff, 0x22]), 400, /UTF-8/],
    ["store.status", "[]", 400, /JSON object/],
    ["store.status", "null", 400, /JSON object/],
    ["store.status", { scop: "a" }, 400, /unknown field "scop"/],
    ["store.nothing", {}, 404, /openapi/],
    ["store.%zz", {}, 400, /could not be read/],
    ["review.show", { id: "mem_9" }, 404, /mem_9/],
    ["store.status", "[".repeat(1_000_000), 413, /nests deeper than 128/],
    ["conversation.witness", `[${"1,".repeat(4_000_000)}1]`, 413, /values/],
  ] as const;
  for (const [call, body, status, detail] of cases) {
    const answer = await post(url, token, call, body);
    expect(answer.headers.get("content-type")).toMatch(/^application\/problem\+json/);
    expect(answer).toMatchObject({ status, body: { status, detail: expect.stringMatching(detail) } });
  }
});

test("a body is read as people send it", async () => {
  const { url, token } = await serveNew();
  for (const body of ["", "\ufeff{}\r\n"]) expect((await post(url, token, "store.status", body)).status).toBe(200);
  const form = { "content-type": "application/x-www-form-urlencoded" };
  expect((await post(url, token, "store.status", {}, form)).status).toBe(200);
  const result = `{"__proto__":{"note":"Kept whole."},"brackets":"\\\\\\"${"[".repeat(500)}"}`;
  const body = `{"conversation":${JSON.stringify(conversation)},"events":[{"kind":"tool","tool":"t","result":${result}}]}`;
  expect((await post(url, token, "conversation.witness", body)).status).toBe(200);
  const { id } = (
    await post(url, token, "conversation.remember", { conversation, proposal: { content: "Kept whole." } })
  ).body;
  expect((await post(url, token, "memories.why", { id })).body.memories[0].memory.origin).toBe("TOOL");
});

test("oversized and slow requests are refused while others are served", async () => {
  const { url, token, custody } = await serveNew("sqlite", POLICY, { requestTimeout: 1500 });
  const slow = [raw(url, "POST /v1/store/status HTTP/1.1\r\nHost: loc"), raw(url, `${head(token, 500)}{"conv`)];
  // No byte of the body is sent, so this refusal cannot have waited for it.
  expect(await raw(url, head(token, 100 * 2 ** 20))).toMatch(/^HTTP\/1.1 413.*over 64 MiB/s);
  expect(await raw(url, `GET / HTTP/1.1\r\nX: ${"a".repeat(20_000)}\r\n\r\n`)).toMatch(/^HTTP\/1.1 431/);
  expect(await custody.conversation(conversation).remember({ content: "Served." })).toMatchObject({ verdict: "ALLOW" });
  for (const answer of await Promise.all(slow)) expect(answer).toMatch(/^HTTP\/1.1 408.*problem\+json.*too long/s);
});

test("a token over its rate is told to wait, and slows no other", async () => {
  const { url, custody } = await serveNew("sqlite", POLICY, { rate: 3 });
  const { token } = await custody.tokens.create({ name: "greedy", role: "auditor" });
  const answers = await Promise.all(Array.from({ length: 40 }, () => post(url, token, "policy.current")));
  const refused = answers.find(({ status }) => status === 429)!;
  expect([refused.body.code, refused.headers.get("retry-after")]).toEqual(["busy", "1"]);
  expect(answers.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(3);
  // The client waits and retries by itself.
  expect(await Promise.all(Array.from({ length: 5 }, () => custody.policy.current()))).toHaveLength(5);
});

test("Host and Origin are checked, and no cookie or query stands for a token", async () => {
  const { url, token } = await serveNew("sqlite", POLICY, { allowHosts: ["Custody.example.com"] });
  const status = async (headers, path = "/healthz") =>
    Number((await raw(url, `GET ${path} HTTP/1.1\r\n${headers}\r\nConnection: close\r\n\r\n`)).slice(9, 12));
  for (const host of ["localhost:1", "LOCALHOST", "[::1]:7431", "custody.example.com"])
    expect(await status(`Host: ${host}`), host).toBe(200);
  for (const host of ["pages.example", "localhost.pages.example", "127.0.0.1.pages.example", ""])
    expect(await status(`Host: ${host}`), host).toBe(403);
  for (const origin of ["http://localhost:7431", "https://custody.example.com"])
    expect(await status(`Host: localhost:7431\r\nOrigin: ${origin}`), origin).toBe(200);
  for (const origin of ["http://localhost:3000", "https://pages.example", "null"])
    expect(await status(`Host: localhost:7431\r\nOrigin: ${origin}`), origin).toBe(403);
  expect(await status(`Host: localhost\r\nCookie: token=${token}`, `/v1/me?access_token=${token}`)).toBe(401);
});

test("the console is served under a strict policy, and nothing beside it is", async () => {
  const { url } = await serveNew();
  const page = await get(url, "/");
  expect(await page.text()).toMatch(/<script/);
  expect(page.headers.get("content-security-policy")).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(page.headers.get("content-security-policy")).not.toMatch(/unsafe/);
  for (const path of ["/..%2Findex.js", "/missing.js"]) expect((await get(url, path)).status).toBe(404);
});

test("logs and metrics count requests, and hold none of their text", async () => {
  const stream = new PassThrough();
  const { url, token, custody, server } = await serveNew("sqlite", POLICY, { log: { stream } });
  const chat = custody.conversation({ id: "zanzibar", scope: "zanzibar", user: "zanzibar" });
  await chat.witness({
    kind: "tool",
    tool: "zanzibar",
    args: { url: "https://example.com/zanzibar" },
    result: "Zanzibar.",
  });
  await chat.remember({ content: "Zanzibar." });
  await post(url, token, "store.status", "{zanzibar");
  await post(url, token, "zanzibar.status?zanzibar");
  await post(url, "zanzibar", "store.status");
  await get(url, "/zanzibar.js");
  const metrics = await (await get(url, "/metrics", token)).text();
  expect(metrics).toContain('custody_decisions_total{verdict="QUARANTINE",rule="untrusted-basis"} 1\n');
  expect(metrics).toContain('custody_http_requests_total{route="/v1/store/status",status="401"} 1\n');
  expect(metrics).toContain('custody_http_request_duration_seconds_bucket{le="+Inf",route="/v1/store/status"} 2\n');
  expect(metrics).toContain("custody_review_waiting 1\n");
  await server.close();
  const log = await text(stream.end());
  expect(
    log
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toContainEqual(
    expect.objectContaining({
      level: "warn",
      route: "/v1/store/status",
      status: 400,
      code: "invalid-input",
      role: "admin",
    }),
  );
  // Fastify's own lines, such as the one for listening, may quote a request.
  expect(log).not.toContain('"msg"');
  const crash = JSON.stringify(failureFields(new TypeError("zanzibar\n    at zanzibar")));
  expect(crash).toMatch(/TypeError.*http\.test/);
  expect(log + metrics + crash).not.toMatch(/zanzibar/i);
  expect(log + metrics).not.toContain(token);
});

test("the timer sweeps again and again", async () => {
  const clock = fakeClock();
  const { custody } = await serveNew("sqlite", POLICY, { clock, sweepEvery: 20 });
  await custody.trust.grant({ tool: "crm", scope: "acme", class: "application", expires: "1d", reason: "trial" });
  clock.advance(2);
  await expect
    .poll(async () => (await custody.status()).lastSweep, { timeout: 20_000 })
    .toBe("2026-08-03T00:00:00.000Z");
  expect((await custody.ledger.entries()).items.map((leaf) => JSON.parse(leaf))).toContainEqual(
    expect.objectContaining({ type: "expiry", actor: "server" }),
  );
});

test("a start that cannot listen says why, and does not use up the admin token", async () => {
  const { url } = await serveNew();
  const store = newStore();
  await expect(serve({ ...store, port: Number(new URL(url).port) })).rejects.toThrow(/Choose another --port/);
  expect((await serve(store)).adminToken).toMatch(/^custody_/);
});

test("revoking every admin token does not make a later start print another", async () => {
  const { custody, server, store } = await serveNew();
  await custody.tokens.revoke((await custody.tokens.list())[0]!.id);
  await server.close();
  expect((await serve(store)).adminToken).toBeUndefined();
  expect(await (await open(store)).verify()).toMatchObject({ ok: true });
});
