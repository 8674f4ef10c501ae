import type { Swept } from "../api/audit.js";
import { permit } from "../api/caller.js";
import { DAY } from "../core/time.js";
import { scrubIfOwed } from "../incidents/erase.js";
import { toRuns } from "../ledger/entries.js";
import { writtenSlack } from "../memory/chat.js";
import { mirrorStatuses } from "../memory/mirrors/report.js";
import type { Reader } from "../store/database.js";
import { dropEvidence, readIdle } from "../store/evidence.js";
import { underReview } from "../store/queue.js";
import type { Session } from "../store/session.js";
import { expireGrants } from "../trust/grants.js";
import { openWithdrawnRules } from "../trust/policy.js";
import { expireQuarantine, queueClock } from "../trust/review.js";
import { dropExpiredTokens } from "../trust/tokens.js";
import type { Notary } from "./notary.js";

export const LAST_SWEEP = "last-sweep";
const CONVERSATIONS_AT_ONCE = 200;

async function idleConversations(reader: Reader, now: number, evidenceDays: number): Promise<number[]> {
  const before = Math.floor(now - evidenceDays * DAY - writtenSlack(evidenceDays));
  return readIdle(reader, before, underReview(await queueClock(reader, now), now), CONVERSATIONS_AT_ONCE);
}

/** Drops the event text of some of the conversations that have been idle too long. */
export async function dropOldEvidence({ store, caller }: Session): Promise<{ dropped: number; more: boolean }> {
  const due = await idleConversations(store.reader, store.clock(), (await store.rules()).policy.document.evidenceDays);
  if (due.length === 0) return { dropped: 0, more: false };
  return store.commit({
    alone: true,
    async run(tx) {
      const idle = await idleConversations(tx, tx.now, tx.rules.policy.document.evidenceDays);
      if (idle.length === 0) return { dropped: 0, more: false };
      const dropped = await dropEvidence(tx, idle);
      tx.append({
        actor: caller.actor,
        type: "evidence-dropped",
        change: { conversations: toRuns(idle), events: dropped },
      });
      return { dropped, more: idle.length === CONVERSATIONS_AT_ONCE };
    },
  });
}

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
