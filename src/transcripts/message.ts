import { type Fields, isObject } from "../core/objects.js";
import { type Piece, splitSystemText } from "../core/text/user-text.js";
import { withoutPayloads } from "./payloads.js";
import {
  callIdOf,
  decodeJson,
  describe,
  expectName,
  expectText,
  invalid,
  isAbsent,
  optionalName,
  printable,
  stringOf,
} from "./values.js";

type Speaker = "system" | "user" | "model" | "tool";

export interface CallBlock {
  type: "call";
  id?: string;
  tool: string;
  args?: unknown;
  /** The provider ran it, so its result may never show. */
  hosted?: boolean;
}

export interface ResultBlock {
  type: "result";
  id?: string;
  tool?: string;
  value?: unknown;
  /** Left out where the format has no way to say. */
  error?: boolean;
  /** The tool did not run: this is the host's refusal or prompt. */
  relay?: boolean;
  unverified?: boolean;
  /** It has no call in any history, as with a provider's grounding. */
  uncalled?: boolean;
  /** The format's ids often match no call, so order may decide. */
  looseId?: boolean;
  finalUrl?: string;
}

export type Block =
  | CallBlock
  | ResultBlock
  /** The author of a `text` is the message's speaker, unless the text shows otherwise. */
  | Piece
  | { type: "attachment" | "unknown"; kind: string; value: unknown };

/** What every format is decoded to. A decoder only reads shapes: `Translator` decides who said what. */
export interface Message {
  speaker: Speaker;
  blocks: Block[];
  at?: number;
  agent?: string;
  /** It refers to history that the provider holds. */
  partial?: boolean;
}

const SPEAKERS = new Map<string, Speaker>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "model"],
  ["model", "model"],
  ["ai", "model"],
  ["tool", "tool"],
  ["function", "tool"],
]);

export function speakerOf(role: unknown): Speaker {
  const speaker = typeof role === "string" ? SPEAKERS.get(role.trim().toLowerCase()) : undefined;
  if (speaker) return speaker;
  throw invalid(`The message's role is ${describe(role)}. Use system, developer, user, assistant or tool.`);
}

export const textBlock = (text: unknown): Block => ({ type: "text", text: expectText(text, "text") });

/** The host's instructions, where a format puts them in another speaker's message. */
export const systemBlocks = (text: string): Block[] =>
  splitSystemText(text).map((piece) => (piece.type === "text" ? { type: "notice", text: piece.text } : piece));

export function callBlock(id: unknown, tool: unknown, args: unknown, hosted = false): CallBlock {
  return {
    type: "call",
    id: callIdOf(id),
    tool: expectName(tool, "A tool call's name"),
    args: decodeJson(args),
    hosted,
  };
}

const TEXT_TYPES = new Set<unknown>(["text", "input_text", "output_text"]);
const isTextPart = (part: unknown): part is { text: string } =>
  isObject(part) && TEXT_TYPES.has(part.type) && typeof part.text === "string";

export function resultBlock(id: unknown, tool: unknown, content: unknown, more?: Partial<ResultBlock>): ResultBlock {
  const allText = Array.isArray(content) && content.length > 0 && content.every(isTextPart);
  const value = allText ? content.map((part) => part.text).join("\n\n") : withoutPayloads(content);
  return { type: "result", id: callIdOf(id), tool: optionalName(tool, "A tool result's name"), value, ...more };
}

/** What a provider looked up by itself, known only by the sources that it cites. */
export const sourcesBlock = (sources: unknown, tool = "provider_sources"): Block =>
  resultBlock(undefined, tool, sources, { uncalled: true });

const ATTACHMENT = /^(?:input_|output_)?(?:image|audio|video|file|document)(?:_url)?$|^(?:media|blob|uri|text-plain)$/;

/** A part that holds no words of the speaker's: an attachment, or a kind that we do not know. */
export function opaqueBlock(part: unknown, kind: unknown = isObject(part) ? part.type : undefined): Block {
  const label = printable(stringOf(kind)?.slice(0, 80) ?? "untyped");
  return { type: ATTACHMENT.test(label) ? "attachment" : "unknown", kind: label, value: withoutPayloads(part) };
}

type PartDecoder = (part: Fields) => Block | Block[];

/** Content is a string, one part, or a list of either. */
export function contentBlocks(content: unknown, decodePart: PartDecoder): Block[] {
  if (isAbsent(content)) return [];
  if (typeof content !== "object") return [{ type: "text", text: String(content) }];
  return (Array.isArray(content) ? content : [content]).flatMap((part: unknown) => {
    if (typeof part === "string") return textBlock(part);
    if (isTextPart(part)) return textBlock(part.text);
    return isObject(part) ? decodePart(part) : opaqueBlock(part);
  });
}

/** Words kept under some other field would be lost without a sign. */
export function requireContent(message: Fields): unknown {
  if (message.content !== undefined) return message.content;
  throw invalid('The message has no "content". Put its text there, or name the right format.');
}
