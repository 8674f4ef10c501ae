import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/transcripts/format-names.js";
import { readMemoryExport } from "../../src/transcripts/memory-exports.js";
import { readTranscripts } from "../../src/transcripts/read.js";
import { SAMPLES } from "./samples.js";
import { assistant, calls, jsonLines, outline, read, readOne, result, streamOf, user } from "./support.js";

const messages = [user("Hé 你好"), assistant("Hello")];
const chat = { messages };
const pretty = (value) => JSON.stringify(value, null, 2);

describe("layouts", () => {
  test.each([
    ["a list", messages, 1],
    ["an object", pretty(chat), 1],
    ["a list of both", pretty([chat, messages]), 2],
    ["JSON Lines of both", jsonLines(chat, messages), 2],
    ["JSON Lines of messages", jsonLines(...messages), 1],
    ["a list with one item a line", `[\n${JSON.stringify(chat)},\n${JSON.stringify(chat)}\n]`, 2],
    ["indented documents in a row", `${pretty(chat)}\n${pretty(chat)}`, 2],
    ["a BOM, CRLF and blank lines", `\ufeff${JSON.stringify(chat)}\r\n\r\n${JSON.stringify(chat)}\r\n`, 2],
  ])("%s, a byte at a time", async (_, input, count) => {
    const bytes = Buffer.from(typeof input === "string" ? input : JSON.stringify(input));
    const { transcripts, problems } = await read(Readable.from([...bytes].map((byte) => Buffer.of(byte))));
    expect(problems).toEqual([]);
    const steps = [
      { kind: "user", text: "Hé 你好" },
      { kind: "model", text: "Hello" },
    ];
    expect(transcripts.map((one) => [one.id, one.steps])).toEqual(Array(count).fill([undefined, steps]));
  });

  test("JSON Lines are yielded before the input ends", async () => {
    async function* input() {
      yield Buffer.from(`${JSON.stringify(chat)}\n`);
      throw new Error("read too far");
    }
    expect((await readTranscripts(input(), { name: "f" }).next()).value).toHaveProperty("transcript");
  });

  test("numeric ids are kept, and rows of different conversations stay apart", async () => {
    expect(await readOne({ id: 0, user_id: 42, messages })).toMatchObject({ id: "0", user: "42" });
    const row = (id) => user("Hi", { conversation_id: id, user_id: `u${id}` });
    const { transcripts } = await read(jsonLines(row(1), row(2), row(1)));
    expect(transcripts.map(({ id, user, steps }) => [id, user, steps.length])).toEqual([
      ["1", "u1", 2],
      ["2", "u2", 1],
    ]);
  });

  test.each(["2026-08-14T11:30:00+02:00", "2026/08/14 09:30", 1786699800, 1786699800000, "1786699800"])(
    "the time %j",
    async (timestamp) => {
      expect((await readOne([user("Hi", { timestamp })])).steps[0].at).toBe(Date.UTC(2026, 7, 14, 9, 30));
    },
  );
});

test.each([
  '// By hand\n[\n  {"role": "user", "content": "a // b",}, /* more to come */\n]',
  '// By hand\n{"messages": [{"role": "user", "content": "a // b"},]}\n// The end',
])("comments and trailing commas are read: %j", async (text) => {
  expect((await readOne(text)).steps).toEqual([{ kind: "user", text: "a // b" }]);
});

describe("bad input", () => {
  test.each([
    ["", "f", /no messages/],
    ['{\n "messages": [\n  {"role" "user"}\n ]\n}', "f:3", /not valid JSON/],
    [Buffer.from(pretty(chat), "utf16le"), /^f:\d/, /UTF-8/],
    [{ messages: "Hi" }, "f:1", /"messages".*list/],
    [{ turns: [] }, "f:1", /no "messages"/],
    [[user("Hi"), { role: "bot\u001b", content: "x" }], "f:1 $[1]", /role is "bot\\u001b"/],
    [[{ role: "user", text: "Hi" }], "f:1 $[0]", /no "content"/],
    [{ messages: [user("Hi", { timestamp: "01/02/2026" })] }, "f:1 $.messages[0]", /01\/02\/2026.*year first/],
    [[user("Hi", { timestamp: "3d" })], "f:1 $[0]", /year first/],
    ['{"user":12345678901234567890,"messages":[]}', "f:1", /as a string/],
    [[user("a", { user_id: 1 }), user("b", { user_id: 2 })], "f:1", /several users/],
    ["[".repeat(100_000) + "]".repeat(100_000), "f", /nested/],
    [[user("x".repeat(8_000_001))], "f $[0]", /over 8000000/],
    [{ span_id: "a", attributes: {} }, "f", /content capture/],
  ])("case %# is one problem, with its place", async (input, place, message) => {
    expect(await read(input)).toEqual({
      transcripts: [],
      problems: [
        {
          place: typeof place === "string" ? place : expect.stringMatching(place),
          message: expect.stringMatching(message),
        },
      ],
    });
  });

  test.each([0, 1, 2])("a broken line %i costs only its own conversation", async (index) => {
    const lines = Array(2).fill(JSON.stringify(chat)).toSpliced(index, 0, '{"messages": [sk-secret');
    const { transcripts, problems } = await read(lines.join("\n"));
    expect(transcripts).toHaveLength(2);
    expect(problems).toEqual([{ place: `f:${index + 1}`, message: expect.not.stringContaining("secret") }]);
  });

  test("a broken line among single messages holds back their conversation", async () => {
    const { transcripts, problems } = await read(
      `${jsonLines(user("Go"))}\n{"role":"tool",\n${jsonLines(assistant("Done"))}`,
    );
    expect(transcripts).toEqual([]);
    expect(problems.map(({ place }) => place)).toEqual(["f:2", "f"]);
  });

  test("a line past the limit is skipped, and the next is read", async () => {
    const line = Buffer.from(`\n${JSON.stringify(chat)}\n`);
    const { transcripts, problems } = await read(
      Readable.from([line, ...Array(257).fill(Buffer.alloc(2 ** 20, "x")), line]),
    );
    expect(transcripts).toHaveLength(2);
    expect(problems).toEqual([{ place: "f:3", message: expect.stringContaining("128 MiB") }]);
  });

  test("the wrong format never loses a call in silence", async () => {
    const { problems } = await read([user("Go"), calls(["1", "web"]), result("1", "x")], "anthropic");
    expect(problems[0].message).toMatch(/openai-chat, not anthropic/);
  });

  test("a memory export reports a bad record, and that it is one page", async () => {
    const page = { count: 50, next: "page-2", results: [{ memory: "Tea", userId: 7 }, { memory: 3 }] };
    expect(await readMemoryExport(streamOf(page), { name: "f" })).toMatchObject({
      records: [{ text: "Tea", user: "7" }],
      page: { total: 50 },
      problems: [{ place: "f:1 $.results[1]" }],
    });
  });
});

