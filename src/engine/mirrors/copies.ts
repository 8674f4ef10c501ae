import { MIRROR_LIMITS, type TaskOutcome } from "../../api/mirrors.js";
import type { CopyRow } from "../../store/mirror-tables.js";
import { hasOtherText, type TrackedText } from "./texts.js";

// How the row of one copy moves. Every step starts from the memory's status under the lock, never from a queued order.

const FIRST_BACKOFF = 1000;
const LONGEST_BACKOFF = 3_600_000;
const AT_REST = { since: null, due: null, lease: null, failures: 0 };

/** Due if the mirror differs from what is wanted, and at rest if not. A claimed row waits for its worker. */
function scheduled(row: CopyRow, since: number, now: number): CopyRow {
  if (row.lease !== null) return row;
  if (row.there === (row.wanted ? "yes" : "no")) return { ...row, ...AT_REST };
  return { ...row, since: row.since ?? since, due: row.due ?? now };
}

const UNSENT = { there: "no", ref: null, retained: 0, version: null } as const;

/** The row, brought up to date with the memory's status. A copy with the wrong text is deleted first, as urgently as any. */
export function reconsidered(mirror: string, memory: TrackedText, since: number, now: number): CopyRow {
  const wanted = hasOtherText(memory) ? 0 : memory.live;
  const before: CopyRow = memory.row ?? { mirror, memory: memory.id, wanted, ...UNSENT, ...AT_REST };
  if (before.wanted === wanted) return scheduled(before, since, now);
  // A delete does not wait out the backoff of the write that it replaces.
  const fresh = before.lease === null ? AT_REST : { since };
  return scheduled({ ...before, ...fresh, wanted }, since, now);
}

export const claimed = (row: CopyRow, lease: string, retains: boolean, now: number): CopyRow => ({
  ...row,
  there: "maybe",
  retained: retains && row.wanted ? 1 : row.retained,
  lease,
  due: now + MIRROR_LIMITS.lease,
});

export function settled(row: CopyRow, lease: string, { result, ref }: TaskOutcome, now: number): CopyRow {
  if (row.lease !== lease) {
    // This work outlasted its claim, and may have undone another's. Voiding that claim has it all done once more.
    const due = row.lease === null ? (row.due ?? now) : row.due;
    return { ...row, there: "maybe", since: row.since ?? now, due, lease: null };
  }
  const failures = row.failures + 1;
  if (result === "running") return { ...row, failures };
  if (result === "failed") {
    const pause = Math.min(FIRST_BACKOFF * 2 ** row.failures, LONGEST_BACKOFF);
    return { ...row, failures, lease: null, due: now + pause };
  }
  const there = result === "put" ? "yes" : "no";
  return scheduled({ ...row, ...AT_REST, there, ref: ref ?? null }, row.since ?? now, now);
}
