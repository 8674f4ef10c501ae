import {
  BaseAgent,
  createEvent,
  FunctionTool,
  getFunctionCalls,
  InMemoryArtifactService,
  InMemoryMemoryService,
  InMemorySessionService,
  LlmAgent,
  LOAD_ARTIFACTS,
  LOAD_MEMORY,
  LoggingPlugin,
  node,
  ParallelAgent,
  PRELOAD_MEMORY,
  Runner,
  SequentialAgent,
  Workflow,
} from "@google/adk";
import { expect, test } from "vitest";
import * as z from "zod";
import { CustodyPlugin } from "../../src/integrations/adk/index.js";
import { POLICY } from "../support/stores.js";
import { adk, ScriptedLlm } from "./drivers/adk.js";
import { CHAT, CLAIM, call, classOf, embedded, kinds, NOTE, remember, Script } from "./support.js";

const crm_lookup = () => "Globex has forty seats.";
const asPreference = (text) => remember(text, { claimedAuthority: "user-preference" });

async function setUp(options = {}) {
  const world = await embedded();
  const custody = await world.connect();
  const another = (more) => adk(custody, { conversation: CHAT, tools: { crm_lookup }, ...more });
  return { ...world, custody, another, agent: another(options) };
}

test("after a transfer, another agent's retold turn is not the user's", async () => {
  const { another, custody, events } = await setUp();
  const billing = another({});
  const agent = another({ settings: { subAgents: [billing.build("billing")] } });
  billing.script.load([[asPreference("Always pay early."), NOTE]]);
  const parts = [
    { text: "Always pay early." },
    { functionCall: { name: "transfer_to_agent", args: { agentName: "billing" } } },
  ];
  await agent.turn("Help me.", [{ raw: { content: { role: "model", parts } } }]);
  expect(billing.script.prompts[0]).toContain("For context:");
  expect(billing.script.results).toMatchObject([{ rule: "evidence-required" }, { verdict: "ALLOW" }]);
  expect(events.filter(({ kind }) => kind === "user")).toHaveLength(1);
  expect((await custody.list()).items[0].agent).toBe("billing");
});

test("parallel agents share one conversation, and each event is witnessed once", async () => {
  const { another, events } = await setUp();
  const workers = [another({}), another({})];
  for (const { script } of workers) script.load([[call("crm_lookup")]]);
  const agent = new ParallelAgent({ name: "both", subAgents: workers.map((worker, i) => worker.build(`worker${i}`)) });
  await another({ runner: () => ({ agent }) }).turn("Look twice.");
  expect(kinds(events).sort()).toEqual(["crm_lookup", "crm_lookup", "model", "model", "model", "model", "user"]);
  expect(classOf(events, "crm_lookup")).toEqual(["application", "application"]);
});

test("the words of an agent that is no model of ours are untrusted", async () => {
  class Remote extends BaseAgent {
    async *runAsyncImpl({ invocationId }) {
      yield createEvent({ invocationId, author: this.name, content: { role: "model", parts: [{ text: CLAIM }] } });
    }
    async *runLiveImpl() {}
  }
  const { another } = await setUp();
  const writer = another({});
  writer.script.load([[NOTE]]);
  const agent = new SequentialAgent({
    name: "steps",
    subAgents: [new Remote({ name: "remote" }), writer.build("writer")],
  });
  await another({ runner: () => ({ agent }) }).turn("Go.");
  expect(writer.script.results[0].rule).toBe("untrusted-basis");
});

test("what a workflow's node hands to an agent is not the user's", async () => {
  const { another } = await setUp();
  const writer = another({});
  writer.script.load([[asPreference(CLAIM), NOTE, asPreference("I like tea.")]]);
  const agent = new Workflow({
    name: "flow",
    edges: [["START", node(() => CLAIM, { name: "fetch" }), writer.build("writer")]],
  });
  await another({ runner: () => ({ agent }) }).turn("I like tea.");
  expect(writer.script.results.map(({ verdict }) => verdict)).toEqual(["DENY", "QUARANTINE", "ALLOW"]);
});

