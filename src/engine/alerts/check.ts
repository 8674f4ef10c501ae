import type { Alert, AlertEvent, AlertKind } from "../../api/alerts.js";
import { DAY, isoTime } from "../../core/time.js";
import { type AlertStateRow, alertEvent, alertState, delivery } from "../../store/alert-tables.js";
import { dropAlertEvents, lastAlertEvent, readAlertStates, readWebhooks } from "../../store/queries/alerts.js";
import { readSetting } from "../../store/queries/records.js";
import { sql } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import { type Cause, hasNewPart, lastCause, shortDigest, withoutOutsideNames } from "./cause.js";
import { type Findings, findCauses, INCIDENT_IS_NEWS } from "./causes.js";
import { type Dismissal, isDismissed, readDismissals } from "./dismissals.js";
import { TallySamples } from "./source-history.js";

const HOUR = 3_600_000;
/** The bound on each webhook's backlog. */
export const EVENTS_KEPT = 1000;
const FIRST_CHECK = "first-alert-check";

/** The least time between two announcements of one alert. */
const quietTime = (kind: AlertKind): number => (kind === "queue-ageing" ? DAY : kind === "ledger-failed" ? 0 : HOUR);

/** What becomes of one alert. */
interface Step {
  state: AlertStateRow;
  events: Pick<AlertEvent, "type" | "data">[];
}

const closing = (alert: Alert, closed: "ended" | "dismissed"): Step["events"][number] => ({
  type: "alert.closed",
  data: { ...alert, closed },
});

function stepOfEnded(state: AlertStateRow): Step | undefined {
  if (state.seen === null) return undefined;
  const events = state.announced ? [closing(lastCause(state).alert, "ended")] : [];
  return { state: { ...state, seen: null, announced: 0 }, events };
}

function stepOfFound(
  cause: Cause,
  known: AlertStateRow | undefined,
  { now, seen, dismissed }: { now: number; seen: number; dismissed: boolean },
): Step | undefined {
  const { alert } = cause;
  const state = { id: alert.id, cause: JSON.stringify(cause), seen, announced: 1, announced_at: now };
  if (cause.isOver) {
    if (known) return stepOfEnded(known);
    const events: Step["events"] = [{ type: "alert.opened", data: alert }, closing(alert, "ended")];
    return { state: { ...state, seen: null, announced: 0 }, events };
  }
  const unannounced = { ...state, announced: 0, announced_at: known?.announced_at ?? 0 };
  if (dismissed && known?.announced) return { state: unannounced, events: [closing(alert, "dismissed")] };
  // A time in the future was written by a clock that was ahead.
  const mayAnnounce = !dismissed && Math.abs(now - unannounced.announced_at) >= quietTime(alert.kind);
  if (mayAnnounce && !known?.announced) return { state, events: [{ type: "alert.opened", data: alert }] };
  if (!known || known.seen === null) return { state: unannounced, events: [] };
  if (mayAnnounce && hasNewPart(cause, lastCause(known).parts))
    return { state, events: [{ type: "alert.updated", data: alert }] };
  return alert.jump && seen - known.seen >= HOUR ? { state: { ...known, seen }, events: [] } : undefined;
}

function stepsFor({ causes, lingering, states, skipped }: Findings, dismissals: Dismissal[], now: number): Step[] {
  const known = new Map(states.map((state) => [state.id, state]));
  const found = new Set(causes.map(({ alert }) => alert.id));
  const ofFound = (cause: Cause): Step | undefined => {
    const state = known.get(cause.alert.id);
    const seen = lingering.has(cause.alert.id) ? (state?.seen ?? now) : now;
    return stepOfFound(cause, state, { now, seen, dismissed: isDismissed(cause, undefined, dismissals, now) });
  };
  const ended = states.filter((state) => !found.has(state.id) && !skipped.includes(lastCause(state).alert.kind));
  return [...ended.map(stepOfEnded), ...causes.map(ofFound)].filter((step) => step !== undefined);
}

async function record(store: Store, tx: Transaction, steps: Step[], silently: boolean): Promise<void> {
  const webhooks = await readWebhooks(tx);
  let last = await lastAlertEvent(tx);
  for (const { state, events } of steps) {
    tx.put(alertState, state.id, state);
    for (const { type, data } of silently ? [] : events) {
      // The time tells apart events that get one number, as they do after a restore.
      const id = `msg_${shortDigest(store, "event", ++last, tx.now)}`;
      const event: AlertEvent = { id, type, timestamp: isoTime(tx.now), data: withoutOutsideNames(data, tx.rules) };
      tx.insert(alertEvent, { id: last, at: tx.now, alert: state.id, body: JSON.stringify(event) });
      for (const { id: webhook, added } of webhooks) {
        const neverHeardOfIt = type === "alert.closed" && state.announced_at < added;
        if (!neverHeardOfIt) tx.insert(delivery, { webhook, event: last, attempts: 0, due: tx.now });
      }
    }
  }
  if (last > EVENTS_KEPT) await dropAlertEvents(tx, last - EVENTS_KEPT);
  await tx.run(sql`DELETE FROM #alert_state WHERE seen IS NULL AND announced_at < ${tx.now - 2 * INCIDENT_IS_NEWS}`);
}

const samplesByStore = new WeakMap<Store, TallySamples>();

export const samplesOf = (store: Store): TallySamples | undefined => samplesByStore.get(store);

/**
 * Looks for causes, and records what has changed as events. It takes the lock only then, and any number of processes
 * may run it at once. The first check of a store announces nothing, since all that it finds is old.
 */
export async function checkAlerts(store: Store, skipped?: readonly AlertKind[]): Promise<void> {
  const samples = samplesOf(store) ?? new TallySamples();
  samplesByStore.set(store, samples);
  await samples.take(store);
  const isFirst = (await readSetting(store.reader, FIRST_CHECK)) === undefined;
  const findings = await findCauses(store, undefined, samples, isFirst ? [] : skipped);
  const dismissals = await readDismissals(store.reader);
  if (!isFirst && stepsFor(findings, dismissals, store.clock()).length === 0) return;
  await store.commit({
    async run(tx) {
      // Another process has been here since, and its findings may be the newer.
      if (JSON.stringify(await readAlertStates(tx)) !== JSON.stringify(findings.states)) return;
      if (isFirst) tx.putSetting(FIRST_CHECK, tx.now);
      await record(store, tx, stepsFor(findings, dismissals, tx.now), isFirst);
    },
  });
}
