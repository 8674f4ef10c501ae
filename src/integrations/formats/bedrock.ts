import { type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import type { Fields } from "../../core/objects.js";
import { callIdOf, fieldsOf } from "../../transcripts/values.js";
import { asText, textsAhead } from "./content.js";

function withResult(block: Fields, edit: MessageEdit): Fields[] {
  const result = fieldsOf(block.toolResult);
  const value = newResult(edit, callIdOf(result.toolUseId));
  if (value === undefined) return [block];
  return value === null ? [] : [{ toolResult: { ...result, content: [{ text: asText(value) }] } }];
}

function editedContent(blocks: Fields[], edit: MessageEdit): Fields[] {
  const { words, dropsThinking } = edit;
  const results = blocks.filter(({ toolResult }) => toolResult).flatMap((block) => withResult(block, edit));
  const stays = ({ toolResult, reasoningContent, text, guardContent, cachePoint }: Fields): boolean => {
    if (toolResult || (reasoningContent && dropsThinking)) return false;
    return !words || !!cachePoint || (words.keepsFiles && !text && !guardContent);
  };
  return [...results, ...textsAhead(edit).map((text) => ({ text })), ...blocks.filter(stays)];
}

/** For the Converse API. */
export const bedrockEditor: MessageEditor<Fields> = {
  isInstruction: ({ role }) => role === "system",
  isUsers: ({ role }) => role === "user",
  create: (speaker, text) => ({ role: speaker === "user" ? "user" : "assistant", content: [{ text }] }),
  edit(message, edit) {
    const blocks = [message.content]
      .flat()
      .map((block) => (typeof block === "string" ? { text: block } : fieldsOf(block)));
    const content = editedContent(blocks, edit);
    return content.length > 0 ? { ...message, content } : undefined;
  },
};