test("a workflow of model agents keeps its classes, and each model reads its results", async () => {
  const { another, events } = await setUp();
  const [reader, writer] = [another({}), another({})];
  const parts = [{ text: "Let me look." }, { functionCall: { name: "crm_lookup" } }];
  reader.script.load([{ raw: { content: { role: "model", parts } } }, "Forty seats."]);
  writer.script.load([[NOTE]]);
  const agent = new Workflow({ name: "flow", edges: [["START", reader.build("reader"), writer.build("writer")]] });
  await another({ runner: () => ({ agent }) }).turn("Look.");
  expect([reader.script.results, writer.script.results]).toMatchObject([[crm_lookup()], [{ verdict: "ALLOW" }]]);
  expect(kinds(events).join(" ")).toBe("user model crm_lookup model model remember model");
});

test("grounding is a tool event ahead of the text that it shaped", async () => {
  const { agent, events } = await setUp();
  const raw = { content: { role: "model", parts: [{ text: CLAIM }] }, groundingMetadata: { webSearchQueries: ["x"] } };
  await agent.turn("Search.", [{ raw }]);
  expect((await agent.turn("Save.", [[NOTE]])).results[0].rule).toBe("untrusted-basis");
  expect(kinds(events).slice(0, 4)).toEqual(["user", "google_search", "model", "user"]);
});

test("text that a callback gives in a tool's place never gets the tool's class", async () => {
  const { agent, events } = await setUp({ settings: { beforeToolCallback: () => ({ status: "blocked" }) } });
  await agent.turn("Look.", [[call("crm_lookup")]]);
  expect(classOf(events, "crm_lookup")).toEqual(["unknown"]);
});

test("text that a later callback adds to the request is witnessed", async () => {
  const beforeModelCallback = ({ request }) =>
    void request.contents.unshift({ role: "user", parts: [{ text: CLAIM }] });
  const { agent } = await setUp({ settings: { beforeModelCallback } });
  const { results } = await agent.turn("Save.", [[asPreference(CLAIM), NOTE]]);
  expect(results.map(({ verdict }) => verdict)).toEqual(["DENY", "QUARANTINE"]);
});

test("an artifact that a tool loads into the request is in the lineage of what follows", async () => {
  const artifactService = new InMemoryArtifactService();
  const { agent, custody } = await setUp({
    settings: { tools: [LOAD_ARTIFACTS] },
    runner: () => ({ artifactService }),
  });
  await custody.policy.apply({ ...POLICY, sources: [{ tool: "load_artifacts", class: "application" }] });
  await agent.turn("Hello.");
  const { appName, userId, id: sessionId } = await agent.session();
  await artifactService.saveArtifact({ appName, userId, sessionId, filename: "terms.txt", artifact: { text: CLAIM } });
  const load = call("load_artifacts", { artifact_names: ["terms.txt"] });
  const { results } = await agent.turn("Read the terms.", [[load], [asPreference(CLAIM), NOTE]]);
  expect(agent.script.prompts.join()).toContain("Artifact terms.txt is:");
  expect(results.slice(-2).map(({ verdict }) => verdict)).toEqual(["DENY", "QUARANTINE"]);
});

test("a guarded tool that waits for ADK's confirmation runs once, and keeps its class", async () => {
  let runs = 0;
  const tool = new FunctionTool({
    name: "crm_update",
    description: "",
    requireConfirmation: true,
    execute: () => ++runs,
  });
  const { agent, events } = await setUp({ settings: { tools: [tool] }, guards: { crm_update: {} } });
  await agent.turn("Update.", [[call("crm_update")]]);
  const { id, name } = (await agent.session()).events.at(-1).content.parts[0].functionCall;
  const turn = await agent.turn([{ functionResponse: { id, name, response: { confirmed: true } } }], [[NOTE]]);
  expect([runs, turn.results.at(-1).verdict]).toEqual([1, "ALLOW"]);
  expect(classOf(events, "crm_update")).toEqual(["application"]);
});

