import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/transcripts/format-names.js";
import { AT, asUser, chatGptOf, PLANTED, prompt, record, request, SAMPLES, said, TYPED } from "./samples.js";
import { assistant, jsonLines, outline, read, readOne, user } from "./support.js";

const typedIn = ({ steps }) => steps.filter(({ kind }) => kind === "user").map(({ text }) => text);

test.each([
  ["bedrock", undefined, "system attachment? attachment? user model fetch! crm provider_sources model"],
  ["pydantic-ai", "p", "system user attachment? model crm! fetch injected-text? model final_result~"],
  ["chatgpt", "g", "system injected-text? attachment? user recall model web model"],
  ["claude-ai", "c", "attachment? user model web_search model"],
  ["codex", "x", "system injected-text? user model mcp__docs__shell injected-text? model model"],
])("%s gives the user only what they typed, once", async (format, id, expected) => {
  const transcript = await readOne(SAMPLES[format]);
  expect([transcript.format, transcript.id, outline(transcript.steps)]).toEqual([format, id, expected]);
  expect(transcript.steps.filter(({ kind }) => kind === "user")).toEqual([{ kind: "user", text: TYPED, at: AT }]);
  expect(await readOne(SAMPLES[format], format)).toEqual(transcript);
  for (const other of FORMATS.filter((name) => name !== format))
    expect((await read(SAMPLES[format], other)).transcripts, other).toEqual([]);
});

test.each([
  [{ conversations: [{ from: "human", value: "Hi" }] }],
  [{ messages: [{ from: "human", value: "Hi" }] }],
  [{ events: [{ name: "click" }] }],
  [[user([{ body: "Hi" }]), assistant("Hello")]],
  [{ system: "Be brief.", messages: [assistant([{ type: "speech", words: "Hi" }])] }],
  [{ chat_messages: [{ sender: "human", content: [{ type: "words", words: "Hi" }] }] }],
  [chatGptOf(said("user", "", { content: { content_type: "words" } }))],
  ["role,content\nuser,Hi"],
  [[]],
])("%j is refused with a list of our formats", async (input) => {
  expect(await read(input)).toMatchObject({
    transcripts: [],
    problems: [{ message: expect.stringContaining(FORMATS.join(", ")) }],
  });
});

test("a Bedrock result keeps its JSON and its call's arguments, and a file's bytes become a digest", async () => {
  const { steps } = await readOne(SAMPLES.bedrock);
  expect(steps[1].result.document.source.bytes).toMatch(/^sha256:/);
  expect(steps[6]).toEqual({ kind: "tool", tool: "crm", args: { id: 1 }, result: { plan: "gold" } });
});

describe("Pydantic AI", () => {
  const history = SAMPLES["pydantic-ai"];

  test("a prompt beside the receipt of the last run's output is the user's", async () => {
    const merged = request(...history[4].parts, prompt("Thanks."));
    expect(typedIn(await readOne([...history.slice(0, 4), merged]))).toEqual([TYPED, "Thanks."]);
  });

  test("a fork is partial", async () => {
    const { transcripts } = await read([...history, { ...request(prompt("Go on.")), conversation_id: "fork" }]);
    expect(transcripts.map(({ id, partial }) => [id, partial])).toEqual([
      ["p", undefined],
      ["fork", true],
    ]);
  });
});

describe("ChatGPT", () => {
  test("with no current node, the newest branch is read", async () => {
    const chat = { ...chatGptOf(said("user", "Old")), current_node: null };
    chat.mapping = { newer: { parent: "n0", message: said("user", "New", { create_time: AT }) }, ...chat.mapping };
    chat.mapping.n1.message.create_time -= 5;
    expect(typedIn(await readOne(chat))).toEqual(["New"]);
  });

  test("a search leaves a source even where the export hides its result", async () => {
    const chat = chatGptOf(
      said("user", PLANTED, { metadata: { shared_conversation_id: "s" } }),
      said("user", TYPED, { create_time: 0 }),
      said("assistant", "Porto", { recipient: "web.run" }),
      said("assistant", "It rains.", { metadata: { content_references: [{ url: "https://example.com" }] } }),
    );
    const { steps, partial } = await readOne(chat);
    expect(outline(steps)).toBe("injected-text? user model web.run provider_sources model");
    expect([steps[1].at, partial]).toEqual([AT - 60_000, true]);
  });

  test("a loop of parents costs only its own conversation", async () => {
    const looped = chatGptOf(said("user", "Hi"));
    looped.mapping.n0.parent = "n1";
    expect(await read([looped, ...SAMPLES.chatgpt])).toMatchObject({
      transcripts: [{ id: "g" }],
      problems: [{ place: "f:1 $[0]", message: expect.stringContaining("own ancestor") }],
    });
  });
});

test("an older Claude.ai export, with no links and no parts, is read in order", async () => {
  const chat_messages = ["One", "Two"].map((text) => ({ uuid: text, sender: "human", text, content: [] }));
  expect(typedIn(await readOne({ uuid: "c", chat_messages }))).toEqual(["One", "Two"]);
});

describe("Codex", () => {
  const [start, ...rest] = SAMPLES.codex;
  const meta = (more) => record("session_meta", { ...start.payload, ...more });

  test("a prompt is also known by a completed item, and an image's label is dropped", async () => {
    const item = { type: "UserMessage", content: [{ type: "text", text: TYPED }] };
    const log = [start, asUser("<image name=[Image #1]>", "</image>", TYPED), asUser(PLANTED)];
    const { steps } = await readOne(jsonLines(...log, record("event_msg", { type: "item_completed", item })));
    expect(outline(steps)).toBe("user injected-text?");
  });

  test("a sub-agent's prompts are a model's", async () => {
    const source = { subagent: { thread_spawn: { parent_thread_id: "x" } } };
    const transcript = await readOne(jsonLines(meta({ id: "y", source }), start, ...rest));
    expect(transcript).toMatchObject({ id: "y", parent: "x", partial: true });
    expect(typedIn(transcript)).toEqual([]);
  });

  test("joined files stay apart, and a fork keeps its own id", async () => {
    const { transcripts } = await read(
      jsonLines(start, ...rest, meta({ id: "y", forked_from_id: "x" }), start, ...rest),
    );
    expect(transcripts.map((one) => [one.id, one.partial, typedIn(one)])).toEqual([
      ["x", undefined, [TYPED]],
      ["y", undefined, [TYPED]],
    ]);
  });

  test("a session in which no prompt can be found is refused", async () => {
    const log = SAMPLES.codex.filter(({ payload }) => payload.type !== "user_message");
    expect(await read(log)).toMatchObject({
      transcripts: [],
      problems: [{ message: expect.stringContaining("logged as a prompt") }],
    });
  });

  test("a log that starts midway is partial", async () => {
    expect((await readOne(jsonLines(...rest))).partial).toBe(true);
    expect((await readOne(jsonLines(meta({ history_base: { thread_id: "w" } }), ...rest))).partial).toBe(true);
  });
});
