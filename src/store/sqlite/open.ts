import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasCode } from "../../core/errors.js";
import { columnDefinitions, indexDefinitions } from "../columns.js";
import {
  type Database,
  type DatabaseFiles,
  type DatabaseOptions,
  type Dialect,
  firstRows,
  type HeadAndFormat,
  type Locked,
  noStore,
  one,
  type Reader,
  requireKnownFormat,
  SELECT_HEAD_AND_FORMAT,
  SELECT_META,
  type WriteTransaction,
  whenFree,
} from "../database.js";
import { writeWhole } from "../files.js";
import { Query, sql } from "../sql.js";
import { type HeadRow, type MetaRow, TABLES } from "../tables.js";
import { SqliteConnection } from "./connection.js";
import { checkDriver } from "./driver.js";
import { commitFailure } from "./errors.js";
import { isUnderMaintenance, tryMaintenance } from "./maintenance-lock.js";
import { requireNotMoved } from "./moved.js";
import { Readers } from "./readers.js";
import { filesOf } from "./scrub.js";
import { retry, type Wait } from "./waiting.js";

export const DATABASE_FILE = "custody.db";

const DIALECT: Dialect = {
  types: { int: "INTEGER", text: "TEXT", blob: "BLOB" },
  createTable(table) {
    const byRowid = table.key.length === 1 && table.columns[table.key[0] as string]?.type === "int";
    const columns = columnDefinitions(table, DIALECT.types);
    return [
      `CREATE TABLE ${table.name} ${columns} STRICT${byRowid ? "" : ", WITHOUT ROWID"}`,
      ...indexDefinitions(table),
    ];
  },
  renameTable: (from, to) => [`ALTER TABLE ${from} RENAME TO ${to}`],
  lockTables: () => [],
  emptySearchIndex: "INSERT INTO search (search) VALUES ('delete-all')",
  failure: (message) => `json_extract('{}', '${message}')`,
};

