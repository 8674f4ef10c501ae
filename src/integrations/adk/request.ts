import type { LlmRequest } from "@google/adk";
import { withoutDocuments } from "../../agent/documents.js";
import { mapStrings } from "../../agent/strings.js";
import type { Message } from "../../transcripts/message.js";
import { asForeign } from "../formats/adk-contents.js";
import { type Part, textsIn } from "../formats/adk-parts.js";

export const instructionsIn = (request: LlmRequest): string[] => textsIn(request.config?.systemInstruction);

export function withdrawDocuments({ config }: LlmRequest, withdrawn: readonly string[]): void {
  if (withdrawn.length === 0 || !config) return;
  const cut = mapStrings(config.systemInstruction, (text) => withoutDocuments(text, withdrawn));
  config.systemInstruction = cut as typeof config.systemInstruction;
}

/** Callbacks that run after ours may add to the request. The function returned gives what they added, once. */
export function watchAdditions(request: LlmRequest): () => Message {
  const known: Part[] = [];
  const texts: (string | undefined)[] = [];
  for (const { parts = [] } of request.contents) {
    for (const part of parts) {
      known.push(part);
      texts.push(part.text);
    }
  }
  return () => {
    const all: Part[] = [];
    for (const { parts = [] } of request.contents) all.push(...parts);
    if (all.every((part, i) => part === known[i] && part.text === texts[i])) return { speaker: "user", blocks: [] };
    const [knownParts, knownTexts] = [new Set(known), new Set(texts)];
    const parts = all.filter((part) =>
      part.text ? !knownTexts.has(part.text) : !knownParts.has(part) && !part.functionCall && !part.functionResponse,
    );
    return asForeign(parts);
  };
}
