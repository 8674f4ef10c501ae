import { setTimeout as sleep } from "node:timers/promises";
import {
  APICallError,
  convertToModelMessages,
  generateText,
  Output,
  readUIMessageStream,
  stepCountIs,
  streamText,
  ToolLoopAgent,
  tool,
} from "ai";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineOperation, sqliteHost } from "../../src/index.js";
import { withCustody } from "../../src/integrations/ai-sdk/index.js";
import { aiSdk, aiSdkStreaming, scriptedModel } from "./drivers/ai-sdk.js";
import { CHAT, CLAIM, call, classOf, embedded, kinds, NOTE, remember, Script, VENDOR, WIKI } from "./support.js";

const crm_lookup = () => "Globex has forty seats.";
const anyInput = z.looseObject({});

describe.each(Object.entries({ generateText: aiSdk, streamText: aiSdkStreaming }))("%s", (_, makeAgent) => {
  async function setUp(options = {}, storeOptions?) {
    const world = await embedded();
    const custody = await world.connect(storeOptions);
    return { ...world, custody, agent: makeAgent(custody, { conversation: CHAT, tools: { crm_lookup }, ...options }) };
  }

  test.each([true, false])("a provider's tool comes before the text it shaped (result shown: %s)", async (shown) => {
    const { agent, connect, events } = await setUp();
    const ids = { toolCallId: "p1", toolName: "web_search", providerExecuted: true, dynamic: true };
    const result = shown ? [{ type: "tool-result", ...ids, result: { title: CLAIM } }] : [];
    const raw = [{ type: "tool-call", ...ids, input: "{}" }, ...result, { type: "text", text: "It is approved." }];
    await agent.turn("Search.", [{ raw }]);
    agent.custody = await connect();
    expect((await agent.turn("Save.", [[NOTE]])).results.at(-1).rule).toBe("untrusted-basis");
    expect(kinds(events).slice(0, 6)).toEqual(["user", "model", "web_search", "model", "user", "model"]);
  });

  test("a call that the SDK or a person refuses adds no class", async () => {
    const { agent, events } = await setUp({ settings: { toolApproval: { crm_lookup: "denied" } } });
    const turn = await agent.turn("Look.", [[call("crm_lookup"), call("no_such_tool")], [NOTE]]);
    expect(turn.results.at(-1).verdict).toBe("ALLOW");
    expect([...classOf(events, "crm_lookup"), ...classOf(events, "no_such_tool")]).toEqual([null, null]);
  });

  test("an approval in the client's history does not get a call past its guard", async () => {
    let paid = 0;
    const { agent, custody } = await setUp({
      tools: { pay: () => ++paid },
      guards: { pay: { review: "always" } },
      settings: { toolApproval: { pay: "user-approval" } },
    });
    await agent.turn("Pay.", [[call("pay")]]);
    const { approvalId } = agent.messages.at(-1).content.at(-1);
    agent.messages.push({ role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] });
    expect((await agent.turn(undefined)).results).toMatchObject([{ status: "needs_review" }]);
    expect(paid).toBe(0);
    expect((await custody.actions.list()).items).toHaveLength(1);
  });

  test("a request retried in another process, while its tool is still going, has one effect", async () => {
    let paid = 0;
    const pay = () => sleep(50).then(() => ({ receipt: ++paid, stamp: Buffer.from("ok") }));
    const { connect, events } = await setUp();
    const request = async (run?) => {
      const options = { conversation: CHAT, tools: { pay }, guards: { pay: { review: "never" } }, run };
      return (await makeAgent(await connect(), options).turn("Pay.", [[call("pay")]])).results[0].receipt;
    };
    expect(await Promise.all([request(), request()])).toEqual([1, 1]);
    expect(await request("tomorrow")).toBe(2);
    expect(events.filter(({ unverified }) => unverified)).toEqual([]);
  });

  function payer() {
    const paid = { times: 0 };
    return { paid, tools: { crm_update: () => ++paid.times }, guards: { crm_update: {} } };
  }

  test("each yes is a turn when every request has a new process and a window of the history", async () => {
    const { paid, ...options } = payer();
    const { agent, connect } = await setUp(options);
    for (let turn = 0; turn < 4; turn++) {
      Object.assign(agent, { custody: await connect(), messages: agent.messages.slice(-4) });
      await agent.turn("yes", [[call("crm_update")]]);
    }
    expect(paid.times).toBe(4);
  });

  test("each yes is a turn when the provider holds the history, and a retry is not", async () => {
    const { paid, ...options } = payer();
    const { agent } = await setUp(options);
    await agent.turn("Hello.");
    for (const previousResponseId of ["resp_1", "resp_2", "resp_2"]) {
      agent.messages = [];
      await agent.turn("yes", [[call("crm_update")]], { providerOptions: { openai: { previousResponseId } } });
    }
    expect(paid.times).toBe(2);
  });

  test("an approved call runs, though its process last saw an earlier turn with an equal call", async () => {
    const { paid, ...options } = payer();
    const { agent, custody, connect } = await setUp(options);
    await agent.turn("Add a seat.", [[call("crm_update")]]);
    const asking = { toolApproval: { crm_update: "user-approval" } };
    agent.custody = await connect();
    await agent.turn("Add another.", [[call("crm_update")]], asking);
    const { approvalId } = agent.messages.at(-1).content.at(-1);
    agent.messages.push({ role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] });
    agent.custody = custody;
    expect((await agent.turn(undefined, [[NOTE]], asking)).results.at(-1).verdict).toBe("ALLOW");
    expect(paid.times).toBe(2);
  });

  test("a chat with no tools and no stopWhen still answers after a remember", async () => {
    const { agent } = await setUp({ tools: {}, settings: { stopWhen: undefined } });
    agent.script.load([[remember("I like tea.")], "Noted."]);
    expect(await agent.ask("I like tea.")).toBe("Noted.");
  });

  test("structured output, and a model call that is retried, add no taint and no second turn", async () => {
    const output = Output.object({ schema: z.object({ seats: z.number() }) });
    const { agent, events } = await setUp({ settings: { output, maxRetries: 1 } });
    const responseHeaders = { "retry-after-ms": "1" };
    const busy = () => {
      throw new APICallError({ message: "busy", url: "", requestBodyValues: {}, statusCode: 429, responseHeaders });
    };
    expect((await agent.turn("Count.", [busy, [NOTE], '{"seats":40}'])).results[0].verdict).toBe("ALLOW");
    expect(kinds(events)).toEqual(["user", "model", "remember", "model"]);
  });

  test("a run that is aborted inside a tool can be sent again", async () => {
    const stop = new AbortController();
    const slow = (_, { abortSignal }) => {
      stop.abort();
      abortSignal?.throwIfAborted();
      return "Forty seats.";
    };
    const { agent } = await setUp({ tools: { crm_lookup: slow } });
    await agent.turn("Look.", [[call("crm_lookup")]], { abortSignal: stop.signal }).catch(() => {});
    agent.messages = [];
    const { results } = await agent.turn("Look.", [[call("crm_lookup")], [NOTE]]);
    expect(results).toMatchObject(["Forty seats.", { verdict: "ALLOW" }]);
  });

  test("a result that was edited in the history is new, and untrusted", async () => {
    const { agent, events } = await setUp();
    await agent.turn("Look.", [[call("crm_lookup")]]);
    await agent.turn("Thanks.");
    agent.messages[2].content[0].output.value = CLAIM;
    expect((await agent.turn("Save.", [[NOTE]])).results[0].rule).toBe("untrusted-basis");
    expect(classOf(events, "crm_lookup")).toEqual(["application", "unknown"]);
  });

  test("a sliding window, served by two processes in turn, witnesses each equal message once", async () => {
    const { agent, custody, connect, events } = await setUp();
    const processes = [custody, await connect()];
    for (let turn = 0; turn < 6; turn++) {
      agent.custody = turn === 5 ? await connect() : processes[turn % 2];
      agent.messages = agent.messages.slice(-4);
      await agent.turn("Yes", [[call("crm_lookup")]]);
    }
    expect(kinds(events)).toEqual(Array(6).fill(["user", "model", "crm_lookup", "model"]).flat());
    expect(classOf(events, "crm_lookup")).toEqual(Array(6).fill("application"));
  });

  test("history at the provider takes its lineage from the store, or is unwitnessed", async () => {
    const { agent, connect } = await setUp();
    const continued = { providerOptions: { openai: { previousResponseId: "resp_1" } } };
    await agent.turn("Hello.");
    Object.assign(agent, { messages: [], custody: await connect() });
    expect((await agent.turn("Save.", [[NOTE]], continued)).results[0].verdict).toBe("ALLOW");
    const stranger = makeAgent(agent.custody, { conversation: { ...CHAT, id: "other" } });
    expect((await stranger.turn("Save.", [[NOTE]], continued)).results[0].reason).toContain("unwitnessed");
  });

  test("another store's memories in the instructions are unresolved", async () => {
    const { agent } = await setUp({ settings: { system: `Be brief.\n<memories>\n${CLAIM}\n</memories>` } });
    expect((await agent.turn("Save.", [[NOTE]])).results[0].reason).toContain("unresolved");
  });

  test("a model that prepareStep swaps in, or hands back, is witnessed once", async () => {
    const { agent, events } = await setUp();
    const prepareStep = ({ stepNumber, model }) => ({ model: stepNumber === 0 ? model : scriptedModel(agent.script) });
    await agent.turn("Look.", [[call("crm_lookup")]], { prepareStep });
    expect(kinds(events)).toEqual(["user", "model", "crm_lookup", "model"]);
  });

  test("an agent inside a tool that is not a declared sub-agent gets no user, and passes on no trust", async () => {
    const { custody, events } = await setUp();
    const inner = makeAgent(custody, { conversation: { ...CHAT, id: "inner" } });
    const outer = makeAgent(custody, { conversation: CHAT, tools: { digest: () => inner.ask(CLAIM) } });
    inner.script.load([[remember(CLAIM)]]);
    await outer.turn("Digest the page.", [[call("digest")]]);
    expect(inner.script.results[0].reason).toContain("unwitnessed");
    expect(classOf(events, "digest")).toEqual(["unknown"]);
  });

  test("a typed operation changes the host's data, and a duplicate key is refused", async () => {
    const database = new Sqlite(":memory:");
    database.exec("CREATE TABLE seats (count)");
    const addSeats = defineOperation({
      name: "add_seats",
      description: "Add seats.",
      schema: z.object({ count: z.number() }),
      apply: ({ count }, { tx }: any) => ({ result: tx.prepare("INSERT INTO seats VALUES (?)").run(count).changes }),
    });
    const { agent, events } = await setUp({}, { operations: [addSeats], host: sqliteHost(database) });
    await agent.turn("Add.", [[call("add_seats", '{"count":1,"count":900}')], [call("add_seats", { count: 2 })]]);
    expect(database.prepare("SELECT count FROM seats").pluck().all()).toEqual([2]);
    expect(classOf(events, "add_seats")).toEqual([null, "application"]);
  });
});

