// The transcripts are from tau-bench (Sierra, MIT), and the samples of each format from the projects that the
// SOURCES.md beside them names, with their licences.
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readMemoryExport } from "../../src/transcripts/memory-exports.js";
import { hasSharedData, sharedData } from "../support/needs.js";
import { outline, read, readOne } from "./support.js";

const times = (count, text) => Array(count).fill(text).join(" ");
const clicks = (count) => times(count, "model click");
const text = (path) => readFileSync(sharedData(path), "utf8");
const open = (path) => createReadStream(sharedData(path), { highWaterMark: 997 });
const COORDINATOR = "system user model ask_research_specialist model";

const EXPECTED = {
  "anthropic/parallel-tools.json": [`system user model ${times(4, "retrieve_entity_info")}`],
  "anthropic/thinking-and-tool.json": ["user model get_user_country"],
  "anthropic/server-web-fetch.json": ["user model web_fetch model user"],
  "anthropic/mcp-connector.json": ["user model ask_question model user"],
  "anthropic/tool-error.json": ["user model get_weather!"],
  "openai-responses/parallel-with-retry.json": ["user model model get_location get_location"],
  "openai-responses/reasoning-and-tool.json": ["system user model update_plan"],
  "openai-responses/hosted-web-search.json": ["system user model web_search model user"],
  "openai-responses/previous-response-id.json": ["partial: unknown-tool?"],
  "openai-responses/parallel-then-followup.json": ["user model model get_weather get_weather model user"],
  "google-adk/customer-service.session.json": [
    `${times(5, "user model")} user model modify_cart model access_cart_information model check_product_availability model ` +
      `${times(4, "user model")} user model access_cart_information model modify_cart model access_cart_information model`,
  ],
  "google-adk/shopping.session.json": [
    `user model search model user ${clicks(6)} model user model ${times(5, `user ${clicks(1)} model`)}`,
  ],
  "google-adk/multi-agent.session.json": [
    `user model transfer_to_other_agent ${times(5, "model")} transfer_to_other_agent`,
  ],
  "google-adk/tool-confirmation.json": [
    "user model model transfer_funds! model adk_request_confirmation~ transfer_funds model",
  ],
  "langchain/js-constructor.json": ["user model get_weather model"],
  "langchain/python-flat.json": ["user model Web-Search model"],
  "langchain/parallel-tools.json": ["user model get_track get_track_credits model"],
  "langchain/numeric-result.json": ["user model calculate"],
  "ai-sdk/model-messages-two-turns.json": ["system user model read researcher model user model read researcher"],
  "ai-sdk/model-messages-response.json": ["partial: model get_store_price get_store_price model apply_discount model"],
  "ai-sdk/ui-messages-approval.json": ["user model weather model"],
  "ai-sdk/ui-messages-multi-step.json": [
    "partial: model screenshot model screenshot screenshot model screenshot model",
  ],
  "ai-sdk/ui-messages-legacy.json": ["user model some-tool model some-tool model"],
  "otel-genai/pydantic-ai.spans.json": ["system user model get_weather model"],
  "otel-genai/span-attributes.json": ["user model get_weather model"],
  "otel-genai/google-adk.otlp.json": ["system user model get_weather model get_time model"],
  "otel-genai/openai-agents.spans.json": [
    "system user model",
    "system model model lookup_stock_price model",
    COORDINATOR,
    "system model model multiply_numbers model multiply_numbers model",
    `${COORDINATOR} ask_math_specialist model`,
  ],
  "claude-code/task-result.jsonl": ["partial: model Task model"],
  "claude-code/queue-and-thinking.jsonl": ["user model user model model model model Glob Read"],
  "claude-code/subagent-parent.jsonl": ["user model Task model"],
  "claude-code/agent-atest01.jsonl": ["partial: model model Bash model"],
  "claude-code/compaction.jsonl": ["user model model user model"],
};
const FOLDER_FORMATS = { "google-adk": "adk", "otel-genai": "otel" };

