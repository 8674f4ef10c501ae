import { column, type Reader } from "../database.js";
import { sql } from "../sql.js";

/** Up to two of the users who have a conversation with this id. One who has been erased is `null`. */
export const readUsersOfConversation = (
  reader: Reader,
  scope: string,
  id: string,
  nameDigest: string,
): Promise<(string | null)[]> =>
  column(
    reader,
    sql`SELECT person FROM #conversation WHERE name = ${id} AND scope = ${scope} AND owner <> ''
      UNION ALL SELECT person FROM #conversation WHERE name_digest = ${nameDigest} AND scope || '' = ${scope} AND owner <> ''
      LIMIT 2`,
  );

export async function hasAnyConversation(reader: Reader, digests: readonly string[]): Promise<boolean> {
  return (await column(reader, sql`SELECT id FROM #conversation WHERE digest IN ${digests} LIMIT 1`)).length > 0;
}
