import type { StoreStatus } from "../../api/audit.js";
import type { Request } from "../../api/calls.js";
import { bearsOn, scopesFor } from "../../core/caller.js";
import { DAY, isoTimeOrNull, LAST_TIME, parseWindow } from "../../core/time.js";
import { withClock } from "../../store/clock.js";
import { readHead } from "../../store/database.js";
import { listPlanIds } from "../../store/queries/plans.js";
import { readSetting } from "../../store/queries/records.js";
import { countByStatus } from "../../store/queries/status-counts.js";
import { countUnresolved, readDecisionTallies } from "../../store/queries/tallies.js";
import type { Session } from "../../store/session.js";
import { listAlerts } from "../alerts/list.js";
import { webhookStatuses } from "../alerts/outbox.js";
import { readStoredCheckpoint } from "../checkpoints/checkpoint-signer.js";
import { embeddingStatus } from "../embeddings/status.js";
import { learningStatus } from "../learning/queue.js";
import { mirrorStatuses } from "../mirrors/report.js";
import { reviewGroups } from "../review/queue.js";
import { decisionsIn } from "./decision-counts.js";
import { LAST_SWEEP } from "./sweep.js";

export async function status(session: Session, request: Request<"store.status">): Promise<StoreStatus> {
  const { store, caller } = session;
  const { reader } = store;
  const now = store.clock();
  const scopes = scopesFor(caller, request.scope);
  const { since, until } = parseWindow(request, now);
  const days = { first: Math.floor((since ?? 0) / DAY), end: Math.ceil((until ?? LAST_TIME) / DAY) };
  const { policy, incidents } = await store.rules();
  // These are the slowest parts, and a server can work on them side by side.
  const [memories, groups, alerts] = await Promise.all([
    // The counts come from several queries, and must add up.
    store.database.snapshot((snapshot) => countByStatus(withClock(snapshot, store.clock), scopes)),
    reviewGroups(session, { scope: request.scope }),
    listAlerts(session, request),
  ]);
  const oldest = groups.map((group) => group.oldest).sort()[0] ?? null;
  const checkpoint = await readStoredCheckpoint(reader);
  const { size } = await readHead(reader);
  return {
    store: store.database.kind,
    mode: policy.document.mode,
    policy: policy.digest,
    memories,
    decisions: decisionsIn(await readDecisionTallies(reader, scopes, days)),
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
    alerts,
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
