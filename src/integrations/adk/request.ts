import type { LlmRequest } from "@google/adk";
import { decodeAdk } from "../../transcripts/formats/adk.js";
import type { Message } from "../../transcripts/message.js";
import { fieldsOf, stringOf } from "../../transcripts/values.js";
import { creditedTo } from "./session.js";

export type Part = NonNullable<LlmRequest["contents"][number]["parts"]>[number];

/** The system instruction is a string, a part, a content or a list of those. */
function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  const { text, parts } = fieldsOf(value);
  return parts ? textsIn(parts) : [stringOf(value) ?? stringOf(text) ?? []].flat();
}

export const instructionsIn = (request: LlmRequest): string[] => textsIn(request.config?.systemInstruction);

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
    return creditedTo("injected-text", decodeAdk({ role: "user", parts }));
  };
}
