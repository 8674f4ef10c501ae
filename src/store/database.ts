import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CustodyError } from "../core/errors.js";
import type { ColumnTypes, Table } from "./columns.js";
import { type Query, sql } from "./sql.js";
import { FORMAT_VERSION, type HeadRow, head, type MetaRow, meta } from "./tables.js";

/** New rows, by table. */
export type Changes = Map<Table, object[]>;

export interface SearchDocument {
  id: number;
  /** Each is followed by a space. */
  tokens: string;
}

export interface Reader {
  all<Row>(query: Query): Promise<Row[]>;
  /** Rows as arrays, which is faster for many narrow ones. */
  tuples<Row extends unknown[]>(query: Query): Promise<Row[]>;
  /** For each group, the ascending ids of the documents that hold any of its tokens, or a token that starts with one. */
  postings(groups: readonly string[][], match: "whole" | "prefix"): Promise<number[][]>;
  /** The database's file, where other threads can open it too. */
  readonly file?: string | undefined;
}

export interface Writer extends Reader {
  run(query: Query): Promise<void>;
  write(changes: Changes): Promise<void>;
  /** Inserts `[n, value]` for each number into a table of two integer columns. */
  writePairs(table: Table, numbers: readonly number[], value: number): Promise<void>;
  index(documents: readonly SearchDocument[]): Promise<void>;
  unindex(documents: readonly SearchDocument[]): Promise<void>;
}

/** A transaction that holds the store's one write lock. */
export interface WriteTransaction extends Writer {
  /** Whether a write goes on while this thread does other work, so that it pays to send rows early. */
  readonly writesInBackground: boolean;
  /** When this resolves, the transaction is on disk. */
  commit(): Promise<void>;
  /** Never fails: a transaction that cannot be rolled back has lost its connection, and is gone. */
  rollback(): Promise<void>;
}

export interface Locked extends WriteTransaction {
  readonly head: HeadRow;
}

/** The changes of schema that databases spell differently. */
export interface Dialect {
  readonly types: ColumnTypes;
  /** With its indexes. */
  createTable(table: Table): string[];
  renameTable(from: string, to: string): string[];
  /** Keeps readers out of these tables, where one could otherwise deadlock with a later change of them. */
  lockTables(names: readonly string[]): string[];
  /** Takes every document out of the search index. */
  readonly emptySearchIndex: string;
  /** An expression that fails when it is evaluated, with this text in its error. */
  failure(message: string): string;
}

/** The files of a database that runs in this process. */
export interface DatabaseFiles {
  /** In bytes. */
  size(): Promise<number>;
  /**
   * Writes them anew, so that nothing is left of deleted rows. Writers wait meanwhile, however long it takes.
   * False, with nothing done, if another handle is at such work.
   */
  rewrite(): Promise<boolean>;
}

