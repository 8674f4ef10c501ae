import { DAY } from "../../core/time.js";
import { toRuns } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { dropEvidence, type Retention, readAged } from "../../store/queries/evidence.js";
import { underReview } from "../../store/queries/queue.js";
import type { Session } from "../../store/session.js";
import { queueClock } from "../review/queue.js";

const CONVERSATIONS_AT_ONCE = 200;
const HOUR = DAY / 24;

interface Due {
  conversations: number[];
  before: number;
  retention: Retention;
}

async function readDue(reader: Reader, now: number, evidenceDays: number): Promise<Due> {
  const keepFor = Math.floor(evidenceDays * DAY);
  // Each drop makes writers read the conversation again, so a busy one loses its old text in steps.
  const step = Math.floor(Math.min(HOUR, keepFor / 100));
  const retention = { keepFor: keepFor + step, reviews: underReview(await queueClock(reader, now), now) };
  const before = Math.floor(now - keepFor);
  return { conversations: await readAged(reader, before - step, retention, CONVERSATIONS_AT_ONCE), before, retention };
}

/** Drops some of the event text that has been kept for `evidenceDays`. */
export async function dropOldEvidence({ store, caller }: Session): Promise<{ dropped: number; more: boolean }> {
  const due = await readDue(store.reader, store.clock(), (await store.rules()).policy.document.evidenceDays);
  if (due.conversations.length === 0) return { dropped: 0, more: false };
  return store.commit({
    alone: true,
    async run(tx) {
      const { conversations, before, retention } = await readDue(tx, tx.now, tx.rules.policy.document.evidenceDays);
      if (conversations.length === 0) return { dropped: 0, more: false };
      const dropped = await dropEvidence(tx, conversations, before, retention);
      tx.append({
        actor: caller.actor,
        type: "evidence-dropped",
        change: { conversations: toRuns(conversations), events: dropped },
      });
      return { dropped, more: conversations.length === CONVERSATIONS_AT_ONCE };
    },
  });
}
