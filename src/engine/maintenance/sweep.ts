import type { Swept } from "../../api/audit.js";
import { permit } from "../../core/caller.js";
import type { Session } from "../../store/session.js";
import { checkAlerts } from "../alerts/check.js";
import { forgetUnusedWebhooks } from "../alerts/outbox.js";
import type { CheckpointSigner } from "../checkpoints/checkpoint-signer.js";
import { embeddingStatus } from "../embeddings/status.js";
import { scrubInSweep } from "../erasure/scrub.js";
import { mirrorStatuses } from "../mirrors/report.js";
import { expireGrants } from "../policy/grants.js";
import { openWithdrawnRules } from "../policy/policy.js";
import { expireQuarantine } from "../review/review.js";
import { dropExpiredTokens } from "../tokens/tokens.js";
import { dropOldEvidence } from "./retention.js";

export const LAST_SWEEP = "last-sweep";

/** The Auditor. Each step decides under the lock what is left to do, so two sweeps at once do it once. */
export async function sweep(session: Session, checkpoints: CheckpointSigner): Promise<Swept> {
  const { store, caller } = session;
  permit(caller, undefined);
  const incidents = await openWithdrawnRules(session);
  const expired = await store.commit({
    async run(tx) {
      const quarantine = await expireQuarantine(tx, caller.actor);
      const [grants, tokens] = [expireGrants(tx), await dropExpiredTokens(tx)];
      if (tx.unstated) tx.append({ actor: caller.actor, type: "expiry", change: { grants, tokens } });
      tx.putSetting(LAST_SWEEP, tx.now);
      return { evidence: 0, quarantine, grants, tokens };
    },
  });
  for (let more = true; more; ) {
    const step = await dropOldEvidence(session);
    expired.evidence += step.dropped;
    more = step.more;
  }
  const warnings = await scrubInSweep(store);
  const checkpoint = await checkpoints.sign();
  await forgetUnusedWebhooks(store);
  await checkAlerts(store);
  // Last, because it can take long.
  const caughtUp = await session.embeddings?.catchUp();
  const backlog = caughtUp && (await embeddingStatus(session, undefined));
  return {
    incidents,
    expired,
    checkpoint,
    ...(caughtUp && backlog && { embeddings: { ...backlog, embedded: caughtUp.embedded } }),
    mirrors: await mirrorStatuses(session, undefined),
    warnings: [...warnings, ...(caughtUp?.warnings ?? [])],
  };
}
