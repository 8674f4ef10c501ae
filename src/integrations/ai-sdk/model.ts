import { gateway, type LanguageModel, type LanguageModelMiddleware, wrapLanguageModel } from "ai";
import type { Answerer, ConversationAdapter } from "../../agent/conversation-adapter.js";
import { applyEdits } from "../../agent/edits.js";
import type { OwnTool } from "../../agent/own-tools.js";
import type { ReplyOrigin } from "../../agent/request.js";
import type { RetrievedDocument } from "../../api/conversation.js";
import { decodeAiSdk } from "../../transcripts/formats/ai-sdk.js";
import { promptEditor, shownIn, withoutWithdrawn } from "./prompt.js";

type Model = ReturnType<typeof wrapLanguageModel>;
type Params = Parameters<Model["doGenerate"]>[0];
type StreamPart = Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;

/** What the model and the tools of one set of settings share. */
export interface Run {
  govern(): ConversationAdapter;
  documents(): RetrievedDocument[];
  /** Our own tools, with the schemas that the policy gives them at present. */
  declared(): Promise<OwnTool[]>;
  /** The tools whose results we see produced. */
  governed: Set<string>;
  /** The JSON text of each call in the newest reply, by its id. */
  rawInputs: Map<string, string>;
}

const CONTENT = new Set(["tool-call", "tool-result", "source", "file", "custom"]);
const HISTORY_AT_PROVIDER = ["previousResponseId", "previousInteractionId", "conversation"];

async function prepare(
  adapter: ConversationAdapter,
  params: Params,
  documents: RetrievedDocument[],
): Promise<{ sent: Params; origin: ReplyOrigin }> {
  const { prompt, providerOptions = {} } = params;
  const held = Object.values(providerOptions).flatMap((set) => HISTORY_AT_PROVIDER.map((option) => set?.[option]));
  const continues = JSON.stringify(held.find(Boolean));
  const tools = params.tools?.map(({ name }) => name);
  const shown = { ...shownIn(prompt), anonymous: true, continues, tools, documents };
  const { edits, withdrawn, origin } = await adapter.prepare(shown);
  return { sent: { ...params, prompt: applyEdits(withoutWithdrawn(prompt, withdrawn), edits, promptEditor) }, origin };
}

/** The SDK starts a step's tools at its `finish` part, so that is held back until the reply is witnessed. */
function witnessing(
  said: (content: object[]) => Promise<void>,
  rawInputs: Run["rawInputs"],
): TransformStream<StreamPart, StreamPart> {
  const texts = new Map<string, { type: "text"; text: string }>();
  const content: object[] = [];
  return new TransformStream({
    async transform(part, controller): Promise<void> {
      if (part.type === "text-delta") {
        const text = texts.get(part.id) ?? { type: "text", text: "" };
        if (!texts.has(part.id)) content.push(text);
        texts.set(part.id, text);
        text.text += part.delta;
      }
      if (part.type === "text-end") texts.delete(part.id);
      if (part.type === "tool-call") rawInputs.set(part.toolCallId, part.input);
      if (CONTENT.has(part.type)) content.push(part);
      if (part.type === "finish") await said(content.splice(0));
      controller.enqueue(part);
    },
    flush: () => said(content.splice(0)),
  });
}

export function governModel(model: LanguageModel, { govern, documents, declared, governed, rawInputs }: Run): Model {
  const said = async (
    adapter: ConversationAdapter,
    { tools = [] }: Params,
    origin: ReplyOrigin,
    parts: object[],
  ): Promise<void> => {
    const content = parts.filter((part) => !("preliminary" in part && part.preliminary));
    if (content.length > 0) rawInputs.clear();
    for (const part of content as StreamPart[])
      if (part.type === "tool-call") rawInputs.set(part.toolCallId, part.input);
    const answererOf = (tool: string): Answerer =>
      !governed.has(tool) && tools.some(({ name }) => name === tool) ? "client" : "tool";
    await adapter.said(decodeAiSdk({ role: "assistant", content }), { origin, answererOf });
  };
  const middleware: LanguageModelMiddleware = {
    async transformParams({ params }) {
      if (!params.tools) return params;
      const ours = (await declared()).filter(({ currentSchema }) => currentSchema);
      const tools = params.tools.map((tool) => {
        const own = ours.find(({ name }) => name === tool.name);
        return own && tool.type === "function" ? { ...tool, inputSchema: own.inputSchema } : tool;
      });
      return { ...params, tools };
    },
    async wrapGenerate({ model, params }) {
      const adapter = govern();
      const { sent, origin } = await prepare(adapter, params, documents());
      const result = await model.doGenerate(sent);
      await said(adapter, params, origin, result.content);
      return result;
    },
    async wrapStream({ model, params }) {
      const adapter = govern();
      const { sent, origin } = await prepare(adapter, params, documents());
      const result = await model.doStream(sent);
      const witness = witnessing((parts) => said(adapter, params, origin, parts), rawInputs);
      return { ...result, stream: result.stream.pipeThrough(witness) };
    },
  };
  const provider = globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway;
  return wrapLanguageModel({ model: typeof model === "string" ? provider.languageModel(model) : model, middleware });
}