describe.runIf(hasSharedData())("public transcripts", () => {
  test("every file has an expectation", () => {
    const files = readdirSync(sharedData("formats"), { recursive: true, encoding: "utf8" });
    expect(files.filter((file) => /\.jsonl?$/.test(file)).sort()).toEqual(Object.keys(EXPECTED).sort());
  });

  test.each(Object.entries(EXPECTED))("%s", async (file, expected) => {
    const folder = file.split("/")[0];
    const format = FOLDER_FORMATS[folder] ?? folder;
    const found = await read(open(`formats/${file}`));
    expect(found.problems).toEqual([]);
    expect(found.transcripts.map((one) => `${one.partial ? "partial: " : ""}${outline(one.steps)}`)).toEqual(expected);
    for (const transcript of found.transcripts) expect(transcript).toMatchObject({ format, unknownBlocks: [] });
    expect(await read(open(`formats/${file}`), format)).toEqual(found);
  });

  test("an ADK session keeps its id, user, authors and times", async () => {
    const session = await readOne(open("formats/google-adk/customer-service.session.json"));
    expect(session).toMatchObject({ id: "f7e81523-cd34-4202-821e-a1f44d9cef94", user: "test_user" });
    expect(session.steps[0]).toEqual({ kind: "user", text: "hi", at: 1741218414968 });
    expect(session.steps[1].agent).toBe("cymbal_retail_agent");
  });

  test("a trace's sub-agents are linked both ways", async () => {
    const [, research, , math, whole] = (await read(open("formats/otel-genai/openai-agents.spans.json"))).transcripts;
    expect(research).toMatchObject({ parent: whole.id, agent: "research_specialist" });
    expect(math).toMatchObject({ parent: whole.id, agent: "math_specialist" });
    expect(whole.steps.flatMap((step) => step.subagent ?? [])).toEqual([research.id, math.id]);
  });

  test("a Claude Code sub-agent in its caller's log comes between the call and the result", async () => {
    const parent = text("formats/claude-code/subagent-parent.jsonl").trim().split("\n");
    const log = parent.toSpliced(2, 0, text("formats/claude-code/agent-atest01.jsonl")).join("\n");
    const { transcripts } = await read(log);
    expect(transcripts.map(({ steps }) => outline(steps))).toEqual([
      "user model",
      "model model Bash model",
      "user model Task model",
    ]);
    expect(transcripts[1].parent).toBe("test-session-004");
    expect(transcripts[1].partial).toBeUndefined();
    expect(transcripts[2].steps[2].subagent).toBe(transcripts[1].id);
  });

  test("each airline message is one event, and each result has its own call's arguments", async () => {
    const source = text("airline/conversations.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const { transcripts, problems } = await read(open("airline/conversations.jsonl"));
    expect(problems).toEqual([]);
    expect(transcripts).toHaveLength(100);
    expect(transcripts.flatMap(({ steps }) => steps)).toHaveLength(2658);
    source.forEach(({ id, messages }, index) => {
      const expected = messages.map(({ role, content, name }, at) => {
        if (role === "assistant") return expect.objectContaining({ kind: "model", ...(content && { text: content }) });
        if (role !== "tool") return { kind: role, text: content };
        const args = JSON.parse(messages[at - 1].tool_calls[0].function.arguments);
        return { kind: "tool", tool: name, args, result: content };
      });
      expect(transcripts[index]).toEqual({
        id,
        steps: expected,
        format: "openai-chat",
        place: `f:${index + 1}`,
        unknownBlocks: [],
      });
    });
  });
});

describe.runIf(hasSharedData())("public memory exports", () => {
  const load = (file) => readMemoryExport(open(`memory-exports/${file}`), { name: "f" });

  test("an MCP memory file gives each observation its entity's name", async () => {
    const lines = text("memory-exports/mcp-memory/memory.jsonl")
      .split("\n")
      .map((line) => JSON.parse(line));
    const observations = lines.flatMap((line) => line.observations ?? []);
    const { records, ...rest } = await load("mcp-memory/memory.jsonl");
    expect(rest).toEqual({ format: "mcp-memory", skipped: [], problems: [] });
    expect(records).toHaveLength(observations.length + 23);
    expect(records[0]).toEqual({ text: `MindStrike Code Formatting (Development Process): ${observations[0]}` });
    expect(records.at(-1)).toEqual({ text: "Playlist Store synchronizes with Audio Store" });
  });

  test("mem0's hosted export", async () => {
    const at = Date.parse("2024-11-28T00:53:43Z");
    const vegan = (...categories) => ({ food: "vegan", categories });
    expect(await load("mem0/platform-get-all.json")).toEqual({
      format: "mem0",
      records: [
        { text: "Name is Alex", user: "alex", at: at + 276, metadata: vegan("personal_details") },
        { text: "Is a vegetarian", user: "alex", at: at + 308, metadata: vegan("user_preferences", "food") },
        { text: "Is allergic to nuts", user: "alex", at: at + 337, metadata: vegan("health") },
      ],
      skipped: [],
      problems: [],
    });
  });

  test("a mem0 export with two users and an empty record", async () => {
    const { records, skipped } = await load("mem0/two-users.json");
    expect(records.map(({ user, text }) => `${user} ${text.split(" ")[0]}`)).toEqual([
      "alice Prefers",
      "bob Owns",
      "alice The",
    ]);
    expect(skipped).toEqual(["f $.results[3]"]);
  });
});
