import type { StoreStatus, VerdictCounts } from "../../api/audit.js";
import type { Request } from "../../api/calls.js";
import { bearsOn, scopesFor } from "../../core/caller.js";
import { groupBy } from "../../core/groups.js";
import { DAY, isoTime, isoTimeOrNull, parseTime } from "../../core/time.js";
import { withClock } from "../../store/clock.js";
import { readHead } from "../../store/database.js";
import { countByStatus } from "../../store/queries/listing.js";
import { listPlanIds } from "../../store/queries/plans.js";
import { readSetting } from "../../store/queries/records.js";
import { countUnresolved, type DecisionTally, readDecisionTallies } from "../../store/queries/tallies.js";
import type { Session } from "../../store/session.js";
import { listAlerts } from "../alerts/list.js";
import { webhookStatuses } from "../alerts/outbox.js";
import { readStoredCheckpoint } from "../checkpoints/checkpoint-signer.js";
import { embeddingStatus } from "../embeddings/status.js";
import { learningStatus } from "../learning/queue.js";
import { mirrorStatuses } from "../mirrors/report.js";
import { reviewGroups } from "../review/queue.js";
import { LAST_SWEEP } from "./sweep.js";

function verdictsIn(tallies: DecisionTally[]): VerdictCounts {
  const sum = (wanted: string): number =>
    tallies.reduce((total, [, kind, , , count]) => total + (kind === wanted ? count : 0), 0);
  return {
    allowed: sum("ALLOW") + sum("observed"),
    quarantined: sum("QUARANTINE"),
    denied: sum("DENY"),
    observed: sum("observed"),
  };
}

function refusalsIn(tallies: DecisionTally[]): { refused: number; total: number; rate: number } {
  const { allowed, quarantined, denied, observed } = verdictsIn(tallies);
  const [refused, total] = [quarantined + denied + observed, allowed + quarantined + denied];
  return { refused, total, rate: total === 0 ? 0 : refused / total };
}

function decisionsIn(tallies: DecisionTally[]): StoreStatus["decisions"] {
  const { total, rate } = refusalsIn(tallies);
  const worstFirst = <T extends { refused: number }>(rows: T[]): T[] =>
    rows.filter(({ refused }) => refused > 0).sort((a, b) => b.refused - a.refused);
  const byRule = [...groupBy(tallies, ([, , , rule]) => rule)].map(([rule, group]) => ({
    rule,
    refused: refusalsIn(group).refused,
  }));
  return {
    ...verdictsIn(tallies),
    refusalRate: rate,
    byRule: worstFirst(byRule.map((row) => ({ ...row, rate: row.refused / total }))),
    bySource: worstFirst(
      [...groupBy(tallies, ([, , source]) => source)].map(([source, group]) => ({ source, ...refusalsIn(group) })),
    ),
    byDay: [...groupBy(tallies, ([day]) => day)].map(([day, group]) => ({
      day: isoTime(day * DAY).slice(0, 10),
      ...verdictsIn(group),
    })),
  };
}

export async function status(session: Session, request: Request<"store.status">): Promise<StoreStatus> {
  const { store, caller } = session;
  const { reader } = store;
  const now = store.clock();
  const scopes = scopesFor(caller, request.scope);
  const firstDay = request.since === undefined ? 0 : Math.floor(parseTime(request.since, "since", now) / DAY);
  const { policy, incidents } = await store.rules();
  const groups = await reviewGroups(session, { scope: request.scope });
  const oldest = groups.map((group) => group.oldest).sort()[0] ?? null;
  const checkpoint = await readStoredCheckpoint(reader);
  const { size } = await readHead(reader);
  return {
    store: store.database.kind,
    mode: policy.document.mode,
    policy: policy.digest,
    // Outside a transaction, PostgreSQL would spend seconds compiling each of these queries.
    memories: await store.database.snapshot((snapshot) => countByStatus(withClock(snapshot, store.clock), scopes)),
    decisions: decisionsIn(await readDecisionTallies(reader, scopes, firstDay)),
    queue: {
      waiting: groups.reduce((sum, { count }) => sum + count, 0),
      groups: groups.length,
      oldest,
      ageSeconds: oldest === null ? null : Math.max(0, Math.floor((now - Date.parse(oldest)) / 1000)),
    },
    actions: {
      applying: (await listPlanIds(reader, { scopes, status: "applying" }, now)).length,
      unknown: (await listPlanIds(reader, { scopes, status: "unknown" }, now)).length,
    },
    alerts: await listAlerts(session, request),
    webhooks: caller.scopes ? [] : await webhookStatuses(reader),
    embeddings: await embeddingStatus(session, scopes),
    mirrors: await mirrorStatuses(session, scopes),
    learning: await learningStatus(session, scopes),
    unresolved: await countUnresolved(reader, scopes),
    standingIncidents: incidents.filter(({ lifted, selector }) => !lifted && bearsOn(scopes, selector.scope)).length,
    lastSweep: isoTimeOrNull((await readSetting<number>(reader, LAST_SWEEP)) ?? null),
    ledger: {
      entries: size,
      unsigned: size - (checkpoint?.size ?? 0),
      lastCheckpoint: isoTimeOrNull(checkpoint?.at ?? null),
    },
  };
}
