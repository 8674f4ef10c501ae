import type { Reader } from "../database.js";
import { sql } from "../sql.js";

/** Whether some user has a conversation with this id. */
export async function isUsersConversation(reader: Reader, scope: string, id: string): Promise<boolean> {
  const rows = await reader.tuples(
    sql`SELECT 1 FROM #conversation WHERE scope = ${scope} AND name = ${id} AND owner <> '' LIMIT 1`,
  );
  return rows.length > 0;
}
