import { type Fields, isObject } from "../../core/objects.js";
import { branchTo } from "../branches.js";
import {
  type Block,
  callBlock,
  contentBlocks,
  type Message,
  opaqueBlock,
  resultBlock,
  sourcesBlock,
  speakerOf,
  systemBlocks,
  textBlock,
} from "../message.js";
import { below, type Located, readingAt } from "../places.js";
import { requireUnderstood } from "../recognize.js";
import { userOf } from "../speakers.js";
import { Thread, type Transcript } from "../threads.js";
import { recordedTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, isAbsent, optionalName, stringOf } from "../values.js";

export const isChatGptConversation = (value: Fields): boolean =>
  "mapping" in value && ("current_node" in value || "create_time" in value);

/** ChatGPT writes 0 where it has no time. */
const createdAt = (holder: Fields): number | undefined => recordedTime(holder.create_time || undefined, "create_time");

const isFilled = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

function decodePart(part: Fields): Block {
  if (part.content_type === "audio_transcription") return textBlock(part.text);
  return opaqueBlock(part, stringOf(part.content_type)?.endsWith("asset_pointer") ? "file" : part.content_type);
}

function wordsIn(content: Fields): Block[] {
  const isWords = content.content_type === "text" || content.content_type === "multimodal_text";
  return isWords ? contentBlocks(content.parts, decodePart) : [opaqueBlock(content, content.content_type)];
}

/** What a call or a result holds: its text if that is all, and otherwise its whole content. */
function bodyOf(content: Fields): unknown {
  const { parts, text, url } = content;
  if (Array.isArray(parts) && parts.every((part) => typeof part === "string")) return parts.join("\n\n");
  return typeof text === "string" && isAbsent(url) ? text : content;
}

/** Custom instructions come inside ChatGPT's own words about them, and its memory is a model's writing. */
function contextBlocks({ content_type: type, ...fields }: Fields): Block[] {
  return Object.entries(fields).flatMap(([field, value]): Block | Block[] => {
    if (!isFilled(value)) return [];
    if (typeof value !== "string") return opaqueBlock(value, type);
    if (type === "user_editable_context") return systemBlocks(value);
    return field === "model_set_context" ? { type: "memories", text: value } : opaqueBlock(value, type);
  });
}

function modelBlocks(message: Fields, content: Fields, isAnswered: boolean): Block[] {
  const tool = stringOf(message.recipient) ?? "all";
  // An export leaves out some tools' results, which the model did read.
  if (tool !== "all") return [callBlock(undefined, tool, bodyOf(content), !isAnswered)];
  if (content.content_type === "thoughts" || content.content_type === "reasoning_recap") return [];
  const metadata = fieldsOf(message.metadata);
  const cited = [metadata.search_result_groups, metadata.citations, metadata.content_references].find(isFilled);
  const words = content.content_type === "code" ? [textBlock(content.text)] : wordsIn(content);
  return cited ? [sourcesBlock(cited), ...words] : words;
}

function decodeMessage(message: Fields, next: Fields): Message {
  const author = expectFields(message.author, '"author"');
  const content = expectFields(message.content, '"content"');
  const speaker = speakerOf(author.role);
  if (content.content_type === "user_editable_context" || content.content_type === "model_editable_context")
    return { speaker: "system", blocks: contextBlocks(content) };
  if (speaker === "model")
    return { speaker, blocks: modelBlocks(message, content, fieldsOf(next.author).role === "tool") };
  if (speaker === "tool") {
    const error = content.content_type === "system_error";
    return { speaker, blocks: [resultBlock(undefined, author.name, bodyOf(content), { error })] };
  }
  if (speaker === "system") return { speaker, blocks: wordsIn(content) };
  const metadata = fieldsOf(message.metadata);
  const files = expectList(metadata.attachments, "attachments").map((file) => opaqueBlock(file, "file"));
  // A chat that goes on from a shared link begins with someone else's messages.
  const isForeign =
    metadata.is_visually_hidden_from_conversation ||
    metadata.is_user_system_message ||
    metadata.shared_conversation_id ||
    fieldsOf(author.metadata).real_author;
  return { speaker: isForeign ? "tool" : "user", blocks: [...files, ...wordsIn(content)] };
}

/** The branch that the user last saw, or else the one with the newest message. */
function currentBranch(mapping: Fields, current: unknown): string[] {
  const parents = new Map(Object.entries(mapping).map(([id, node]) => [id, fieldsOf(node).parent]));
  if (typeof current === "string" && parents.has(current)) return branchTo(current, parents);
  const inner = new Set(parents.values());
  const timeOf = (id: string): number => createdAt(fieldsOf(fieldsOf(mapping[id]).message)) ?? 0;
  const leaves = [...parents.keys()].filter((id) => !inner.has(id));
  return branchTo(leaves.sort((a, b) => timeOf(a) - timeOf(b)).at(-1) ?? "", parents);
}

/** Reads one conversation of a ChatGPT data export. */
export function readChatGpt({ value, place }: Located): Transcript[] {
  const conversation = fieldsOf(value);
  const mapping = expectFields(conversation.mapping, '"mapping"');
  const thread = new Thread({
    id: optionalName(conversation.conversation_id ?? conversation.id, "The conversation's id"),
    user: userOf(conversation),
    personal: true,
    startedAt: createdAt(conversation),
    // The model also reads other chats and a project's files, which the export does not show.
    partial: true,
    format: "chatgpt",
    place,
  });
  const nodes = currentBranch(mapping, conversation.current_node).flatMap((id) => {
    const { message } = fieldsOf(mapping[id]);
    return isObject(message) ? [{ id, message }] : [];
  });
  const messages = nodes.map(({ id, message }, index) =>
    readingAt(below(place, `.mapping.${id.slice(0, 80)}`), () => {
      const decoded = { ...decodeMessage(message, nodes[index + 1]?.message ?? {}), at: createdAt(message) };
      thread.push(decoded);
      return decoded;
    }),
  );
  requireUnderstood(messages);
  return [thread.transcript()];
}
