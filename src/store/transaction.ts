import { canonicalJson } from "../core/canonical.js";
import { addToGroup } from "../core/groups.js";
import { DAY, isoTime } from "../core/time.js";
import { BLOCK_HEIGHT } from "../ledger/blocks.js";
import { commitment, newSalt } from "../ledger/digests.js";
import type { ConversationStatement, Entry, EntryFields, NodeStatement, RecordStatement } from "../ledger/entries.js";
import { Frontier, type Hash, leafHash, type Subtree } from "../ledger/merkle.js";
import { atTime } from "./clock.js";
import type { Table } from "./columns.js";
import type { ConversationCache } from "./conversation-cache.js";
import type { Changes, Locked, Reader, Writer } from "./database.js";
import type { ConversationState } from "./queries/conversations.js";
import { ledgerChanges } from "./queries/packs.js";
import { RULE_KINDS, type Rules } from "./queries/rules.js";
import { type Query, sql } from "./sql.js";
import { stateConversation } from "./statements.js";
import * as tables from "./tables.js";

const READS_ENTRIES = /#ledger\b/;

const orAbsent = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/**
 * The calls that share one commit, under the write lock. New rows are buffered and sent together.
 * Any query sends them first, so a call always sees what the calls before it wrote.
 */
export class Transaction implements Reader {
  readonly head: tables.HeadRow;
  readonly rules: Rules;
  /** Rises with every change, so that a failed call can be told from one that left something behind. */
  changeCount = 0;
  private readonly locked: Locked;
  private readonly cache: ConversationCache;
  private readonly frontier: Frontier;
  private sending: Promise<void> | undefined;
  private rows: Changes = new Map();
  private merged = new Map<Table, Map<string | number, object>>();
  /** Held back until the commit, so that most entries are written only once, in their pack. */
  private entries: tables.LedgerRow[] = [];
  private nodes: NodeStatement[] = [];
  private conversations: ConversationStatement[] = [];
  private records: RecordStatement[] = [];

  constructor(locked: Locked, rules: Rules, cache: ConversationCache, time: number) {
    this.locked = locked;
    this.rules = rules;
    this.cache = cache;
    this.head = { ...locked.head, clock: time, latest_clock: Math.max(locked.head.latest_clock, locked.head.clock) };
    this.frontier = new Frontier(this.head.size, this.head.frontier === "" ? [] : this.head.frontier.split(","));
  }

  get now(): number {
    return this.head.clock;
  }

  /** A time later than everything so far, and no later than anything to come. */
  tick(): number {
    this.changeCount++;
    return ++this.head.clock;
  }

  get root(): Hash {
    return this.frontier.root();
  }

  insert<Row extends object>(table: Table<Row>, row: Row): void {
    this.changeCount++;
    addToGroup(this.rows, table as Table, row);
  }

  /** Writes a row of a table that has a `merge`. Of the rows with one key, the last is sent. */
  put<Row extends object>(table: Table<Row>, key: string | number, row: Row): void {
    this.changeCount++;
    const rows = this.merged.get(table as Table) ?? new Map<string | number, object>();
    this.merged.set(table as Table, rows.set(key, row));
  }

  count(scope: string, kind: tables.TallyKind, source: string, detail: string, amount = 1, at = this.now): void {
    const day = Math.floor(at / DAY);
    const key = `${day}\n${scope}\n${kind}\n${source}\n${detail}`;
    const counted = (this.merged.get(tables.tally)?.get(key) as tables.TallyRow | undefined)?.total ?? 0;
    this.put(tables.tally, key, { day, scope, kind, source, detail, total: counted + amount });
  }

  putSetting(id: string, value: unknown): void {
    this.put(tables.setting, id, { id, body: JSON.stringify(value) });
  }

  /** Stores a document that the next entry commits to. */
  putRecord(kind: string, id: string, value: object): void {
    const row = { kind, id, body: JSON.stringify(value), salt: newSalt() };
    this.put(tables.record, `${kind}\n${id}`, row);
    this.records.push({ body: commitment(row.salt, row.body), id, kind });
    if (RULE_KINDS.includes(kind)) this.newEpoch();
  }

