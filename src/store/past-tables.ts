import type { HidingKind, Hold, Rule } from "../core/vocabulary.js";
import type { Table } from "./columns.js";
import type { Reader } from "./database.js";
import { allOf, Query, sql } from "./sql.js";
import { head, memory } from "./tables.js";

// The past is read by the same queries as the present, so the rule for a status is written once. Each table that has
// changed since is replaced, in the query's text, by a view of how it stood.

/** Some memories that had one value then, and have another now. */
type Earlier<Value> = [value: Value, memories: number[]][];

/** The memories that one cause hides. */
export interface Hidden {
  kind: HidingKind;
  cause: number;
  memories: number[];
}

/** How the tables stood after one entry of the ledger, as far as they differ from how they stand. */
export interface Past {
  entry: number;
  /** The newest node. */
  nodes: number;
  observing: number;
  holds: Earlier<Hold | null>;
  rules: Earlier<Rule | null>;
  erasedSince: number[];
  /** The rows of `hiding` that have been added or deleted since. */
  changedHidings: { memory: number; kind: HidingKind; cause: number }[];
  restoredSince: Hidden[];
  /** Each incident that has been opened, moved or lifted since, with what it reached then. */
  reaches: { incident: number; nodes: number[]; taints: number[] }[];
}

/** SQLite takes at most 500 in one chain. */
const LONGEST_UNION = 100;

function unionOf(selects: readonly Query[]): Query {
  if (selects.length <= LONGEST_UNION) return selects.reduce((all, each) => sql`${all} UNION ALL ${each}`);
  const half = selects.length >> 1;
  return sql`SELECT * FROM (${unionOf(selects.slice(0, half))}) a UNION ALL SELECT * FROM (${unionOf(selects.slice(half))}) b`;
}

const integer = (value: number): Query => sql`CAST(${value} AS BIGINT)`;

const LONGEST_LIST = 4096;

/** A database indexes a list anew for each query, but only once it needs it. So a long one is split by id. */
function isAmongSorted(ids: readonly number[]): Query {
  if (ids.length <= LONGEST_LIST) return sql`id + 0 IN ${ids}`;
  const half = ids.length >> 1;
  return sql`CASE WHEN id < ${ids[half] as number} THEN ${isAmongSorted(ids.slice(0, half))} ELSE ${isAmongSorted(ids.slice(half))} END`;
}

const sorted = (ids: readonly number[]): number[] => Array.from(Float64Array.from(ids).sort());

const isAmong = (ids: readonly number[]): Query => isAmongSorted(sorted(ids));

/** A row for each of these nodes. They are found in `node`, which has an index, and the bounds keep a scan short. */
function selectNodes(columns: Query, given: readonly number[]): Query {
  const ids = sorted(given);
  return sql`SELECT ${columns} FROM #node WHERE id BETWEEN ${ids[0] ?? 0} AND ${ids.at(-1) ?? 0} AND ${isAmongSorted(ids)}`;
}

function columnsOf<Row>(table: Table<Row>, replaced: { [Name in keyof Row]?: Query }): Query {
  return Object.keys(table.columns)
    .map((name) => {
      const value = replaced[name as keyof Row];
      return value ? sql`${value} AS ${new Query(name)}` : new Query(name);
    })
    .reduce((all, each) => sql`${all}, ${each}`);
}

/** Undefined where nothing differs, so that the column's indexes still serve. */
function earlierValue(column: Query, values: Earlier<string | null>): Query | undefined {
  if (values.length === 0) return undefined;
  const cases = values.map(([value, ids]) => sql`WHEN ${isAmong(ids)} THEN ${value}`);
  return sql`CASE ${cases.reduce((all, each) => sql`${all} ${each}`)} ELSE ${column} END`;
}

function memoryThen({ nodes, holds, rules, erasedSince }: Past): Query {
  const columns = columnsOf(memory, {
    hold: earlierValue(sql`hold`, holds),
    rule: earlierValue(sql`rule`, rules),
    erased: erasedSince.length > 0 ? sql`CASE WHEN ${isAmong(erasedSince)} THEN 0 ELSE erased END` : undefined,
  });
  return sql`SELECT ${columns} FROM #memory WHERE id + 0 <= ${nodes}`;
}

