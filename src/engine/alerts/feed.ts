import type { AlertEvent, AlertKind } from "../../api/alerts.js";
import { hasCode } from "../../core/errors.js";
import { isoTime } from "../../core/time.js";
import { reportTo } from "../../platform/warn.js";
import { lastAlertEvent, readAlertEvents } from "../../store/queries/alerts.js";
import type { Store } from "../../store/store.js";
import { shortDigest } from "./cause.js";
import { COSTLY_KINDS } from "./causes.js";
import { checkAlerts } from "./check.js";
import { ledgerCause, noteLedgerFailure, unrecordedFailure } from "./ledger-check.js";
import { Outbox } from "./outbox.js";

export const CHECK_EVERY = 5000;
/** Of so many timed checks, one looks for the costly kinds too. */
const CHECKS_FOR_ONE_FULL = 12;

type Listener = (event: AlertEvent) => unknown;

/** How one process comes by the events of alerts: it checks on a timer, and reads what any process has recorded. */
export class AlertFeed {
  private readonly store: Store;
  private listener: Listener | undefined;
  private heard: number | undefined;
  private heardUnrecorded: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> = Promise.resolve();
  private isFailing = false;
  private closed = false;

  constructor(store: Store) {
    this.store = store;
  }

  /** Starts the checks. The listener hears what is recorded from here on. */
  async watch(listener: Listener | undefined, every = CHECK_EVERY): Promise<void> {
    this.listener = listener;
    // Awaited, because a later first check of the store would take what the host does next for old.
    if (listener) await this.check();
    this.schedule(every, 0);
  }

  outbox(url: string): Outbox {
    return new Outbox(this.store, url);
  }

  isWritable(): boolean {
    return this.store.refusal === undefined;
  }

  /** The event of a failed check that the store could not record, and that only this process can therefore tell of. */
  unrecorded(): AlertEvent | undefined {
    const failure = unrecordedFailure(this.store);
    if (!failure) return undefined;
    const id = `msg_${shortDigest(this.store, "unrecorded", failure.at)}`;
    return { id, type: "alert.opened", timestamp: isoTime(failure.at), data: ledgerCause(this.store, failure).alert };
  }

  private schedule(every: number, done: number): void {
    if (this.closed) return;
    const skipped = done % CHECKS_FOR_ONE_FULL === 0 ? [] : COSTLY_KINDS;
    this.timer = setTimeout(() => {
      this.running = this.check(skipped).then(() => this.schedule(every, done + 1));
    }, every).unref();
  }

  /** Never fails. */
  async check(skipped?: readonly AlertKind[]): Promise<void> {
    const { store } = this;
    try {
      if (hasCode(store.refusal, "ledger-mismatch") || unrecordedFailure(store)) await noteLedgerFailure(store);
      const unrecorded = this.unrecorded();
      if (unrecorded && unrecorded.id !== this.heardUnrecorded) this.tell(unrecorded);
      this.heardUnrecorded = unrecorded?.id;
      this.heard ??= await lastAlertEvent(store.reader);
      if (this.isWritable()) await checkAlerts(store, skipped);
      for (const [id, body] of this.listener ? await readAlertEvents(store.reader, this.heard) : []) {
        this.heard = id;
        this.tell(JSON.parse(body) as AlertEvent);
      }
      this.isFailing = false;
    } catch (error) {
      // Once for each outage of the store.
      if (!this.isFailing) reportTo(store.onError, error);
      this.isFailing = true;
    }
  }

  /** The listener is not awaited, so one that hangs holds up nothing. */
  private tell(event: AlertEvent): void {
    new Promise((resolve) => resolve(this.listener?.(event))).catch((error) => reportTo(this.store.onError, error));
  }

  /** Checks once more for a listener, so that a short program hears of what it did. */
  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.running;
    if (this.listener) await this.check();
  }
}
