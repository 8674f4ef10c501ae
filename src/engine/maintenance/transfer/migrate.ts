import { rm } from "node:fs/promises";
import type { Verification } from "../../../api/audit.js";
import { CustodyError, hasCode, messageOf } from "../../../core/errors.js";
import { type Database, requireCurrentFormat, type Writer } from "../../../store/database.js";
import { readIfPresent, writeWhole } from "../../../store/files.js";
import { openPostgres } from "../../../store/postgres/open.js";
import { copyRows } from "../../../store/sqlite/copy.js";
import { movedFile } from "../../../store/sqlite/moved.js";
import { currentSigner, readKeyChain, rotateIfAsked } from "../../checkpoints/keys.js";
import { filesIn, isPostgresUrl, LOCK_TIMEOUT, postgresCheckpointFile } from "../../location.js";
import type { StoreOptions } from "../../options.js";
import { over, type Source, withSource } from "./source.js";

export interface Target {
  url: string;
  schema?: string;
  /** Default: as for any PostgreSQL store. */
  checkpointFile?: string;
}

export interface Migration {
  from: string;
  /** The target's address, with no password. */
  to: string;
  checkpointFile: string;
  /** The key that the target's writers need. `file` is where it is, unless it was given. */
  key: { verifierKey: string; rotated: boolean; file: string | null };
  /** Of the target, against the checkpoint that the source had. */
  verification: Verification;
}

/** All that would stop the copy from being signed and verified is found before anything is written. */
async function checkFirst(source: Source, targetFile: string): Promise<void> {
  const { database, signers } = source;
  requireCurrentFormat(database);
  currentSigner(signers, await readKeyChain(database.reader));
  const { checkpoints, verify } = over(database, signers, source.checkpointFile);
  const { problem } = await verify();
  if (problem) {
    const where = problem.entry === null ? "" : `Entry ${problem.entry}: `;
    const message = `The store at ${source.folder} does not verify, so it was not migrated. ${where}${problem.message}`;
    throw new CustodyError("ledger-mismatch", message);
  }
  await checkpoints.requireExtension(database.reader, await readIfPresent(targetFile)).catch((error: unknown) => {
    if (!hasCode(error, "ledger-mismatch")) throw error;
    const fix = "If that copy was only a trial, move the file aside.";
    throw new CustodyError("conflict", `${targetFile} is the checkpoint of another copy of a store. ${fix}`);
  });
}

/** The source's lock is held from the first row to the commit, and no write gets in after it. */
async function move(source: Source, { url, schema }: Target, lockTimeout: number): Promise<[Database, string]> {
  const marker = movedFile(source.folder);
  const locked = await source.database.lock();
  let place: string | undefined;
  const fill = async (writer: Writer, to: string): Promise<void> => {
    await copyRows(source.folder, locked.head, writer);
    await writeWhole(marker, `This store was migrated to PostgreSQL at ${to}.\n`, "replace");
    place = to;
  };
  try {
    return [await openPostgres(url, { readOnly: false, lockTimeout, schema, fill }), place as string];
  } catch (error) {
    if (place === undefined) {
      await rm(marker, { force: true }).catch(() => {});
      throw error;
    }
    const fix = `If \`custody verify\` finds no store at ${place}, delete ${marker} and migrate again.`;
    throw new CustodyError("outcome-unknown", `${messageOf(error)} ${fix}`, { cause: error });
  } finally {
    await locked.rollback();
  }
}

/** Moves an embedded store into PostgreSQL. A given key that the store does not know takes over from its own. */
export async function migrate(options: StoreOptions, target: Target): Promise<Migration> {
  if (!isPostgresUrl(target.url))
    throw new CustodyError("invalid-input", "--to: give a postgres:// URL. For a folder, use `custody backup`.");
  return withSource(options, async (source) => {
    const { folder, signers, given } = source;
    const checkpointFile = postgresCheckpointFile(target, source.database.meta.origin);
    await checkFirst(source, checkpointFile);
    const [database, to] = await move(source, target, options.lockTimeout ?? LOCK_TIMEOUT);
    try {
      const old = await readIfPresent(source.checkpointFile);
      const { session, checkpoints, verify } = over(database, signers, checkpointFile, options.actor);
      const chain = await readKeyChain(database.reader);
      await rotateIfAsked(session, signers, chain);
      const { verifierKey } = await checkpoints.sign();
      const file = given.some((signer) => signer.verifierKey === verifierKey) ? null : filesIn(folder).ownKeyFile;
      const key = { verifierKey, rotated: verifierKey !== chain.at(-1)?.verifierKey, file };
      return { from: folder, to, checkpointFile, key, verification: await verify(old) };
    } catch (error) {
      if (!(error instanceof CustodyError)) throw error;
      const rest = "Run `custody sweep` and `custody verify` on it, with the source's signing key.";
      const message = `The store is now at ${to}, but is not yet signed and verified there. ${error.message} ${rest}`;
      throw new CustodyError(error.code, message, { cause: error });
    } finally {
      await database.close();
    }
  });
}
