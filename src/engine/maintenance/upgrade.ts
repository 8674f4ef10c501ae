import { readIfPresent } from "../../store/files.js";
import { type Upgrade, upgradeStore } from "../../store/migrations/upgrade.js";
import type { Session } from "../../store/session.js";
import { FORMAT_VERSION } from "../../store/tables.js";
import type { CheckpointSigner } from "../checkpoints/checkpoint-signer.js";
import { currentSigner, readKeyChain } from "../checkpoints/keys.js";

/**
 * Whether the store had an older format.
 * An upgrade stops the older release's writers, so only a process that could write in their place may make it.
 */
export async function upgradeIfOld(
  { store, caller }: Session,
  checkpoints: CheckpointSigner,
  onProgress: Upgrade["onProgress"],
): Promise<boolean> {
  if (store.database.meta.format === FORMAT_VERSION) return false;
  currentSigner(checkpoints.signers, await readKeyChain(store.reader));
  await upgradeStore(store.database, {
    actor: caller.actor,
    clock: store.clock,
    onProgress,
    check: async (reader) => checkpoints.requireExtension(reader, await readIfPresent(checkpoints.file)),
  });
  return true;
}
