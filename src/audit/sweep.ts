import type { Swept } from "../api/audit.js";
import { permit } from "../api/caller.js";
import { scrubIfOwed } from "../incidents/scrub.js";
import { mirrorStatuses } from "../memory/mirrors/report.js";
import type { Session } from "../store/session.js";
import { expireGrants } from "../trust/grants.js";
import { openWithdrawnRules } from "../trust/policy.js";
import { expireQuarantine } from "../trust/review.js";
import { dropExpiredTokens } from "../trust/tokens.js";
import type { Notary } from "./notary.js";
import { dropOldEvidence } from "./retention.js";

export const LAST_SWEEP = "last-sweep";

/** The Auditor. Each step decides under the lock what is left to do, so two sweeps at once do it once. */
export async function sweep(session: Session, notary: Notary): Promise<Swept> {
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
  await scrubIfOwed(store);
  return { incidents, expired, checkpoint: await notary.sign(), mirrors: await mirrorStatuses(session, undefined) };
}