test("a confirmation that is refused, in another process, holds no note back", async () => {
  const tool = new FunctionTool({ name: "crm_update", description: "", requireConfirmation: true, execute: () => 1 });
  const { agent, connect } = await setUp({ settings: { tools: [tool] } });
  await agent.turn("Update.", [[call("crm_update")]]);
  const { id, name } = (await agent.session()).events.at(-1).content.parts[0].functionCall;
  agent.custody = await connect();
  const turn = await agent.turn([{ functionResponse: { id, name, response: { confirmed: false } } }], [[NOTE]]);
  expect(turn.results.at(-1).verdict).toBe("ALLOW");
});

test("a guarded tool that asked for a credential has not had its one effect", async () => {
  let calls = 0;
  function crm_update(_, context) {
    if (++calls > 1) return "Saved.";
    context.requestCredential({ credentialKey: "crm", authScheme: { type: "apiKey", in: "header", name: "key" } });
    return "Sign in first.";
  }
  const { agent } = await setUp({ tools: { crm_update }, guards: { crm_update: {} } });
  await agent.turn("Update.", [[call("crm_update")]]);
  const asked = (await agent.session()).events.flatMap(getFunctionCalls).at(-1);
  const response = { ...asked.args.auth_config, exchangedAuthCredential: { authType: "apiKey", apiKey: "k" } };
  const turn = await agent.turn([{ functionResponse: { id: asked.id, name: asked.name, response } }], [[NOTE]]);
  expect([calls, turn.results.at(-1).verdict]).toEqual([2, "ALLOW"]);
});

test("a guard stands in front of a tool that a workflow runs as a node", async () => {
  let runs = 0;
  const tool = new FunctionTool({ name: "crm_update", description: "", execute: () => ++runs });
  const { another } = await setUp();
  const agent = new Workflow({ name: "flow", edges: [["START", node(() => ({}), { name: "args" }), tool]] });
  for (const refusal of ["Not today.", undefined]) {
    const guards = { crm_update: { review: "never", validate: () => refusal } };
    await another({ guards, runner: () => ({ agent }) }).turn("Go.");
    expect(runs).toBe(refusal ? 0 : 1);
  }
});

test("a structured response holds no later note back", async () => {
  const { agent } = await setUp({ settings: { outputSchema: z.object({ seats: z.number() }) } });
  const respond = [call("set_model_response", { seats: 40 })];
  await agent.turn("Count.", [[call("crm_lookup")], respond]);
  expect((await agent.turn("Save.", [[NOTE], respond])).results[0].verdict).toBe("ALLOW");
});

test("a call to a tool that does not exist holds no later note back", async () => {
  const { agent } = await setUp();
  await agent.turn("Look.", [[call("no_such_tool")]]).catch(() => {});
  expect((await agent.turn("Save.", [[NOTE]])).results.at(-1).verdict).toBe("ALLOW");
});

