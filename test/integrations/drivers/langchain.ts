import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { MemorySaver } from "@langchain/langgraph";
import { createAgent, fakeModel, summarizationMiddleware, tool } from "langchain";
import * as z from "zod";
import { custodyMiddleware } from "../../../src/integrations/langchain/index.js";
import { Script } from "../support.js";

export class ScriptedChat extends BaseChatModel {
  constructor(readonly script: Script) {
    super({});
  }

  _llmType() {
    return "scripted";
  }

  bindTools(tools) {
    this.script.declared = JSON.stringify(tools.map(({ schema }) => schema));
    return this;
  }

  async _generate(messages) {
    const results = messages.slice(messages.findLastIndex(({ type }) => type !== "tool") + 1);
    const contents = (list) => list.map(({ content }) => content);
    const sent = messages.map(({ type, content, tool_calls }) => ({ type, content, tool_calls }));
    const signature = this.script.sign(sent, ({ content }) =>
      [content].flat().flatMap((block) => block.signature ?? []),
    );
    const reply = await this.script.next(sent, contents(results));
    const fields = Array.isArray(reply)
      ? { content: "", tool_calls: reply.map(({ id, tool, args }) => ({ id, name: tool, args })) }
      : (reply.raw ?? { content: reply });
    const text = fields.content ? [{ type: "text", text: fields.content }] : [];
    if (signature) fields.content = [{ type: "thinking", thinking: "Hm.", signature }, ...text];
    return { generations: [{ text: "", message: new AIMessage(fields) }] };
  }
}

export function langChain(custody, { tools = {}, settings = {}, before = [], after = [], helper, ...options }: any) {
  const script = new Script();
  const checkpointer = new MemorySaver();
  const delegate = helper && { helper: ({ request }) => helper.agent.ask(request) };
  const functions = Object.entries({ ...tools, ...delegate }).map(([name, execute]: any) =>
    tool(execute, { name, description: name, schema: z.looseObject({}) }),
  );
  const summarizers: any[] = [];
  let injected: any[] = [];
  const self = {
    custody,
    script,
    async invoke(input) {
      const ours = custodyMiddleware(self.custody, { subagents: ["helper"], ...options });
      const agent = createAgent({
        model: new ScriptedChat(script),
        systemPrompt: "Be brief.",
        middleware: [...summarizers, ...before, ours, ...after],
        checkpointer,
        ...settings,
        tools: [...functions, ...(settings.tools ?? [])],
      });
      return agent.invoke(input, { configurable: { thread_id: "t-1" }, recursionLimit: 100 });
    },
    stored: async () => JSON.stringify(await checkpointer.get({ configurable: { thread_id: "t-1" } })),
    async ask(text) {
      const messages = [...injected, { role: "user", content: text }];
      injected = [];
      return (await self.invoke({ messages })).messages.at(-1).text;
    },
    async turn(text, replies = []) {
      script.load(replies);
      await self.ask(text);
      return script;
    },
    summarize(summary) {
      const model = fakeModel();
      for (let i = 0; i < 9; i++) model.respond(new AIMessage(summary));
      summarizers.push(summarizationMiddleware({ model, trigger: { messages: 2 }, keep: { messages: 1 } }));
    },
    prepend(messages) {
      injected = messages;
    },
    async inject(name, args, content) {
      injected = [
        new AIMessage({ content: "", tool_calls: [{ id: "sent", name, args }] }),
        new ToolMessage({ tool_call_id: "sent", name, content }),
      ];
    },
  };
  return self;
}
