import { isDeepStrictEqual, types } from "node:util";
import { fingerprintTools, jsonSchema, type Tool, type ToolExecutionOptions } from "ai";
import type { Caller } from "../../agent/callers.js";
import type { ConversationAdapter, Marks } from "../../agent/conversation-adapter.js";
import type { OwnTool } from "../../agent/own-tools.js";
import { CustodyError } from "../../core/errors.js";
import { decodeAiSdk } from "../../transcripts/formats/ai-sdk.js";
import { decodeJson } from "../../transcripts/values.js";
import { type Run, shownIn } from "./model.js";

type Options = ToolExecutionOptions<unknown>;

const fingerprints = new WeakMap<Tool, string | undefined>();

async function revisionOf(tool: Tool): Promise<string | undefined> {
  if (!fingerprints.has(tool)) fingerprints.set(tool, (await fingerprintTools({ tool })).tool);
  return fingerprints.get(tool);
}

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  typeof (value as AsyncIterable<unknown> | null | undefined)?.[Symbol.asyncIterator] === "function";

/** A call that was approved in an earlier request runs before the model is called. */
const catchUp = (adapter: ConversationAdapter, { toolCallId, messages }: Options): Promise<void> =>
  adapter.catchUp(toolCallId, () => shownIn(messages));

function witness(adapter: ConversationAdapter, caller: Caller, output: object, marks: Marks): Promise<void> {
  const content = [{ type: "tool-result", toolCallId: caller.call.id, toolName: caller.call.tool, output }];
  return adapter.returned(caller, decodeAiSdk({ role: "tool", content }), marks);
}

/** Through JSON, as the SDK puts it in the history. */
const plainOutput = (value: unknown): object => ({ type: "json", value: JSON.parse(JSON.stringify(value) ?? "null") });

/** The SDK's own wording of a failure, which is what the model reads. */
function errorOutput(error: unknown): object {
  const asText = typeof error === "string" || error instanceof Error;
  return {
    type: "error-text",
    value: asText ? String(error) : error == null ? "unknown error" : JSON.stringify(error),
  };
}

/** The SDK swallows errors from its tool callbacks, so results are witnessed inside `execute`. */
export function governTool(name: string, tool: Tool, govern: () => ConversationAdapter): Tool {
  const { execute } = tool;
  if (!execute) return tool;

  async function call(input: unknown, options: Options, progress?: (part: unknown) => void): Promise<unknown> {
    const adapter = govern();
    await catchUp(adapter, options);
    const { toolCallId } = options;
    const caller = adapter.start({ id: toolCallId, tool: name, args: input });
    const marks: Marks = { revision: await revisionOf(tool) };
    let output: unknown;
    try {
      const answer = await adapter.run(caller, {
        async execute() {
          const result: unknown = await execute?.call(tool, input, options);
          if (isStream(result)) for await (output of result) progress?.(output);
          else output = result;
          return output;
        },
      });
      Object.assign(marks, answer?.marks);
      // As an error, because the tool's `toModelOutput` and the host's UI expect a result of the tool's own type.
      if (marks.relay) throw new CustodyError("forbidden", JSON.stringify(answer?.value));
      if (answer) output = answer.value;
    } catch (error) {
      await witness(adapter, caller, errorOutput(error), marks);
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
  return { ...tool, execute: types.isGeneratorFunction(execute) ? stream : call } as Tool;
}

export function offerTool({ name, description, inputSchema, run }: OwnTool, { govern, rawInputs }: Run): Tool {
  return {
    description,
    inputSchema: jsonSchema(inputSchema),
    async execute(input: unknown, options: Options): Promise<unknown> {
      const adapter = govern();
      await catchUp(adapter, options);
      const raw = rawInputs.get(options.toolCallId);
      // The host may have repaired the call since.
      const { value, marks } = await run(adapter, input, isDeepStrictEqual(decodeJson(raw), input) ? raw : undefined);
      const caller = adapter.start({ id: options.toolCallId, tool: name, args: input });
      await witness(adapter, caller, plainOutput(value), marks);
      return value;
    },
  };
}
