import type { WebhookStatus } from "../../api/alerts.js";
import { DAY, isoTime, isoTimeOrNull } from "../../core/time.js";
import { webhook } from "../../store/alert-tables.js";
import type { Reader } from "../../store/database.js";
import { type DueDelivery, readBacklogs, readDueDelivery, readWebhooks } from "../../store/queries/alerts.js";
import { type Query, sql } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import { shortDigest } from "./cause.js";
import { checkAlerts } from "./check.js";

/** Longer than an attempt can take, so that two servers never send one event at once. */
const LEASE = 30_000;
const FIRST_RETRY = 5000;
const LONGEST_RETRY = 600_000;
const GIVE_UP_AFTER = 3 * DAY;
const MARK_SEEN_EVERY = 3_600_000;
const FORGET_AFTER = 7 * DAY;

/** The events that one webhook has still to take. Servers with the same URL share it. */
export class Outbox {
  private readonly store: Store;
  private readonly id: string;
  private seen = -Infinity;

  constructor(store: Store, url: string) {
    this.store = store;
    this.id = `hook_${shortDigest(store, "webhook", url)}`;
  }

  /** Keeps the webhook known to every process that finds events. A new one gets none for what was there before it. */
  async register(): Promise<void> {
    const { store, id } = this;
    if (Math.abs(store.clock() - this.seen) < MARK_SEEN_EVERY) return;
    const isKnown = async (reader: Reader): Promise<boolean> =>
      (await readWebhooks(reader)).some((row) => row.id === id);
    if (!(await isKnown(store.reader))) await checkAlerts(store);
    await store.commit({
      async run(tx) {
        if (await isKnown(tx)) return tx.run(sql`UPDATE #webhook SET seen = ${tx.now} WHERE id = ${id}`);
        const added = tx.tick();
        tx.insert(webhook, { id, added, seen: added, dropped: 0, delivered: null, failed: null, failure: null });
      },
    });
    this.seen = store.clock();
  }

  private rowOf({ event }: DueDelivery): Query {
    return sql`webhook = ${this.id} AND event = ${event}`;
  }

  /** The next event to send. If its claimant dies, it is due again when the lease ends. */
  async claim(): Promise<DueDelivery | undefined> {
    const next = (reader: Reader, now: number): Promise<DueDelivery | undefined> =>
      readDueDelivery(reader, this.id, now, now + 2 * LONGEST_RETRY);
    // The ledger's time can be a little ahead of the clock.
    if (!(await next(this.store.reader, this.store.clock() + 1000))) return undefined;
    return this.store.commit({
      run: async (tx) => {
        const due = await next(tx, tx.now);
        if (due) await tx.run(sql`UPDATE #delivery SET due = ${tx.now + LEASE} WHERE ${this.rowOf(due)}`);
        return due;
      },
    });
  }

  delivered(claimed: DueDelivery): Promise<void> {
    return this.store.commit({
      run: async (tx) => {
        await tx.run(sql`DELETE FROM #delivery WHERE ${this.rowOf(claimed)}`);
        await tx.run(sql`UPDATE #webhook SET delivered = ${tx.now} WHERE id = ${this.id}`);
      },
    });
  }

  failed(claimed: DueDelivery, failure: string): Promise<void> {
    return this.store.commit({
      run: async (tx) => {
        const givesUp = tx.now - claimed.at > GIVE_UP_AFTER;
        const due = tx.now + Math.min(FIRST_RETRY * 2 ** claimed.attempts, LONGEST_RETRY);
        await tx.run(
          givesUp
            ? sql`DELETE FROM #delivery WHERE ${this.rowOf(claimed)}`
            : sql`UPDATE #delivery SET attempts = attempts + 1, due = ${due} WHERE ${this.rowOf(claimed)}`,
        );
        await tx.run(sql`
          UPDATE #webhook SET failed = ${tx.now}, failure = ${failure}, dropped = dropped + ${Number(givesUp)}
          WHERE id = ${this.id}`);
      },
    });
  }

  /** For an attempt that a shutdown cut short. */
  release(claimed: DueDelivery): Promise<void> {
    return this.store.commit({
      run: (tx) => tx.run(sql`UPDATE #delivery SET due = ${tx.now} WHERE ${this.rowOf(claimed)}`),
    });
  }
}

/** Drops the webhooks that no server has run with for a week, such as one whose URL was changed. */
export async function forgetUnusedWebhooks(store: Store): Promise<void> {
  const cutoff = store.clock() - FORGET_AFTER;
  if ((await readWebhooks(store.reader)).every(({ seen }) => seen >= cutoff)) return;
  await store.commit({
    async run(tx) {
      await tx.run(sql`DELETE FROM #delivery WHERE webhook IN (SELECT id FROM #webhook WHERE seen < ${cutoff})`);
      await tx.run(sql`DELETE FROM #webhook WHERE seen < ${cutoff}`);
    },
  });
}

export async function webhookStatuses(reader: Reader): Promise<WebhookStatus[]> {
  const backlogs = await readBacklogs(reader);
  return (await readWebhooks(reader)).map(({ id, dropped, delivered, failed, failure }) => {
    const [, pending = 0, oldest = null] = backlogs.find(([each]) => each === id) ?? [];
    const lastError = pending > 0 && failed !== null ? { at: isoTime(failed), message: failure as string } : null;
    return { id, pending, oldest: isoTimeOrNull(oldest), dropped, lastDelivered: isoTimeOrNull(delivered), lastError };
  });
}