  async deleteRecords(kind: string, ids: string[]): Promise<void> {
    await this.run(sql`DELETE FROM #record WHERE kind = ${kind} AND id IN ${ids}`);
    for (const id of ids) this.records.push({ body: null, id, kind });
  }

  /** Makes every process drop what it has cached. */
  newEpoch(): void {
    this.changeCount++;
    this.head.epoch = this.rules.epoch + 1;
  }

  /** For a call that has changed conversations' rows directly. It must run `alone`. */
  reloadConversations(): void {
    this.cache.markStale();
  }

  /** Says that a conversation is over, so that a long import does not push the live ones out of the cache. */
  retire(digest: string): void {
    this.cache.retire(digest);
  }

  load(digests: readonly string[]): Promise<void> {
    return this.cache.load(this, digests);
  }

  /** A conversation that was named in the job, or passed to `load`. */
  conversation(digest: string): ConversationState | undefined {
    return this.cache.get(digest);
  }

  addConversation(state: ConversationState): void {
    this.cache.set(state.row.digest, state);
    this.put(tables.conversation, state.row.id, state.row);
    this.conversations.push(stateConversation(state.row));
  }

  addNode(row: tables.NodeRow, statement: NodeStatement): void {
    this.insert(tables.node, row);
    this.nodes.push(statement);
  }

  /** Whether something has been written that no entry states yet. */
  get unstated(): boolean {
    return this.nodes.length + this.conversations.length + this.records.length > 0;
  }

  private readonly keepSubtree = ({ height, start }: Subtree, hash: Hash): void => {
    if (height >= BLOCK_HEIGHT) this.insert(tables.subtree, { height, start, hash });
  };

  /** Appends the entry that states everything written since the last one, and returns its index. */
  append({ actor, change, decision, scope, type }: EntryFields): number {
    const entry: Entry = {
      actor,
      change,
      conversations: orAbsent(this.conversations),
      decision,
      format: tables.FORMAT_VERSION,
      index: this.head.size,
      nodes: orAbsent(this.nodes),
      previous: this.head.hash,
      records: orAbsent(this.records),
      scope,
      time: isoTime(this.now),
      type,
    };
    const body = canonicalJson(entry);
    [this.nodes, this.conversations, this.records] = [[], [], []];
    this.changeCount++;
    this.entries.push({ id: entry.index, body });
    this.head.hash = leafHash(body);
    this.frontier.append(this.head.hash, this.keepSubtree);
    return this.head.size++;
  }

  /** Starts sending the new rows so far, so that a server stores them while the next calls are judged. */
  async sendAhead(): Promise<void> {
    await this.sending;
    this.sending = this.send();
    // Whoever flushes next meets the failure.
    this.sending.catch(() => {});
  }

  private async flush(next?: Query): Promise<void> {
    if (this.entries.length > 0 && next && READS_ENTRIES.test(next.text))
      this.rows.set(tables.ledger, this.entries.splice(0));
    await this.sending;
    for (const [table, rows] of this.merged) this.rows.set(table, [...rows.values()]);
    this.merged = new Map();
    await this.send();
  }

  private async send(): Promise<void> {
    const changes = this.rows;
    if (changes.size === 0) return;
    this.rows = new Map();
    await this.locked.write(changes);
  }

  async all<Row>(query: Query): Promise<Row[]> {
    await this.flush(query);
    return this.locked.all(atTime(query, () => this.now));
  }

  async tuples<Row extends unknown[]>(query: Query): Promise<Row[]> {
    await this.flush(query);
    return this.locked.tuples(atTime(query, () => this.now));
  }

  postings(groups: readonly string[][], match: "whole" | "prefix"): Promise<number[][]> {
    return this.locked.postings(groups, match);
  }

  /** For changes that are not plain inserts. */
  async writer(): Promise<Writer> {
    this.changeCount++;
    await this.flush();
    return this.locked;
  }

  async run(query: Query): Promise<void> {
    await (await this.writer()).run(query);
  }

  async commit(): Promise<void> {
    this.put(tables.head, 1, { ...this.head, frontier: this.frontier.roots.join(",") });
    await this.sending;
    const sizes = { before: this.locked.head.size, after: this.head.size };
    for (const [table, rows] of await ledgerChanges(this.locked, this.entries, sizes)) this.rows.set(table, rows);
    await this.flush();
    await this.locked.commit();
  }
}
