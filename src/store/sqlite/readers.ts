import { statSync } from "node:fs";
import { chmod, copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { codeOf, hasCode } from "../../core/errors.js";
import type { DatabaseOptions } from "../database.js";
import { SqliteConnection } from "./connection.js";
import { fileFailure } from "./errors.js";

/** Changes whenever the database or its journal does. */
const stateOf = (file: string): string =>
  [file, `${file}-wal`]
    .map((each) => statSync(each, { bigint: true, throwIfNoEntry: false }))
    .map((found) => `${found?.ino} ${found?.size} ${found?.mtimeNs}`)
    .join();

async function copyIfPresent(from: string, to: string): Promise<void> {
  try {
    await copyFile(from, to);
    await chmod(to, 0o600);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw fileFailure(error, dirname(codeOf(error) === "EACCES" ? from : to));
  }
}

/** The copy loses its name once it is open, so that it goes with its connection, however the process ends. */
async function connectToCopy(file: string): Promise<SqliteConnection> {
  const folder = await mkdtemp(join(tmpdir(), "custody-")).catch((error: unknown) => {
    throw fileFailure(error, tmpdir());
  });
  const copy = join(folder, basename(file));
  try {
    for (const ending of ["", "-wal"]) await copyIfPresent(file + ending, copy + ending);
    const connection = new SqliteConnection(copy, dirname(file), { fileMustExist: true });
    connection.guard(() => connection.native.exec("PRAGMA journal_mode = DELETE; PRAGMA query_only = ON"));
    return connection;
  } finally {
    // Windows cannot remove an open file.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

interface Copy {
  connection: SqliteConnection;
  /** The state of the files that it was made from. */
  state: string;
  snapshots: number;
}

/**
 * The connections that only read. SQLite cannot read a database in WAL mode without making files beside it, so in a
 * write-protected folder where no writer has made them, these read a private copy, which is renewed when it is stale.
 */
export class Readers {
  private readonly file: string;
  private readonly timeout: number;
  private readonly mayCopy: boolean;
  private direct: SqliteConnection | undefined;
  private copy: Copy | undefined;
  private connecting: Promise<void> | undefined;

  constructor(file: string, { lockTimeout, readOnly }: DatabaseOptions) {
    this.file = file;
    this.timeout = lockTimeout;
    this.mayCopy = readOnly;
  }

  private connectDirectly(): SqliteConnection {
    const options = { timeout: this.timeout, fileMustExist: true };
    const reader = Object.assign(new SqliteConnection(this.file, dirname(this.file), options), { file: this.file });
    try {
      reader.guard(() => reader.native.exec("PRAGMA query_only = ON; PRAGMA schema_version"));
    } catch (error) {
      reader.native.close();
      throw error;
    }
    return reader;
  }

  private async connect(): Promise<void> {
    this.dropCopy();
    const state = stateOf(this.file);
    try {
      this.direct = this.connectDirectly();
    } catch (error) {
      if (!this.mayCopy || !hasCode(error, "store-read-only")) throw error;
      this.copy = { connection: await connectToCopy(this.file), state, snapshots: 0 };
    }
  }

  private dropCopy(): void {
    if (this.copy?.snapshots === 0) this.copy.connection.native.close();
    this.copy = undefined;
  }

  /** Reads what is committed now. */
  async read<T>(query: (from: SqliteConnection) => Promise<T>): Promise<T> {
    while (!this.direct && this.copy?.state !== stateOf(this.file)) {
      this.connecting ??= this.connect().finally(() => (this.connecting = undefined));
      await this.connecting;
    }
    return query(this.direct ?? (this.copy as Copy).connection);
  }

  snapshot<T>(read: (reader: SqliteConnection) => Promise<T>): Promise<T> {
    return this.read(() => (this.copy ? this.snapshotOfCopy(this.copy, read) : this.directSnapshot(read)));
  }

  private async directSnapshot<T>(read: (reader: SqliteConnection) => Promise<T>): Promise<T> {
    const reader = this.connectDirectly();
    try {
      // A deferred transaction takes its snapshot at its first read.
      reader.guard(() => reader.native.exec("BEGIN; SELECT 1 FROM meta"));
      return await read(reader);
    } finally {
      reader.native.close();
    }
  }

  private async snapshotOfCopy<T>(copy: Copy, read: (reader: SqliteConnection) => Promise<T>): Promise<T> {
    copy.snapshots++;
    try {
      return await read(copy.connection);
    } finally {
      if (--copy.snapshots === 0 && copy !== this.copy) copy.connection.native.close();
    }
  }

  close(): void {
    this.direct?.native.close();
    this.dropCopy();
  }
}
