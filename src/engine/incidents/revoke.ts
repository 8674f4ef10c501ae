import type { Request } from "../../api/calls.js";
import type { IncidentPreview, IncidentReport, IncidentSummary, Lifted } from "../../api/incidents.js";
import type { Page } from "../../api/memories.js";
import { bearsOn, permit } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import type { Incident, Selector } from "../../core/selector.js";
import { countOverlap } from "../../store/queries/damage.js";
import { readOvertakenFacts } from "../../store/queries/facts.js";
import { lastNode } from "../../store/queries/lineage.js";
import { clearReach } from "../../store/queries/revocations.js";
import type { Session } from "../../store/session.js";
import { queueRestored } from "../conversations/learning-queue.js";
import { findIncident } from "../find-incident.js";
import { type Walk, walk } from "../lineage/reach.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { putInForce, recordChange, requireUnchanged } from "./changes.js";
import { assessDamage, assessGrowth, UNOPENED } from "./damage.js";
import { resolveSelector, resolveWindow, summarize, zoneWarnings } from "./selection.js";

type Options = Pick<Request<"incidents.preview">, "since" | "until" | "limit" | "growth">;

export async function reportOn(
  session: Session,
  walked: Walk & { incident: Incident },
  options: Options,
): Promise<IncidentReport> {
  const damage = await assessDamage(session, walked, walked.incident.id, options.limit);
  return {
    ...summarize(walked.incident),
    ...damage,
    warnings: [...zoneWarnings(options), ...damage.warnings],
    preview: false,
  };
}

async function previewOf(
  session: Session,
  selector: Selector,
  options: Options,
  incident?: number,
): Promise<IncidentPreview> {
  const { reader } = session.store;
  const walked = await walk(reader, selector, await lastNode(reader), incident);
  const damage = await assessDamage(session, walked, incident ?? UNOPENED, options.limit);
  const growth = options.growth === false ? {} : { growth: await assessGrowth(session, walked) };
  return { ...damage, ...growth, warnings: [...zoneWarnings(options), ...damage.warnings], preview: true };
}

export async function previewRevocation(
  session: Session,
  request: Request<"incidents.preview">,
): Promise<IncidentPreview> {
  return previewOf(session, await resolveSelector(session, request, false), request);
}

export async function revoke(session: Session, request: Request<"incidents.open">): Promise<IncidentReport> {
  const selector = await resolveSelector(session, request, true);
  return reportOn(session, await putInForce(session, { selector, reason: request.reason }), request);
}

export async function amend(
  session: Session,
  request: Request<"incidents.amend">,
): Promise<IncidentReport | IncidentPreview> {
  const { preview = false, reason } = request;
  const existing = await findIncident(session, request.id);
  permit(session.caller, existing.selector.scope);
  if (!preview && reason === undefined)
    throw new CustodyError("invalid-input", "reason: say why the incident is amended.");
  const selector = { ...existing.selector, ...(await resolveWindow(session, request, existing.selector, !preview)) };
  if (preview) return previewOf(session, selector, request, existing.id);
  return reportOn(session, await putInForce(session, { selector, existing, reason: reason as string }), request);
}

export async function lift(session: Session, { id, reason }: Request<"incidents.lift">): Promise<Lifted> {
  const existing = await findIncident(session, id);
  permit(session.caller, existing.selector.scope);
  // Counted before the lock is taken, so that writers do not wait for a report.
  const { all, shared } = await countOverlap(session.store.reader, existing.id);
  return session.store.commit({
    async run(tx) {
      requireUnchanged(tx, existing);
      const overtaken = await readOvertakenFacts(tx, existing.id);
      await clearReach(tx, existing.id);
      await queueRestored(tx, overtaken);
      const lifted = recordChange(tx, session.caller.actor, "lifted", {
        selector: existing.selector,
        existing,
        reason,
      });
      return { ...summarize(lifted), released: all - shared, stillRevoked: shared };
    },
  });
}

export async function showIncident(session: Session, request: Request<"incidents.show">): Promise<IncidentReport> {
  const { reader } = session.store;
  const incident = await findIncident(session, request.id);
  return reportOn(
    session,
    { ...(await walk(reader, incident.selector, await lastNode(reader), incident.id)), incident },
    request,
  );
}

export async function listIncidents(
  { store, caller }: Session,
  request: Request<"incidents.list">,
): Promise<Page<IncidentSummary>> {
  const before = cursorOf(request.after) ?? Infinity;
  const visible = (await store.rules()).incidents
    .filter(({ id, selector }) => id < before && bearsOn(caller.scopes, selector.scope))
    .reverse();
  return pageOf(
    visible.map(({ id }) => id),
    request.limit ?? DEFAULT_PAGE,
    (page) => visible.slice(0, page.length).map(summarize),
  );
}
