import { column, type Reader } from "../database.js";
import { allOf, equals, limitTo, sql, underScopes } from "../sql.js";

export interface RefusalFilter {
  /** Any of these. */
  digests?: readonly string[];
  source?: string;
  entry?: number;
  scopes?: readonly string[];
  /** Only those of exactly this scope and user. */
  own?: { scope: string; owner: string };
}

/** The ledger entries of denied proposals, newest first. */
export function findRefusals(reader: Reader, filter: RefusalFilter, limit: number): Promise<number[]> {
  const where = allOf(
    filter.digests && sql`r.digest IN ${filter.digests}`,
    equals(sql`r.source`, filter.source),
    equals(sql`r.entry`, filter.entry),
    equals(sql`c.scope`, filter.own?.scope),
    equals(sql`c.owner`, filter.own?.owner),
    underScopes(sql`c.scope`, filter.scopes),
  );
  return column(
    reader,
    sql`SELECT r.entry FROM #refusal r JOIN #conversation c ON c.id = r.conv WHERE ${where} ORDER BY r.entry DESC ${limitTo(limit)}`,
  );
}
