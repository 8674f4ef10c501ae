import type { EntryType } from "../../ledger/entries.js";
import { column, inBatches, type Reader, yieldToEventLoop } from "../database.js";
import { isStatusChange, mayBeOfType } from "../ledger-index.js";
import { allOf, anyOf, Query, sql, underScopes } from "../sql.js";

export interface EntrySearch {
  start: number;
  end: number;
  order: "oldest" | "newest";
  types?: readonly EntryType[];
  /** The most leaves in one batch. */
  batch: number;
}

/** How many entries one query may pass over, so that a rare type does not hold up other calls. */
const WINDOW = 20_000;

function endsWithType(type: EntryType): Query {
  const ending = `"type":"${type}"}`;
  return sql`substr(body, length(body) - ${new Query(String(ending.length - 1))}) = ${ending}`;
}

/** The leaves in `[start, end)` that have one of the types, each with its index, in batches that may be empty. */
export async function* searchLeaves(reader: Reader, search: EntrySearch): AsyncGenerator<[number, string][]> {
  const { order, types, batch } = search;
  const indexed = types?.every(isStatusChange) ? mayBeOfType(types) : undefined;
  const ofType = allOf(indexed, types && anyOf(...types.map(endsWithType)));
  // The sum keeps the database on the index of types.
  const id = indexed ? sql`id + 0` : sql`id`;
  const window = indexed ? Infinity : WINDOW;
  const direction = order === "oldest" ? sql`ASC` : sql`DESC`;
  for (let { start, end } = search; start < end; ) {
    const from = order === "oldest" ? start : Math.max(start, end - window);
    const to = order === "oldest" ? Math.min(end, start + window) : end;
    const rows = await reader.tuples<[number, string]>(sql`
      SELECT id, body FROM #ledger WHERE ${id} >= ${from} AND ${id} < ${to} AND ${ofType}
      ORDER BY ${id} ${direction} LIMIT ${batch}`);
    yield rows;
    const stoppedAt = rows[batch - 1]?.[0];
    if (order === "oldest") start = stoppedAt === undefined ? to : stoppedAt + 1;
    else end = stoppedAt ?? from;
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
