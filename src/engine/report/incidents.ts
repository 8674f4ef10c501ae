import { type AuditReport, REPORT_LIMITS, type ReportedIncident } from "../../api/report.js";
import { bearsOn } from "../../core/caller.js";
import { formatId } from "../../core/ids.js";
import type { Incident, IncidentChange, Selector } from "../../core/selector.js";
import { isoTime, isoTimeOrNull } from "../../core/time.js";
import { parseUrl } from "../../core/urls.js";
import { counted } from "../../core/wording.js";
import { nodesInScopes } from "../../store/queries/entry-search.js";
import type { Session } from "../../store/session.js";
import type { Period } from "../checkpoints/selection.js";
import { findEffects } from "../incidents/effects.js";

/** No more than the ledger says of it: an item, a conversation's id or a URL's path may name a person. */
function sourceOf({ tool, revision, url, item, agent, conversation, ids }: Selector): string {
  return [
    tool,
    revision !== undefined && `revision ${revision}`,
    parseUrl(url ?? null)?.origin,
    item !== undefined && "one item",
    agent !== undefined && `agent ${agent}`,
    conversation !== undefined && "one conversation",
    ids && counted(ids.length, "named record"),
  ]
    .filter(Boolean)
    .join(", ");
}

const liftTime = ({ lifted, history }: Incident): number | null =>
  lifted ? (history.at(-1) as IncidentChange).at : null;

async function reportIncident(session: Session, incident: Incident): Promise<ReportedIncident> {
  const { store, caller } = session;
  const { selector } = incident;
  const { at, by, reason } = incident.history[0] as IncidentChange;
  const { revoked, actions } = await findEffects(session, { selector, incident });
  const countInScopes = async (ids: number[]): Promise<number> =>
    (caller.scopes ? await nodesInScopes(store.reader, ids, caller.scopes) : ids).length;
  return {
    id: formatId("inc", incident.id),
    status: incident.lifted ? "lifted" : "standing",
    source: sourceOf(selector) || "everything in its scope",
    scope: selector.scope ?? null,
    since: isoTimeOrNull(selector.since),
    until: isoTimeOrNull(selector.until),
    openedAt: isoTime(at),
    by,
    reason,
    liftedAt: isoTimeOrNull(liftTime(incident)),
    withheld: await countInScopes(revoked),
    actions: await countInScopes(actions),
  };
}

/** The incidents that stood at any time in the period. An incident's number is that of the entry that opened it. */
export async function incidentsDuring(
  session: Session,
  period: Period,
  limit: number,
): Promise<AuditReport["incidents"]> {
  const stood = (await session.store.rules()).incidents.filter(
    (incident) =>
      incident.id < period.end &&
      (liftTime(incident) ?? Infinity) >= (period.since ?? 0) &&
      bearsOn(session.caller.scopes, incident.selector.scope),
  );
  const items: ReportedIncident[] = [];
  for (const incident of stood.toReversed().slice(0, Math.min(limit, REPORT_LIMITS.incidents)))
    items.push(await reportIncident(session, incident));
  return { total: stood.length, items };
}
