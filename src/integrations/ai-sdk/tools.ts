import { isDeepStrictEqual, types } from "node:util";
import { jsonSchema, type Tool, type ToolExecutionOptions } from "ai";
import type { Caller } from "../../agent/callers.js";
import type { Answer, ConversationAdapter, Marks } from "../../agent/conversation-adapter.js";
import type { ToolCall } from "../../agent/options.js";
import type { OwnTool } from "../../agent/own-tools.js";
import { CustodyError } from "../../core/errors.js";
import { decodeAiSdk } from "../../transcripts/formats/ai-sdk.js";
import { decodeJson } from "../../transcripts/values.js";
import type { Run } from "./model.js";
import { shownIn } from "./prompt.js";
import { revisionOf } from "./revision.js";
import { AI_SDK_MAJOR } from "./version.js";

type Options = ToolExecutionOptions<unknown>;

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  typeof (value as AsyncIterable<unknown> | null | undefined)?.[Symbol.asyncIterator] === "function";

/** The SDK runs the calls of a history whose last message approves them, before the model is called. */
function comesFromHistory({ toolCallId, messages }: Options): boolean {
  const last = messages?.at(-1);
  if (last?.role !== "tool" || !last.content.some(({ type }) => type === "tool-approval-response")) return false;
  return messages.some(
    ({ content }) =>
      Array.isArray(content) &&
      content.some((part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId),
  );
}

/** Witnesses the history that led to a call, and answers in its place if the model never made it. */
async function admit(adapter: ConversationAdapter, call: ToolCall, options: Options): Promise<Answer | undefined> {
  await adapter.catchUp(call.id, () => shownIn(options.messages));
  return comesFromHistory(options) ? adapter.refuseUnlessMade(call) : undefined;
}

/** The history holds a call's input after the schema's defaults and the host's repairs. */
function recordingInput(name: string, { govern, rawInputs }: Run, tool?: Tool): Tool["onInputAvailable"] {
  return async (options) => {
    const { toolCallId: id, input: args } = options;
    if (!isDeepStrictEqual(decodeJson(rawInputs.get(id)), args)) await govern().made({ id, tool: name, args });
    await tool?.onInputAvailable?.(options);
  };
}

function witness(adapter: ConversationAdapter, caller: Caller, output: object, marks: Marks): Promise<void> {
  const content = [{ type: "tool-result", toolCallId: caller.call.id, toolName: caller.call.tool, output }];
  return adapter.returned(caller, decodeAiSdk({ role: "tool", content }), marks);
}

/** As the SDK puts it in the history, which from version 7 is through JSON. */
const plainOutput = (value: unknown): object => ({
  type: "json",
  value: AI_SDK_MAJOR < 7 ? (value ?? null) : JSON.parse(JSON.stringify(value) ?? "null"),
});

/** The SDK's own wording of a failure, which is what the model reads. */
function errorText(error: unknown): string {
  if (error instanceof Error) return AI_SDK_MAJOR < 7 ? error.message : String(error);
  return typeof error === "string" ? error : error == null ? "unknown error" : JSON.stringify(error);
}

/** The SDK swallows errors from its tool callbacks, so results are witnessed inside `execute`. */
export function governTool(name: string, tool: Tool, run: Run): Tool {
  const { execute } = tool;
  if (!execute) return tool;

  async function call(input: unknown, options: Options, progress?: (part: unknown) => void): Promise<unknown> {
    const adapter = run.govern();
    const { toolCallId } = options;
    const toolCall = { id: toolCallId, tool: name, args: input };
    const refusal = await admit(adapter, toolCall, options);
    const caller = adapter.start(toolCall);
    const marks: Marks = { revision: await revisionOf(tool) };
    let output: unknown;
    async function runToEnd(): Promise<unknown> {
      const result: unknown = await execute?.call(tool, input, options);
      if (isStream(result)) for await (output of result) progress?.(output);
      else output = result;
      return output;
    }
    try {
      const answer = refusal ?? (await adapter.run(caller, { execute: runToEnd }));
      Object.assign(marks, answer?.marks);
      // As an error, because the tool's `toModelOutput` and the host's UI expect a result of the tool's own type.
      if (marks.relay) throw new CustodyError("forbidden", JSON.stringify(answer?.value));
      if (answer) output = answer.value;
    } catch (error) {
      await witness(adapter, caller, { type: "error-text", value: errorText(error) }, marks);
      throw error;
    }
    const shown = (await tool.toModelOutput?.({ toolCallId, input, output })) ?? plainOutput(output);
    await witness(adapter, caller, shown, marks);
    return output;
  }

  /** The SDK takes the last part for the result. */
  function stream(input: unknown, options: Options): ReadableStream<unknown> {
    let last: unknown;
    const parts = new TransformStream<unknown, unknown>();
    const writer = parts.writable.getWriter();
    const send = (part: unknown): void => {
      last = part;
      writer.write(part).catch(() => {});
    };
    call(input, options, send)
      .then((output) => {
        if (output !== last) send(output);
        return writer.close();
      })
      .catch((error: unknown) => writer.abort(error));
    return parts.readable;
  }

  // The SDK wants a stream at once, before we may start the tool and learn whether it returns one.
  const governed = types.isGeneratorFunction(execute) ? stream : call;
  return { ...tool, execute: governed, onInputAvailable: recordingInput(name, run, tool) } as Tool;
}

export function offerTool(own: OwnTool, run: Run): Tool {
  return {
    description: own.description,
    inputSchema: jsonSchema(own.inputSchema),
    onInputAvailable: recordingInput(own.name, run),
    async execute(input: unknown, options: Options): Promise<unknown> {
      const adapter = run.govern();
      const call = { id: options.toolCallId, tool: own.name, args: input };
      const refusal = await admit(adapter, call, options);
      const sent = run.rawInputs.get(call.id);
      // The host may have repaired the call since.
      const raw = isDeepStrictEqual(decodeJson(sent), input) ? sent : undefined;
      const { value, marks } = refusal ?? (await own.run(adapter, input, raw));
      await witness(adapter, adapter.start(call), plainOutput(value), marks);
      return value;
    },
  };
}
