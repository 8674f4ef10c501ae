import { termsOf } from "../../core/ranking.js";
import { count, type Writer } from "../database.js";
import { searchDocument } from "../queries/search.js";
import { Query, sql } from "../sql.js";
import { backfill, type Step, statements } from "./steps.js";

const ROWS_AT_ONCE = 250;
const CHARACTERS_AT_ONCE = 4_000_000;

interface Text {
  id: number;
  scope: string;
  owner: string;
  content: string;
  key: string | null;
  terms: string;
}

/** Ranges of ids whose texts fit in memory together, however long each is. */
async function rangesIn(writer: Writer, first: number, last: number): Promise<{ first: number; last: number }[]> {
  const lengths = await writer.tuples<[id: number, length: number]>(
    sql`SELECT id, length(content) FROM #memory_text WHERE id BETWEEN ${first} AND ${last} ORDER BY id`,
  );
  const ranges: { first: number; last: number; rows: number; characters: number }[] = [];
  for (const [id, length] of lengths) {
    const open = ranges.at(-1);
    if (open && open.rows < ROWS_AT_ONCE && open.characters < CHARACTERS_AT_ONCE)
      Object.assign(open, { last: id, rows: open.rows + 1, characters: open.characters + length });
    else ranges.push({ first: id, last: id, rows: 1, characters: length });
  }
  return ranges;
}

function writeTerms(writer: Writer, texts: readonly Text[]): Promise<void> {
  const rows = new Query(
    texts.map(() => "(CAST(? AS BIGINT), ?)").join(", "),
    texts.flatMap(({ id, terms }) => [id, terms]),
  );
  return writer.run(sql`
    WITH fresh (id, terms) AS (VALUES ${rows})
    UPDATE #memory_text AS t SET terms = fresh.terms FROM fresh WHERE t.id = fresh.id`);
}

async function reindexRange(writer: Writer, first: number, last: number): Promise<void> {
  const searchable = await count(writer, sql`SELECT searchable FROM #ledger_head`);
  for (const range of await rangesIn(writer, first, last)) {
    const within = sql`BETWEEN ${range.first} AND ${range.last}`;
    const stored = await writer.all<Text>(sql`
      SELECT m.id, m.scope, m.owner, t.content, t.key, t.terms FROM #memory m JOIN #memory_text t ON t.id = m.id
      WHERE m.id ${within} AND t.id ${within} ORDER BY m.id`);
    const fresh = stored.map((text) => ({ ...text, terms: termsOf(text.content, text.key) }));
    const changed = fresh.filter(({ terms }, i) => terms !== stored[i]?.terms);
    if (changed.length > 0) await writeTerms(writer, changed);
    await writer.index(fresh.filter(({ id, terms }) => id <= searchable && terms !== "").map(searchDocument));
  }
}

/** For a change of the tokenizer: gives every memory its terms anew, and builds the search index from them. */
export const reindex: readonly Step[] = [
  // What was waiting to be taken out of the old index goes with it.
  statements((dialect) => [dialect.emptySearchIndex, "DELETE FROM #unindexing"]),
  backfill("Indexing the memories for search", "memory_text", reindexRange),
];