const CHECKPOINT_PAGES = 4000;
const WRITER_SETTINGS = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
  PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`;

const SEARCH = [
  "CREATE VIRTUAL TABLE search USING fts5(tokens, content='', detail=none, columnsize=0, tokenize='ascii')",
  // Without it, a deleted term stays in the index until its segment happens to be merged.
  "INSERT INTO search (search, rank) VALUES ('secure-delete', 1)",
];

const readMeta = async (from: Reader): Promise<MetaRow | undefined> =>
  (await one(from, sql`SELECT name FROM sqlite_schema WHERE name = 'meta'`)) ? one(from, SELECT_META) : undefined;

class WritingConnection extends SqliteConnection implements Locked {
  readonly writesInBackground = false;
  head!: HeadRow;

  async commit(): Promise<void> {
    try {
      this.prepare("COMMIT").run();
    } catch (error) {
      throw commitFailure(error, dirname(this.native.name));
    }
  }

  async rollback(): Promise<void> {
    // A full disk ends the transaction by itself.
    if (this.native.inTransaction) this.prepare("ROLLBACK").run();
  }
}

class SqliteDatabase implements Database {
  readonly kind = "sqlite";
  readonly dialect = DIALECT;
  readonly place: string;
  meta!: MetaRow;
  readonly reader: Reader;
  readonly files: DatabaseFiles;
  private readonly readers: Readers;
  private readonly wait: Wait;
  /** For all but the holder of the maintenance lock, who would be waiting for itself. */
  private readonly patientWait: Wait;
  private readonly options: DatabaseOptions;
  private writer: WritingConnection | undefined;
  private underMaintenance = false;

  constructor(folder: string, options: DatabaseOptions) {
    this.place = folder;
    this.options = options;
    const file = join(folder, DATABASE_FILE);
    this.wait = { folder, timeout: options.lockTimeout };
    this.patientWait = { ...this.wait, isExcused: () => this.noticeMaintenance() };
    this.files = filesOf(file, this.wait);
    this.readers = new Readers(file, options);
    this.reader = {
      all: (query) => this.read((from) => from.all(query)),
      tuples: (query) => this.read((from) => from.tuples(query)),
      postings: (groups, match) => this.read((from) => from.postings(groups, match)),
    };
  }

  /** Every commit empties the page cache of all connections but its own, so an idle writer reads faster. */
  private read<T>(query: (from: Reader) => Promise<T>): Promise<T> {
    if (!this.writer || this.writer.native.inTransaction) return this.readers.read(query);
    return query(this.writer).catch((error: unknown) => {
      // The writer never waits for a lock, not even while another process recovers the journal.
      if (hasCode(error, "busy")) return this.readers.read(query);
      throw error;
    });
  }

  /** Maintenance leaves a journal as large as the store. Checkpointing that here would freeze the event loop. */
  private noticeMaintenance(): boolean {
    this.underMaintenance = isUnderMaintenance(this.place);
    this.writer?.native.pragma(`wal_autocheckpoint = ${this.underMaintenance ? 0 : CHECKPOINT_PAGES}`);
    return this.underMaintenance;
  }

  private async connectWriter(wait: Wait): Promise<WritingConnection> {
    const writer = new WritingConnection(join(this.place, DATABASE_FILE), this.place, {
      timeout: 0,
      fileMustExist: true,
    });
    this.writer = writer;
    await retry(wait, () => writer.native.exec(WRITER_SETTINGS)).catch((error: unknown) => {
      writer.native.close();
      this.writer = undefined;
      throw error;
    });
    return writer;
  }

  private async begin(wait: Wait): Promise<WritingConnection> {
    const writer = this.writer ?? (await this.connectWriter(wait));
    await retry(wait, () => !writer.native.inTransaction && writer.prepare("BEGIN IMMEDIATE").run());
    return writer;
  }

  async load(): Promise<void> {
    let found = await readMeta(this.reader);
    if (!found && this.options.readOnly) throw noStore(this.place);
    if (!found) {
      const writer = await this.begin(this.patientWait);
      // Another process may have created it while this one waited.
      if (!(await readMeta(writer))) {
        for (const text of [...TABLES.flatMap(DIALECT.createTable), ...SEARCH]) await writer.run(new Query(text));
        await writer.write(firstRows());
      }
      found = (await readMeta(writer)) as MetaRow;
      await writer.commit();
    }
    this.meta = requireKnownFormat(found, this.place);
  }

  async changeSchema(change: (writer: WriteTransaction) => Promise<void>): Promise<void> {
    const work = async (): Promise<void> => {
      const writer = await this.begin(this.wait);
      try {
        requireNotMoved(this.place);
        await change(writer);
      } finally {
        await writer.rollback();
      }
      // The journal has grown by all that was changed, and would keep that size.
      writer.guard(() => writer.native.pragma("wal_checkpoint(TRUNCATE)"));
    };
    await whenFree(() => tryMaintenance(this.place, work));
  }

  async lock(): Promise<Locked> {
    const writer = await this.begin(this.patientWait);
    try {
      if (this.underMaintenance) this.noticeMaintenance();
      requireNotMoved(this.place);
      writer.head = requireKnownFormat((await one(writer, SELECT_HEAD_AND_FORMAT)) as HeadAndFormat, this.place);
    } catch (error) {
      await writer.rollback();
      throw error;
    }
    return writer;
  }

  snapshot<T>(read: (reader: Reader) => Promise<T>): Promise<T> {
    return this.readers.snapshot(read);
  }

  async close(): Promise<void> {
    this.readers.close();
    this.writer?.native.close();
  }
}

/** Closing an ordinary connection would fold the journal into the file, and a newer store must stay as it is. */
async function checkFormatInJournal(file: string, folder: string, timeout: number): Promise<void> {
  const probe = new SqliteConnection(file, folder, { readonly: true, timeout });
  const found = await readMeta(probe).finally(() => probe.native.close());
  if (found) requireKnownFormat(found, folder);
}

export async function openSqlite(folder: string, options: DatabaseOptions): Promise<Database> {
  checkDriver();
  const file = join(folder, DATABASE_FILE);
  if (!existsSync(file)) {
    if (options.readOnly) throw noStore(folder);
    // SQLite gives its journal files the mode of this one. It is linked into place, because closing a descriptor
    // of it would drop the locks that another thread of this process has taken meanwhile.
    await writeWhole(file, "", "keep");
  }
  if (existsSync(`${file}-wal`)) {
    await checkFormatInJournal(file, folder, options.lockTimeout).catch((error: unknown) => {
      // Nothing can fold the journal of a write-protected store.
      if (!hasCode(error, "store-read-only")) throw error;
    });
  }
  const database = new SqliteDatabase(folder, options);
  await database.load().catch(async (error: unknown) => {
    await database.close();
    throw error;
  });
  return database;
}
