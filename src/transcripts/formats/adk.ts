import { type Fields, isObject } from "../../core/objects.js";
import {
  type Block,
  callBlock,
  contentBlocks,
  type Message,
  opaqueBlock,
  resultBlock,
  sourcesBlock,
  speakerOf,
} from "../message.js";
import { withoutPayloads } from "../payloads.js";
import { messageTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, invalid, isAbsent, optionalName, stringOf } from "../values.js";

const CODE_TOOL = "code_execution";
const PART_METADATA = /^(?:thought|thought_?signature|video_?metadata|part_?metadata|media_?resolution)$/i;

function functionResult({ id, name, response, parts }: Fields, fromClient: boolean): Block[] {
  const fields = fieldsOf(response);
  // A bare yes or no to a confirmation brings no text into the conversation.
  const relay =
    name === "adk_request_confirmation" &&
    Object.values(fields).every((field) => typeof field !== "string" && !isObject(field) && !Array.isArray(field));
  const error = Boolean(fields.error) || fields.status === "error" || fields.isError === true;
  const result = resultBlock(id, name, response, { error, relay, unverified: fromClient && !relay });
  return [result, ...contentBlocks(parts, decodeGeminiPart)];
}

/** One part of a Gemini `Content`, in camelCase or snake_case. */
export function decodeGeminiPart(part: Fields, fromClient = false): Block[] {
  const call = part.functionCall ?? part.function_call;
  if (isObject(call)) return [callBlock(call.id, call.name, call.args)];
  const response = part.functionResponse ?? part.function_response;
  if (isObject(response)) return functionResult(response, fromClient);
  const code = part.executableCode ?? part.executable_code;
  if (isObject(code)) return [callBlock(undefined, CODE_TOOL, code)];
  const ran = part.codeExecutionResult ?? part.code_execution_result;
  if (isObject(ran)) return [resultBlock(undefined, CODE_TOOL, ran.output, { error: ran.outcome !== "OUTCOME_OK" })];
  if (typeof part.text === "string") return part.thought ? [] : [{ type: "text", text: part.text }];
  const file = part.inlineData ?? part.inline_data ?? part.fileData ?? part.file_data;
  if (isObject(file)) return [{ type: "attachment", kind: "file", value: withoutPayloads(file) }];
  const kind = Object.keys(part).find((key) => !isAbsent(part[key]) && !PART_METADATA.test(key));
  return kind === undefined ? [] : [opaqueBlock(part, kind)];
}

function grounding(event: Fields): Block[] {
  const found = fieldsOf(event.groundingMetadata ?? event.grounding_metadata);
  if (Object.values(found).every(isAbsent)) return [];
  return [sourcesBlock(found, (found.webSearchQueries ?? found.web_search_queries) ? "google_search" : undefined)];
}

/** After a transfer, ADK retells other agents' turns as the user, under a part that says only this. */
function markRetelling(blocks: Block[]): Block[] {
  const [first, second] = blocks;
  const retold = first?.type === "text" && first.text === "For context:";
  if (!retold || (second?.type === "text" && !second.text.startsWith("["))) return blocks;
  return blocks.map((block) => (block.type === "text" ? { type: "retelling", text: block.text } : block));
}

/** The parts of the summary that an event holds in place of earlier ones. */
export function compactionTexts(event: Fields): string[] | undefined {
  const compaction = fieldsOf(fieldsOf(event.actions).compaction);
  const summary = event.compactedContent ?? compaction.compactedContent ?? compaction.compacted_content;
  if (isObject(summary)) return expectList(summary.parts, "parts").map((part) => stringOf(fieldsOf(part).text) ?? "");
  return stringOf(summary) === undefined ? undefined : [summary as string];
}

/** Reads a session's `Event`, an `LlmResponse`, or a bare `Content` from a model request. */
export function decodeAdk(value: unknown): Message {
  const event = expectFields(value, "The event");
  const author = optionalName(event.author, '"author"');
  const at = messageTime(event);
  const summary = compactionTexts(event)?.join("");
  if (summary !== undefined) return { speaker: "model", blocks: [{ type: "summary", text: summary }], at };
  if ("role" in event && !("parts" in event))
    throw invalid('The message has no "parts". Give the right format, or leave the format out to have it detected.');
  const content = "parts" in event ? event : expectFields(event.content ?? {}, '"content"');
  // A streamed fragment is sent again in the whole event that follows it.
  const parts = event.partial === true ? [] : expectList(content.parts, "parts");
  const blocks = contentBlocks(parts, (part) => decodeGeminiPart(part, author === "user"));
  const role = speakerOf(content.role || (author === "user" || content === event ? "user" : "model"));
  const agent = author === "user" ? undefined : author;
  const speaker = agent !== undefined && role === "user" ? "model" : role;
  return {
    speaker,
    blocks: [...grounding(event), ...(speaker === "user" ? markRetelling(blocks) : blocks)],
    at,
    agent,
  };
}