function hidingThen({ nodes, changedHidings, restoredSince }: Past): Query {
  const later = changedHidings.map(({ memory, kind, cause }) => `${memory} ${kind} ${cause}`);
  const kept = allOf(
    sql`memory + 0 <= ${nodes} AND cause + 0 <= ${nodes}`,
    later.length > 0 && sql`NOT ((memory || ' ' || kind || ' ' || cause) IN ${later})`,
  );
  return unionOf([
    sql`SELECT memory, kind, cause FROM #hiding WHERE ${kept}`,
    ...restoredSince.map(({ kind, cause, memories }) =>
      selectNodes(sql`id, CAST(${kind} AS TEXT), ${integer(cause)}`, memories),
    ),
  ]);
}

function viewsOf(past: Past): Map<string, Query> {
  const { entry, nodes, observing, reaches } = past;
  // What an incident reaches depends only on earlier nodes, so the rows of one that is unchanged are still right.
  const unchanged = sql`node + 0 <= ${nodes} AND NOT (incident + 0 IN ${reaches.map(({ incident }) => incident)})`;
  const stood = reaches.filter((reach) => reach.nodes.length > 0);
  const views = {
    ledger_head: sql`SELECT ${columnsOf(head, { size: integer(entry + 1), nodes: integer(nodes), observing: integer(observing) })} FROM #ledger_head`,
    ledger: sql`SELECT * FROM #ledger WHERE id + 0 <= ${entry}`,
    refusal: sql`SELECT * FROM #refusal WHERE entry + 0 <= ${entry}`,
    node: sql`SELECT * FROM #node WHERE id + 0 <= ${nodes}`,
    edge: sql`SELECT * FROM #edge WHERE child + 0 <= ${nodes}`,
    memory: memoryThen(past),
    hiding: hidingThen(past),
    revocation: unionOf([
      sql`SELECT node, incident FROM #revocation WHERE ${unchanged}`,
      ...stood.map((reach) => selectNodes(sql`id, ${integer(reach.incident)}`, reach.nodes)),
    ]),
    taint: unionOf([
      sql`SELECT conv, incident, node FROM #taint WHERE ${unchanged}`,
      ...stood.map((reach) => selectNodes(sql`conv, ${integer(reach.incident)}, id`, reach.taints)),
    ]),
  };
  return new Map(Object.entries(views));
}

function overViews(query: Query, views: ReadonlyMap<string, Query>): Query {
  const used = new Set<string>();
  const text = query.text.replace(/#([a-z_]+)/g, (table, name: string) => {
    if (!views.has(name)) return table;
    used.add(name);
    return `past_${name}`;
  });
  if (used.size === 0) return query;
  const definitions = [...used]
    .map((name) => sql`${new Query(`past_${name}`)} AS NOT MATERIALIZED (${views.get(name) as Query})`)
    .reduce((all, each) => sql`${all}, ${each}`);
  const [opening] = /^\s*WITH( RECURSIVE)?/.exec(text) ?? [];
  const rest = new Query(text.slice(opening?.length), query.parameters);
  return opening ? sql`${new Query(opening)} ${definitions}, ${rest}` : sql`WITH ${definitions} ${rest}`;
}

/** Making the views sorts each reach, which for a large incident takes longer than the query. */
const viewsByPast = new WeakMap<Past, Map<string, Query>>();

/** A reader that sees records and statuses as they were. It sees text as it is, so what was erased stays erased. */
export function readerOfPast(reader: Reader, past: Past): Reader {
  const views = viewsByPast.get(past) ?? viewsOf(past);
  viewsByPast.set(past, views);
  return {
    all: (query) => reader.all(overViews(query, views)),
    tuples: (query) => reader.tuples(overViews(query, views)),
    postings: (groups, match) => reader.postings(groups, match),
  };
}
