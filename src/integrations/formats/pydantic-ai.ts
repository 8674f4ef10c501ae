import { type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import type { Fields } from "../../core/objects.js";
import { callIdOf, expectList, fieldsOf } from "../../transcripts/values.js";
import { textsAhead } from "./content.js";

const isFile = (item: unknown): boolean => typeof item !== "string" && fieldsOf(item).kind !== "text-content";

function editedPart(part: Fields, edit: MessageEdit): Fields[] {
  const { part_kind: kind, content } = part;
  if (kind === "thinking") return edit.dropsThinking ? [] : [part];
  if (kind === "user-prompt" && edit.words) {
    const files = edit.words.keepsFiles ? [content].flat().filter(isFile) : [];
    return files.length > 0 ? [{ ...part, content: files }] : [];
  }
  const value = kind === "tool-call" ? undefined : newResult(edit, callIdOf(part.tool_call_id));
  return value === null ? [] : [value === undefined ? part : { ...part, content: value }];
}

const prompt = (content: string): Fields => ({ part_kind: "user-prompt", content });

export const pydanticAiEditor: MessageEditor<Fields> = {
  // Its instructions are parts of a request.
  isInstruction: () => false,
  isUsers: ({ kind }) => kind === "request",
  create: (speaker, content) =>
    speaker === "user"
      ? { kind: "request", parts: [prompt(content)] }
      : { kind: "response", parts: [{ part_kind: "text", content }] },
  edit(message, edit) {
    const parts = expectList(message.parts, "parts").flatMap((part) => editedPart(fieldsOf(part), edit));
    const firstPrompt = parts.findIndex(({ part_kind }) => part_kind === "user-prompt");
    parts.splice(firstPrompt < 0 ? parts.length : firstPrompt, 0, ...textsAhead(edit).map(prompt));
    return parts.length > 0 ? { ...message, parts } : undefined;
  },
};
