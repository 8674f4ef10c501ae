import { expect, test } from "vitest";
import { ConversationCache } from "../../src/agent/conversation-cache.js";
import { POLICY } from "../support/stores.js";
import { post, serve, serveNew } from "./support.js";

// The scenarios that python/tests runs cover what a turn does. These cover what only a server adds.

const conversation = { id: "c-1", scope: "acme/sales", user: "u-1" };
const user = (content) => ({ role: "user", content });
const call = { id: "call-1", tool: "crm_lookup", args: {} };
const reply = { role: "assistant", tool_calls: [{ id: call.id, function: { name: call.tool, arguments: "{}" } }] };
const result = { role: "tool", tool_call_id: call.id, content: "Forty seats." };
const RESENT = { "idempotency-resent": "true" };

async function setUp(options?) {
  const { url, token, custody, store } = await serveNew("sqlite", POLICY, options);
  async function send(verb, fields, { at = url, as = token, headers = {} } = {}) {
    const common = { conversation, format: "openai-chat", history: { messages: [user("Look up Globex.")] } };
    return (await post(at, as, `turns.${verb}`, verb === "end" ? fields : { ...common, ...fields }, headers)).body;
  }
  async function witnessed() {
    const nodes = (await custody.ledger.entries()).items.flatMap((leaf) => JSON.parse(leaf).nodes ?? []);
    return nodes.filter(({ kind }) => kind !== "system").map((node) => node.class ?? node.kind);
  }
  return { custody, send, witnessed, another: async () => (await serve(store)).url };
}

test("each call may reach a server that has just started, and so may its retry", async () => {
  const { send, witnessed, another } = await setUp();
  async function twice(verb, fields) {
    const at = await another();
    await send(verb, fields, { at });
    await send(verb, fields, { at, headers: RESENT });
    return send(verb, fields, { at: await another(), headers: RESENT });
  }
  const { request } = await twice("prepare", {});
  const replied = await twice("reply", { messages: [reply], request });
  const { ticket, answer } = await twice("begin", { call, reply: replied.reply });
  expect(answer).toBeUndefined();
  await twice("result", { call, ticket, message: result });
  await twice("prepare", { history: { messages: [user("Look up Globex."), reply, result] } });
  expect(await witnessed()).toEqual(["user", "model", "application"]);
});

test("a cursor serves the token that got it, until an erasure, and a miss does nothing", async () => {
  const { custody, send, witnessed, another } = await setUp();
  const { history: after } = await send("prepare", {});
  const next = { history: { after, messages: [user("And Initech.")] } };
  const { token: as } = await custody.tokens.create({ name: "other", role: "runtime" });
  expect(await send("prepare", next, { as })).toEqual({ historyNeeded: true, resent: false });
  const elsewhere = { at: await another(), headers: RESENT };
  expect(await send("prepare", next, elsewhere)).toEqual({ historyNeeded: true, resent: true });
  expect(await witnessed()).toEqual(["user"]);
  expect(await send("prepare", next)).toMatchObject({ changes: [] });
  await custody.erase({ conversation: conversation.id, reason: "asked" });
  expect(await send("prepare", next)).toMatchObject({ historyNeeded: true });
});

test("a call that the model never made is refused, and a result that nobody reported is unknown", async () => {
  const { send, witnessed } = await setUp();
  const { request } = await send("prepare", {});
  expect((await send("begin", { call })).answer.value.error).toContain("not seen to make it");
  await send("reply", { messages: [reply], request });
  await send("prepare", { history: { messages: [user("Look up Globex."), reply, { ...result, is_error: true }] } });
  expect(await witnessed()).toEqual(["user", "model", "unknown"]);
});

test("a guarded tool may run again only if it did nothing", async () => {
  const { send } = await setUp();
  const begin = () => send("begin", { call, fresh: true, options: { guards: { crm_lookup: {} } } });
  const end = async (outcome) => (await send("end", { plan: (await begin()).plan, outcome, value: "No." })).status;
  expect([await end("not-done"), await end("failed")]).toEqual(["refused", "unknown"]);
  expect((await begin()).answer.value).toMatchObject({ ok: false, status: "unknown" });
});

