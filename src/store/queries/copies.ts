import { column, type Reader } from "../database.js";
import { type Query, sql } from "../sql.js";

/** Whose conversations wrote some memories, shared or not, and in which scope. */
export interface Writer {
  scope: string;
  owner: string;
}

const writtenBy = ({ scope, owner }: Writer): Query =>
  sql`#node n JOIN #memory m ON m.id = n.id
    WHERE n.conv IN (SELECT id FROM #conversation WHERE scope = ${scope} AND owner = ${owner})`;

/** The writer's memories whose content or excerpt has one of these digests. */
export const readWithDigests = (reader: Reader, writer: Writer, digests: readonly string[]): Promise<number[]> =>
  column(
    reader,
    sql`SELECT m.id FROM ${writtenBy(writer)} AND (m.digest IN ${digests} OR m.excerpt_digest IN ${digests})`,
  );

/** The writer's erased memories that had an equal copy. */
export const readErasedCopies = (reader: Reader, writer: Writer): Promise<[id: number, remnant: string][]> =>
  reader.tuples(sql`SELECT n.id, n.remnant FROM ${writtenBy(writer)} AND m.erased = 1 AND n.remnant <> '{}'`);
