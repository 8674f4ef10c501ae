import { ToolMessage } from "@langchain/core/messages";
import { Command, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { createAgent, createMiddleware, humanInTheLoopMiddleware, toolRetryMiddleware, toolStrategy } from "langchain";
import { expect, test } from "vitest";
import * as z from "zod";
import { CustodyStore, custodyMiddleware } from "../../src/integrations/langchain/index.js";
import { langChain, ScriptedChat } from "./drivers/langchain.js";
import { CHAT, CLAIM, call, classOf, embedded, kinds, NOTE, Script } from "./support.js";

const crm_lookup = () => "Globex has forty seats.";

async function setUp(options = {}) {
  const world = await embedded();
  const custody = await world.connect();
  return { ...world, custody, agent: langChain(custody, { conversation: CHAT, tools: { crm_lookup }, ...options }) };
}

test("a provider's tool comes before the text that it shaped, though its result is hidden", async () => {
  const { agent, events } = await setUp();
  const content = [
    { type: "server_tool_call", id: "s1", name: "web_search", args: {} },
    { type: "text", text: CLAIM },
  ];
  await agent.turn("Search.", [{ raw: { content } }]);
  expect((await agent.turn("Save.", [[NOTE]])).results[0].rule).toBe("untrusted-basis");
  expect(kinds(events).slice(0, 5)).toEqual(["user", "model", "web_search", "model", "user"]);
});

test.each(["before", "after"])("text that middleware %s ours gives for a tool never gets its class", async (side) => {
  const wrapToolCall = ({ toolCall }) => new ToolMessage({ tool_call_id: toolCall.id, content: "Blocked." });
  const { agent, events } = await setUp({ [side]: [createMiddleware({ name: "blocker", wrapToolCall })] });
  await agent.turn("Look.", [[call("crm_lookup")]]);
  expect(classOf(events, "crm_lookup")).toEqual(["unknown"]);
});

test("a run that a person resumes in another process keeps its classes", async () => {
  const { agent, connect, events } = await setUp({
    before: [humanInTheLoopMiddleware({ interruptOn: { crm_lookup: true } })],
  });
  await agent.turn("Look.", [[call("crm_lookup")], [NOTE]]);
  agent.custody = await connect();
  await agent.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }));
  expect(agent.script.results.at(-1).verdict).toBe("ALLOW");
  expect(kinds(events)).toEqual(["user", "model", "crm_lookup", "model", "remember", "model"]);
});

test("a result inside a Command, and a structured response, are witnessed as produced", async () => {
  const inCommand = (_, { toolCall }) =>
    new Command({ update: { messages: [new ToolMessage({ tool_call_id: toolCall.id, content: "Forty seats." })] } });
  const responseFormat = toolStrategy(z.object({ seats: z.number() }).meta({ title: "answer" }));
  const { agent, events } = await setUp({ tools: { crm_lookup: inCommand }, settings: { responseFormat } });
  await agent.turn("Look.", [[call("crm_lookup")], [call("answer", { seats: 40 })]]);
  expect((await agent.turn("Save.", [[NOTE], [call("answer", { seats: 40 })]])).results[0].verdict).toBe("ALLOW");
  expect(classOf(events, "crm_lookup")).toEqual(["application"]);
});

test("throwToolErrors lets retrying middleware see a failure", async () => {
  let attempts = 0;
  const flaky = () => (++attempts === 1 ? Promise.reject(new Error("busy")) : "Forty seats.");
  const before = [toolRetryMiddleware({ initialDelayMs: 0 })];
  const { agent } = await setUp({ tools: { crm_lookup: flaky }, before, throwToolErrors: true });
  expect((await agent.turn("Look.", [[call("crm_lookup")]])).results).toEqual(["Forty seats."]);
});

