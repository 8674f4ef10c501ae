import type { wrapLanguageModel } from "ai";
import { withoutDocuments } from "../../agent/documents.js";
import type { MessageEditor } from "../../agent/edits.js";
import type { Shown } from "../../agent/history.js";
import { decodeAiSdk } from "../../transcripts/formats/ai-sdk.js";
import { aiSdkEditor } from "../formats/ai-sdk.js";

type Params = Parameters<ReturnType<typeof wrapLanguageModel>["doGenerate"]>[0];
export type PromptMessage = Params["prompt"][number];

export function shownIn(prompt: readonly { role: string; content: unknown }[]): Shown {
  const views = prompt.filter(({ role }) => role !== "system");
  const instructions = prompt.filter(({ role }) => role === "system").map(({ content }) => String(content));
  return { instructions, views, read: decodeAiSdk, decode: (index) => decodeAiSdk(views[index]) };
}

export function withoutWithdrawn(prompt: PromptMessage[], withdrawn: readonly string[]): PromptMessage[] {
  if (withdrawn.length === 0) return prompt;
  return prompt.map((message) =>
    message.role === "system" ? { ...message, content: withoutDocuments(message.content, withdrawn) } : message,
  );
}

export const promptEditor = aiSdkEditor as MessageEditor<PromptMessage>;
