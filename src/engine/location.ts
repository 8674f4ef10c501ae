import { devNull, homedir } from "node:os";
import { join, resolve } from "node:path";
import { CustodyError, hasCode } from "../core/errors.js";
import type { Database } from "../store/database.js";
import { firstKeyNeeded, givenSigners } from "./checkpoints/keys.js";
import type { StoreOptions } from "./options.js";

export interface Located {
  database: Database;
  checkpointFile: string;
  /** The file is a default one in the user's home, which a container or a serverless host may not have. */
  checkpointFileOptional?: boolean;
  /** An embedded store's own key file. */
  ownKeyFile?: string;
}

function homeFolder(): string {
  try {
    return homedir();
  } catch {
    // With no HOME and no entry in /etc/passwd, there is nowhere to keep a file.
    return devNull;
  }
}

const stateFolder = (): string =>
  join(process.env.XDG_STATE_HOME || join(homeFolder(), ".local", "state"), "agent-custody");

export const DEFAULT_FOLDER = ".custody";
export const LOCK_TIMEOUT = 30_000;

export const isPostgresUrl = (store: string): boolean => /^\s*postgres(ql)?:\/\//i.test(store);

/** The files that an embedded store keeps beside its database. */
export const filesIn = (folder: string): { checkpointFile: string; ownKeyFile: string } => ({
  checkpointFile: join(folder, "checkpoint"),
  ownKeyFile: join(folder, "signing.key"),
});

const chosenCheckpointFile = (options: StoreOptions): string | undefined =>
  options.checkpointFile ?? (process.env.CUSTODY_CHECKPOINT_FILE || undefined);

export const postgresCheckpointFile = (options: StoreOptions, origin: string): string =>
  chosenCheckpointFile(options) ?? join(stateFolder(), `${origin.split("/")[1]}.checkpoint`);

/** A mistyped address must not become a folder, with its password in the name and in every message. */
export function folderAt(store: string): string {
  if (!/:\/\/|^\s*postgres(ql)?:|:[^\\/]*@.*[:/]|\bpassword\s*=/i.test(store)) return resolve(store);
  const scheme = /^\s*([a-z][a-z0-9+.-]+):\/\//i.exec(store)?.[1];
  throw new CustodyError(
    "invalid-input",
    scheme
      ? `A store is a folder or a postgres:// URL, not a ${scheme}:// one. For a server, use agent-custody/client.`
      : "The store looks like a database's address. Write it as postgres://user:password@host/database.",
  );
}

/** Each driver is loaded only when it is used. */
export async function locate(options: StoreOptions): Promise<Located> {
  const { store = DEFAULT_FOLDER, readOnly = false, lockTimeout = LOCK_TIMEOUT, schema } = options;
  if (typeof store !== "string" || isPostgresUrl(store)) {
    const { openPostgres } = await import("../store/postgres/open.js");
    // A writer without a key could never sign the store, so it must not leave an empty one behind.
    const keyless = !readOnly && (await givenSigners(options)).length === 0;
    const database = await openPostgres(store, { readOnly: readOnly || keyless, lockTimeout, schema }).catch(
      (error: unknown) => {
        throw keyless && hasCode(error, "not-found") ? firstKeyNeeded() : error;
      },
    );
    return {
      database,
      checkpointFile: postgresCheckpointFile(options, database.meta.origin),
      checkpointFileOptional: chosenCheckpointFile(options) === undefined,
    };
  }
  const folder = folderAt(store);
  const { openSqlite } = await import("../store/sqlite/open.js");
  const database = await openSqlite(folder, { readOnly, lockTimeout });
  const { checkpointFile, ownKeyFile } = filesIn(folder);
  return { database, checkpointFile: chosenCheckpointFile(options) ?? checkpointFile, ownKeyFile };
}