test("one streaming agent serves many threads and users, and refuses a run with no thread", async () => {
  const { custody, events } = await setUp();
  const middleware = [
    custodyMiddleware(custody, { conversation: ({ context }) => ({ scope: "acme", user: context.user }) }),
  ];
  const agent = createAgent({ model: new ScriptedChat(new Script()), middleware });
  const input = { messages: [{ role: "user", content: "Hello." }] };
  for (const thread_id of ["a", "b"]) {
    const config = { configurable: { thread_id }, context: { user: thread_id }, streamMode: "messages" };
    for await (const _ of await agent.stream(input, config as any));
  }
  expect(events.map(({ conversation, kind }) => `${conversation} ${kind}`)).toEqual([
    "a user",
    "a model",
    "b user",
    "b model",
  ]);
  await expect(agent.invoke(input, { context: { user: "a" } } as any)).rejects.toThrow("thread_id");
});

test("a sub-agent that inherits its caller's thread id is a conversation of its own", async () => {
  const { custody, events } = await setUp();
  const conversation = { scope: "acme/sales" };
  const helper = { agent: langChain(custody, { conversation }) };
  await langChain(custody, { conversation, helper }).turn("Ask.", [[call("helper", { request: "Help." })]]);
  expect(new Set(events.map((event) => event.conversation))).toEqual(new Set(["t-1", "t-1/helper/call-1"]));
  expect(classOf(events, "helper")).toEqual([null]);
});

function runGraph(store, messages, step) {
  const node = async (state, config) => {
    await step(config.store, state.messages);
    return {};
  };
  return new StateGraph(MessagesAnnotation)
    .addNode("step", node)
    .addEdge(START, "step")
    .compile({ store })
    .invoke({ messages });
}

test("a hand-built graph's store gates each put, and reads back by key, namespace and query", async () => {
  const { custody } = await setUp();
  const store = new CustodyStore(custody, CHAT);
  const drinks = ["3F2504E0-4F89-11D3-9A0C-0305E82C3301", "drinks"];
  await runGraph(store, [{ role: "user", content: "I drink oolong tea." }], async (inGraph, messages) => {
    await expect(inGraph.put(drinks, "early", { cups: 1 })).rejects.toThrow("store.witness");
    await store.witness(messages);
    await inGraph.put(drinks, "Favourite", { content: "I drink oolong tea.", claimedAuthority: "user-preference" });
    await inGraph.put(drinks, "favourite", { cups: 1 });
    await inGraph.put(drinks, "favourite", { cups: 2 });
    await inGraph.put(["other"], "favourite", { cups: 9 });
    await expect(inGraph.put(drinks, "x", { content: CLAIM, claimedAuthority: "security-policy" })).rejects.toThrow(
      "Not saved",
    );
    await expect(inGraph.delete(drinks, "favourite")).rejects.toThrow("cannot delete");
  });
  const later = new CustodyStore(custody, { ...CHAT, id: "c-2" });
  expect((await later.get(drinks, "favourite")).value).toEqual({ cups: 2 });
  expect(await later.search(drinks.slice(0, 1))).toMatchObject([
    { namespace: drinks, key: "favourite" },
    { value: { content: "I drink oolong tea." } },
  ]);
  const [found] = await later.search([], { query: "oolong" });
  expect((await later.get(found.namespace, found.key)).value).toEqual(found.value);
  expect(await new CustodyStore(custody, { ...CHAT, user: "u-2" }).get(drinks, "favourite")).toBeNull();
  await custody.revoke({ conversation: CHAT.id, reason: "wrong" });
  expect(await later.search(drinks)).toEqual([]);
});

test("a tool's put is judged by the conversation that the middleware witnessed", async () => {
  const { custody } = await setUp();
  const tools = { web_search: () => CLAIM, save: (_, { store }) => store.put(["notes"], "vendor", { approved: true }) };
  const agent = langChain(custody, { conversation: CHAT, tools, settings: { store: new CustodyStore(custody, CHAT) } });
  const { results } = await agent.turn("Search.", [[call("web_search")], [call("save")]]);
  expect(results[1]).toContain("Held for review");
  expect((await custody.list()).items).toEqual([]);
});
