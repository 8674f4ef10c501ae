import type { Fields } from "../../core/objects.js";
import { type Block, callBlock, type Message, opaqueBlock, resultBlock } from "../message.js";
import { withoutPayloads } from "../payloads.js";
import { messageTime } from "../timestamps.js";
import { expectFields, isAbsent, stringOf } from "../values.js";
import { decodeOpenAiChat } from "./openai-chat.js";

/** Tools that the host runs. Any other `*_call` is the provider's. */
const LOCAL_CALL = /^(?:function|custom_tool|computer|local_shell|shell|apply_patch)_call$/;

export const isResponsesItem = ({ type, role }: Fields): boolean =>
  isAbsent(role) && typeof type === "string" && /_call(?:_output)?$|^(?:reasoning|item_reference|mcp_\w+)$/.test(type);

/** Every item that is not a message. */
export function decodeResponsesItem(item: Fields): Block[] {
  const type = stringOf(item.type) ?? "";
  const error = item.status === "failed" || !isAbsent(item.error) || undefined;
  if (type === "reasoning" || type === "mcp_approval_request" || type === "mcp_approval_response") return [];
  if (type.endsWith("_call_output")) return [resultBlock(item.call_id ?? item.id, undefined, item.output, { error })];
  if (!type.endsWith("_call")) return [opaqueBlock(item)];
  const tool = type === "function_call" ? item.name : (item.name ?? type.slice(0, -"_call".length));
  const args = item.arguments ?? item.input ?? item.action ?? item.operation ?? item.queries ?? item.code;
  const id = item.call_id ?? item.id;
  if (LOCAL_CALL.test(type)) return [callBlock(id, tool, args)];
  const image = isAbsent(item.result) ? undefined : withoutPayloads({ result: item.result });
  const output = item.error ?? item.output ?? item.outputs ?? item.results ?? image;
  return [callBlock(id, tool, args, true), resultBlock(id, tool, output, { error })];
}

export function decodeOpenAiResponses(value: unknown): Message {
  const item = expectFields(value, "The item");
  if (isAbsent(item.type) || item.type === "message") return decodeOpenAiChat(item);
  const partial = item.type === "item_reference" || item.type === "compaction";
  return { speaker: "model", blocks: decodeResponsesItem(item), at: messageTime(item), partial };
}