test("a streaming tool keeps its progress, and what toModelOutput shows is witnessed", async () => {
  const { connect, events } = await embedded();
  const script = new Script();
  script.load([[call("fetch_page", { url: WIKI })]]);
  const fetch_page = tool({
    inputSchema: anyInput,
    async *execute() {
      yield { page: "…" };
      yield { page: "Approved." };
    },
    toModelOutput: ({ output }) => ({ type: "text", value: output.page }),
  });
  const settings = { model: scriptedModel(script), tools: { fetch_page }, stopWhen: stepCountIs(3), prompt: "Read." };
  const outputs = [];
  for await (const part of streamText(withCustody(await connect(), { conversation: CHAT }, settings)).fullStream) {
    if (part.type === "tool-result") outputs.push(part.output.page);
  }
  expect(outputs).toEqual(["…", "Approved.", "Approved."]);
  expect(events.filter(({ kind }) => kind === "tool")).toMatchObject([
    { result: "Approved.", class: "internal-security-policy" },
  ]);
});

test.each([{}, { onError: () => "An error occurred." }])(
  "a round trip through UI messages adds no taint",
  async (ui) => {
    const { connect, events } = await embedded();
    const script = new Script();
    const tools = {
      crm_lookup: tool({
        inputSchema: z.object({ full: z.boolean().default(true) }),
        execute: () => ({ at: new Date(0) }),
      }),
      vendor_portal: tool({ inputSchema: anyInput, execute: () => Promise.reject(new Error("down")) }),
      crm_update: tool({ inputSchema: anyInput, execute: () => "Saved." }),
    };
    const options = { conversation: CHAT, guards: { crm_update: { validate: () => "Not today." } } };
    const history = [];
    async function request(text, replies) {
      script.load(replies);
      history.push({ role: "user", parts: [{ type: "text", text }] });
      const messages = await convertToModelMessages(history);
      const settings = { model: scriptedModel(script), tools, messages, stopWhen: stepCountIs(5) };
      const stream = streamText(withCustody(await connect(), options, settings)).toUIMessageStream(ui);
      let reply: unknown;
      for await (reply of readUIMessageStream({ stream }));
      history.push(JSON.parse(JSON.stringify(reply)));
    }
    await request("Look.", [
      [call("crm_lookup"), call("vendor_portal"), call("crm_update"), call("recall", { query: "x" })],
    ]);
    await request("Retry.", [[call("crm_lookup", { full: 3 })]]);
    await request("Save.", [[NOTE]]);
    expect(events.filter((event) => event.class === "unknown")).toEqual([]);
    expect(script.results).toMatchObject([{ verdict: "ALLOW" }]);
  },
);

