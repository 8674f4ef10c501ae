import { type EntryType, typeIn } from "../../ledger/entries.js";
import { column, inBatches, type Reader, yieldToEventLoop } from "../database.js";
import { isStatusChange, mayBeOfType, type StatusChange } from "../ledger-index.js";
import { limitTo, sql, underScopes } from "../sql.js";
import { readPlaces } from "./tree.js";

export interface EntrySearch {
  start: number;
  end: number;
  order: "oldest" | "newest";
  types?: readonly EntryType[];
  /** How many leaves the caller expects to need at once. */
  batch: number;
}

/** How many entries are read at once in looking for a type that has no index. */
const WINDOW = 1024;

type Found = [index: number, leaf: string][];

async function readIndexed(reader: Reader, search: EntrySearch, types: readonly StatusChange[]): Promise<Found> {
  // The sum keeps the database on the index of types.
  return reader.tuples(sql`
    SELECT id, body FROM #ledger WHERE id + 0 >= ${search.start} AND id + 0 < ${search.end} AND ${mayBeOfType(types)}
    ORDER BY id + 0 ${search.order === "oldest" ? sql`ASC` : sql`DESC`} ${limitTo(search.batch)}`);
}

/** The next entries that may be wanted, and the index of the last that was looked at. */
async function readNext(reader: Reader, search: EntrySearch): Promise<{ found: Found; last: number }> {
  const { start, end, order, types, batch } = search;
  if (types?.every(isStatusChange)) {
    const found = await readIndexed(reader, search, types);
    return { found, last: found[batch - 1]?.[0] ?? (order === "oldest" ? end : start) };
  }
  const size = Math.min(end - start, types ? WINDOW : batch);
  const from = order === "oldest" ? start : end - size;
  const found: Found = [];
  for (const [offset, leaf] of (await readPlaces(reader, from, from + size)).entries())
    if (leaf !== undefined) found.push([from + offset, leaf]);
  return order === "oldest" ? { found, last: from + size - 1 } : { found: found.reverse(), last: from };
}

/** The leaves in `[start, end)` that have one of the types, each with its index, in batches that may be empty. */
export async function* searchLeaves(reader: Reader, search: EntrySearch): AsyncGenerator<Found> {
  const { order, types } = search;
  for (let { start, end } = search; start < end; ) {
    const { found, last } = await readNext(reader, { ...search, start, end });
    yield types ? found.filter(([, leaf]) => types.includes(typeIn(leaf) as EntryType)) : found;
    if (order === "oldest") start = last + 1;
    else end = last;
    await yieldToEventLoop();
  }
}

/** Those of these events, memories and plans that lie in the scopes. */
export const nodesInScopes = (reader: Reader, ids: readonly number[], scopes: readonly string[]): Promise<number[]> =>
  inBatches(ids, (batch) =>
    column<number>(
      reader,
      sql`SELECT n.id FROM #node n JOIN #conversation c ON c.id = n.conv
      WHERE n.id IN ${batch} AND ${underScopes(sql`c.scope`, scopes)}`,
    ),
  );
