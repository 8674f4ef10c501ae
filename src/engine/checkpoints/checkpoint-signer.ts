import type { Checkpoint } from "../../api/audit.js";
import { CustodyError, codeOf, hasCode } from "../../core/errors.js";
import type { Hash } from "../../ledger/merkle.js";
import { formatTreeHead, parseTreeHead, type Signer } from "../../ledger/notes.js";
import { type Reader, readHead } from "../../store/database.js";
import { readIfPresent, writeWhole } from "../../store/files.js";
import { readSetting } from "../../store/queries/records.js";
import { rangeRoot } from "../../store/queries/tree.js";
import type { Store } from "../../store/store.js";
import { currentSigner, readKeyChain } from "./keys.js";

export interface StoredCheckpoint extends Checkpoint {
  size: number;
  at: number;
}

/** A copy of the newest checkpoint, for hosts that do not hold the file. It cannot show a cut tail. */
export const readStoredCheckpoint = (reader: Reader): Promise<StoredCheckpoint | undefined> =>
  readSetting(reader, "checkpoint");

/** A home that is read-only, is not ours, or does not exist. */
const NO_PLACE = /^(EROFS|EACCES|EPERM|ENOENT|ENOTDIR)$/;

/** Signs checkpoints, and keeps the newest in a file outside the database. */
export class CheckpointSigner {
  readonly file: string;
  readonly signers: readonly Signer[];
  private readonly store: Store;
  private readonly optional: boolean;

  /** An `optional` file is one that nobody asked for. A host that cannot have it signs into the database alone. */
  constructor(store: Store, signers: readonly Signer[], file: string, optional = false) {
    this.store = store;
    this.signers = signers;
    this.file = file;
    this.optional = optional;
  }

  private readonly unlessOptional = (error: unknown): undefined => {
    if (!this.optional || !NO_PLACE.test(codeOf((error as Error).cause ?? error))) throw error;
    return undefined;
  };

  readKept(): Promise<string | undefined> {
    return readIfPresent(this.file).catch(this.unlessOptional);
  }

  /** Writing to a ledger that has been cut or rewritten, and signing it, would bury the evidence. */
  async requireExtension(reader: Reader, note: string | undefined): Promise<void> {
    if (note === undefined) return;
    const signed = parseTreeHead(note);
    const { size } = await readHead(reader);
    const fits = signed?.origin === this.store.database.meta.origin && signed.size <= size;
    if (fits && (await rangeRoot(reader, 0, signed.size)) === signed.root) return;
    throw new CustodyError(
      "ledger-mismatch",
      `The ledger (${size} entries) does not extend the checkpoint in ${this.file}: entries were lost or changed, so writes are refused. Run \`custody verify\`. ` +
        "If you restored a backup on purpose, move that file aside and keep it.",
    );
  }

  /** A fresh checkpoint, or from a handle that cannot write, the newest one that a writer signed. */
  async checkpoint(): Promise<Checkpoint> {
    const stored =
      this.store.refusal?.code === "store-read-only" ? await readStoredCheckpoint(this.store.reader) : undefined;
    return stored ? { note: stored.note, verifierKey: stored.verifierKey } : this.sign();
  }

  /** Signs with the store's current key, and keeps nothing. */
  async signTree(reader: Reader, size: number, root: Hash): Promise<Checkpoint> {
    const signer = currentSigner(this.signers, await readKeyChain(reader));
    const note = signer.sign(formatTreeHead({ origin: this.store.database.meta.origin, size, root }));
    return { note, verifierKey: signer.verifierKey };
  }

  async sign(): Promise<Checkpoint> {
    const { store } = this;
    try {
      // Alone, so that the head is committed; and under the lock, so that the file never moves backwards.
      return await store.commit({
        alone: true,
        urgent: true,
        run: async (tx) => {
          const { size } = tx.head;
          const checkpoint = await this.signTree(tx, size, tx.root);
          const { note } = checkpoint;
          const kept = await this.readKept();
          const stored = await readStoredCheckpoint(tx);
          if (kept !== note) {
            await this.requireExtension(tx, kept);
            await writeWhole(this.file, note, "replace").catch(this.unlessOptional);
          }
          if (stored?.note !== note)
            tx.putSetting("checkpoint", { ...checkpoint, size, at: tx.now } satisfies StoredCheckpoint);
          return checkpoint;
        },
      });
    } catch (error) {
      if (hasCode(error, "ledger-mismatch")) store.refusal = error;
      throw error;
    }
  }
}
