import type { Incident } from "../core/selector.js";
import { CLOCK_TOLERANCE } from "../core/time.js";
import { readableEntry } from "../ledger/entries.js";
import type { Locked, Reader } from "./database.js";
import { readLeaves } from "./queries/tree.js";
import { sql } from "./sql.js";
import type { Transaction } from "./transaction.js";

/** How far back to look for a time, past entries that are damaged. */
const DAMAGED_RUN = 100;

/** An entry that cannot be read counts as written with the one before it. */
export async function timeOfEntry(reader: Reader, index: number): Promise<number> {
  for (let at = index; at >= Math.max(0, index - DAMAGED_RUN); at--) {
    const [leaf = ""] = await readLeaves(reader, at, at + 1);
    const entry = readableEntry(leaf);
    if (entry) return Date.parse(entry.time);
  }
  return Number.NaN;
}

/** The times of the two neighbouring entries between which the ledger last went past `time`. */
async function gapAround(locked: Locked, time: number): Promise<{ from: number; to: number } | undefined> {
  const { size, clock } = locked.head;
  let later = size;
  let earlier = size - 1;
  for (let stride = 2; (await timeOfEntry(locked, earlier)) > time; stride *= 2) {
    if (earlier === 0) return undefined;
    later = earlier;
    earlier = Math.max(0, earlier - stride);
  }
  while (later - earlier > 1) {
    const middle = Math.floor((earlier + later) / 2);
    if ((await timeOfEntry(locked, middle)) > time) later = middle;
    else earlier = middle;
  }
  return { from: await timeOfEntry(locked, earlier), to: later === size ? clock : await timeOfEntry(locked, later) };
}

/**
 * The time of a commit by a writer whose clock reads `clock`. The ledger's time stands still for a clock that is
 * behind. It goes back only to undo a leap: a clock that was a month ahead leaves a month's gap between two entries,
 * and one that is a month behind finds none.
 */
export async function timeOfCommit(locked: Locked, incidents: readonly Incident[], clock: number): Promise<number> {
  const reached = locked.head.clock;
  if (reached - clock <= CLOCK_TOLERANCE) return Math.max(clock, reached);
  // What is written next must not fall before the start of an incident that is meant to catch it.
  const wouldEscape = incidents.some(
    ({ lifted, selector: { since, until } }) =>
      !lifted && since !== null && clock < since && since <= reached && reached < (until ?? Infinity),
  );
  const gap = wouldEscape ? undefined : await gapAround(locked, clock + CLOCK_TOLERANCE);
  return gap && gap.to - gap.from + CLOCK_TOLERANCE >= reached - clock ? Math.max(clock, gap.from) : reached;
}

/** A delete that was queued for a mirror at the wrong time would otherwise wait until then. */
export const rescheduleCopies = (tx: Transaction): Promise<void> =>
  tx.run(sql`UPDATE #copy SET due = ${tx.now} WHERE due > ${tx.now} AND lease IS NULL`);
