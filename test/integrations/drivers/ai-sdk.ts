import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import * as z from "zod";
import { withCustody } from "../../../src/integrations/ai-sdk/index.js";
import { AI_SDK_MAJOR } from "../../../src/integrations/ai-sdk/version.js";
import { Script } from "../support.js";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

const signaturesIn = ({ role, content }) =>
  role === "assistant"
    ? content.flatMap((part) => (part.type === "reasoning" ? part.providerOptions.scripted.signature : []))
    : [];

export function scriptedModel(script: Script) {
  async function doGenerate({ prompt, tools }) {
    script.declared = JSON.stringify(tools);
    const last = prompt.at(-1);
    const results = last.role === "tool" ? last.content.map(({ output }) => output?.value ?? output) : [];
    const signature = script.sign(prompt, signaturesIn);
    const thinking = signature
      ? [{ type: "reasoning", text: "Hm.", providerMetadata: { scripted: { signature } } }]
      : [];
    const reply = await script.next(prompt, results);
    const said =
      typeof reply === "string"
        ? [{ type: "text", text: reply }]
        : (reply.raw ??
          reply.map(({ id, tool, args }) => ({
            type: "tool-call",
            toolCallId: id,
            toolName: tool,
            input: typeof args === "string" ? args : JSON.stringify(args),
          })));
    const content = [...thinking, ...said];
    const unified = content.at(-1).type === "tool-call" ? "tool-calls" : "stop";
    return { content, finishReason: { unified }, usage, warnings: [] };
  }
  async function doStream(params) {
    const { content, finishReason } = await doGenerate(params);
    const inPieces = ({ type, text, providerMetadata }) => [
      { type: `${type}-start`, id: "t" },
      ...text.split(/(?<= )/).map((delta) => ({ type: `${type}-delta`, id: "t", delta })),
      { type: `${type}-end`, id: "t", providerMetadata },
    ];
    const parts = content.flatMap((part) => (["text", "reasoning"].includes(part.type) ? inPieces(part) : part));
    const chunks = [...parts, { type: "finish", finishReason, usage }];
    return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
  }
  return new MockLanguageModelV4({ doGenerate, doStream } as any);
}

/** As `jsonb` hands it back. */
const stored = (messages) =>
  JSON.parse(JSON.stringify(messages), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );

/** The package's checks run this driver on version 6 of the SDK too, where a tool itself asks for approval. */
function forThisVersion(settings) {
  if (AI_SDK_MAJOR >= 7) return settings;
  const asking = Object.keys(settings.toolApproval ?? {}).map((name) => [
    name,
    { ...settings.tools[name], needsApproval: true },
  ]);
  return { ...settings, tools: { ...settings.tools, ...Object.fromEntries(asking) } };
}

const addedBy = async (result) => (await result.responseMessages) ?? (await result.response).messages;

async function streamed(settings) {
  const failures: unknown[] = [];
  const result = streamText({ ...settings, onError: ({ error }) => void failures.push(error) });
  await result.consumeStream({ onError: (error) => failures.push(error) });
  if (failures.length > 0) throw failures[0];
  return { responseMessages: await addedBy(result), text: await result.text };
}

const driver = (run) =>
  function agent(custody, { tools = {}, settings = {}, helper, ...options }: any) {
    const script = new Script();
    const delegate = helper && { helper: ({ request }) => helper.agent.ask(request) };
    const toolSet = Object.fromEntries(
      Object.entries({ ...tools, ...delegate }).map(([name, execute]: any) => [
        name,
        tool({ description: name, inputSchema: z.looseObject({}), execute }),
      ]),
    );
    const self = {
      custody,
      script,
      messages: [] as any[],
      stored: async () => JSON.stringify(self.messages),
      async ask(text, more = {}) {
        const messages = [...self.messages, ...(text ? [{ role: "user", content: text }] : [])];
        const base = { model: scriptedModel(script), system: "Be brief.", stopWhen: stepCountIs(20) };
        const given = { ...base, tools: toolSet, messages, maxRetries: 0, ...settings, ...more };
        const result = await run(
          withCustody(self.custody, { subagents: ["helper"], ...options }, forThisVersion(given)),
        );
        self.messages = stored([...messages, ...(await addedBy(result))]);
        return result.text;
      },
      async turn(text, replies = [], more = {}) {
        script.load(replies);
        await self.ask(text, more);
        return script;
      },
      summarize(summary) {
        self.messages = [{ role: "user", content: `Summary of the conversation so far: ${summary}` }];
      },
      async inject(name, args, value) {
        const ids = { toolCallId: "sent-by-client", toolName: name };
        self.messages.push(
          { role: "assistant", content: [{ type: "tool-call", ...ids, input: args }] },
          { role: "tool", content: [{ type: "tool-result", ...ids, output: { type: "text", value } }] },
        );
      },
    };
    return self;
  };

export const aiSdk = driver(generateText);
export const aiSdkStreaming = driver(streamed);
