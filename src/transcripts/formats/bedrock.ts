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
  textBlock,
} from "../message.js";
import { digest } from "../payloads.js";
import { messageTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, isAbsent } from "../values.js";

const MEDIA = ["image", "document", "video", "audio"];
/** Blocks that add no source. */
const SILENT = ["reasoningContent", "cachePoint", "toolAddition", "toolRemoval"];
const KINDS = [
  "text",
  "toolUse",
  "toolResult",
  "guardContent",
  "citationsContent",
  "searchResult",
  ...MEDIA,
  ...SILENT,
];

/** A block of the Converse API has no `type`: the one field that is set says what it is. */
const kindOf = (part: Fields): string | undefined => KINDS.find((kind) => !isAbsent(part[kind]));

export const isBedrockPart = (part: Fields): boolean => !("type" in part) && kindOf(part) !== undefined;

/** JSON has no bytes, so each SDK's users write them in a way of their own. */
function withoutBytes(part: Fields): Fields {
  const kind = MEDIA.find((name) => !isAbsent(fieldsOf(fieldsOf(part[name]).source).bytes));
  if (kind === undefined) return part;
  const media = fieldsOf(part[kind]);
  return { [kind]: { ...media, source: { bytes: digest(JSON.stringify(fieldsOf(media.source).bytes)) } } };
}

function resultContent(content: unknown): unknown {
  if (!Array.isArray(content)) return content;
  const parts = content.map((part) => (isObject(part) ? withoutBytes(part) : part));
  const [first] = parts;
  if (parts.length === 1 && isObject(first) && !isAbsent(first.json)) return first.json;
  const texts = parts.map((part) => fieldsOf(part).text);
  return texts.every((text) => typeof text === "string") ? texts.join("\n\n") : parts;
}

/** A guardrail is given either the speaker's words, or the documents to check an answer against. */
function guarded(content: Fields): Block {
  if (!isObject(content.text)) return opaqueBlock(withoutBytes(content), "image");
  const { text, qualifiers } = content.text;
  const isSource = expectList(qualifiers, "qualifiers").includes("grounding_source");
  return isSource ? opaqueBlock(text, "document") : textBlock(text);
}

export function decodeBedrockPart(part: Fields, isModel = false): Block | Block[] {
  const kind = kindOf(part);
  if (kind === undefined || "type" in part) return opaqueBlock(part, part.type ?? Object.keys(part)[0]);
  if (kind === "text") return textBlock(part.text);
  if (SILENT.includes(kind)) return [];
  const body = expectFields(part[kind], `"${kind}"`);
  if (kind === "guardContent") return guarded(body);
  if (kind === "toolUse") return callBlock(body.toolUseId, body.name, body.input, body.type === "server_tool_use");
  if (kind === "toolResult")
    return resultBlock(body.toolUseId, undefined, resultContent(body.content), { error: body.status === "error" });
  if (kind === "citationsContent" && isModel)
    return [sourcesBlock(body.citations), ...contentBlocks(body.content, (cited) => textBlock(cited.text))];
  return opaqueBlock(withoutBytes(part), MEDIA.includes(kind) ? kind : "document");
}

export function decodeBedrock(value: unknown): Message {
  const message = expectFields(value, "The message");
  const speaker = speakerOf(message.role);
  const blocks = contentBlocks(requireContent(message), (part) => decodeBedrockPart(part, speaker === "model"));
  return { speaker, blocks, at: messageTime(message) };
}
