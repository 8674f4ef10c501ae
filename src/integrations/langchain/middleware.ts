import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { type Answerer, ConversationAdapter, type ReplyOptions } from "../../agent/conversation-adapter.js";
import { type Documents, documentsFor } from "../../agent/documents.js";
import { applyEdits } from "../../agent/edits.js";
import { type AdapterOptions, checkOptions, checkUser, type ToolCall } from "../../agent/options.js";
import { asDeclared, nameTaken, type OwnTool, ownTools } from "../../agent/own-tools.js";
import type { ConversationOptions } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import { CustodyError } from "../../core/errors.js";
import { decodeLangChain } from "../../transcripts/formats/langchain.js";
import { stringOf } from "../../transcripts/values.js";
import { shownIn } from "./messages.js";
import { messageEditor, withoutWithdrawn } from "./request.js";
import { checkStore } from "./store.js";
import { mayBeStrict } from "./strict.js";
import { answer, callIn, type Handler, runTool } from "./tools.js";

/** The id defaults to the run's `thread_id`. */
export type ThreadConversation = Omit<ConversationOptions, "id"> & { id?: string };

export interface RunInfo<Context> {
  context: Context;
  configurable?: Record<string, unknown>;
}

export interface LangChainOptions<Context = Record<string, string>> extends AdapterOptions {
  conversation: ThreadConversation | ((run: RunInfo<Context>) => ThreadConversation);
  /** The retrieved text that you put in the prompt. A function is called before each model call. */
  documents?: Documents<RunInfo<Context> & { state: Record<string, unknown> }>;
  /** Throw a tool's failure, for middleware that retries it. By default the model reads it, as with no middleware. */
  throwToolErrors?: boolean;
}

/** `wrapToolCall` answers for it, before LangChain would check the arguments. */
const declaration = ({ name, description, inputSchema }: OwnTool): DynamicStructuredTool =>
  new DynamicStructuredTool({
    name,
    description,
    schema: inputSchema,
    func: () => Promise.reject(new CustodyError("forbidden", `${name} runs only through custodyMiddleware.`)),
  });

/** A person who reviews a call may edit its arguments, and the graph's state does not say that they did. */
const essenceOf = ({ id, tool, args }: ToolCall): ToolCall => ({ id, tool, args: id ? undefined : args });

/** With a response format, LangChain answers the model's last call itself, with the model's own arguments. */
async function witnessReply(
  adapter: ConversationAdapter,
  response: AIMessage | { messages?: BaseMessage[] },
  options: ReplyOptions,
): Promise<void> {
  const [reply, echo] = AIMessage.isInstance(response) ? [response] : (response.messages ?? []);
  if (reply) adapter.actFor(await adapter.said(decodeLangChain(reply), options));
  if (!ToolMessage.isInstance(echo)) return;
  const call = (reply as AIMessage).tool_calls?.find(({ id }) => id === echo.tool_call_id);
  const caller = adapter.start({ id: echo.tool_call_id, tool: echo.name ?? "", args: call?.args });
  await adapter.returned(caller, decodeLangChain(echo), { relay: true });
}

/** Middleware for `createAgent`. List it last, where it sees each request as the model gets it. */
export function custodyMiddleware<Context = Record<string, string>>(
  custody: Custody,
  { conversation, documents, throwToolErrors = false, ...options }: LangChainOptions<Context>,
): AgentMiddleware {
  checkOptions(options, "custodyMiddleware");
  const own = new Map(ownTools(custody, options).map((tool) => [tool.name, tool]));

  function govern(run: Partial<RunInfo<unknown>>): ConversationAdapter {
    const named = typeof conversation === "function" ? conversation(run as RunInfo<Context>) : conversation;
    checkUser(named);
    const id = named.id ?? run.configurable?.thread_id;
    if (id === undefined || id === null) {
      const fix = "Pass { configurable: { thread_id } } to the agent, or give the conversation an id.";
      throw new CustodyError("invalid-input", `This run names no conversation. ${fix}`);
    }
    return ConversationAdapter.forAgent(custody, { ...named, id: String(id) }, options);
  }

  return createMiddleware({
    name: "custody",
    async wrapModelCall(request, handler) {
      const taken = request.tools.find(({ name }) => own.has(name as string));
      if (taken) throw nameTaken(taken.name as string);
      const adapter = govern(request.runtime);
      checkStore(request.runtime.store, adapter);
      const continues = stringOf(request.modelSettings?.previous_response_id) || undefined;
      const declared = await asDeclared(custody, [...own.values()], { strict: await mayBeStrict(request) });
      const tools = [...request.tools, ...declared.map(declaration)];
      const { context, configurable } = request.runtime as RunInfo<Context>;
      const { edits, withdrawn, origin } = await adapter.prepare({
        ...shownIn(request.messages, request.systemMessage),
        continues,
        tools: tools.map(({ name }) => String(name)),
        documents: documentsFor(documents, { context, configurable, state: request.state }),
      });
      const kept = request.messages.map((message) => withoutWithdrawn(message, withdrawn));
      const messages = applyEdits(kept, edits, messageEditor);
      const systemMessage = withoutWithdrawn(request.systemMessage, withdrawn);
      const response = await handler({ ...request, systemMessage, messages, tools });
      // The tools of a response format are in no list, and LangChain itself tells the model of a fault in their call.
      const isFormat = (tool: string): boolean => !!request.responseFormat && !tools.some(({ name }) => name === tool);
      const answererOf = (tool: string): Answerer => (isFormat(tool) ? "framework" : "tool");
      await witnessReply(adapter, response, { origin, answererOf, essenceOf });
      return response;
    },
    async wrapToolCall(request, handler) {
      const adapter = govern(request.runtime);
      checkStore(request.runtime.store, adapter);
      const call = callIn(request);
      await adapter.catchUp(call.id, () => shownIn(request.state.messages));
      const refusal = await adapter.refuseUnlessMade(essenceOf(call));
      if (refusal) return answer(adapter, adapter.start(call), refusal);
      const tool = own.get(call.tool);
      if (tool) return answer(adapter, adapter.start(call), await tool.run(adapter, call.args));
      return runTool(adapter, request, handler as Handler, throwToolErrors);
    },
  });
}
