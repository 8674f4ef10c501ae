import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

const REBUILD = `
  const { parentPort, workerData: { driver, file, timeout } } = process.getBuiltinModule("node:worker_threads");
  const Sqlite = process.getBuiltinModule("node:module").createRequire(driver)(driver);
  const database = new Sqlite(file, { timeout, fileMustExist: true });
  try {
    database.exec("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; VACUUM");
    parentPort.postMessage(database.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0);
  } catch {
    parentPort.postMessage(false);
  } finally {
    database.close();
  }`;

/**
 * Rewrites the file and empties its journal, on another thread so that reads go on. `secure_delete` alone is not
 * enough: when SQLite rebalances a page, it can leave an old copy of a row in the page's unused middle.
 */
export async function rebuildFile(file: string, timeout: number): Promise<boolean> {
  const driver = createRequire(import.meta.url).resolve("better-sqlite3");
  const worker = new Worker(REBUILD, { eval: true, workerData: { driver, file, timeout } });
  const [[done]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
  return done as boolean;
}
