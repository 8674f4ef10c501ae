import { type Fields, isObject } from "../../core/objects.js";
import {
  type Block,
  type CallBlock,
  callBlock,
  contentBlocks,
  type Message,
  opaqueBlock,
  requireContent,
  resultBlock,
  sourcesBlock,
  speakerOf,
  textBlock,
} from "../message.js";
import { messageTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, isAbsent } from "../values.js";
import { decodeAnthropicPart } from "./anthropic.js";

export const decodeChatPart = (part: Fields): Block | Block[] =>
  part.type === "refusal" ? textBlock(part.refusal) : decodeAnthropicPart(part);

/** The calls in `tool_calls`, and in the older `function_call`. */
export function chatCalls(message: Fields): CallBlock[] {
  const calls = expectList(message.tool_calls, "tool_calls").map((value) => {
    const call = expectFields(value, "A tool call");
    const target = fieldsOf(call.function ?? call.custom ?? call);
    return callBlock(call.id, target.name, target.arguments ?? target.args ?? target.input);
  });
  if (isAbsent(message.function_call)) return calls;
  const { name, arguments: args } = expectFields(message.function_call, '"function_call"');
  return [...calls, callBlock(undefined, name, args)];
}

function modelBlocks(message: Fields): Block[] {
  const citations = expectList(message.annotations, "annotations");
  const calls = chatCalls(message);
  const saysMore = calls.length > 0 || message.refusal || message.audio;
  return [
    ...(citations.length > 0 ? [sourcesBlock(citations)] : []),
    ...contentBlocks(saysMore ? message.content : requireContent(message), decodeChatPart),
    ...contentBlocks(message.refusal, decodeChatPart),
    ...(isObject(message.audio) ? [opaqueBlock(message.audio, "audio")] : []),
    ...calls,
  ];
}

export function decodeOpenAiChat(value: unknown): Message {
  const message = expectFields(value, "The message");
  const speaker = speakerOf(message.role);
  const at = messageTime(message);
  if (speaker === "model") return { speaker, blocks: modelBlocks(message), at };
  const content = requireContent(message);
  if (speaker !== "tool" && !message.tool_call_id)
    return { speaker, blocks: contentBlocks(content, decodeChatPart), at };
  const error = message.is_error === true || message.status === "error" || undefined;
  return { speaker: "tool", blocks: [resultBlock(message.tool_call_id, message.name, content, { error })], at };
}
