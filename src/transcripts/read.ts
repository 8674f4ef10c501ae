import { type Fields, isObject } from "../core/objects.js";
import { isEnvelope, messageReadings, readEnvelope } from "./conversation.js";
import { type Format, USE_A_FORMAT } from "./format-names.js";
import { isChatGptConversation, readChatGpt } from "./formats/chatgpt.js";
import { isClaudeAiConversation, readClaudeAi } from "./formats/claude-ai.js";
import { claudeCodeReadings, isClaudeCodeRecord } from "./formats/claude-code.js";
import { codexReadings, isCodexRecord } from "./formats/codex.js";
import { otelReadings } from "./formats/otel.js";
import { isOtel } from "./formats/otel-spans.js";
import { type Found, untilUnreadable } from "./json-source.js";
import { MAX_DOCUMENT_BYTES, tooLarge } from "./lines.js";
import { readJsonItems } from "./long-list.js";
import { unpacked } from "./packed.js";
import { type Located, locateAll, type Problem, problemOf } from "./places.js";
import { isMessage } from "./recognize.js";
import type { Reading, Transcript } from "./threads.js";
import { describe, fieldsOf, invalid } from "./values.js";

export type { Problem, Transcript };
export type ReadResult = { transcript: Transcript } | { problem: Problem };

interface ReadOptions {
  /** What to call the input in a problem's place. It is no part of any conversation's identity. */
  name: string;
  format?: Format;
}

/** A piece is part of a conversation, and means nothing without the pieces around it. */
type PieceKind = "message" | (typeof LOGS)[number];
const LOGS = ["otel", "claude-code", "codex"] as const;

const wrongFormat = (found: Format, asked: Format): string =>
  `This is ${found}, not ${asked}. Give that format, or leave the format out to have it detected.`;

function exportFormatOf(conversation: Fields): "chatgpt" | "claude-ai" | undefined {
  if ("messages" in conversation) return undefined;
  if (isChatGptConversation(conversation)) return "chatgpt";
  return isClaudeAiConversation(conversation) ? "claude-ai" : undefined;
}

function readWhole(item: Located, asked: Format | undefined): Transcript[] {
  const found = exportFormatOf(fieldsOf(item.value));
  if (!found) return readEnvelope(item, asked);
  if (asked && asked !== found) throw invalid(wrongFormat(found, asked));
  return found === "chatgpt" ? readChatGpt(item) : readClaudeAi(item);
}

function kindOf(value: unknown): PieceKind | "envelope" | "list" | undefined {
  if (Array.isArray(value)) return "list";
  if (!isObject(value)) return undefined;
  if (isOtel(value)) return "otel";
  if (isCodexRecord(value)) return "codex";
  if (isClaudeCodeRecord(value)) return "claude-code";
  if (exportFormatOf(value) || isEnvelope(value)) return "envelope";
  return isMessage(value) ? "message" : undefined;
}

function unrecognized({ value, place }: Located): { problem: Problem } {
  const found = isObject(value)
    ? 'This object has no "messages" and no "role"'
    : `This is ${value === null ? "null" : describe(value)}`;
  return { problem: { place, message: `${found}, so it is not a conversation or a message. ${USE_A_FORMAT}` } };
}

function attempt(place: string, read: () => ReadResult[]): ReadResult[] {
  try {
    return read();
  } catch (error) {
    return [problemOf(error, place)];
  }
}

const run = (reading: Reading, place: string): ReadResult[] =>
  attempt(place, () => reading().flatMap((transcript) => (transcript.steps.length > 0 ? [{ transcript }] : [])));

/** The items of one list, or the values of one file. Whole conversations pass straight through, and pieces wait. */
class Sequence {
  readonly #place: string;
  readonly #format: Format | undefined;
  readonly #pieces: Record<PieceKind, Located[]> = { message: [], otel: [], "claude-code": [], codex: [] };
  /** Not recognized: bookkeeping if this proves to be a coding agent's log, and otherwise a fault. */
  readonly #typed: Located[] = [];
  #broken = false;
  #sawConversation = false;