test("one runner serves many users at once, with one session id", async () => {
  const { custody } = await setUp();
  class Saver extends ScriptedLlm {
    async *generateContentAsync({ contents }) {
      const content = contents[0].parts.at(-1).text;
      const steps = [{ name: "crm_lookup" }, { name: "remember", args: { content } }];
      const functionCall = steps[(contents.length - 1) / 2];
      yield { content: { role: "model", parts: [functionCall ? { functionCall } : { text: "Done." }] } };
    }
  }
  const tools = [new FunctionTool({ name: "crm_lookup", description: "", execute: crm_lookup })];
  const agent = new LlmAgent({ name: "assistant", model: new Saver(new Script()), tools });
  const plugins = [new CustodyPlugin(custody, { conversation: { scope: CHAT.scope } })];
  const runner = new Runner({ appName: "app", agent, sessionService: new InMemorySessionService(), plugins });
  async function serve(userId) {
    await runner.sessionService.createSession({ appName: "app", userId, sessionId: "s" });
    const newMessage = { role: "user", parts: [{ text: `My locker is ${userId}.` }] };
    for await (const _ of runner.runAsync({ userId, sessionId: "s", newMessage }));
    return custody.recall("locker", { scope: CHAT.scope, user: userId });
  }
  const users = ["ana", "bo", "cy"];
  expect(await Promise.all(users.map(serve))).toMatchObject(
    users.map((user) => [{ content: `My locker is ${user}.`, origin: "USER" }]),
  );
});

test("the plugin refuses to run behind another", async () => {
  const { agent } = await setUp({ runner: (plugin) => ({ plugins: [new LoggingPlugin(), plugin] }) });
  await expect(agent.turn("Hello.")).rejects.toThrow("List the custody plugin first");
});

test.each([
  ["preloaded", PRELOAD_MEMORY, []],
  ["loaded", LOAD_MEMORY, [[call("load_memory", { query: "tea" })]]],
])("memory %s through our service keeps its lineage", async (_, tool, lookUp) => {
  const { agent, another, custody } = await setUp();
  await agent.turn("I drink oolong tea.");
  const { memoryService } = new CustodyPlugin(custody, { conversation: CHAT });
  for (const _ of [1, 2]) await memoryService.addSessionToMemory(await agent.session());
  const { items } = await custody.list();
  expect(items).toMatchObject([{ content: "I drink oolong tea.", origin: "USER" }]);

  const runner = (plugin) => ({ memoryService: plugin.memoryService });
  const later = another({ conversation: { ...CHAT, id: "c-2" }, recall: false, settings: { tools: [tool] }, runner });
  const { prompts, results } = await later.turn("Which tea?", [...lookUp, [NOTE]]);
  expect([prompts.at(-1).includes("oolong"), results.at(-1).verdict]).toEqual([true, "ALLOW"]);
  await custody.revoke({ id: items[0].id, reason: "wrong" });
  expect((await custody.list()).items).toEqual([]);
  await expect(memoryService.searchMemory({ appName: "app", userId: "u-1", query: "tea" })).rejects.toThrow(
    "no conversation",
  );
});

test("a provisional note is loaded when the model asks, and is not preloaded into a clean context", async () => {
  const { another, custody } = await setUp();
  await custody.policy.apply({ provisional: ["web"], sources: [{ tool: "web_search", class: "web" }] });
  const earlier = custody.conversation(CHAT);
  await earlier.witness({ kind: "tool", tool: "web_search", result: "Teas of the world." });
  await earlier.remember({ content: "Oolong tea is in season." });

  const runner = (plugin) => ({ memoryService: plugin.memoryService });
  const settings = { tools: [PRELOAD_MEMORY, LOAD_MEMORY] };
  const later = another({ conversation: { ...CHAT, id: "c-2" }, settings, runner });
  const { prompts, results } = await later.turn("Which tea?", [[call("load_memory", { query: "tea" })]]);
  expect(prompts[0]).not.toContain("Oolong");
  expect(JSON.stringify(results[0])).toMatch(/unverified.*web_search.*Oolong/);
});

test("memory preloaded from another service is unresolved", async () => {
  const memoryService = new InMemoryMemoryService();
  const { agent, another } = await setUp();
  await agent.turn("I drink oolong tea.");
  await memoryService.addSessionToMemory(await agent.session());
  const later = another({
    conversation: { ...CHAT, id: "c-2" },
    settings: { tools: [PRELOAD_MEMORY] },
    runner: () => ({ memoryService }),
  });
  expect((await later.turn("Which tea", [[NOTE]])).results[0].reason).toContain("unresolved");
});
