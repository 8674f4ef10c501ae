import {
  AgentTool,
  BaseLlm,
  createEvent,
  FunctionTool,
  InMemorySessionService,
  LlmAgent,
  LlmSummarizer,
  Runner,
  StreamingMode,
  setLogger,
  TokenBasedContextCompactor,
} from "@google/adk";
import * as z from "zod";
import { CustodyPlugin } from "../../../src/integrations/adk/index.js";
import { Script } from "../support.js";

setLogger(null);

/** ADK's compaction tells events apart by their time, and a scripted model answers within one millisecond. */
class OrderedSessions extends InMemorySessionService {
  override appendEvent(request) {
    const last = request.session.events.at(-1)?.timestamp ?? 0;
    request.event.timestamp = Math.max(request.event.timestamp, last + 0.001);
    return super.appendEvent(request);
  }
}

export class ScriptedLlm extends BaseLlm {
  constructor(readonly script: Script) {
    super({ model: "scripted" });
  }

  async *generateContentAsync({ contents, config }, stream) {
    const responses = (contents.at(-1)?.parts ?? []).flatMap((part) => part.functionResponse?.response ?? []);
    const results = responses.map((each) => (Object.keys(each).length === 1 && (each.result ?? each.error)) || each);
    this.script.declared = JSON.stringify(config?.tools);
    const signature = this.script.sign(contents, ({ parts }) =>
      parts.flatMap((part) => (part.thought ? part.thoughtSignature : [])),
    );
    const thinking = signature ? [{ text: "Hm.", thought: true, thoughtSignature: signature }] : [];
    const reply = await this.script.next([config?.systemInstruction, contents, config?.tools], results);
    if (reply.raw) return yield reply.raw;
    if (stream && typeof reply === "string") {
      for (const text of reply.split(/(?<= )/)) yield { content: { role: "model", parts: [{ text }] }, partial: true };
    }
    const parts =
      typeof reply === "string"
        ? [{ text: reply }]
        : reply.map(({ tool, args }) => ({ functionCall: { name: tool, args } }));
    yield { content: { role: "model", parts: [...thinking, ...parts] } };
  }

  connect(): never {
    throw new Error("The scripted model has no live connection.");
  }
}

const driver = (streamingMode) =>
  function agent(custody, { tools = {}, settings = {}, runner = () => ({}), helper, ...options }: any) {
    const script = new Script();
    const sessionService = new OrderedSessions();
    const where = { appName: "app", userId: options.conversation.user ?? "nobody", sessionId: "s-1" };
    const functions = Object.entries(tools).map(
      ([name, execute]: any) => new FunctionTool({ name, description: name, parameters: z.looseObject({}), execute }),
    );
    let contextCompactors: any[] = [];
    const build = (name) =>
      new LlmAgent({
        name,
        model: new ScriptedLlm(script),
        instruction: "Be brief.",
        contextCompactors,
        ...settings,
        tools: [
          ...functions,
          ...(helper ? [new AgentTool({ agent: helper.agent.build("helper") })] : []),
          ...(settings.tools ?? []),
        ],
      });
    const self = {
      custody,
      script,
      build,
      session: () => sessionService.getOrCreateSession(where),
      stored: async () => JSON.stringify((await self.session()).events),
      append: async (event) => sessionService.appendEvent({ session: await self.session(), event }),
      async turn(text, replies = []) {
        script.load(replies);
        await self.session();
        const plugin = new CustodyPlugin(self.custody, {
          ...options,
          conversation: { user: null, ...options.conversation },
        });
        const config = {
          appName: "app",
          agent: build("assistant"),
          sessionService,
          plugins: [plugin],
          ...runner(plugin),
        };
        const newMessage = { role: "user", parts: typeof text === "string" ? [{ text }] : text };
        for await (const event of new Runner(config).runAsync({ ...where, newMessage, runConfig: { streamingMode } })) {
          if (event.errorMessage) throw new Error(event.errorMessage);
        }
        return script;
      },
      summarize(summary) {
        const writer = new Script();
        writer.load(Array(9).fill(summary));
        const summarizer = new LlmSummarizer({ llm: new ScriptedLlm(writer) });
        contextCompactors = [new TokenBasedContextCompactor({ tokenThreshold: 1, eventRetentionSize: 1, summarizer })];
      },
      async inject(name, args, result) {
        const contents = [
          { role: "model", parts: [{ functionCall: { id: "sent", name, args } }] },
          { role: "user", parts: [{ functionResponse: { id: "sent", name, response: { result } } }] },
        ];
        for (const content of contents) await self.append(createEvent({ author: "assistant", content }));
      },
    };
    return self;
  };

export const adk = driver(StreamingMode.NONE);
export const adkStreaming = driver(StreamingMode.SSE);