describe("fuzzing", () => {
  const span = (id, attributes) => ({
    trace_id: "t",
    span_id: id,
    parent_span_id: "a",
    start_time: 1786699800,
    attributes,
  });
  const otelCall = { role: "assistant", parts: [{ type: "tool_call", id: "1", name: "f" }] };
  const record = (uuid, message, more = {}) => ({
    type: message.role,
    uuid,
    parentUuid: null,
    sessionId: "s",
    message,
    ...more,
  });
  const toolUse = assistant([{ type: "tool_use", id: "1", name: "Task", input: { prompt: "Go" } }]);
  const toolResult = user([{ type: "tool_result", tool_use_id: "1", content: "ok" }]);
  const SEEDS = [
    ...Object.values(SAMPLES),
    {
      id: "c",
      user: "u",
      messages: [user("Go", { timestamp: 1786699800 }), calls(["1", "remember", { content: "x" }]), result("1", "ok")],
    },
    { system: "Be brief.", messages: [toolUse, toolResult] },
    {
      input: [
        { type: "function_call", call_id: "1", name: "f", arguments: "{}" },
        { type: "web_search_call", id: "2" },
      ],
    },
    {
      events: [
        {
          author: "a",
          content: {
            role: "model",
            parts: [{ functionCall: { name: "f" } }, { functionResponse: { name: "f", response: {} } }],
          },
        },
      ],
    },
    [
      { type: "ai", content: "", tool_calls: [{ id: "1", name: "f" }] },
      { type: "tool", content: "ok", tool_call_id: "1" },
    ],
    [{ role: "assistant", parts: [{ type: "tool-f", toolCallId: "1", state: "output-available", output: 1 }] }],
    [
      span("a", { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "f" }),
      span("b", { "gen_ai.input.messages": [otelCall] }),
    ],
    [
      record("a", toolUse),
      record("b", user("Go"), { isSidechain: true }),
      record("c", toolResult, { toolUseResult: { agentId: "x" } }),
    ],
    { results: [{ memory: "Tea", user_id: "u", created_at: "2026-01-01" }] },
    { type: "entity", name: "Ann", entityType: "person", observations: ["Likes tea"] },
  ];
  const slots = (value) =>
    typeof value === "object" && value !== null
      ? Object.keys(value).flatMap((key) => [[value, key], ...slots(value[key])])
      : [];

  async function expectAnAnswer(input, format?) {
    const { transcripts, problems } = await read(input, format);
    expect(transcripts.length + problems.length).toBeGreaterThan(0);
    const exported = await readMemoryExport(streamOf(input), { name: "f" });
    for (const { message } of [...problems, ...exported.problems]) expect(message).toMatch(/^\P{Cc}+$/u);
  }

  test("any field may hold anything", async () => {
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(undefined, "", "\u001b", "constructor", { toString: 1 }, [null]),
    );
    const format = fc.option(fc.constantFrom(...FORMATS), { nil: undefined, freq: 2 });
    const property = fc.asyncProperty(
      fc.constantFrom(...SEEDS),
      fc.nat(),
      junk,
      format,
      async (seed, pick, value, format) => {
        const copy = structuredClone(seed);
        const all = slots(copy);
        const [holder, key] = all[pick % all.length];
        holder[key] = value;
        await expectAnAnswer(copy, format);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 5000 });
  });

  test("any bytes may be damaged", async () => {
    const property = fc.asyncProperty(
      fc.constantFrom(...SEEDS),
      fc.nat(),
      fc.uint8Array({ maxLength: 4 }),
      async (seed, pick, noise) => {
        const bytes = Buffer.from(pretty(seed));
        const at = pick % bytes.length;
        await expectAnAnswer(Buffer.concat([bytes.subarray(0, at), noise, bytes.subarray(at + 2)]));
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 1000 });
  });

  test("a longer transcript only adds steps", async () => {
    const pool = [
      user("Go"),
      assistant("Ok"),
      calls(["1", "remember", { content: "x" }], ["2", "f"]),
      result("1", "a"),
      result("2", "b"),
    ];
    const property = fc.asyncProperty(fc.array(fc.constantFrom(...pool), { minLength: 2 }), async (all) => {
      const before = (await readOne(all.slice(0, -1))).steps;
      const after = (await readOne(all)).steps;
      expect(after.slice(0, before.length)).toEqual(before);
      expect(outline(after.slice(before.length))).not.toBe("");
    });
    await fc.assert(property, { seed: 7, numRuns: 200 });
  });
});
