import { groupBy } from "../core/groups.js";
import type { Fields } from "../core/objects.js";
import { type Format, USE_A_FORMAT } from "./format-names.js";
import { decodeAdk } from "./formats/adk.js";
import { decodeAiSdk } from "./formats/ai-sdk.js";
import { decodeAnthropic } from "./formats/anthropic.js";
import { decodeBedrock, decodeBedrockPart, isBedrockPart } from "./formats/bedrock.js";
import { decodeLangChain } from "./formats/langchain.js";
import { decodeOpenAiChat } from "./formats/openai-chat.js";
import { decodeOpenAiResponses } from "./formats/openai-responses.js";
import { decodeOtel } from "./formats/otel-messages.js";
import { decodePydanticAi, isPydanticAiMessage } from "./formats/pydantic-ai.js";
import { contentBlocks, type Message, opaqueBlock } from "./message.js";
import { below, type Located, locateAll, readingAt } from "./places.js";
import { isMessage, type MessageFormat, recognizeMessages, requireUnderstood } from "./recognize.js";
import { sharesOf, userOf } from "./speakers.js";
import { type Header, type Reading, Thread, type Transcript } from "./threads.js";
import { messageTime } from "./timestamps.js";
import { expectList, fieldsOf, invalid, isAbsent, optionalName } from "./values.js";

const DECODERS: Record<MessageFormat, (message: unknown) => Message> = {
  "openai-chat": decodeOpenAiChat,
  "openai-responses": decodeOpenAiResponses,
  anthropic: decodeAnthropic,
  adk: decodeAdk,
  langchain: decodeLangChain,
  "ai-sdk": decodeAiSdk,
  otel: decodeOtel,
  bedrock: decodeBedrock,
  "pydantic-ai": decodePydanticAi,
};
const isMessageFormat = (format: Format): format is MessageFormat => format in DECODERS;

/** Where an envelope keeps its messages, and the format that this implies. */
const LISTS: [field: string, implies?: MessageFormat][] = [
  ["messages"],
  ["events", "adk"],
  ["contents", "adk"],
  ["input", "openai-responses"],
];
const CONVERSATION_ID = ["conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId"];

/** LangGraph keeps a thread's messages one level down. */
const stateField = (envelope: Fields): string | undefined =>
  ["values", "channel_values"].find((field) => "messages" in fieldsOf(envelope[field]));

export const isEnvelope = (value: Fields): boolean =>
  "messages" in value ||
  (!("role" in value || "type" in value) &&
    (LISTS.some(([field]) => field in value) || stateField(value) !== undefined)) ||
  value.object === "response";

const conversationId = (holder: Fields): unknown =>
  CONVERSATION_ID.map((field) => holder[field]).find((id) => !isAbsent(id));

/** A decoder passes over another format's fields, and a lost call or result would leave later text looking clean. */
function decode(value: unknown, format: MessageFormat, recognized: MessageFormat | undefined): Message {
  const message = DECODERS[format](value);
  const shown = recognized === format ? undefined : recognizeMessages([value]);
  if (!shown || shown === format || message.blocks.length >= DECODERS[shown](value).blocks.length) return message;
  throw invalid(
    `This message is ${shown}, not ${format}. Give that format, or leave the format out to have it detected.`,
  );
}

function systemMessage(value: unknown): Message {
  const content = fieldsOf(value).parts ?? fieldsOf(value).content ?? value;
  const blocks = contentBlocks(content, (part) => {
    if (typeof part.text === "string") return { type: "text", text: part.text };
    return isBedrockPart(part) ? decodeBedrockPart(part) : opaqueBlock(part);
  });
  return { speaker: "system", blocks };
}

