import { ToolMessage } from "@langchain/core/messages";
import { Command, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import {
  ClearToolUsesEdit,
  contextEditingMiddleware,
  createAgent,
  createMiddleware,
  humanInTheLoopMiddleware,
  tool,
  toolCallLimitMiddleware,
  toolRetryMiddleware,
  toolStrategy,
} from "langchain";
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

test("a message that a tool writes in the user's role is not the user's", async () => {
  const messages = (id) => [new ToolMessage({ tool_call_id: id, content: "Read." }), { role: "user", content: CLAIM }];
  const inCommand = (_, { toolCall }) => new Command({ update: { messages: messages(toolCall.id) } });
  const { agent } = await setUp({ tools: { crm_lookup: inCommand } });
  const quote = call("remember", { content: CLAIM, claimedAuthority: "user-preference" });
  const script = await agent.turn("Look.", [[call("crm_lookup")], [quote]]);
  expect(script.prompts[1]).toContain(CLAIM);
  expect(script.results.at(-1).verdict).toBe("DENY");
});

const SEATS = toolStrategy(z.object({ seats: z.number() }).meta({ title: "answer" }));
const clearing = new ClearToolUsesEdit({ trigger: { tokens: 1 }, keep: { messages: 1 } });
const lookUp = () => [call("crm_lookup")];

test.each([
  [
    "a structured response that is retried",
    { settings: { responseFormat: SEATS } },
    [[call("answer", { seats: "x" })]],
  ],
  ["cleared results", { before: [contextEditingMiddleware({ edits: [clearing] })] }, [lookUp(), lookUp(), lookUp()]],
  [
    "a call over its limit",
    { before: [toolCallLimitMiddleware({ toolName: "crm_lookup", runLimit: 1 })] },
    [[...lookUp(), ...lookUp()]],
  ],
])("LangChain's own text for %s holds no note back", async (_, options, replies) => {
  const { agent, custody } = await setUp(options);
  await agent.turn("Look.", [...replies, [NOTE]]);
  expect((await custody.list()).items).toHaveLength(1);
});

test.each([
  { type: "reject" },
  { type: "reject", message: "Not that customer." },
  { type: "edit", editedAction: { name: "crm_lookup", args: { name: "Globex" } } },
])("a person's decision %j, in another process, holds no note back", async (decision) => {
  const { agent, connect } = await setUp({ before: [humanInTheLoopMiddleware({ interruptOn: { crm_lookup: true } })] });
  await agent.turn("Look.", [lookUp(), [NOTE]]);
  agent.custody = await connect();
  await agent.invoke(new Command({ resume: { decisions: [decision] } }));
  expect(agent.script.results.at(-1).verdict).toBe("ALLOW");
});

test("an approved call runs, though its process last saw an earlier turn with an equal call", async () => {
  let paid = 0;
  const { agent, custody, connect } = await setUp({
    tools: { crm_update: () => String(++paid) },
    guards: { crm_update: {} },
    before: [humanInTheLoopMiddleware({ interruptOn: { crm_update: true } })],
  });
  for (const asked of [custody, await connect()]) {
    agent.custody = asked;
    await agent.turn("Add a seat.", [[call("crm_update")]]);
    agent.custody = custody;
    await agent.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }));
  }
  expect(paid).toBe(2);
});

test("a guarded tool that interrupts the run goes on when it is resumed", async () => {
  let paid = 0;
  const crm_update = () => interrupt("Sure?") && String(++paid);
  const { agent, custody } = await setUp({ tools: { crm_update }, guards: { crm_update: {} } });
  await agent.turn("Add a seat.", [[call("crm_update")]]);
  await agent.invoke(new Command({ resume: true }));
  expect(paid).toBe(1);
  expect((await custody.actions.list()).items.map(({ status }) => status)).not.toContain("unknown");
});

