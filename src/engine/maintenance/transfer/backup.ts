import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Verification } from "../../../api/audit.js";
import { CustodyError, hasCode } from "../../../core/errors.js";
import type { Signer } from "../../../ledger/notes.js";
import { readIfPresent, writeWhole } from "../../../store/files.js";
import { upgradeStore } from "../../../store/migrations/upgrade.js";
import { rangeRoot } from "../../../store/queries/tree.js";
import { copyFile } from "../../../store/sqlite/copy.js";
import { DATABASE_FILE } from "../../../store/sqlite/open.js";
import { FORMAT_VERSION } from "../../../store/tables.js";
import { parseSigners, readKeyChain } from "../../checkpoints/keys.js";
import { filesIn, folderAt, isPostgresUrl, locate } from "../../location.js";
import type { StoreOptions } from "../../options.js";
import { over, type Source, withSource } from "./source.js";

export interface Backup {
  folder: string;
  /** Whether the store's own key file went along. A key from the environment never does. */
  keyCopied: boolean;
  /** Of the copy, against the checkpoint that the live store had. */
  verification: Verification;
}

const occupied = (folder: string): CustodyError =>
  new CustodyError("conflict", `${folder} already holds a store's files. Give a new folder for each backup.`);

/** After a rotation the folder's key is a retired one, which would not let anyone write to the copy. */
async function currentOwnKey({ database, ownKey }: Source): Promise<string | undefined> {
  const current = (await readKeyChain(database.reader)).at(-1)?.verifierKey;
  return parseSigners(ownKey).some(({ verifierKey }) => verifierKey === current) ? ownKey : undefined;
}

/** A copy of an old store keeps its format, as the way back. Only the current one can be verified, so a second copy is. */
async function verifyUpgraded(folder: string, signers: Signer[]): Promise<Verification> {
  const scratch = await mkdtemp(join(folder, "verifying-"));
  try {
    await copyFile(folder, scratch);
    const { database } = await locate({ store: scratch });
    try {
      await upgradeStore(database, { actor: "backup", clock: Date.now });
      const verification = await over(database, signers, filesIn(folder).checkpointFile).verify();
      const added = Math.min(1, verification.entries);
      return { ...verification, entries: verification.entries - added, unsigned: verification.unsigned - added };
    } finally {
      await database.close();
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Verifies the copy and, if it is sound and the key is at hand, signs all of it, so that no tail can be cut. */
async function seal(folder: string, { signers }: Source): Promise<Verification> {
  const { checkpointFile } = filesIn(folder);
  const { database } = await locate({ store: folder, readOnly: true });
  try {
    const { checkpoints, verify } = over(database, signers, checkpointFile);
    const verification = await (database.meta.format === FORMAT_VERSION ? verify() : verifyUpgraded(folder, signers));
    if (!verification.ok || verification.unsigned === 0) return verification;
    const root = await rangeRoot(database.reader, 0, verification.entries);
    const signed = await checkpoints.signTree(database.reader, verification.entries, root).catch((error: unknown) => {
      if (!hasCode(error, "signing-key")) throw error;
    });
    if (!signed) return verification;
    await writeWhole(checkpointFile, signed.note, "replace");
    return { ...verification, unsigned: 0 };
  } finally {
    await database.close();
  }
}

/** Copies a live embedded store into a folder, which is then a store itself. */
export async function backup(options: StoreOptions, to: string, withKey = true): Promise<Backup> {
  if (to === "" || isPostgresUrl(to))
    throw new CustodyError("invalid-input", "A backup goes in a folder. For PostgreSQL, use `custody migrate --to`.");
  const folder = folderAt(to);
  const { checkpointFile, ownKeyFile } = filesIn(folder);
  const files = [join(folder, DATABASE_FILE), join(folder, `${DATABASE_FILE}-wal`), checkpointFile, ownKeyFile];
  if (files.some(existsSync)) throw occupied(folder);
  return withSource(options, async (source) => {
    // Read before the copy is taken, so that the copy extends it.
    const note = await readIfPresent(source.checkpointFile);
    const key = withKey ? await currentOwnKey(source) : undefined;
    if (!(await copyFile(source.folder, folder))) throw occupied(folder);
    try {
      if (note !== undefined) await writeWhole(checkpointFile, note, "keep");
      if (key !== undefined) await writeWhole(ownKeyFile, key, "keep");
      return { folder, keyCopied: key !== undefined, verification: await seal(folder, source) };
    } catch (error) {
      await Promise.allSettled(files.map((file) => rm(file)));
      throw error;
    }
  });
}
