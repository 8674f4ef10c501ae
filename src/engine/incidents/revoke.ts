import type { Request } from "../../api/calls.js";
import type { IncidentPreview, IncidentReport, IncidentSummary, Lifted } from "../../api/incidents.js";
import type { Page } from "../../api/memories.js";
import { bearsOn, permit } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { type Incident, matcherFor, type Selector } from "../../core/selector.js";
import { countOverlap } from "../../store/queries/damage.js";
import { readOvertakenFacts } from "../../store/queries/facts.js";
import { clearReach } from "../../store/queries/revocations.js";
import type { Session } from "../../store/session.js";
import { queueRestored } from "../conversations/learning-queue.js";
import { findIncident } from "../find-incident.js";
import type { Walk } from "../lineage/reach.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { putInForce, recordChange, requireStanding, requireUnchanged, requireVersion } from "./changes.js";
import { assessDamage, assessGrowth } from "./damage.js";
import { type Effects, effectsOf, findEffects, findReleased } from "./effects.js";
import { describeSelector, resolveSelector, resolveWindow, summarize, zoneWarnings } from "./selection.js";
import type { Subject } from "./subject.js";

type Options = Pick<Request<"incidents.preview">, "since" | "until" | "limit" | "growth">;

async function reportOf(
  session: Session,
  incident: Incident,
  effects: Effects,
  options: Options,
): Promise<IncidentReport> {
  const damage = await assessDamage(session, effects, options.limit);
  return {
    ...summarize(incident),
    ...damage,
    releasable: effects.releasable.length,
    warnings: [...zoneWarnings(options), ...damage.warnings],
    preview: false,
  };
}

/** The report of an incident that has just been put in force. */
export async function reportOn(
  session: Session,
  walked: Walk & { incident: Incident },
  options: Options,
): Promise<IncidentReport> {
  const { incident } = walked;
  return reportOf(session, incident, await effectsOf(session.store.reader, walked, incident.id), options);
}

/** The other standing incidents that select this source, or some of its records, whatever their windows. */
async function standingOn({ store, caller }: Session, subject: Subject, { matches }: Walk): Promise<IncidentSummary[]> {
  const sourceOf = (selector: Selector): string => JSON.stringify(describeSelector(selector).selector);
  const overlaps = ({ id, selector }: Incident): boolean => {
    const selects = matcherFor({ ...selector, since: null, until: null }, id);
    return sourceOf(selector) === sourceOf(subject.selector) || matches.some((node) => selects(node, node));
  };
  return (await store.rules()).incidents
    .filter(
      ({ id, lifted, selector }) => !lifted && id !== subject.incident?.id && bearsOn(caller.scopes, selector.scope),
    )
    .filter(overlaps)
    .map(summarize);
}

async function previewOf(session: Session, subject: Subject, options: Options): Promise<IncidentPreview> {
  const { incident } = subject;
  const effects = await findEffects(session, subject);
  const damage = await assessDamage(session, effects, options.limit);
  const amendment = incident && {
    amends: summarize(incident),
    released: (await findReleased(session.store.reader, effects, incident.id)).length,
  };
  const growth = options.growth === false ? {} : { growth: await assessGrowth(session, effects.walked) };
  return {
    ...damage,
    ...amendment,
    ...growth,
    standing: await standingOn(session, subject, effects.walked),
    warnings: [...zoneWarnings(options), ...damage.warnings],
    preview: true,
  };
}

export async function previewRevocation(
  session: Session,
  request: Request<"incidents.preview">,
): Promise<IncidentPreview> {
  return previewOf(session, { selector: await resolveSelector(session, request, false) }, request);
}

/** The incident that a change is meant for, as its caller last saw it. */
async function findToChange(session: Session, { id, version }: { id: string; version?: string }): Promise<Incident> {
  const incident = await findIncident(session, id);
  permit(session.caller, incident.selector.scope);
  requireStanding(incident);
  requireVersion(incident, version);
  return incident;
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
  const existing = await findToChange(session, request);
  if (!preview && reason === undefined)
    throw new CustodyError("invalid-input", "reason: say why the incident is amended.");
  const selector = { ...existing.selector, ...(await resolveWindow(session, request, existing.selector, !preview)) };
  if (preview) return previewOf(session, { selector, incident: existing }, request);
  return reportOn(session, await putInForce(session, { selector, existing, reason: reason as string }), request);
}

export async function lift(session: Session, request: Request<"incidents.lift">): Promise<Lifted> {
  const { reason } = request;
  const existing = await findToChange(session, request);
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
  const incident = await findIncident(session, request.id);
  return reportOf(session, incident, await findEffects(session, { selector: incident.selector, incident }), request);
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
