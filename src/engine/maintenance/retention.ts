import { DAY } from "../../core/time.js";
import { toRuns } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { dropEvidence, readIdle } from "../../store/queries/evidence.js";
import { underReview } from "../../store/queries/queue.js";
import type { Session } from "../../store/session.js";
import { writtenSlack } from "../conversations/conversation-ref.js";
import { queueClock } from "../review/queue.js";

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