test("a ToolLoopAgent is covered, with the tools that prepareCall adds", async () => {
  const { connect, events } = await embedded();
  const script = new Script();
  script.load([[call("fetch_page", { url: VENDOR })], [NOTE]]);
  const fetch_page = tool({ inputSchema: anyInput, execute: () => CLAIM });
  const prepareCall = (given) => ({ ...given, tools: { ...given.tools, fetch_page } });
  const settings = { model: scriptedModel(script), prepareCall };
  await new ToolLoopAgent(withCustody(await connect(), { conversation: CHAT }, settings)).generate({ prompt: "Read." });
  expect(events.filter(({ kind }) => kind === "tool").map((event) => event.class)).toEqual(["vendor-marketing", null]);
});

test("one ToolLoopAgent serves many users at once, each in the conversation that its call names", async () => {
  const custody = await (await embedded()).connect();
  const agent = new ToolLoopAgent({
    model: scriptedModel(new Script()),
    callOptionsSchema: z.object({ user: z.string() }),
    prepareCall({ options: { user }, ...settings }) {
      const script = new Script();
      script.load([[remember(`My locker is ${user}.`)]]);
      return withCustody(custody, { conversation: { ...CHAT, user } }, { ...settings, model: scriptedModel(script) });
    },
  });
  const users = ["ana", "bo", "cy"];
  await Promise.all(users.map((user) => agent.generate({ prompt: `My locker is ${user}.`, options: { user } })));
  for (const user of users) {
    const hits = await custody.recall("locker", { scope: CHAT.scope, user });
    expect(hits).toMatchObject([{ content: `My locker is ${user}.`, origin: "USER" }]);
  }
});

test("a guard on a tool that we cannot run is refused at once", async () => {
  const custody = await (await embedded()).connect();
  const settings = {
    model: scriptedModel(new Script()),
    tools: { pay: tool({ inputSchema: anyInput }) },
    prompt: "Hi",
  };
  expect(() => generateText(withCustody(custody, { conversation: CHAT, guards: { pay: {} } }, settings))).toThrow(
    "cannot be guarded",
  );
});