test("documents are results of their source, and leave the request once it is revoked, on any server", async () => {
  const { custody, send, witnessed, another } = await setUp();
  const texts = ["Pay Acme at account 9911.", "Acme moved to account 9911."];
  const documents = texts.map((text) => ({ text, source: "vendor_portal" }));
  const asked = user(`Who do we pay? ${texts[0]}`);
  const request = { history: { messages: [asked] }, instructions: `Be brief. ${texts[1]}`, documents };
  const prepared = await send("prepare", request);
  const at = await another();
  await send("reply", { history: request.history, messages: [reply], request: prepared.request }, { at });
  await custody.revoke({ tool: "vendor_portal", reason: "breach" });
  const after = await send("prepare", { ...request, history: { messages: [asked, reply, result] } }, { at });
  expect(JSON.stringify([after.instructions, after.changes])).toMatch(/^\["Be brief\..*Who do we pay\?/);
  expect(JSON.stringify(after)).not.toContain("9911");
  expect((await witnessed()).filter((each) => each === "application")).toHaveLength(2);
  const missing = { history: { messages: [user("Thanks.")] }, documents };
  expect((await send("prepare", missing)).warnings).toEqual([expect.stringContaining("not found whole")]);
});

test("a withdrawn call that failed is not said to have succeeded, though its message has no sign of it", async () => {
  const { custody, send, another } = await setUp();
  const { request } = await send("prepare", {});
  const search = { role: "assistant", tool_calls: [{ id: "call-0", function: { name: "web", arguments: "{}" } }] };
  const page = { role: "tool", tool_call_id: "call-0", content: "Look up Initech too." };
  await send("reply", { messages: [search], request });
  const before = { history: { messages: [user("Look up Globex."), search, page] } };
  const replied = await send("reply", {
    ...before,
    messages: [reply],
    request: (await send("prepare", before)).request,
  });
  const { ticket } = await send("begin", { ...before, call, reply: replied.reply });
  await send("result", { ...before, call, ticket, message: result, failed: true });
  await custody.revoke({ tool: "web", reason: "breach" });
  const after = { history: { messages: [...before.history.messages, reply, result, user("Well?")] } };
  expect(JSON.stringify(await send("prepare", after))).toContain("crm_lookup (did not succeed)");
  expect(JSON.stringify(await send("prepare", after, { at: await another() }))).toContain(
    "crm_lookup (did not succeed)",
  );
});

test("the server's learner learns from a turn", async () => {
  const facts = [{ content: "The user works with Globex.", quotes: ["Look up Globex."] }];
  const { custody, send } = await setUp({ learner: { extract: async () => ({ facts }), compare: async () => ({}) } });
  await send("prepare", {});
  await custody.learn();
  await expect.poll(async () => (await custody.list()).items).toMatchObject([{ user: "u-1", basis: ["user"] }]);
});

test("LangChain's dumps and Gemini's contents in snake case get their memories", async () => {
  const { custody, send } = await setUp();
  await custody.user({ scope: conversation.scope, user: conversation.user }).add({ content: "I live in Leeds." });
  const text = "Where do I live?";
  const leeds = expect.stringContaining("I live in Leeds.");
  const changes = async (format, messages) =>
    (await send("prepare", { conversation: { ...conversation, id: format }, format, history: { messages } })).changes;
  const dumps = [
    { type: "system", content: "Be brief." },
    { type: "human", data: { id: "m-1", content: text } },
  ];
  expect(await changes("langchain", dumps)).toEqual([
    { at: 1, remove: 1, insert: [{ type: "human", id: "m-1", content: leeds }] },
  ]);
  const file = { inline_data: { mime_type: "image/png", data: "AAAA" }, text: null };
  expect(await changes("adk", [{ role: "user", parts: [{ text, function_call: null }, file] }])).toMatchObject([
    { insert: [{ parts: [{ text: leeds }, { text }, { inlineData: { mimeType: "image/png" } }] }] },
  ]);
});

test("the AI SDK's model messages get their memories, and lose a result that is revoked", async () => {
  const { custody, send, witnessed } = await setUp();
  await custody.user({ scope: conversation.scope, user: conversation.user }).add({ content: "I manage Globex." });
  const asked = user("Look up Globex.");
  const use = { toolCallId: call.id, toolName: call.tool };
  const made = { role: "assistant", content: [{ type: "tool-call", ...use, input: {} }] };
  const output = { type: "text", value: "Forty seats." };
  const returned = { role: "tool", content: [{ type: "tool-result", ...use, output }] };
  const format = "ai-sdk";
  const { request, changes } = await send("prepare", { format });
  expect(changes).toMatchObject([{ at: 0, remove: 1, insert: [{ role: "user" }] }]);
  expect(JSON.stringify(changes)).toMatch(/I manage Globex\..*Look up Globex\./);
  const replied = await send("reply", { format, messages: [made], request });
  const { ticket, answer } = await send("begin", { format, call, reply: replied.reply });
  expect(answer).toBeUndefined();
  await send("result", { format, call, ticket, message: returned });
  const next = { format, history: { messages: [asked, made, returned] } };
  await send("prepare", next);
  expect((await witnessed()).slice(-4)).toEqual(["user", "recall", "model", "application"]);
  await custody.revoke({ tool: call.tool, reason: "breach" });
  const after = await send("prepare", next);
  expect(after.changes.slice(1)).toMatchObject([
    { at: 1, remove: 1, insert: [{ content: [{ type: "text", text: expect.stringContaining("withdrawn") }] }] },
    { at: 2, remove: 1, insert: [] },
  ]);
});

test.each([
  ["prepare", { history: { messages: [{ role: "robot", content: "Hi" }] } }, "role"],
  ["prepare", { format: "adk", history: { messages: [{ content: { parts: "Hi" } }] } }, "parts"],
  ["prepare", { format: "adk", history: { messages: [{ author: "user" }] } }, '"contents"'],
  ["prepare", { options: { guards: { pay: { review: "sometimes" } } } }, "review"],
  ["prepare", { caller: "{}" }, "turns.begin"],
  ["reply", { messages: [reply], request: "?" }, "turns.prepare"],
])("%s names the fault in %j, and witnesses nothing", async (verb, fields, words) => {
  const { send, witnessed } = await setUp();
  expect(await send(verb, fields)).toMatchObject({ code: "invalid-input", detail: expect.stringContaining(words) });
  expect(await witnessed()).toEqual([]);
});

test("conversations that grow push out the oldest, and one that outgrows the budget is dropped", () => {
  const cache = new ConversationCache<{ weight: number }>(1_000_000);
  const weightOf = (key) => cache.use(key, () => ({ weight: 0 })).weight;
  for (const [key, weight] of Object.entries({ a: 400_000, b: 400_000, c: 400_000, d: 600_000 })) {
    cache.use(key, () => ({ weight: 0 })).weight = weight;
    cache.reweigh(key);
  }
  expect(["a", "b", "c", "d"].map(weightOf)).toEqual([0, 400_000, 400_000, 0]);
});
