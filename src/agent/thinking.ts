import { hash } from "node:crypto";
import { addEdit, type Edits, type MessageEdit } from "./edits.js";
import type { PlacedEntry } from "./entries.js";
import { stringsIn } from "./strings.js";

/** The ids and lengths of texts, since a digest of a memory's words would outlive its erasure. */
const outlineOf = (value: unknown): string =>
  stringsIn(value)
    .map((text) => `${text.length}${text.match(/^\{"id":"\w+/gm)?.join("") ?? ""}`)
    .join();

const describe = ({ notice, omit, memories, words, results }: MessageEdit): string =>
  [notice?.speaker, omit, outlineOf([notice?.text, memories, words?.text, results])].join();

const digest = (text: string): string => hash("sha256", text, "base64url").slice(0, 16);

/**
 * Providers bind a thinking block to all that came before it. Each reply is witnessed with a digest of our edits to
 * its request, and its thinking is dropped wherever the edits before it are no longer those.
 * Returns the digest for the reply to this request.
 */
export function dropStaleThinking(
  entries: readonly PlacedEntry[],
  edits: Edits,
  withdrawn: readonly string[],
): string | undefined {
  let prefix = withdrawn.length > 0 ? digest(outlineOf(withdrawn)) : undefined;
  for (const { index, speaker, steps, answers } of entries) {
    const edit = edits.get(index);
    if (edit) prefix = digest(`${prefix}${describe(edit)}`);
    if (speaker !== "model" || answers.size > 0 || edit?.omit) continue;
    if (steps.find(({ kind }) => kind === "model")?.stored.event?.prefix === prefix) continue;
    addEdit(edits, index, { dropsThinking: true });
    prefix = digest(`${prefix}dropped`);
  }
  return prefix;
}
