import type { Message } from "../transcripts/message.js";
import type { Shown } from "./history.js";
import { digestOf } from "./identity.js";

const contentOf = ({ speaker, blocks }: Message): string => digestOf([speaker, blocks]);

/** The host wrote its example dialogue, so where the history opens with it, it counts among the instructions. */
export function examplesAsInstructions(shown: Shown, examples: readonly unknown[] = []): Shown {
  if (examples.length === 0) return shown;
  const written = examples.map(shown.read).filter(({ speaker }) => speaker !== "system");
  let found = 0;
  // The newest message is always someone's, even if it repeats an example.
  for (const example of written) {
    if (found < shown.views.length - 1 && contentOf(shown.decode(found)) === contentOf(example)) found++;
  }
  if (found === 0) return shown;
  const dialogue = JSON.stringify(Array.from({ length: found }, (_, i) => shown.decode(i)));
  return {
    ...shown,
    instructions: [...(shown.instructions ?? []), dialogue],
    views: shown.views.slice(found),
    decode: (index) => shown.decode(found + index),
    isAbsent: (index) => shown.isAbsent?.(found + index) ?? false,
  };
}
