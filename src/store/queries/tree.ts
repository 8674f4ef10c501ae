import { CustodyError } from "../../core/errors.js";
import { BLOCK_HEIGHT } from "../../ledger/blocks.js";
import { type Entry, readableEntry } from "../../ledger/entries.js";
import { Frontier, foldRoots, type Hash, leafHash, subtreesOf } from "../../ledger/merkle.js";
import { column, type Reader, yieldToEventLoop } from "../database.js";
import { leafIn, packOf, unpackLeaves } from "../ledger-packs.js";
import { type Query, sql } from "../sql.js";

type Stored = [id: number, body: string, data: null] | [id: number, body: null, data: Buffer];

/** One statement reads both tables, so that no entry is missed while a writer packs it. */
async function readStored(reader: Reader, rows: Query, packs: Query): Promise<(index: number) => string | undefined> {
  const stored = await reader.tuples<Stored>(sql`
    SELECT id, body, NULL FROM #ledger WHERE ${rows} UNION ALL SELECT id, NULL, data FROM #ledger_pack WHERE ${packs}`);
  const [bodies, packed] = [new Map<number, string>(), new Map<number, string[]>()];
  for (const [id, body, data] of stored) {
    if (data) packed.set(id, unpackLeaves(data));
    else bodies.set(id, body);
  }
  return (index) => bodies.get(index) ?? leafIn(packed.get(packOf(index)), index);
}

/** One item for each index in `[start, end)`: its entry's text, unless that is missing. */
export async function readPlaces(reader: Reader, start: number, end: number): Promise<(string | undefined)[]> {
  const leafAt = await readStored(
    reader,
    sql`id >= ${start} AND id < ${end}`,
    sql`id >= ${packOf(start)} AND id <= ${packOf(end - 1)}`,
  );
  const places: (string | undefined)[] = [];
  for (let index = start; index < end; index++) places.push(leafAt(index));
  return places;
}

export const readLeaves = async (reader: Reader, start: number, end: number): Promise<string[]> =>
  (await readPlaces(reader, start, end)).filter((leaf) => leaf !== undefined);

const PAGE = 512;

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
  const leafAt = await readStored(reader, sql`id IN ${indexes}`, sql`id IN ${[...new Set(indexes.map(packOf))]}`);
  const entries = new Map<number, Entry>();
  for (const index of indexes) {
    const leaf = leafAt(index);
    if (leaf !== undefined) entries.set(index, readableEntry(leaf) ?? unreadable(index));
  }
  return entries;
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
