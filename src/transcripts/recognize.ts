import { type Fields, isObject } from "../core/objects.js";
import { type Format, USE_A_FORMAT } from "./format-names.js";
import { isAnthropicPart } from "./formats/anthropic.js";
import { isBedrockPart } from "./formats/bedrock.js";
import { isLangChainMessage } from "./formats/langchain.js";
import { isResponsesItem } from "./formats/openai-responses.js";
import { isOtelPart } from "./formats/otel-messages.js";
import { isPydanticAiMessage } from "./formats/pydantic-ai.js";
import type { Message } from "./message.js";
import { fieldsOf, invalid, isAbsent, stringOf } from "./values.js";

export type MessageFormat = Exclude<Format, "claude-code" | "codex" | "chatgpt" | "claude-ai">;

const somePart = (parts: unknown, test: (part: Fields) => boolean): boolean =>
  Array.isArray(parts) && parts.some((part) => isObject(part) && test(part));
const isAdkEvent = (message: Fields): boolean =>
  isAbsent(message.role) && (typeof message.author === "string" || "parts" in fieldsOf(message.content));
const isAiSdkPart = ({ type }: Fields): boolean => /^(?:tool-|reasoning$|source$)/.test(stringOf(type) ?? "");

/** The first sign that any message shows decides. Plain text messages read the same in every format. */
const SIGNS: [MessageFormat, (message: Fields) => boolean][] = [
  ["pydantic-ai", isPydanticAiMessage],
  ["langchain", (message) => isAbsent(message.role) && isLangChainMessage(message)],
  ["openai-responses", isResponsesItem],
  ["openai-chat", (message) => Boolean(message.tool_calls ?? message.function_call ?? message.tool_call_id)],
  ["adk", (message) => isAdkEvent(message) || somePart(message.parts, (part) => !("type" in part))],
  ["otel", (message) => somePart(message.parts, isOtelPart)],
  ["ai-sdk", (message) => "parts" in message || "toolInvocations" in message || "experimental_attachments" in message],
  ["ai-sdk", (message) => somePart(message.content, isAiSdkPart)],
  ["anthropic", (message) => somePart(message.content, isAnthropicPart)],
  ["bedrock", (message) => somePart(message.content, isBedrockPart)],
];

export function recognizeMessages(messages: unknown[]): MessageFormat | undefined {
  const objects = messages.filter(isObject);
  return SIGNS.find(([, shows]) => objects.some(shows))?.[0];
}

export const isMessage = (value: Fields): boolean =>
  "role" in value ||
  isLangChainMessage(value) ||
  isResponsesItem(value) ||
  isAdkEvent(value) ||
  isPydanticAiMessage(value);

/** One unknown block is witnessed as such. If the user or everyone says nothing else, the format is not one of ours. */
export function requireUnderstood(messages: Message[]): void {
  for (const speakers of [["user"], ["user", "model", "tool"]]) {
    const blocks = messages.flatMap(({ speaker, blocks }) => (speakers.includes(speaker) ? blocks : []));
    const unknown = blocks.find((block) => block.type === "unknown");
    if (unknown && "kind" in unknown && blocks.every((block) => "kind" in block))
      throw invalid(`The messages hold no text, only content of an unknown kind (${unknown.kind}). ${USE_A_FORMAT}`);
  }
}
