import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, initChatModel } from "langchain";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { defineOperation } from "../../src/index.js";
import { custodyMiddleware } from "../../src/integrations/langchain/index.js";
import { overHttp as mcpClient } from "../mcp/support.js";
import { serveNew } from "../server/support.js";
import { POLICY } from "../support/stores.js";
import { adk } from "./drivers/adk.js";
import { aiSdk } from "./drivers/ai-sdk.js";
import { langChain } from "./drivers/langchain.js";
import { CHAT, call, embedded, kinds, remember } from "./support.js";

/** OpenAI's own check, in the version that its LangChain model uses. It changes a schema that is not strict yet. */
const { toStrictJsonSchema } = createRequire(createRequire(import.meta.url).resolve("@langchain/openai"))(
  "openai/lib/transform",
);

const operation = (name, schema, result = (input) => input) =>
  defineOperation({ name, schema, external: true, review: "never", apply: (input) => ({ result: result(input) }) });

const refund = operation(
  "orders.refund",
  z.discriminatedUnion("to", [
    z.object({ to: z.literal("card"), last4: z.string() }),
    z.object({ to: z.literal("credit"), note: z.string().optional() }),
  ]),
  ({ to }) => `The refund went to ${to}.`,
);

describe.each(Object.entries({ aiSdk, adk, langChain }))("%s", (_, agentOver) => {
  test("offers orders.refund as orders_refund, and records it under its own name", async () => {
    const { connect, events } = await embedded();
    const custody = await connect({ operations: [refund] });
    const agent = agentOver(custody, { conversation: CHAT, operations: ["orders.refund"] });
    const { results, declared } = await agent.turn("Refund it.", [
      [call("orders_refund", { to: "card", note: "Sorry." })],
      [call("orders_refund", { to: "credit", last4: null })],
      [remember("The refund went to credit.", { source: "orders_refund" })],
    ]);
    expect(declared).toContain('"enum":["card","credit"]');
    expect(declared).not.toMatch(/orders\.refund|oneOf/);
    expect(results).toMatchObject([{ status: "refused" }, { status: "applied" }, { id: expect.any(String) }]);
    expect(kinds(events).filter((kind) => kind.startsWith("orders"))).toEqual(["orders.refund", "orders.refund"]);
    await custody.revoke({ tool: "orders.refund", reason: "It misreports." });
    expect(await custody.why({ id: results[2].id })).toMatchObject({ summary: expect.stringMatching(/withdrawn by/) });
  });
});

test.each([
  [[operation("tag", z.array(z.string()))], /tag cannot be offered.*must be an object. Wrap its schema/],
  [[refund, operation("orders_refund", z.object({}))], /named orders_refund, and so is the operation orders.refund/],
  [[operation("recall", z.object({}))], /named recall, and so is a memory tool. Rename it/],
])("an operation that cannot be a tool is refused when it is offered: %#", async (operations, message) => {
  const custody = await (await embedded()).connect({ operations });
  expect(() => custodyMiddleware(custody, { conversation: CHAT })).toThrow(message);
  expect(() => custodyMiddleware(custody, { conversation: CHAT, operations: [] })).not.toThrow();
});

test("an MCP client lists and calls an operation with a dot in its name and a union at its root", async () => {
  const { url, token } = await serveNew("sqlite", POLICY, { operations: [refund] });
  const model = await mcpClient(`${url}/mcp?scope=acme&conversation=c`, token);
  expect(await model.names()).toContain("orders_refund");
  expect(await model.json("orders_refund", { to: "credit", last4: null })).toMatchObject({ status: "applied" });
});

