import type { wrapLanguageModel } from "ai";
import { type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import type { Shown } from "../../agent/history.js";
import { decodeAiSdk } from "../../transcripts/formats/ai-sdk.js";

type Params = Parameters<ReturnType<typeof wrapLanguageModel>["doGenerate"]>[0];
export type PromptMessage = Params["prompt"][number];
type Content<Role> = (PromptMessage & { role: Role })["content"];
type Output = (Content<"tool">[number] & { type: "tool-result" })["output"];

export function shownIn(prompt: readonly { role: string; content: unknown }[]): Shown {
  const views = prompt.filter(({ role }) => role !== "system");
  const instructions = prompt.filter(({ role }) => role === "system").map(({ content }) => String(content));
  return { instructions, views, read: decodeAiSdk, decode: (index) => decodeAiSdk(views[index]) };
}

/** OpenAI refuses a reference to an item whose reasoning item is missing, so the part is sent whole. */
function withoutItemId<Part extends Content<"assistant">[number]>(part: Part): Part {
  if (!part.providerOptions) return part;
  const options = Object.entries(part.providerOptions).map(([provider, { itemId: _, ...rest }]) => [provider, rest]);
  return { ...part, providerOptions: Object.fromEntries(options) };
}

function withoutThinking(content: Content<"assistant">): Content<"assistant"> {
  const rest = content.filter(({ type }) => !type.startsWith("reasoning"));
  return rest.length === content.length ? content : rest.map(withoutItemId);
}

function withResults(content: Content<"tool">, edit: MessageEdit): Content<"tool"> {
  return content.flatMap((part): Content<"tool"> => {
    const value = part.type === "tool-result" ? newResult(edit, part.toolCallId) : undefined;
    if (value === undefined || part.type !== "tool-result") return [part];
    const output = { type: typeof value === "string" ? "text" : "json", value } as Output;
    return value === null ? [] : [{ ...part, output }];
  });
}

function withWords(content: Content<"user">, { memories, words }: MessageEdit): Content<"user"> {
  const texts = [memories, words?.text].flatMap((text) => (text ? { type: "text" as const, text } : []));
  return [...texts, ...content.filter(({ type }) => !words || (type !== "text" && words.keepsFiles))];
}

function edited(message: PromptMessage, edit: MessageEdit): PromptMessage {
  if (message.role === "user") return { ...message, content: withWords(message.content, edit) };
  if (message.role === "tool") return { ...message, content: withResults(message.content, edit) };
  return message.role === "assistant" && edit.dropsThinking
    ? { ...message, content: withoutThinking(message.content) }
    : message;
}

export const promptEditor: MessageEditor<PromptMessage> = {
  isInstruction: ({ role }) => role === "system",
  isUsers: ({ role }) => role === "user",
  create: (speaker, text) => ({ role: speaker === "user" ? "user" : "assistant", content: [{ type: "text", text }] }),
  edit(message, edit) {
    const copy = edited(message, edit);
    return copy.content.length > 0 ? copy : undefined;
  },
};
