import { existsSync } from "node:fs";
import { join } from "node:path";
import { CustodyError } from "../../core/errors.js";

/** A migration leaves this file, so that a writer that still has the folder open cannot fork the ledger. */
export const movedFile = (folder: string): string => join(folder, "moved");

/** Call it under the write lock, which is held while the file is written. */
export function requireNotMoved(folder: string): void {
  if (!existsSync(movedFile(folder))) return;
  throw new CustodyError(
    "store-read-only",
    `The store at ${folder} has been migrated to PostgreSQL, so nothing was written. Open its postgres:// URL. ` +
      `To give up that copy and write here again, delete ${movedFile(folder)}.`,
  );
}
