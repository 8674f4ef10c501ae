import { stat, statfs } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { CustodyError, hasCode } from "../../core/errors.js";
import type { DatabaseFiles } from "../database.js";
import { fileFailure } from "./errors.js";
import { tryMaintenance } from "./maintenance-lock.js";
import { connectForSlowWork, type SlowConnection } from "./thread.js";
import { retry, type Wait } from "./waiting.js";

/** Milliseconds that writers get between two tries of a checkpoint. */
const PAUSE = 100;

async function emptyJournal(connection: SlowConnection, wait: Wait): Promise<void> {
  const isDone = async (): Promise<boolean> => {
    const { busy } = (await connection.run("PRAGMA wal_checkpoint(TRUNCATE)")) as { busy: number };
    if (busy) await sleep(PAUSE);
    return !busy;
  };
  await retry(wait, isDone).catch((error: unknown) => {
    if (!hasCode(error, "busy")) throw error;
    throw new CustodyError("busy", `A read or write of the store went on for over ${wait.timeout} ms.`);
  });
}

/** Filling the disk would fail other writers too. The journal takes one copy, and a temporary file another. */
async function requireRoom(folder: string, size: number): Promise<void> {
  const { bavail, bsize, blocks } = await statfs(folder);
  // Some virtual file systems report no size at all.
  if (blocks === 0 || bavail * bsize >= 2 * size) return;
  const needed = Math.ceil((2 * size) / 1e6);
  throw new CustodyError("store-full", `Rewriting the store at ${folder} needs ${needed} MB of free space.`);
}

/** `secure_delete` zeroes a deleted row, but a page that was rebalanced earlier can hold an older copy of it. */
async function vacuum(file: string, wait: Wait): Promise<void> {
  const connection = await connectForSlowWork(file);
  try {
    await retry(wait, async () => {
      await connection.run("PRAGMA synchronous = FULL");
      await connection.run("PRAGMA fullfsync = ON");
    });
    // First too, so that writers are not paused for nothing while a long read is in the way.
    await emptyJournal(connection, wait);
    await requireRoom(wait.folder, (await stat(file)).size);
    await retry(wait, () => connection.run("VACUUM"));
    await emptyJournal(connection, wait);
  } finally {
    await connection.close();
  }
}

export const filesOf = (file: string, wait: Wait): DatabaseFiles => ({
  size: async () => (await stat(file)).size,
  rewrite: () =>
    tryMaintenance(wait.folder, () => vacuum(file, wait)).catch((error: unknown) => {
      throw fileFailure(error, wait.folder);
    }),
});
