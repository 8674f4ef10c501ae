import { LIMITS } from "../limits.js";

export interface BlockHit {
  id?: string;
}

export const isOurRendering = (text: string): boolean => /^\s*<recalled-memories[ >]/.test(text);

/** One hit for each memory in a block of injected text. Only our own rendering has ids. */
export function hitsIn(text: string, keepIds: boolean): BlockHit[] {
  if (!isOurRendering(text)) return [{}];
  const body = text.replace(/^\s*<recalled-memories[^>]*>|<\/recalled-memories>\s*$/g, "");
  const lines = body.split("\n").filter((line) => /\S/.test(line));
  const records = lines.filter((line) => line.trimStart().startsWith("{"));
  if (records.length > LIMITS.hitsPerRecall || (records.length === 0 && lines.length > 0)) return [{}];
  return records.map((line) => {
    const id = keepIds ? /^\s*\{"id":"([^"]+)"/.exec(line)?.[1] : undefined;
    return id ? { id } : {};
  });
}
