import { inBatches, type Reader } from "../database.js";
import { sql } from "../sql.js";

/** The conversation that each known digest belongs to. */
export async function readOpenings(reader: Reader, digests: readonly string[]): Promise<Map<string, string>> {
  return new Map(
    await inBatches(digests, (batch) =>
      reader.tuples<[string, string]>(sql`SELECT digest, name FROM #opening WHERE digest IN ${batch}`),
    ),
  );
}