  constructor(place: string, format: Format | undefined) {
    this.#place = place;
    this.#format = format;
  }

  get waiting(): number {
    return Object.values(this.#pieces).reduce((sum, { length }) => sum + length, this.#typed.length);
  }

  *add(item: Located | Found): Generator<ReadResult> {
    if ("problem" in item) {
      this.#broken = true;
      const { place, message } = item.problem;
      return yield { problem: { place, message: item.isOtherSyntax ? `${message} ${USE_A_FORMAT}` : message } };
    }
    const kind = kindOf(item.value);
    this.#sawConversation ||= kind === "envelope" || kind === "list";
    if (kind === "envelope") yield* run(() => readWhole(item, this.#format), item.place);
    else if (kind === "list") yield* this.#readList(item);
    else if (kind) this.#pieces[kind].push(item);
    else if (!this.#sawConversation && isObject(item.value) && "type" in item.value) this.#typed.push(item);
    else yield* this.add(unrecognized(item));
  }

  *end(): Generator<ReadResult> {
    const { message, otel: span, "claude-code": record, codex } = this.#pieces;
    const logs = LOGS.filter((log) => this.#pieces[log].length > 0);
    if (record.length + codex.length === 0) for (const item of this.#typed) yield* this.add(unrecognized(item));
    if (message.length + logs.length === 0) return;
    const place = this.#place;
    const format = this.#format;
    const refuse = (message: string): ReadResult => ({ problem: { place, message } });
    // Whatever could not be read may have shaped what follows it.
    if (this.#broken)
      return yield refuse(
        "The messages here were not imported, because one among them could not be read. Fix it and run again.",
      );
    const other = logs.find((log) => log !== format);
    if (format && other) return yield refuse(wrongFormat(other, format));
    yield* attempt(place, () => {
      const readings = [
        ...messageReadings(message, place, format),
        ...claudeCodeReadings(record),
        ...codexReadings(codex),
        ...otelReadings(span),
      ];
      const results = readings.flatMap((reading) => run(reading, place));
      if (results.length > 0 || span.length === 0) return results;
      return [refuse('No span has "gen_ai.input.messages". Turn on content capture in the instrumentation.')];
    });
  }

  *#readList({ value, place }: Located): Generator<ReadResult> {
    const items = locateAll(value as unknown[], place);
    const list = new Sequence(place, this.#format);
    const kinds = new Set(items.map((item) => kindOf(item.value)));
    // Spans are exported in batches, and one trace may be spread over several.
    if (kinds.has("otel")) for (const item of items) yield* this.add(item);
    else if (kinds.has("message"))
      for (const reading of messageReadings(items, place, this.#format)) yield* run(reading, place);
    else {
      for (const item of items) yield* list.add(item);
      yield* list.end();
    }
  }
}

/**
 * Reads every conversation in a file. A conversation comes whole or as a problem, and the rest still come.
 * Import the transcripts in order: a caller may come several times, each time longer, around its sub-agents.
 */
export async function* readTranscripts(
  input: AsyncIterable<Uint8Array>,
  options: ReadOptions,
): AsyncGenerator<ReadResult> {
  const file = new Sequence(options.name, options.format);
  let waitingBytes = 0;
  let count = 0;
  for await (const item of untilUnreadable(readJsonItems(unpacked(input), options.name), options.name)) {
    const waiting = file.waiting;
    for (const result of file.add(item)) {
      count++;
      yield result;
    }
    if (file.waiting > waiting && "bytes" in item) waitingBytes += item.bytes;
    if (waitingBytes > MAX_DOCUMENT_BYTES) {
      return yield problemOf(
        tooLarge("The log of single messages or spans", "Split it by conversation."),
        options.name,
      );
    }
  }
  for (const result of file.end()) {
    count++;
    yield result;
  }
  if (count === 0)
    yield {
      problem: {
        place: options.name,
        message: `It holds no messages. Check that it is the right file. ${USE_A_FORMAT}`,
      },
    };
}
