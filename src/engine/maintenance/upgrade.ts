import { type Upgrade, upgradeStore } from "../../store/migrations/upgrade.js";
import type { Session } from "../../store/session.js";
import { FORMAT_VERSION } from "../../store/tables.js";
import type { CheckpointSigner } from "../checkpoints/checkpoint-signer.js";

/** Whether the store had an older format. */
export async function upgradeIfOld(
  { store, caller }: Session,
  checkpoints: CheckpointSigner,
  onProgress: Upgrade["onProgress"],
): Promise<boolean> {
  if (store.database.meta.format === FORMAT_VERSION) return false;
  await upgradeStore(store.database, {
    actor: caller.actor,
    clock: store.clock,
    onProgress,
    check: async (reader) => checkpoints.requireExtension(reader, await checkpoints.readKept()),
  });
  return true;
}