describe("LangChain's OpenAI model", () => {
  /** An endpoint that makes these calls in one reply, and then answers. */
  async function openAi(...calls) {
    const requests: any[] = [];
    const server = createServer(async (request, response) => {
      const isFirst = requests.push(await json(request)) === 1;
      const tool_calls = calls.map(({ tool, args }, i) => ({
        id: `call_${i}`,
        type: "function",
        function: { name: tool, arguments: JSON.stringify(args) },
      }));
      const said = isFirst && calls.length > 0 ? { content: null, tool_calls } : { content: '{"done":true}' };
      const choice = { index: 0, finish_reason: "stop", message: { role: "assistant", ...said } };
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ id: `reply_${requests.length}`, choices: [choice] }));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close().closeAllConnections());
    await once(server, "listening");
    const baseURL = `http://127.0.0.1:${(server.address() as any).port}/v1`;
    vi.stubEnv("OPENAI_BASE_URL", baseURL).stubEnv("OPENAI_API_KEY", "none");
    onTestFinished(() => void vi.unstubAllEnvs());
    return { requests, model: new ChatOpenAI({ model: "gpt-4o", configuration: { baseURL } }) };
  }

  const update = operation(
    "update",
    z.object({
      email: z.email(),
      site: z.url().optional(),
      priority: z.enum(["low", "high"]).default("low"),
      owner: z.string().nullish(),
      due: z.string().nullish(),
      lines: z.array(z.object({ sku: z.string(), count: z.int().optional() })),
    }),
  );
  const responseFormat = z.object({ done: z.boolean() });

  const named = () => initChatModel("openai:gpt-4o", { useResponsesApi: false });

  async function run(settings, operations = [refund, update]) {
    const custody = await (await embedded()).connect({ operations });
    const agent = createAgent({ ...settings, middleware: [custodyMiddleware(custody, { conversation: CHAT })] });
    const { messages } = await agent.invoke({ messages: [{ role: "user", content: "I like tea." }] });
    return messages.filter(({ type }) => type === "tool").map(({ content }) => content);
  }

  test.each([
    ["a response format", (model) => ({ model, responseFormat })],
    ["a response format and a model's name", async () => ({ model: await named(), responseFormat })],
    ["strict tools asked for", () => ({ model: new ChatOpenAI({ model: "gpt-4o", supportsStrictToolCalling: true }) })],
  ])("gets valid strict tools with %s", async (_, settingsFor) => {
    const { model, requests } = await openAi();
    await run(await settingsFor(model));
    const tools = requests[0].tools.map((tool) => tool.function);
    expect(tools.map(({ name }) => name)).toEqual(["remember", "recall", "orders_refund", "update"]);
    for (const { strict, parameters } of tools) {
      expect(strict).toBe(true);
      expect(toStrictJsonSchema(parameters)).toEqual(parameters);
      expect(JSON.stringify(parameters)).not.toMatch(/"oneOf"|"default"|"uri"|\(\?!/);
    }
  });

  test("has its nulls taken for absent arguments, but where null is a value", async () => {
    const unset = { key: null, source: null, expires: null, selfReport: null };
    const lines = [{ sku: "a", count: null }];
    const { model } = await openAi(
      remember("I like tea.", { claimedAuthority: null, ...unset }),
      call("recall", { query: "tea", limit: null, since: null, until: null }),
      call("update", { email: "a@example.com", site: null, priority: null, owner: null, due: "(leave out)", lines }),
    );
    const [saved, recalled, updated] = await run({ model, responseFormat });
    expect(JSON.parse(saved).verdict).toBe("ALLOW");
    expect(recalled).toMatch(/^<recalled-memories>/);
    const result = { email: "a@example.com", priority: "low", owner: null, lines: [{ sku: "a" }] };
    expect(JSON.parse(updated).result).toEqual(result);
  });

  test("gets the plain schemas otherwise", async () => {
    const { model, requests } = await openAi();
    await run({ model });
    expect(requests[0].tools[0].function.parameters.required).toEqual(["content"]);
  });

  test("gets a schema that has no strict form as it is, and not one that leaves out its record", async () => {
    const { model, requests } = await openAi();
    await run({ model, responseFormat }, [operation("label", z.object({ labels: z.record(z.string(), z.string()) }))]);
    expect(requests[0].tools[2].function.parameters.properties.labels.additionalProperties).toEqual({ type: "string" });
  });
});
