import { CustodyError } from "../../core/errors.js";
import { BLOCK_HEIGHT } from "../../ledger/blocks.js";
import { type Entry, readableEntry } from "../../ledger/entries.js";
import { Frontier, foldRoots, type Hash, leafHash, subtreesOf } from "../../ledger/merkle.js";
import { column, type Reader, yieldToEventLoop } from "../database.js";
import { sql } from "../sql.js";

export const readLeaves = (reader: Reader, start: number, end: number): Promise<string[]> =>
  column(reader, sql`SELECT body FROM #ledger WHERE id >= ${start} AND id < ${end} ORDER BY id`);

const PAGE = 500;

export async function* leafPages(reader: Reader, start: number, end: number): AsyncGenerator<string[]> {
  for (let at = start; at < end; at += PAGE) {
    yield await readLeaves(reader, at, Math.min(at + PAGE, end));
    await yieldToEventLoop();
  }
}

function unreadable(index: number): never {
  throw new CustodyError("ledger-mismatch", `Entry ${index} of the ledger is unreadable. Run \`custody verify\`.`);
}

export async function readEntries(reader: Reader, indexes: readonly number[]): Promise<Map<number, Entry>> {
  const rows = await reader.tuples<[number, string]>(sql`SELECT id, body FROM #ledger WHERE id IN ${indexes}`);
  return new Map(rows.map(([id, body]) => [id, readableEntry(body) ?? unreadable(id)]));
}

export const readSubtrees = (reader: Reader, height: number, start: number): Promise<Hash[]> =>
  column(reader, sql`SELECT hash FROM #subtree WHERE height = ${height} AND start = ${start}`);

/** The root of the entries in `[start, end)`, from the stored subtrees and at most a few hundred entries. */
export async function rangeRoot(reader: Reader, start: number, end: number): Promise<Hash> {
  const roots: Hash[] = [];
  for (const part of subtreesOf(start, end)) {
    if (part.height >= BLOCK_HEIGHT) {
      roots.push(...(await readSubtrees(reader, part.height, part.start)));
      continue;
    }
    const rest = new Frontier();
    for (const leaf of await readLeaves(reader, part.start, end)) rest.append(leafHash(leaf));
    return foldRoots([...roots, rest.root()]);
  }
  return foldRoots(roots);
}
