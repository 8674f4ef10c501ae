import type { Entry, MemoryStatement } from "../../ledger/entries.js";
import { column, count, inBatches, type Reader } from "../database.js";
import { mayBeOfType, type StatusChange } from "../ledger-index.js";
import { timeOfEntry } from "../ledger-time.js";
import { sql } from "../sql.js";
import { readEntries } from "./tree.js";

/** The last number in `(low, high)` that passes a test which only the first few pass, or else `low`. */
async function lastPassing(low: number, high: number, passes: (number: number) => Promise<boolean>): Promise<number> {
  let last = low;
  for (let failed = high; failed - last > 1; ) {
    const middle = Math.floor((last + failed) / 2);
    if (await passes(middle)) last = middle;
    else failed = middle;
  }
  return last;
}

/** The last entry that had been written by this time, or -1. */
export async function lastEntryAt(reader: Reader, size: number, time: number): Promise<number> {
  const wasWritten = async (index: number): Promise<boolean> => (await timeOfEntry(reader, index)) <= time;
  let last = await lastPassing(-1, size, wasWritten);
  // A host whose clock was ahead leaves a run of entries that are dated too late, so look beyond the first such.
  for (let stride = 2; last + stride < size; stride *= 2) {
    if (!(await wasWritten(last + stride))) continue;
    last = await lastPassing(last + stride, size, wasWritten);
    stride = 1;
  }
  return last;
}

/** The newest node that this entry or an earlier one states, or 0. */
export const lastNodeOf = (reader: Reader, nodes: number, entry: number): Promise<number> =>
  lastPassing(
    0,
    nodes + 1,
    async (id) => (await count(reader, sql`SELECT entry FROM #node WHERE id = ${id}`)) <= entry,
  );

/** The newest entry that changed a status. */
export const lastStatusChange = (reader: Reader): Promise<number> =>
  count(reader, sql`SELECT MAX(id + 0) FROM #ledger WHERE ${mayBeOfType()}`);

/** The entries of these types in `(after, through]`, oldest first. */
export async function readStatusChanges(
  reader: Reader,
  types: readonly StatusChange[],
  after = -1,
  through = Number.MAX_SAFE_INTEGER,
): Promise<Entry[]> {
  const indexes = await column<number>(
    reader,
    sql`SELECT id FROM #ledger WHERE ${mayBeOfType(types)} AND id + 0 > ${after} AND id + 0 <= ${through}`,
  );
  const entries = await inBatches(indexes, async (batch) => [...(await readEntries(reader, batch)).values()]);
  return entries.filter(({ type }) => types.includes(type as StatusChange)).sort((a, b) => a.index - b.index);
}

export type Admission = Pick<MemoryStatement, "hold" | "rule">;

/** How each of these memories stood in review when it was written. */
export async function readAdmissions(reader: Reader, ids: readonly number[]): Promise<Map<number, Admission>> {
  const indexes = await inBatches(ids, (batch) =>
    column<number>(reader, sql`SELECT entry FROM #node WHERE id IN ${batch}`),
  );
  const wanted = new Set(ids);
  const admissions = await inBatches([...new Set(indexes)], async (batch) =>
    [...(await readEntries(reader, batch)).values()]
      .flatMap(({ nodes = [] }) => nodes.filter(({ id }) => wanted.has(id)))
      .map(({ id, memory }): [number, Admission] => [id, { hold: memory?.hold, rule: memory?.rule }]),
  );
  return new Map(admissions);
}
