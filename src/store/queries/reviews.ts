import type { Entry } from "../../ledger/entries.js";
import { column, type Reader } from "../database.js";
import { mayBeOfType } from "../ledger-index.js";
import { limitTo, sql } from "../sql.js";
import { readEntries } from "./tree.js";

const PAGE = 100;

/** The ledger's `review` entries from this index on, newest first. */
export async function* readReviews(reader: Reader, first: number, limit = 2 ** 31): AsyncGenerator<Entry> {
  const indexes = await column<number>(
    reader,
    sql`SELECT id FROM #ledger WHERE ${mayBeOfType(["review"])} AND id + 0 >= ${first} ORDER BY id + 0 DESC ${limitTo(limit)}`,
  );
  for (let start = 0; start < indexes.length; start += PAGE) {
    const entries = await readEntries(reader, indexes.slice(start, start + PAGE));
    yield* [...entries.values()].filter(({ type }) => type === "review").sort((a, b) => b.index - a.index);
  }
}
