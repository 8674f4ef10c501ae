import { ToolMessage } from "@langchain/core/messages";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { interopSafeParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { type Command, isCommand, isGraphBubbleUp, isGraphInterrupt } from "@langchain/langgraph";
import { type ToolCallRequest, ToolInvocationError } from "langchain";
import type { Caller } from "../../agent/callers.js";
import type { Answer, ConversationAdapter, Marks } from "../../agent/conversation-adapter.js";
import { digestOf } from "../../agent/identity.js";
import type { ToolCall } from "../../agent/options.js";
import { decodeLangChain } from "../../transcripts/formats/langchain.js";
import { fieldsOf } from "../../transcripts/values.js";
import { markUsersMessages } from "./commands.js";
import { storeInPlaceOf } from "./store.js";

type Result = ToolMessage | Command;
export type Handler = (request: ToolCallRequest) => Result | Promise<Result>;

const revisions = new WeakMap<object, string>();

function revisionOf(tool: StructuredToolInterface): string {
  const revision = revisions.get(tool) ?? digestOf([tool.description, tool.schema && toJsonSchema(tool.schema)]);
  revisions.set(tool, revision);
  return revision;
}

export const callIn = ({ toolCall: { id, name, args } }: ToolCallRequest): ToolCall => ({ id, tool: name, args });

const messageFor = ({ id = "", tool }: ToolCall, content: string, status: "success" | "error"): ToolMessage =>
  new ToolMessage({ tool_call_id: id, name: tool, content, status });

/** A tool that updates the graph's state carries its message in the update. */
function messageIn(result: Result, { id }: ToolCall): ToolMessage | undefined {
  if (ToolMessage.isInstance(result)) return result;
  const messages: unknown[] = [fieldsOf(result.update).messages].flat();
  return messages.filter(ToolMessage.isInstance).find((message) => message.tool_call_id === id);
}

export async function answer(
  adapter: ConversationAdapter,
  caller: Caller,
  { value, marks }: Answer,
): Promise<ToolMessage> {
  const message = messageFor(caller.call, typeof value === "string" ? value : JSON.stringify(value ?? null), "success");
  await adapter.returned(caller, decodeLangChain(message), marks);
  return message;
}

async function whyNotDone(error: unknown, schema: unknown, { args }: ToolCall): Promise<string | undefined> {
  // LangGraph runs an interrupted tool again from its start, so a tool may do nothing lasting before it interrupts.
  if (isGraphInterrupt(error)) return "The tool waits for the run to be resumed.";
  if (!ToolInvocationError.isInstance(error) || !isInteropZodSchema(schema)) return undefined;
  // Checked again, because a tool that has begun gives the same error when one that it calls does.
  const { success } = await interopSafeParseAsync(schema, args);
  return success ? undefined : "The tool's own schema rejected the arguments.";
}

/** Runs one of the host's tools, and witnesses what the model will read. */
export async function runTool(
  adapter: ConversationAdapter,
  request: ToolCallRequest,
  handler: Handler,
  throwErrors: boolean,
): Promise<Result> {
  const call = callIn(request);
  const caller = adapter.start(call);
  const tool = request.tool as StructuredToolInterface | undefined;
  // Middleware further in may answer in the tool's place, and that text must not get the tool's class.
  let marks: Marks = { unverified: true };
  const invoke: StructuredToolInterface["invoke"] = (input, config) => {
    marks = { revision: revisionOf(tool as StructuredToolInterface) };
    const store = storeInPlaceOf(request.runtime.store, adapter);
    return (tool as StructuredToolInterface).invoke(input, store ? Object.assign({}, config, { store }) : config);
  };
  const watched = tool && new Proxy(tool, { get: (_, key) => (key === "invoke" ? invoke : Reflect.get(tool, key)) });

  let result!: Result;
  let standIn: Answer | undefined;
  try {
    standIn = await adapter.run(caller, {
      async execute() {
        result = await handler({ ...request, tool: watched });
        return messageIn(result, call)?.content;
      },
      whyNotDone: (error) => whyNotDone(error, tool?.schema, call),
    });
  } catch (error) {
    if (isGraphBubbleUp(error) || request.runtime.signal?.aborted) throw error;
    // Once any middleware wraps tool calls, LangChain stops turning a tool's failure into a message.
    const badInput = ToolInvocationError.isInstance(error);
    result = messageFor(call, badInput ? error.message : `${error}\n Please fix your mistakes.`, "error");
    await adapter.returned(caller, decodeLangChain(result), badInput ? { relay: true } : marks);
    if (throwErrors) throw error;
    return result;
  }
  if (standIn)
    return answer(adapter, caller, { ...standIn, marks: { revision: tool && revisionOf(tool), ...standIn.marks } });
  const message = messageIn(result, call);
  const refused = marks.unverified && message?.status === "error";
  if (message) await adapter.returned(caller, decodeLangChain(message), refused ? { relay: true } : marks);
  if (isCommand(result)) markUsersMessages(result, request.state.messages);
  return result;
}
