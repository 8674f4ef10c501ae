import type { Verification } from "../../../api/audit.js";
import { CustodyError } from "../../../core/errors.js";
import type { Signer } from "../../../ledger/notes.js";
import type { Database } from "../../../store/database.js";
import { readIfPresent } from "../../../store/files.js";
import type { Session } from "../../../store/session.js";
import { Store } from "../../../store/store.js";
import { CheckpointSigner } from "../../checkpoints/checkpoint-signer.js";
import { givenSigners, parseSigners } from "../../checkpoints/keys.js";
import { DEFAULT_FOLDER, filesIn, folderAt, isPostgresUrl, locate } from "../../location.js";
import type { StoreOptions } from "../../options.js";
import { verify } from "../../verify/verify.js";

/** An embedded store that is about to be copied. */
export interface Source {
  folder: string;
  database: Database;
  checkpointFile: string;
  /** The text of the folder's own key file. */
  ownKey: string | undefined;
  given: Signer[];
  /** The given keys, and then the folder's own. */
  signers: Signer[];
}

export async function withSource<T>(options: StoreOptions, use: (source: Source) => Promise<T>): Promise<T> {
  const { store = DEFAULT_FOLDER } = options;
  if (typeof store !== "string" || isPostgresUrl(store))
    throw new CustodyError(
      "invalid-input",
      "This copies a store in a folder. Copy a PostgreSQL store with pg_dump --schema, and keep its checkpoint too.",
    );
  const folder = folderAt(store);
  const { database, checkpointFile } = await locate({ ...options, readOnly: true });
  try {
    const [given, ownKey] = [await givenSigners(options), await readIfPresent(filesIn(folder).ownKeyFile)];
    return await use({ folder, database, checkpointFile, ownKey, given, signers: [...given, ...parseSigners(ownKey)] });
  } finally {
    await database.close();
  }
}

export interface Opened {
  session: Session;
  checkpoints: CheckpointSigner;
  verify(against?: string): Promise<Verification>;
}

/** The parts of an engine that a copy needs. Unlike an engine, it writes nothing by itself. */
export function over(database: Database, signers: Signer[], checkpointFile: string, actor = "host"): Opened {
  const session = { store: new Store(database, Date.now), caller: { actor } };
  const checkpoints = new CheckpointSigner(session.store, signers, checkpointFile);
  return { session, checkpoints, verify: (against) => verify(session, checkpoints, { against }) };
}
