import type { AlertKind } from "../../api/alerts.js";
import { bearsOn, sees } from "../../core/caller.js";
import { formatId } from "../../core/ids.js";
import type { IncidentChange } from "../../core/selector.js";
import { DAY, isoTime } from "../../core/time.js";
import type { AlertStateRow } from "../../store/alert-tables.js";
import { readAlertStates } from "../../store/queries/alerts.js";
import { type FullPlan, listPlanIds, readPlans } from "../../store/queries/plans.js";
import { readQueueGroups } from "../../store/queries/queue.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Store } from "../../store/store.js";
import { historyOf } from "../actions/standing.js";
import { changedTools } from "../policy/pins.js";
import { queueClock } from "../review/queue.js";
import { type Cause, causeOf, shortDigest } from "./cause.js";
import { findJumps, type Jumps } from "./jumps.js";
import { ledgerCause, readLedgerFailure } from "./ledger-check.js";
import type { TallySamples } from "./source-history.js";

type Scopes = readonly string[] | undefined;

/** A true incident stands for ever, and is no news after this. */
export const INCIDENT_IS_NEWS = 7 * DAY;
const QUEUE_IS_OLD = 3 * DAY;
const MOST_PARTS = 200;
/** Finding these takes time in proportion to the queue, and to the number of scopes. */
export const COSTLY_KINDS: readonly AlertKind[] = ["refusals-jumped", "queue-ageing"];

function incidentCauses(store: Store, scopes: Scopes, { incidents }: Rules): Cause[] {
  return incidents.toReversed().flatMap(({ id, lifted, selector, history }) => {
    const { at } = history[0] as IncidentChange;
    if (store.clock() - at >= INCIDENT_IS_NEWS || !bearsOn(scopes, selector.scope)) return [];
    const ids = [formatId("inc", id)];
    const facts = { ids, since: isoTime(at), scope: selector.scope, sources: selector.tool ? [selector.tool] : [] };
    return { ...causeOf(store, { kind: "incident", ...facts }, ids, id), isOver: lifted };
  });
}

async function planCauses(store: Store, scopes: Scopes, kind: "plan-held" | "outcome-unknown"): Promise<Cause[]> {
  const status = kind === "plan-held" ? "needs_review" : "unknown";
  const numbers = await listPlanIds(store.reader, { scopes, status }, store.clock());
  if (numbers.length === 0) return [];
  const [oldest] = await readPlans(store.reader, numbers.slice(-1));
  const began = historyOf(oldest as FullPlan).findLast((step) => step.status === status);
  const ids = numbers.slice(0, MOST_PARTS).map((number) => formatId("plan", number));
  return [causeOf(store, { kind, count: numbers.length, ids, since: began && isoTime(began.at) }, ids)];
}

function toolCauses(store: Store, scopes: Scopes, { pins }: Rules): Cause[] {
  const changed = changedTools([...pins.values()]).filter(({ scope }) => sees({ scopes }, scope));
  if (changed.length === 0) return [];
  const sources = [...new Set(changed.map(({ tool }) => tool))].sort();
  // Not by scope, or one upgrade of a server would be news again in each scope that meets it.
  const parts = new Set(changed.map(({ tool, latest }) => shortDigest(store, tool, latest)));
  return [causeOf(store, { kind: "tool-changed", count: sources.length, sources }, [...parts])];
}

async function queueCauses(store: Store, scopes: Scopes): Promise<Cause[]> {
  const now = store.clock();
  const filter = { scopes, queuedBy: now - QUEUE_IS_OLD };
  const groups = await readQueueGroups(store.reader, await queueClock(store.reader, now), filter);
  if (groups.length === 0) return [];
  const sources = groups.sort((a, b) => b[1] - a[1]).map(([source]) => source);
  const count = groups.reduce((sum, [, items]) => sum + items, 0);
  const since = isoTime(groups.reduce((first, [, , oldest]) => Math.min(first, oldest), now));
  // More of the same is no news, so it has one part.
  return [causeOf(store, { kind: "queue-ageing", count, since, sources }, ["queue"])];
}

export interface Findings extends Jumps {
  /** The states that they were found against. */
  states: AlertStateRow[];
  /** The kinds that were not looked for. */
  skipped: readonly AlertKind[];
}

/** All that stands within these scopes, the gravest first. It only reads. */
export async function findCauses(
  store: Store,
  scopes: Scopes,
  samples?: TallySamples,
  skipped: readonly AlertKind[] = [],
): Promise<Findings> {
  const states = await readAlertStates(store.reader);
  const rules = await store.rules();
  const failure = await readLedgerFailure(store);
  const { causes: jumps, lingering } = skipped.includes("refusals-jumped")
    ? { causes: [], lingering: new Set<string>() }
    : await findJumps(store, scopes, rules, states, samples);
  const causes = [
    ...(failure ? [ledgerCause(store, failure)] : []),
    ...jumps,
    ...incidentCauses(store, scopes, rules),
    ...(await planCauses(store, scopes, "outcome-unknown")),
    ...toolCauses(store, scopes, rules),
    ...(await planCauses(store, scopes, "plan-held")),
    ...(skipped.includes("queue-ageing") ? [] : await queueCauses(store, scopes)),
  ];
  return { causes, lingering, states, skipped };
}
