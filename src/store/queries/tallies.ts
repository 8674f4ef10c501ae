import { column, count, type Reader } from "../database.js";
import { limitTo, type Query, sql, underScopes } from "../sql.js";
import type { TallyKind } from "../tables.js";

type Scopes = readonly string[] | undefined;

const inScopes = (scopes: Scopes): Query => underScopes(sql`scope`, scopes);

export const countUnresolved = (reader: Reader, scopes?: Scopes): Promise<number> =>
  count(reader, sql`SELECT SUM(total) FROM #tally WHERE kind = 'unresolved' AND ${inScopes(scopes)}`);

export type DecisionTally = [day: number, kind: TallyKind, source: string, rule: string, total: number];

export const readDecisionTallies = (
  reader: Reader,
  scopes: Scopes,
  days: { first: number; end: number },
): Promise<DecisionTally[]> =>
  reader.tuples(sql`
    SELECT day, kind, source, detail, SUM(total) FROM #tally
    WHERE day >= ${days.first} AND day < ${days.end}
      AND kind NOT IN ('result', 'unresolved', 'learning', 'imported') AND ${inScopes(scopes)}
    GROUP BY day, kind, source, detail ORDER BY day`);

export type ToolTally = [
  tool: string,
  sourceClass: string,
  scope: string,
  total: number,
  firstDay: number,
  lastDay: number,
];

export const readToolTallies = (reader: Reader, scopes: Scopes): Promise<ToolTally[]> =>
  reader.tuples(sql`
    SELECT source, detail, scope, SUM(total), MIN(day), MAX(day) FROM #tally
    WHERE kind = 'result' AND ${inScopes(scopes)} GROUP BY source, detail, scope`);

const NAMES_OFFERED = 5000;

/** Recent values of a selector's field, to offer near names from. */
export function readNames(
  reader: Reader,
  field: "tool" | "agent" | "revision" | "url" | "conversation" | "scope",
  scopes: Scopes,
): Promise<string[]> {
  if (field === "tool")
    return column(reader, sql`SELECT DISTINCT source FROM #tally WHERE kind = 'result' AND ${inScopes(scopes)}`);
  const value = {
    agent: sql`n.agent`,
    revision: sql`n.revision`,
    url: sql`n.url`,
    conversation: sql`c.name`,
    scope: sql`c.scope`,
  }[field];
  return column(
    reader,
    sql`
    SELECT DISTINCT ${value} FROM #node n JOIN #conversation c ON c.id = n.conv
    WHERE n.id > (SELECT nodes - 200000 FROM #ledger_head) AND ${value} IS NOT NULL AND ${underScopes(sql`c.scope`, scopes)} ${limitTo(NAMES_OFFERED)}`,
  );
}