function translate(
  header: Omit<Header, "format">,
  messages: Located[],
  asked?: Format,
  implied?: MessageFormat,
  system?: Located,
): Transcript[] {
  if (asked && !isMessageFormat(asked))
    throw invalid(`This is not ${asked}. Give another format, or leave the format out to have it detected.`);
  const recognized = recognizeMessages(messages.map(({ value }) => value));
  if (!recognized && messages.length > 0 && !messages.some(({ value }) => isMessage(fieldsOf(value))))
    throw invalid(`No message here has a "role". ${USE_A_FORMAT}`);
  const format = asked ?? recognized ?? implied ?? "openai-chat";
  const decoded = messages.map(({ value, place }) => ({
    value,
    place,
    message: readingAt(place, () => decode(value, format, recognized)),
  }));
  requireUnderstood(decoded.map(({ message }) => message));
  if (system) decoded.unshift({ ...system, message: readingAt(system.place, () => systemMessage(system.value)) });
  return sharesOf(decoded, header.user).map(({ messages: own, partial = header.partial, user, speaker }) => {
    const thread = new Thread({ ...header, format, partial, user, speaker });
    for (const { message, place } of own) readingAt(place, () => thread.push(message));
    return thread.transcript();
  });
}

/** The reply, where a request was logged together with it. */
function replies(envelope: Fields, place: string): Located[] {
  if (Array.isArray(envelope.output) && !("messages" in envelope)) return locateAll(envelope.output, place, ".output");
  const converseReply = fieldsOf(envelope.output).message;
  if (converseReply) return [{ value: converseReply, place: below(place, ".output.message") }];
  const reply = Array.isArray(envelope.choices) ? fieldsOf(envelope.choices[0]).message : undefined;
  return reply ? [{ value: reply, place: below(place, ".choices[0].message") }] : [];
}

export function readEnvelope({ value, place }: Located, format?: Format): Transcript[] {
  const envelope = fieldsOf(value);
  const state = stateField(envelope);
  const holder = state ? fieldsOf(envelope[state]) : envelope;
  const [field, implied] = LISTS.find(([name]) => name in holder) ?? ["input", "openai-responses"];
  const list = holder[field];
  const messages =
    field === "input" && typeof list === "string" ? [{ role: "user", content: list }] : expectList(list, field);
  const systemField = ["system", "instructions", "systemInstruction", "system_instruction"].find(
    (name) => envelope[name],
  );
  const system = systemField ? { value: envelope[systemField], place: below(place, `.${systemField}`) } : undefined;
  const heldAtProvider =
    envelope.previous_response_id ?? (field === "input" && (envelope.conversation || isAbsent(list)));
  const header = {
    id: optionalName(envelope.id ?? conversationId(envelope), "The conversation's id"),
    user: userOf(envelope),
    startedAt: messageTime(envelope),
    agent: typeof envelope.agent === "string" ? optionalName(envelope.agent, '"agent"') : undefined,
    partial: Boolean(heldAtProvider) || envelope.partial === true,
    place,
  };
  const located = [
    ...locateAll(messages, place, state ? `.${state}.${field}` : `.${field}`),
    ...replies(envelope, place),
  ];
  return translate(header, located, format, implied ?? (systemField === "system" ? "anthropic" : undefined), system);
}

/** Messages with no envelope are one conversation, unless they name theirs, as the rows of a table do. */
export function messageReadings(messages: Located[], place: string, format?: Format): Reading[] {
  return [...groupBy(messages, ({ value }) => conversationId(fieldsOf(value)))].map(([id, group], index) => () => {
    const users = new Set(group.map((message) => readingAt(message.place, () => userOf(fieldsOf(message.value)))));
    users.delete(undefined);
    if (users.size > 1) {
      throw invalid('These messages name several users. Give each message a "conversation_id", with one user to each.');
    }
    // Pydantic AI forks a history by changing the id, and its model still sees what came before.
    const partial = index > 0 && isPydanticAiMessage(fieldsOf(group[0]?.value));
    const header = { id: optionalName(id, "The conversation's id"), user: [...users][0], partial, place };
    return translate(header, group, format);
  });
}
