import { type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import type { Fields } from "../../core/objects.js";
import { callIdOf, fieldsOf } from "../../transcripts/values.js";
import { editedWords } from "./content.js";

/** OpenAI refuses a reference to an item whose reasoning item is missing, so the part is sent whole. */
function withoutItemId(part: Fields): Fields {
  if (!part.providerOptions) return part;
  const options = Object.entries(part.providerOptions).map(([provider, given]) => {
    const { itemId: _, ...rest } = fieldsOf(given);
    return [provider, rest];
  });
  return { ...part, providerOptions: Object.fromEntries(options) };
}

function withoutThinking(content: Fields[]): Fields[] {
  const rest = content.filter(({ type }) => !String(type).startsWith("reasoning"));
  return rest.length === content.length ? content : rest.map(withoutItemId);
}

function withResults(content: Fields[], edit: MessageEdit): Fields[] {
  return content.flatMap((part) => {
    const value = part.type === "tool-result" ? newResult(edit, callIdOf(part.toolCallId)) : undefined;
    if (value === undefined) return [part];
    return value === null ? [] : [{ ...part, output: { type: typeof value === "string" ? "text" : "json", value } }];
  });
}

function editedContent({ role, content }: Fields, edit: MessageEdit): unknown {
  if (role === "user") return editedWords(content, edit);
  if (!Array.isArray(content)) return content;
  if (role === "tool") return withResults(content.map(fieldsOf), edit);
  return edit.dropsThinking ? withoutThinking(content.map(fieldsOf)) : content;
}

export const aiSdkEditor: MessageEditor<Fields> = {
  isInstruction: ({ role }) => role === "system",
  isUsers: ({ role }) => role === "user",
  create: (speaker, text) => ({ role: speaker === "user" ? "user" : "assistant", content: [{ type: "text", text }] }),
  edit(message, edit) {
    const content = editedContent(message, edit);
    return Array.isArray(content) && content.length === 0 ? undefined : { ...message, content };
  },
};
