import type { Fields } from "../../core/objects.js";
import { branchTo } from "../branches.js";
import { type Block, contentBlocks, type Message, opaqueBlock, resultBlock, speakerOf, textBlock } from "../message.js";
import { type Located, locateAll, readingAt } from "../places.js";
import { requireUnderstood } from "../recognize.js";
import { userOf } from "../speakers.js";
import { Thread, type Transcript } from "../threads.js";
import { messageTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, optionalName, stringOf } from "../values.js";
import { decodeAnthropicPart } from "./anthropic.js";

export const isClaudeAiConversation = (value: Fields): boolean => "chat_messages" in value;

function decodePart(part: Fields): Block | Block[] {
  if (part.type === "token_budget") return [];
  if (part.type === "voice_note") return textBlock(part.text);
  // Older exports give a result no id, only its tool's name.
  if (part.type === "tool_result")
    return resultBlock(part.tool_use_id, part.name, part.content, { error: part.is_error === true });
  return decodeAnthropicPart(part);
}

function decodeMessage(value: unknown): Message {
  const message = expectFields(value, "The message");
  // Long pasted text is an attachment too, with its words in `extracted_content`.
  const files = [...expectList(message.attachments, "attachments"), ...expectList(message.files, "files")];
  const parts = expectList(message.content, "content");
  // `text` repeats the parts, with the model's reasoning mixed in.
  const words = contentBlocks(parts.length > 0 ? parts : message.text, decodePart);
  return {
    speaker: speakerOf(message.sender),
    blocks: [...files.map((file) => opaqueBlock(file, "file")), ...words],
    at: messageTime(message),
  };
}

/** The branch that the user last saw, or else the last one written. Older exports do not link their messages. */
function currentBranch(messages: Located[], current: unknown): Located[] {
  const byId = new Map(messages.map((message) => [stringOf(fieldsOf(message.value).uuid) ?? "", message]));
  const parents = new Map([...byId].map(([id, { value }]) => [id, stringOf(fieldsOf(value).parent_message_uuid)]));
  const links = [...parents.values()];
  // Every first message names the same parent, which is no message. Any other gap would cut off what came before it.
  const roots = new Set(links.filter((parent) => parent === undefined || !byId.has(parent)));
  const isTree = byId.size === messages.length && roots.size <= 1 && links.some((parent) => !roots.has(parent));
  if (!isTree) return messages;
  const leaf = typeof current === "string" && byId.has(current) ? current : [...byId.keys()].at(-1);
  return branchTo(leaf ?? "", parents).map((id) => byId.get(id) as Located);
}

/** Reads one conversation of a Claude.ai data export. */
export function readClaudeAi({ value, place }: Located): Transcript[] {
  const conversation = fieldsOf(value);
  const thread = new Thread({
    id: optionalName(conversation.uuid, "The conversation's id"),
    user: userOf(conversation),
    account: optionalName(fieldsOf(conversation.account).uuid, "The account"),
    personal: true,
    startedAt: messageTime(conversation),
    // The model also reads its memory and a project's files, which the export does not show.
    partial: true,
    format: "claude-ai",
    place,
  });
  const messages = locateAll(expectList(conversation.chat_messages, "chat_messages"), place, ".chat_messages");
  const decoded = currentBranch(messages, conversation.current_leaf_message_uuid).map((located) =>
    readingAt(located.place, () => {
      const message = decodeMessage(located.value);
      thread.push(message);
      return message;
    }),
  );
  requireUnderstood(decoded);
  return [thread.transcript()];
}
