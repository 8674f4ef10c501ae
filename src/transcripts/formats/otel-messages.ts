import type { Fields } from "../../core/objects.js";
import {
  type Block,
  callBlock,
  contentBlocks,
  type Message,
  opaqueBlock,
  resultBlock,
  speakerOf,
  textBlock,
} from "../message.js";
import { decodeJson, expectFields, fieldsOf, invalid, isAbsent, stringOf } from "../values.js";

export const isOtelPart = (part: Fields): boolean =>
  part.type === "tool_call" || part.type === "tool_call_response" || (part.type === "text" && "content" in part);

function decodePart(part: Fields): Block | Block[] {
  switch (part.type) {
    case "text":
      return textBlock(part.content);
    case "reasoning":
    case "thinking":
      return [];
    case "tool_call":
      return callBlock(part.id, part.name, part.arguments, part.builtin === true);
    case "server_tool_call":
      return callBlock(part.id, part.name, part.server_tool_call, true);
    case "tool_call_response":
    case "server_tool_call_response":
      return resultBlock(part.id, part.name, part.response ?? part.result ?? part.server_tool_call_response, {
        looseId: true,
      });
    default:
      return opaqueBlock(part);
  }
}

export function decodeOtel(value: unknown): Message {
  const message = expectFields(value, "The message");
  if (isAbsent(message.parts))
    throw invalid('The message has no "parts". Put its content there, or name the right format.');
  return { speaker: speakerOf(message.role), blocks: contentBlocks(message.parts, decodePart) };
}

export function messagesIn(attributes: Fields, name: string): Message[] {
  const messages = decodeJson(attributes[name] ?? []);
  if (Array.isArray(messages)) return messages.map(decodeOtel);
  throw invalid(`"${name}" is not a JSON list. If it was cut short, raise the exporter's limit on attribute length.`);
}

export function instructionsIn(attributes: Fields): Message[] {
  const instructions = decodeJson(attributes["gen_ai.system_instructions"]);
  const isParts = Array.isArray(instructions) && instructions.every((part) => stringOf(fieldsOf(part).type));
  const blocks = contentBlocks(isParts ? instructions : attributes["gen_ai.system_instructions"], decodePart);
  return blocks.length > 0 ? [{ speaker: "system", blocks }] : [];
}
