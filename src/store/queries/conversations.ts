import type { Context, RecalledMemory, SeenEvent, WriteIdentity } from "../../core/context.js";
import { groupBy } from "../../core/groups.js";
import { isQuotable, NOT_REVOKED, type RevokedBy } from "../../core/lineage.js";
import { parseLayout } from "../../core/result-parts.js";
import { ERASURE } from "../../core/selector.js";
import { Evidence } from "../../core/text/quote.js";
import { isEvent } from "../../core/vocabulary.js";
import type { Reader } from "../database.js";
import { limitTo, sql } from "../sql.js";
import { parentsOf } from "../statements.js";
import type { ConversationRow, NodeRow } from "../tables.js";

export interface ConversationState {
  row: ConversationRow;
  context: Context;
}

type HistoryRow = Pick<
  NodeRow,
  | "id"
  | "kind"
  | "conv"
  | "at"
  | "class"
  | "layout"
  | "basis"
  | "parents"
  | "marks"
  | "items"
  | "tool"
  | "url"
  | "final_url"
  | "event_digest"
  | "contextual"
  | "answers"
  | "prefix"
> &
  WriteIdentity & {
    body: string | null;
    args: string | null;
    large: number | null;
    revokedBy: string | null;
    erased: number;
  };

/** Large texts are read one at a time, so that those which the context lets go are never all in memory. */
const IS_SMALL = sql`octet_length(e.body) + COALESCE(octet_length(e.args), 0) <= 65536`;

async function readLarge(reader: Reader, id: number): Promise<Evidence | undefined> {
  const [row] = await reader.tuples<[string, string | null]>(sql`SELECT body, args FROM #evidence WHERE id = ${id}`);
  return row && new Evidence(...row);
}

/** An erasure that reaches a conversation takes the text of its later results, whose arguments may repeat it. */
function lossOf(event: HistoryRow, revokedBy: RevokedBy, context: Context): SeenEvent["lost"] {
  if (event.erased === 1) return "erased";
  const afterErasure = revokedBy.includes(ERASURE) || (event.kind === "tool" && context.revokedBy.includes(ERASURE));
  return isQuotable(event) && !afterErasure ? "aged" : undefined;
}

async function readRecalledDigests(reader: Reader, rows: HistoryRow[]): Promise<Map<number, RecalledMemory>> {
  const ids = [...new Set(rows.flatMap((row) => (row.kind === "recall" ? parentsOf(row) : [])))];
  if (ids.length === 0) return new Map();
  const memories = await reader.all<RecalledMemory>(
    sql`SELECT id, digest, excerpt_digest FROM #memory WHERE id IN ${ids}`,
  );
  return new Map(memories.map((memory) => [memory.id, memory]));
}

/** One page of history: its rows for one conversation, its rows for each of many, and the length of its large texts. */
const PAGE = { rows: 256, rowsEach: 32, largeLength: 1_000_000 };

/**
 * Adds to the contexts a page of what has been committed since their last nodes. Returns those that may have more,
 * starting with the one in which the page ended.
 */
export async function readHistoryPage(
  reader: Reader,
  conversations: ConversationState[],
): Promise<ConversationState[]> {
  const limit = Math.max(PAGE.rows, PAGE.rowsEach * conversations.length);
  const from = (conv: number): ConversationState[] =>
    conversations.filter(({ row }) => row.id >= conv).sort((a, b) => a.row.id - b.row.id);
  const contexts = new Map(conversations.map(({ row, context }) => [row.id, context]));
  const after = conversations.reduce((least, { context }) => Math.min(least, context.lastNode), Infinity);
  const rows = await reader.all<HistoryRow>(sql`
    SELECT n.id, n.kind, n.conv, n.at, n.class, n.layout, n.basis, n.parents, n.marks, n.tool, n.url, n.final_url, n.event_digest,
      n.contextual, n.answers, n.prefix, m.event, CASE WHEN n.kind = 'shortened' THEN n.items END AS items,
      CASE WHEN n.salt IS NULL THEN 1 ELSE 0 END AS erased,
      CASE WHEN ${IS_SMALL} THEN e.body END AS body, CASE WHEN ${IS_SMALL} THEN e.args END AS args,
      CASE WHEN NOT (${IS_SMALL}) THEN 1 END AS large, m.quote_or_turn, m.origin, m.owner, m.authority, m.key_digest, m.digest,
      (SELECT string_agg(CAST(h.incident AS TEXT), ',') FROM #revocation h WHERE h.node = n.id) AS "revokedBy"
    FROM #node n LEFT JOIN #evidence e ON e.id = n.id AND n.kind <> 'model' LEFT JOIN #memory m ON m.id = n.id
    WHERE n.conv IN ${[...contexts.keys()]} AND n.id > ${after} ORDER BY n.conv, n.id ${limitTo(limit)}`);

  const memories = await readRecalledDigests(reader, rows);
  let largeLength = 0;
  for (const row of rows) {
    const context = contexts.get(row.conv) as Context;
    if (row.id <= context.lastNode) continue;
    if (largeLength > PAGE.largeLength) return from(row.conv);
    context.lastNode = row.id;
    if (row.kind === "memory") context.addMemory(row.id, row);
    if (!isEvent(row.kind)) continue;
    const { id, kind, at, basis, tool, url, final_url } = row;
    const revokedBy = row.revokedBy === null ? NOT_REVOKED : row.revokedBy.split(",").map(Number);
    const small = row.body === null ? undefined : new Evidence(row.body, row.args);
    const evidence = row.large ? await readLarge(reader, id) : small;
    if (row.large) largeLength += evidence?.length ?? 0;
    const quotable = isQuotable(row);
    const parents = parentsOf(row);
    context.addEvent(
      {
        id,
        kind,
        at,
        class: row.class,
        layout: parseLayout(row.layout),
        basis,
        revokedBy,
        tool,
        url,
        final_url,
        turn: context.turn,
        quotable,
        evidence,
        lost: evidence ? undefined : lossOf(row, revokedBy, context),
        recalled: kind === "recall" ? parents.flatMap((parent) => memories.get(parent) ?? []) : undefined,
        answers: row.answers,
        prefix: row.prefix,
      },
      { event_digest: row.event_digest, contextual: row.contextual, marks: row.marks, items: row.items, parents },
    );
  }
  return rows.length < limit ? [] : from((rows.at(-1) as HistoryRow).conv);
}

/** Adds to a context whatever has been committed since its last node. */
export async function readHistory(reader: Reader, state: ConversationState): Promise<void> {
  for (let unread = [state]; unread.length > 0; ) unread = await readHistoryPage(reader, unread);
}

/** A shared query starts at the oldest last node, so it would read again much of what a long context holds. */
function queryFor({ row, context }: ConversationState): string | number {
  if (context.lastNode === 0) return "new";
  return context.eventCount + context.memoryCount > PAGE.rows ? row.id : "short";
}

/** Brings up to date the contexts that lack no more than a page or two. Returns the others. */
export async function readShortHistories(reader: Reader, states: ConversationState[]): Promise<ConversationState[]> {
  const unfinished: ConversationState[] = [];
  for (let unread of groupBy(states, queryFor).values()) {
    while (unread.length > 0) {
      unread = await readHistoryPage(reader, unread);
      const cut = unread.shift();
      if (cut) unfinished.push(...(await readHistoryPage(reader, [cut])));
    }
  }
  return unfinished;
}
