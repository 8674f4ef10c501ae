import { column, inBatches, type Reader } from "../database.js";
import { sql } from "../sql.js";

/** Those of these users' digests that an erasure has taken the id from. */
export const readErasedOwners = (reader: Reader, owners: readonly string[]): Promise<string[]> =>
  inBatches(owners, (batch) =>
    column<string>(reader, sql`SELECT DISTINCT owner FROM #conversation WHERE owner IN ${batch} AND person IS NULL`),
  );

/** The names of each plan's operations, as a JSON list. */
export const readOperations = async (reader: Reader, plans: readonly number[]): Promise<Map<number, string>> =>
  new Map(
    await inBatches(plans, (batch) =>
      reader.tuples<[number, string]>(sql`SELECT id, ops FROM #plan WHERE id IN ${batch}`),
    ),
  );
