import * as z from "zod";
import { decode } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { reason as reasonField } from "../../core/fields.js";
import { safeText } from "../../core/text/safe-text.js";
import { restart } from "../../ledger/key-chain.js";
import { generateSigningKey, type Signer } from "../../ledger/notes.js";
import { readIfPresent, writeWhole } from "../../store/files.js";
import { Store } from "../../store/store.js";
import { CheckpointSigner } from "../checkpoints/checkpoint-signer.js";
import { givenSigners, isInChain, parseSigners, putKeyChain, readKeyChain } from "../checkpoints/keys.js";
import { type Located, locate } from "../location.js";
import type { StoreOptions } from "../options.js";
import { upgradeIfOld } from "./upgrade.js";

export interface KeyReplacement {
  preview: boolean;
  /** The public half of the key that was lost. */
  lostKey: string;
  /** The public half of the new key. `null` in a preview, if it is still to be made. */
  verifierKey: string | null;
  /** Where the new key is made, if none was given. */
  keyFile: string | null;
  entry: number | null;
}

async function ownSigners({ ownKeyFile }: Located): Promise<Signer[]> {
  return ownKeyFile === undefined ? [] : parseSigners(await readIfPresent(ownKeyFile));
}

async function replaceIn(located: Located, options: StoreOptions, reason?: string): Promise<KeyReplacement> {
  const { database, ownKeyFile } = located;
  const store = new Store(database, database.clock ?? Date.now);
  const caller = { actor: options.actor ?? "host" };
  const chain = await readKeyChain(store.reader);
  const lostKey = chain.at(-1)?.verifierKey;
  const atHand = [...(await givenSigners(options)), ...(await ownSigners(located))];
  if (lostKey === undefined || atHand.some(({ verifierKey }) => verifierKey === lostKey))
    throw new CustodyError(
      "conflict",
      "This store's key is not lost. To rotate, open the store once with NEW,CURRENT.",
    );
  const given = atHand.find((signer) => !isInChain(chain, signer));
  const keyFile = atHand.length === 0 ? ownKeyFile : undefined;
  if (!given && !keyFile)
    throw new CustodyError(
      "signing-key",
      "Give the new key: make one with `custody keygen`, and set CUSTODY_SIGNING_KEY to it.",
    );
  const plan = { lostKey, keyFile: keyFile ?? null };
  if (reason === undefined) return { ...plan, preview: true, verifierKey: given?.verifierKey ?? null, entry: null };

  // The key is on disk before the store depends on it. After a crash, the next run finds it there.
  if (keyFile) await writeWhole(keyFile, `${generateSigningKey()}\n`, "keep");
  const next = given ?? ((await ownSigners(located))[0] as Signer);
  const checkpoints = new CheckpointSigner(store, [next], located.checkpointFile, located.checkpointFileOptional);
  await upgradeIfOld({ store, caller }, checkpoints, options.onUpgrade);
  const entry = await store.commit({
    async run(tx) {
      await checkpoints.requireExtension(tx, await checkpoints.readKept());
      if ((await readKeyChain(tx)).length !== chain.length)
        throw new CustodyError("conflict", "Someone else changed this store's key just now. Run `custody verify`.");
      putKeyChain(tx, [...chain, restart(database.meta.origin, tx.head.size, lostKey, next)]);
      const change = { verifierKey: next.verifierKey, lostKey, reason: safeText(reason) };
      return tx.append({ actor: caller.actor, type: "key-replaced", change });
    },
  });
  await checkpoints.sign();
  return { ...plan, preview: false, verifierKey: next.verifierKey, entry };
}

/** Starts a new key with no handover from the lost one, which `verify` reports for good. With no reason, previews. */
export async function replaceLostKey(options: StoreOptions, reason?: string): Promise<KeyReplacement> {
  decode(z.object({ reason: reasonField.optional() }), { reason }, "replace-key");
  // Read first, so that a mistyped location does not become an empty store.
  const preview = await within({ ...options, readOnly: true });
  return reason === undefined ? preview : within(options, reason);
}

async function within(options: StoreOptions, reason?: string): Promise<KeyReplacement> {
  const located = await locate(options);
  return replaceIn(located, options, reason).finally(() => located.database.close());
}
