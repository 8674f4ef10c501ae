import { EMBEDDING_LIMITS } from "../../api/embeddings.js";
import { splitText } from "../../core/text/passage.js";
import type { Embeddable } from "../../store/queries/vectors.js";

const partsOf = (text: string): ReturnType<typeof splitText> =>
  splitText(text.slice(0, EMBEDDING_LIMITS.textLength), EMBEDDING_LIMITS.partLength);

/** What the embedder is sent for a memory: nothing unless it is live. A key says what a bare value such as "Porto" is. */
export function textsOf({ text, key }: Embeddable): string[] {
  if (text === null) return [];
  const label = key === null ? "" : `${key.replace(/[-_.]/g, " ")}: `;
  return partsOf(text).map((part) => label + text.slice(...part).toWellFormed());
}

/** Where in a memory's content one of the parts that were embedded starts. */
export function startOfPart(content: string, excerpt: string | null, part: number): number {
  const start = excerpt === null ? 0 : Math.max(0, content.indexOf(excerpt.slice(0, EMBEDDING_LIMITS.partLength)));
  return start + (partsOf(excerpt ?? content)[part]?.[0] ?? 0);
}
