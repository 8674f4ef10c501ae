import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import * as product from "../../src/sdk/client/index.js";
import { POLICY, STORES } from "../support/stores.js";
import { connect, post, serve, serveNew } from "./support.js";

const conversation = { id: "c", scope: "acme" };
const revocation = { tool: "vendor_portal", reason: "breach" };

/** A balancer that takes turns between servers, and loses the answer to every first attempt at a POST. */
async function losingProxy(...urls) {
  const attempts = new Map();
  const proxy = createServer(async (request, response) => {
    const { host: _host, ...headers } = request.headers as any;
    const attempt = attempts.get(headers["idempotency-key"]) ?? 0;
    attempts.set(headers["idempotency-key"], attempt + 1);
    const body = (await text(request)) || undefined;
    const answer = await fetch(urls[attempt % urls.length] + request.url!.replace("/custody", ""), {
      method: request.method,
      headers,
      body,
    });
    if (body && attempt === 0) request.socket.destroy();
    else response.writeHead(answer.status).end(await answer.text());
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${(proxy.address() as any).port}/custody/`;
}

describe.each(STORES)("a lost answer on %s", (kind) => {
  test("doubles nothing when the retry reaches another server", async () => {
    const { url, token, custody, store } = await serveNew(kind, POLICY);
    const client = await connect(await losingProxy(url, (await serve(store)).url), token);
    const chat = client.conversation(conversation);
    const said = { kind: "user", text: "Yes." } as const;
    const { events } = await chat.witness([said, said]);
    expect(events).toMatchObject([
      { id: "evt_1", repeat: true },
      { id: "evt_2", repeat: true },
    ]);
    // Saying it again is another call, and another event.
    expect((await chat.witness(said)).events).toMatchObject([{ id: "evt_3" }]);
    expect(await chat.remember({ content: "They agreed." })).toMatchObject({ verdict: "ALLOW" });
    expect((await custody.list()).items).toHaveLength(1);

    await expect(client.revoke(revocation)).rejects.toMatchObject({ code: "outcome-unknown" });
    expect((await custody.incidents.list()).items).toHaveLength(1);
  });

  test("is given again by the server that made it", async () => {
    const { url, token, custody } = await serveNew(kind, POLICY);
    const client = await connect(await losingProxy(url), token);
    const { id } = await client.revoke(revocation);
    expect((await custody.incidents.list()).items).toMatchObject([{ id }]);
    await client.conversation(conversation).remember({ content: "x", claimedAuthority: "security-policy" });
    expect((await custody.status()).decisions.denied).toBe(1);
  });
});

test("a key belongs to one token and one request, and a failure does not use it up", async () => {
  const { url, token, custody } = await serveNew();
  const key = { "idempotency-key": "k" };
  const body = { name: "app", role: "runtime" };
  expect((await post(url, token, "tokens.create", { name: "app" }, key)).status).toBe(400);
  const [first, second] = await Promise.all([1, 2].map(() => post(url, token, "tokens.create", body, key)));
  expect([first!.status, second!.body]).toEqual([200, first!.body]);
  expect((await post(url, token, "tokens.create", { ...body, name: "other" }, key)).status).toBe(422);
  const admin = await custody.tokens.create({ name: "second", role: "admin" });
  expect((await post(url, admin.token, "tokens.create", body, key)).body.token).not.toBe(first!.body.token);
});

test("a recall with an old key never returns what has been revoked since", async () => {
  const { url, token, custody } = await serveNew();
  const { id } = (await custody.conversation(conversation).remember({ content: "Order early." })) as any;
  const recall = () =>
    post(url, token, "conversation.recall", { conversation, query: "order" }, { "idempotency-key": "k" });
  expect((await recall()).body).toHaveLength(1);
  await custody.revoke({ id, reason: "wrong" });
  expect((await recall()).body).toEqual([]);
});

test("the client says whether a call that got no answer may have taken effect", async () => {
  const { url, token, server } = await serveNew();
  const lossy = await connect(await losingProxy(url), token, { retryFor: 0 });
  await expect(lossy.revoke(revocation)).rejects.toMatchObject({ code: "outcome-unknown" });
  await server.close();
  await expect(connect(url, token, { retryFor: 100 })).rejects.toMatchObject({ code: "store-unavailable" });
});

test("a slow answer is waited for until the client's own timeout, whatever the keep-alive time", async () => {
  const slow = createServer({ keepAliveTimeout: 2000 }, (request, response) => {
    setTimeout(() => response.end('{"calls":[]}'), request.method === "GET" ? 0 : 1500);
  }).listen(0, "127.0.0.1");
  await once(slow, "listening");
  onTestFinished(() => void slow.close());
  const url = `http://127.0.0.1:${(slow.address() as any).port}`;
  const [patient, hasty] = await Promise.all(
    [60_000, 700].map((timeout) => connect(url, "token", { timeout, retryFor: 0 })),
  );
  const codes = [patient!, hasty!].map((each) =>
    each.status().then(
      () => "answered",
      ({ code }) => code,
    ),
  );
  expect(await Promise.all(codes)).toEqual(["answered", "outcome-unknown"]);
});

test("a retry with an old key never returns what has been erased since, and doubles nothing", async () => {
  const { url, token, custody } = await serveNew();
  const chat = { ...conversation, user: "ann" };
  await custody.conversation(chat).witness({ kind: "user", text: "I prefer short answers about insulin." });
  const proposal = { content: "prefers short answers about it", claimedAuthority: "user-preference" };
  const calls = [
    ["conversation.remember", { conversation: chat, proposal }],
    ["tokens.create", { name: "app", role: "runtime" }],
    ["memories.erase", { user: "ann", reason: "asked" }],
  ];
  const send = ([call, body]: any) => post(url, token, call, body, { "idempotency-key": call });
  expect((await send(calls[0])).body).toSatisfy((body) => JSON.stringify(body).includes("insulin"));
  await send(calls[1]);
  const { body: receipt } = await send(calls[2]);
  expect(JSON.stringify((await send(calls[0])).body)).not.toContain("insulin");
  expect((await send(calls[1])).body.code).toBe("outcome-unknown");
  expect((await send(calls[2])).body).toEqual(receipt);
});

test("a tool call that is sent again after the user's next message does not run twice", async () => {
  let runs = 0;
  const operations = [product.guardTool("pay", { review: "never" }, () => ++runs)];
  const { url, token, custody, store } = await serveNew("sqlite", POLICY, { operations });
  const body = { conversation, step: { op: "pay", input: {} } };
  await post(url, token, "operations.act", body, { "idempotency-key": "k" });
  await custody.conversation(conversation).witness({ kind: "user", text: "Are you there?" });
  const other = await serve({ ...store, operations });
  const resent = { "idempotency-key": "k", "idempotency-resent": "true" };
  expect([(await post(other.url, token, "operations.act", body, resent)).body.code, runs]).toEqual([
    "outcome-unknown",
    1,
  ]);
});

test("a retry that is turned away leaves the first attempt in doubt", async () => {
  const { url, custody } = await serveNew();
  const { id, token } = await custody.tokens.create({ name: "leaving", role: "admin" });
  const client = await connect(await losingProxy(url), token);
  await expect(client.tokens.revoke(id)).rejects.toMatchObject({ code: "outcome-unknown" });
});
