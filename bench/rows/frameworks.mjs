// The time that an adapter adds to one step of a running agent: a model call, and the tool call that it makes.
import { median, takeTurns, timeRow } from "../timing.mjs";

const STEPS = 4;
const ROUNDS = 41;
const CONVERSATION = { scope: "acme/sales", user: "u-1" };
const POLICY = { sources: [{ tool: "lookup", class: "application" }] };
const SCHEMA = { type: "object", properties: {} };

const sentence = (i) => `Message ${i}: ${"the renewal for Globex covers forty seats and priority support. ".repeat(6)}`;
const lookup = () => sentence("result");

// Each runs one turn after `history`. At each model call, `next` gives the id of a call to make, or nothing.

async function aiSdk() {
  const [ai, { withCustody }] = await Promise.all([import("ai"), import("agent-custody/ai-sdk")]);
  const tools = { lookup: ai.tool({ inputSchema: ai.jsonSchema(SCHEMA), execute: lookup }) };
  return async (custody, id, history, next, documents) => {
    async function doGenerate() {
      const toolCallId = next();
      const part = toolCallId
        ? { type: "tool-call", toolCallId, toolName: "lookup", input: "{}" }
        : { type: "text", text: "Done." };
      const finishReason = { unified: toolCallId ? "tool-calls" : "stop" };
      return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
    }
    const model = { specificationVersion: "v4", provider: "bench", modelId: "scripted", supportedUrls: {}, doGenerate };
    const settings = { model, tools, messages: history, stopWhen: ai.stepCountIs(STEPS + 2) };
    await ai.generateText(
      custody ? withCustody(custody, { conversation: { ...CONVERSATION, id }, documents }, settings) : settings,
    );
  };
}

async function adk() {
  process.env.METADATA_SERVER_DETECTION ??= "none";
  const [kit, { CustodyPlugin }] = await Promise.all([import("@google/adk"), import("agent-custody/adk")]);
  kit.setLogger(null);
  const tools = [new kit.FunctionTool({ name: "lookup", description: "Look up.", execute: lookup })];
  return async (custody, sessionId, history, next, documents) => {
    const model = new (class extends kit.BaseLlm {
      async *generateContentAsync() {
        yield {
          content: { role: "model", parts: [next() ? { functionCall: { name: "lookup" } } : { text: "Done." }] },
        };
      }
    })({ model: "scripted" });
    const sessionService = new kit.InMemorySessionService();
    const where = { appName: "bench", userId: "u-1", sessionId };
    const session = await sessionService.createSession(where);
    const contents = history.map(({ role, content }) => ({
      role: role === "user" ? role : "model",
      parts: [{ text: content }],
    }));
    const newMessage = contents.pop();
    for (const content of contents) {
      const event = kit.createEvent({ author: content.role === "user" ? "user" : "agent", content });
      await sessionService.appendEvent({ session, event });
    }
    const agent = new kit.LlmAgent({ name: "agent", model, tools });
    const plugins = custody ? [new CustodyPlugin(custody, { conversation: CONVERSATION, documents })] : [];
    const runner = new kit.Runner({ appName: "bench", agent, sessionService, plugins });
    for await (const event of runner.runAsync({ ...where, newMessage })) {
      if (event.errorMessage) throw new Error(event.errorMessage);
    }
  };
}

async function langChain() {
  const [chain, { custodyMiddleware }] = await Promise.all([import("langchain"), import("agent-custody/langchain")]);
  const tools = [chain.tool(lookup, { name: "lookup", description: "Look up.", schema: SCHEMA })];
  return async (custody, thread_id, messages, next, documents) => {
    const model = chain.fakeModel();
    const reply = () => {
      const id = next();
      return new chain.AIMessage(id ? { content: "", tool_calls: [{ id, name: "lookup", args: {} }] } : "Done.");
    };
    for (let step = 0; step < STEPS + 2; step++) model.respond(reply);
    const middleware = custody ? [custodyMiddleware(custody, { conversation: CONVERSATION, documents })] : [];
    await chain.createAgent({ model, tools, middleware }).invoke({ messages }, { configurable: { thread_id } });
  };
}

/** The times between model calls. The first step, which witnesses the whole history once, is left out. */
async function stepTimes(turn, custody, id, length, { message, documents }) {
  const history = Array.from({ length: length + 1 }, (_, i) => ({
    role: i % 2 ? "assistant" : "user",
    content: (i === length && message) || sentence(i),
  }));
  const times = [];
  const next = () => (times.push(performance.now()) <= STEPS + 1 ? `call-${times.length}` : undefined);
  await turn(custody, id, history, next, documents);
  if (times.length !== STEPS + 2) throw new Error(`The agent made ${times.length} model calls.`);
  return times.slice(2).map((time, i) => time - times[i + 1]);
}

export const ADAPTERS = Object.entries({ "AI SDK": aiSdk, ADK: adk, LangChain: langChain });

/** The time that custody adds to a step after this many messages. `pasted` is a last `message` with its `documents`. */
export const addedTime =
  (turn, custody, name, length, pasted = {}) =>
  async (round) => {
    const id = `${name}-${length}-${round}`;
    const bare = median(await stepTimes(turn, undefined, id, length, pasted));
    return median(await stepTimes(turn, custody, id, length, pasted)) - bare;
  };

export async function* rows(shop) {
  const custody = await shop.open({ store: shop.path("store"), policy: POLICY });
  for (const [adapter, load] of ADAPTERS) {
    const turn = await load();
    const times = await takeTurns(ROUNDS, ...[200, 10].map((length) => addedTime(turn, custody, adapter, length)));
    yield timeRow(`added to one ${adapter} step, 200 messages of history`, "itself with 10", times, 2);
  }
}