/** All that differs between databases. Failures that a caller can act on are `CustodyError`s. */
export interface Database {
  /** For display. Shared code asks for a capability, and never for this. */
  readonly kind: "sqlite" | "postgres";
  /** The folder, or the server's address with no password. */
  readonly place: string;
  readonly dialect: Dialect;
  /** Absent where they are a server's, and out of our reach. */
  readonly files?: DatabaseFiles;
  /** Its format may be an older one, which must be upgraded before anything else is read. */
  meta: MetaRow;
  /** Sees only what is committed. */
  readonly reader: Reader;
  /** A clock that all writers share, where they may be on different hosts. */
  readonly clock?: () => number;
  /** Waits for the write lock, for a bounded time. */
  lock(): Promise<Locked>;
  /**
   * Runs `change` under the lock for changing the tables of a store of any format, and rolls back unless it commits.
   * It waits for another such change past `lockTimeout`. `change` may be run again after a rollback.
   */
  changeSchema(change: (writer: WriteTransaction) => Promise<void>): Promise<void>;
  /** Reads that all see the store as it was at one moment, and block no writer. */
  snapshot<T>(read: (reader: Reader) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export interface DatabaseOptions {
  /** A store that does not exist is then an error, and nothing is ever written. */
  readOnly: boolean;
  lockTimeout: number;
}

/** The most milliseconds that a writer waits for an upgrade, or for a rewrite of the files. */
export const MAINTENANCE_WAIT = 3_600_000;

const SELECT_HEAD = sql`SELECT * FROM #ledger_head`;
/** Read under the lock, since a newer release may have upgraded the store while this process had it open. */
export const SELECT_HEAD_AND_FORMAT = sql`SELECT h.*, m.format FROM #ledger_head h, #meta m`;
export const SELECT_META = sql`SELECT * FROM #meta`;

/** The rows of a store that holds nothing yet. */
export function firstRows(): Changes {
  const identity: MetaRow = {
    id: 1,
    format: FORMAT_VERSION,
    origin: `agent-custody/${randomBytes(12).toString("hex")}`,
    secret: randomBytes(24).toString("base64url"),
  };
  const counters = { size: 0, clock: 0, nodes: 0, conversations: 0, epoch: 0, searchable: 0, backlog: 0, observing: 0 };
  const empty: HeadRow = { id: 1, hash: "0".repeat(64), frontier: "", latest_clock: 0, ...counters };
  return new Map<Table, object[]>([
    [meta, [identity]],
    [head, [empty]],
  ]);
}

export type HeadAndFormat = HeadRow & Pick<MetaRow, "format">;

export function requireKnownFormat<Row extends Pick<MetaRow, "format">>(found: Row, place: string): Row {
  if (found.format >= 1 && found.format <= FORMAT_VERSION) return found;
  throw new CustodyError(
    "store-version",
    `The store at ${place} has format version ${found.format}, and this release reads version ${FORMAT_VERSION}. ` +
      "Upgrade agent-custody. The store was not touched.",
  );
}

/** For a handle that cannot write, and so cannot upgrade the store. */
export function requireCurrentFormat({ meta: { format }, place }: Database): void {
  if (format === FORMAT_VERSION) return;
  throw new CustodyError(
    "store-version",
    `The store at ${place} has format version ${format}, and this release reads version ${FORMAT_VERSION}. ` +
      "Run `custody upgrade` on it, or open it once without readOnly. The store was not touched.",
  );
}

export const noStore = (place: string): CustodyError =>
  new CustodyError(
    "not-found",
    `There is no store at ${place}. Check the location, or create it with \`custody ingest\` or \`custody policy apply\`.`,
  );

export const lockTimedOut = (timeout: number): CustodyError =>
  new CustodyError(
    "busy",
    `Another writer held the store's lock for over ${timeout} ms. Nothing was written; try again.`,
  );

/** Repeats an attempt for as long as it returns false, because another handle is upgrading or rewriting the store. */
export async function whenFree<T>(attempt: () => Promise<T | false>, patience = MAINTENANCE_WAIT): Promise<T> {
  const deadline = performance.now() + patience;
  do {
    const result = await attempt();
    if (result !== false) return result;
    await sleep(50);
  } while (performance.now() < deadline);
  throw lockTimedOut(patience);
}

export async function one<Row>(reader: Reader, query: Query): Promise<Row | undefined> {
  return (await reader.all<Row>(query))[0];
}

/** The first column of each row. */
export async function column<Value>(reader: Reader, query: Query): Promise<Value[]> {
  return (await reader.tuples<[Value]>(query)).map((row) => row[0]);
}

export async function count(reader: Reader, query: Query): Promise<number> {
  return (await column<number | null>(reader, query))[0] ?? 0;
}

export const readHead = async (reader: Reader): Promise<HeadRow> =>
  (await one<HeadRow>(reader, SELECT_HEAD)) as HeadRow;

/** Lets other requests run. SQLite answers at once, so a long job would otherwise never give way. */
export const yieldToEventLoop = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/** Runs a query over a long list a batch at a time. */
export async function inBatches<Item, Row>(
  items: readonly Item[],
  read: (batch: Item[]) => Promise<Row[]>,
  size = 2000,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let start = 0; start < items.length; start += size) {
    if (start > 0) await yieldToEventLoop();
    for (const row of await read(items.slice(start, start + size))) rows.push(row);
  }
  return rows;
}
