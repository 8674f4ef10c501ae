import { column, type Reader } from "../database.js";
import { sql } from "../sql.js";
import { type FullMemory, readMemories } from "./memories.js";

const QUOTES = sql`#edge g JOIN #memory m ON m.id = g.child`;

/** The quotes of an event that have this content, oldest first. */
export async function readQuotesWithDigest(reader: Reader, event: number, digest: string): Promise<FullMemory[]> {
  const ids = sql`SELECT m.id FROM ${QUOTES} WHERE g.parent = ${event} AND m.digest = ${digest} ORDER BY m.id`;
  return readMemories(reader, await column(reader, ids));
}
