import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { CustodyError } from "../core/errors.js";
import type { Database } from "../store/database.js";
import type { StoreOptions } from "./options.js";

export interface Located {
  database: Database;
  checkpointFile: string;
  /** An embedded store's own key file. */
  ownKeyFile?: string;
}

const stateFolder = (): string =>
  join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "agent-custody");

/** Each driver is loaded only when it is used. */
export async function locate(options: StoreOptions): Promise<Located> {
  const { store = ".custody", readOnly = false, lockTimeout = 30_000, schema } = options;
  const checkpointFile = options.checkpointFile ?? (process.env.CUSTODY_CHECKPOINT_FILE || undefined);
  if (typeof store !== "string" || /^postgres(ql)?:\/\//i.test(store)) {
    const { openPostgres } = await import("../store/postgres/open.js");
    const database = await openPostgres(store, { readOnly, lockTimeout, schema });
    return {
      database,
      checkpointFile: checkpointFile ?? join(stateFolder(), `${database.meta.origin.split("/")[1]}.checkpoint`),
    };
  }
  const scheme = /^\s*([a-z][a-z0-9+.-]+):\/\//i.exec(store)?.[1];
  if (scheme)
    throw new CustodyError(
      "invalid-input",
      `A store is a folder or a postgres:// URL, not a ${scheme}:// one. For a server, use agent-custody/client.`,
    );
  const folder = resolve(store);
  const { openSqlite } = await import("../store/sqlite/open.js");
  const database = await openSqlite(folder, { readOnly, lockTimeout });
  return {
    database,
    checkpointFile: checkpointFile ?? join(folder, "checkpoint"),
    ownKeyFile: join(folder, "signing.key"),
  };
}
