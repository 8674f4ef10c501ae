import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { writeWhole } from "../files.js";
import { fileFailure, isBusy } from "./errors.js";

// An upgrade or a VACUUM can hold the write lock for longer than `lockTimeout`. It holds this lock too, which tells
// the other writers to keep waiting. It is SQLite's own lock on an empty database, so it ends with its process.

const lockFile = (folder: string): string => join(folder, "maintenance.lock");
const OPTIONS = { timeout: 0, fileMustExist: true };

export function isUnderMaintenance(folder: string): boolean {
  let probe: Sqlite.Database | undefined;
  try {
    probe = new Sqlite(lockFile(folder), OPTIONS);
    probe.pragma("schema_version");
    return false;
  } catch (error) {
    return isBusy(error);
  } finally {
    probe?.close();
  }
}

/** Does the work under the lock. False, with nothing done, if another handle holds it. */
export async function tryMaintenance(folder: string, work: () => Promise<void>): Promise<boolean> {
  const lock = await takeLock(folder);
  if (!lock) return false;
  await work().finally(() => lock.close());
  return true;
}

async function takeLock(folder: string): Promise<Sqlite.Database | undefined> {
  if (!existsSync(lockFile(folder))) await writeWhole(lockFile(folder), "", "keep");
  let lock: Sqlite.Database | undefined;
  try {
    lock = new Sqlite(lockFile(folder), OPTIONS);
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock?.close();
    if (isBusy(error)) return undefined;
    throw fileFailure(error, folder);
  }
}
