import { DAY } from "./time.js";
import type { Hold } from "./vocabulary.js";

export const PROVISIONAL_DAYS = 30;
/** How long a provisional note lasts, from when it was stored. */
export const PROVISIONAL_WINDOW = PROVISIONAL_DAYS * DAY;

/** Whether nobody has vouched for it, whatever has become of it since. */
export const isProvisional = ({ hold }: { hold: Hold | null }): boolean => hold === "provisional";

/** When a memory stops being recalled. A provisional note's end is not stored, since an approval lifts it. */
export const expiryOf = (memory: { hold: Hold | null; seen: number; expires: number | null }): number | null =>
  isProvisional(memory) ? Math.min(memory.expires ?? Infinity, memory.seen + PROVISIONAL_WINDOW) : memory.expires;

/** The other memories, and the provisional notes. Both keep their order. */
export const provisionalApart = <Memory extends { hold: Hold | null }>(
  memories: readonly Memory[],
): [others: Memory[], provisional: Memory[]] => [
  memories.filter((memory) => !isProvisional(memory)),
  memories.filter(isProvisional),
];
