import { type Fields, isObject } from "../../core/objects.js";
import {
  type Block,
  callBlock,
  contentBlocks,
  type Message,
  opaqueBlock,
  requireContent,
  resultBlock,
  sourcesBlock,
  speakerOf,
} from "../message.js";
import { messageTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, stringOf } from "../values.js";

/** Reasoning is the model's own and adds no source. The others are never shown to the model. */
const SILENT = /^(?:reasoning(?:-file)?|redacted-reasoning|step-start|tool-approval-(?:request|response)|data-.*)$/;
const SOURCE = /^source(?:-url|-document)?$/;
const WRAPPED_OUTPUT = /^(?:text|json|content|error-text|error-json)$/;
const REFUSED = { error: true, relay: true };

/** What the SDK shows a client in place of an error. It comes back in the history, and holds no word of the tool's. */
const MASKED_ERROR = "An error occurred.";

const typeOf = (part: unknown): string => stringOf(fieldsOf(part).type) ?? "";

function toolResult(part: Fields): Block {
  const { toolCallId: id, toolName: tool } = part;
  const output = fieldsOf(part.output);
  if (output.type === "execution-denied") return resultBlock(id, tool, output.reason, REFUSED);
  if (output.type === "error-text" && output.value === MASKED_ERROR)
    return resultBlock(id, tool, MASKED_ERROR, REFUSED);
  if (WRAPPED_OUTPUT.test(typeOf(output)) && "value" in output) {
    return resultBlock(id, tool, output.value, { error: typeOf(output).startsWith("error") });
  }
  return resultBlock(id, tool, part.output ?? part.result, { error: part.isError === true });
}

function decodePart(part: Fields): Block | Block[] {
  const { toolCallId: id, toolName: tool } = part;
  const type = typeOf(part);
  if (type === "tool-call") return callBlock(id, tool, part.input ?? part.args, part.providerExecuted === true);
  if (type === "tool-result") return toolResult(part);
  if (type === "tool-error") {
    return resultBlock(id, tool, part.error instanceof Error ? part.error.message : part.error, { error: true });
  }
  return SILENT.test(type) || SOURCE.test(type) ? [] : opaqueBlock(part);
}

/** A UIMessage keeps a call and its result in one part. */
function uiTool(part: Fields): [call: Block, ...result: Block[]] {
  const use = isObject(part.toolInvocation) ? part.toolInvocation : part;
  const id = use.toolCallId;
  const tool = use.toolName ?? typeOf(part).slice("tool-".length);
  const call = callBlock(id, tool, use.input ?? use.args ?? use.rawInput, use.providerExecuted === true);
  if (use.state === "output-error") return [call, resultBlock(id, tool, use.errorText, { error: true })];
  if (use.state === "output-denied") return [call, resultBlock(id, tool, fieldsOf(use.approval).reason, REFUSED)];
  if (use.output === undefined && use.result === undefined && use.state !== "output-available") return [call];
  return [call, resultBlock(id, tool, use.output ?? use.result, { error: false })];
}

function uiBlocks(parts: unknown[]): Block[] {
  const pieces: Block[][] = [];
  let results: Block[] = [];
  for (const part of parts) {
    if (/^(?:tool-|dynamic-tool$)/.test(typeOf(part))) {
      const [call, ...result] = uiTool(fieldsOf(part));
      pieces.push([call]);
      results.push(...result);
    } else {
      pieces.push(results, contentBlocks([part], decodePart));
      results = [];
    }
  }
  return [...pieces, results].flat();
}

/**
 * Reads a `ModelMessage`, a `UIMessage`, or a message of the prompt that middleware sees.
 * For what a model generated, pass `{ role: "assistant", content }`.
 */
export function decodeAiSdk(value: unknown): Message {
  const message = expectFields(value, "The message");
  const speaker = speakerOf(message.role);
  const isUi = message.parts !== undefined;
  const content = isUi ? expectList(message.parts, "parts") : requireContent(message);
  const parts = Array.isArray(content) ? content : [];
  const invocations = isUi ? [] : expectList(message.toolInvocations, "toolInvocations");
  const sources = parts.filter((part) => SOURCE.test(typeOf(part)));
  const own = isUi ? uiBlocks(parts) : contentBlocks(content, decodePart);
  const explained = sources.length === 0 || own.some((block) => block.type === "call" && block.hosted);
  const blocks = [
    ...(explained ? [] : [sourcesBlock(sources)]),
    ...uiBlocks(invocations.map((toolInvocation) => ({ type: "tool-invocation", toolInvocation }))),
    ...own,
    ...expectList(message.experimental_attachments, "experimental_attachments").map((file) =>
      opaqueBlock(file, "file"),
    ),
  ];
  return { speaker, blocks, at: messageTime(message) };
}