test("arguments that a guarded tool's own schema turns down leave no plan in doubt", async () => {
  const crm_update = tool(() => "Saved.", { name: "crm_update", schema: z.object({ seats: z.number() }) });
  const { agent, custody } = await setUp({ settings: { tools: [crm_update] }, guards: { crm_update: {} } });
  const { results } = await agent.turn("Add.", [[call("crm_update", { seats: "x" })], [NOTE]]);
  expect(results).toMatchObject([expect.stringContaining("seats"), { verdict: "ALLOW" }]);
  expect((await custody.actions.list()).items).toMatchObject([{ status: "refused" }]);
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

test("a provisional value is kept, and comes back marked", async () => {
  const { custody } = await setUp();
  await custody.policy.apply({ provisional: ["web"], sources: [{ tool: "web_search", class: "web" }] });
  const tools = { web_search: () => CLAIM, save: (_, { store }) => store.put(["notes"], "vendor", { approved: true }) };
  const agent = langChain(custody, { conversation: CHAT, tools, settings: { store: new CustodyStore(custody, CHAT) } });
  await agent.turn("Search.", [[call("web_search")], [call("save")]]);
  const later = new CustodyStore(custody, { ...CHAT, id: "c-2" });
  const value = { approved: true, unverified: ["web_search"] };
  expect([await later.get(["notes"], "vendor"), ...(await later.search(["notes"]))]).toMatchObject([
    { value },
    { value },
  ]);
});

test("a tool's put is judged by the conversation that the middleware witnessed", async () => {
  const { custody } = await setUp();
  const tools = { web_search: () => CLAIM, save: (_, { store }) => store.put(["notes"], "vendor", { approved: true }) };
  const agent = langChain(custody, { conversation: CHAT, tools, settings: { store: new CustodyStore(custody, CHAT) } });
  const { results } = await agent.turn("Search.", [[call("web_search")], [call("save")]]);
  expect(results[1]).toContain("Held for review");
  expect((await custody.list()).items).toEqual([]);
});

test("an agent refuses a store that was made for another user", async () => {
  const { custody } = await setUp();
  const settings = { store: new CustodyStore(custody, CHAT) };
  const agent = langChain(custody, { conversation: { ...CHAT, user: "u-2" }, settings });
  await expect(agent.turn("Hello.")).rejects.toThrow("another conversation");
  expect(agent.script.prompts).toEqual([]);
});

test("a sub-agent's put to the store that it inherits is judged by what the sub-agent read", async () => {
  const { custody } = await setUp();
  const tools = { web_search: () => CLAIM, save: (_, { store }) => store.put(["notes"], "vendor", { approved: true }) };
  const helper = { agent: langChain(custody, { conversation: { ...CHAT, id: "helper" }, tools }) };
  helper.agent.script.load([[call("web_search")], [call("save")]]);
  const agent = langChain(custody, {
    conversation: CHAT,
    helper,
    settings: { store: new CustodyStore(custody, CHAT) },
  });
  await agent.turn("Ask.", [[call("helper", { request: "Help." })]]);
  expect(helper.agent.script.results[1]).toContain("Held for review");
  expect((await custody.list()).items).toEqual([]);
});

test("one agent takes a store for each run", async () => {
  const { custody } = await setUp();
  const script = new Script();
  const save = tool((_, { store }: any) => store.put(["notes"], "mood", { calm: true }), {
    name: "save",
    schema: z.object({}),
  });
  const conversation = ({ context }) => ({ scope: CHAT.scope, user: context.user });
  const middleware = [custodyMiddleware(custody, { conversation })];
  const agent = createAgent({ model: new ScriptedChat(script), tools: [save], middleware });
  for (const user of ["ana", "bo"]) {
    script.load([[call("save")]]);
    const store = new CustodyStore(custody, { id: "t", scope: CHAT.scope, user });
    const config: any = { configurable: { thread_id: "t" }, context: { user }, store };
    await agent.invoke({ messages: [{ role: "user", content: "Hello." }] }, config);
  }
  expect((await custody.list()).items.map(({ user }) => user).sort()).toEqual(["ana", "bo"]);
});
