import { Context, type RecalledMemory, type WriteIdentity } from "../../core/context.js";
import { isQuotable, NOT_REVOKED } from "../../core/lineage.js";
import { Evidence } from "../../core/text/quote.js";
import { isEvent } from "../../core/vocabulary.js";
import type { Reader } from "../database.js";
import { sql } from "../sql.js";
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
  | "basis"
  | "parents"
  | "marks"
  | "tool"
  | "url"
  | "final_url"
  | "event_digest"
> &
  WriteIdentity & { body: string | null; args: string | null; large: number | null; revokedBy: string | null };

/** Large texts are read one at a time, so that those which the context lets go are never all in memory. */
const IS_SMALL = sql`octet_length(e.body) + COALESCE(octet_length(e.args), 0) <= 65536`;

async function readLarge(reader: Reader, id: number): Promise<Evidence | undefined> {
  const [row] = await reader.tuples<[string, string | null]>(sql`SELECT body, args FROM #evidence WHERE id = ${id}`);
  return row && new Evidence(...row);
}

/** Adds to each context whatever has been committed since its last node. */
async function readHistory(reader: Reader, conversations: ConversationState[]): Promise<void> {
  if (conversations.length === 0) return;
  const contexts = new Map(conversations.map(({ row, context }) => [row.id, context]));
  const after = conversations.reduce((least, { context }) => Math.min(least, context.lastNode), Infinity);
  const rows = await reader.all<HistoryRow>(sql`
    SELECT n.id, n.kind, n.conv, n.at, n.class, n.basis, n.parents, n.marks, n.tool, n.url, n.final_url, n.event_digest,
      CASE WHEN ${IS_SMALL} THEN e.body END AS body, CASE WHEN ${IS_SMALL} THEN e.args END AS args,
      CASE WHEN NOT (${IS_SMALL}) THEN 1 END AS large, m.quote_or_turn, m.origin, m.owner, m.authority, m.key_digest, m.digest,
      (SELECT string_agg(CAST(h.incident AS TEXT), ',') FROM #revocation h WHERE h.node = n.id) AS "revokedBy"
    FROM #node n LEFT JOIN #evidence e ON e.id = n.id LEFT JOIN #memory m ON m.id = n.id
    WHERE n.conv IN ${[...contexts.keys()]} AND n.id > ${after} ORDER BY n.conv, n.id`);

  const recalls: [Context, number][] = [];
  for (const row of rows) {
    const context = contexts.get(row.conv) as Context;
    if (row.id <= context.lastNode) continue;
    context.lastNode = row.id;
    if (row.kind === "memory") context.addMemory(row.id, row);
    if (!isEvent(row.kind)) continue;
    const { id, kind, at, basis, tool, url, final_url } = row;
    const revokedBy = row.revokedBy === null ? NOT_REVOKED : row.revokedBy.split(",").map(Number);
    const small = row.body === null ? undefined : new Evidence(row.body, row.args);
    const evidence = row.large ? await readLarge(reader, id) : small;
    const quotable = isQuotable(row);
    context.addEvent(
      {
        id,
        kind,
        at,
        class: row.class,
        basis,
        revokedBy,
        tool,
        url,
        final_url,
        turn: context.turn,
        quotable,
        evidence,
      },
      row.event_digest,
    );
    if (kind === "recall" && row.parents)
      for (const parent of row.parents.split(",")) recalls.push([context, Number(parent)]);
  }
  if (recalls.length === 0) return;
  const ids = [...new Set(recalls.map(([, id]) => id))];
  const recalled = await reader.all<RecalledMemory>(
    sql`SELECT id, digest, excerpt_digest FROM #memory WHERE id IN ${ids}`,
  );
  const byId = new Map(recalled.map((memory) => [memory.id, memory]));
  for (const [context, id] of recalls) context.addRecalled(byId.get(id) ?? { id, digest: null, excerpt_digest: null });
}

const BUDGET = 48_000_000;

interface Slot {
  /** Absent when the store has no such conversation. */
  state: ConversationState | undefined;
  generation: number;
  weight: number;
}

/** The conversations that this process has used lately, so that a write to one needs no read. */
export class ConversationCache {
  private readonly keyDigests = new Map<string, Slot>();
  private readonly touched = new Set<string>();
  private readonly retired = new Set<string>();
  private generation = 0;
  private weight = 0;

  /** Another process has written, so each conversation must catch up before its next use. */
  markStale(): void {
    this.generation++;
  }

  clear(): void {
    this.keyDigests.clear();
    this.touched.clear();
    this.retired.clear();
    this.weight = 0;
  }

  get(digest: string): ConversationState | undefined {
    const key_digest = this.keyDigests.get(digest);
    if (key_digest?.generation !== this.generation) throw new Error("A conversation was used before it was state.");
    return key_digest.state;
  }

  set(digest: string, state: ConversationState | undefined): void {
    this.keyDigests.set(digest, {
      state,
      generation: this.generation,
      weight: this.keyDigests.get(digest)?.weight ?? 0,
    });
    this.touched.add(digest);
  }

  async load(reader: Reader, digests: readonly string[]): Promise<void> {
    for (const digest of digests) this.touched.add(digest);
    const wanted = [
      ...new Set(digests.filter((digest) => this.keyDigests.get(digest)?.generation !== this.generation)),
    ];
    if (wanted.length === 0) return;
    const rows = await reader.all<ConversationRow>(sql`SELECT * FROM #conversation WHERE digest IN ${wanted}`);
    const found = new Map<string, ConversationState>();
    for (const row of rows) {
      const held = this.keyDigests.get(row.digest)?.state;
      found.set(row.digest, { row, context: held?.row.dropped === row.dropped ? held.context : new Context() });
    }
    const all = [...found.values()];
    const [warm, cold] = [
      all.filter(({ context }) => context.lastNode > 0),
      all.filter(({ context }) => context.lastNode === 0),
    ];
    await readHistory(reader, warm);
    await readHistory(reader, cold);
    for (const digest of wanted) this.set(digest, found.get(digest));
  }

  /** It is dropped once the commit is over. */
  retire(digest: string): void {
    this.retired.add(digest);
  }

  /** Drops the least recently used down to the budget, but never one that the last commit used. */
  trim(): void {
    for (const digest of this.retired) {
      this.weight -= this.keyDigests.get(digest)?.weight ?? 0;
      this.keyDigests.delete(digest);
    }
    this.retired.clear();
    for (const digest of this.touched) {
      const key_digest = this.keyDigests.get(digest);
      if (!key_digest) continue;
      const weight = key_digest.state?.context.weight ?? 100;
      this.weight += weight - key_digest.weight;
      key_digest.weight = weight;
      this.keyDigests.delete(digest);
      this.keyDigests.set(digest, key_digest);
    }
    if (this.weight > BUDGET) {
      for (const [digest, key_digest] of this.keyDigests) {
        if (this.weight <= 0.75 * BUDGET || this.touched.has(digest)) break;
        this.keyDigests.delete(digest);
        this.weight -= key_digest.weight;
      }
    }
    this.touched.clear();
  }
}
