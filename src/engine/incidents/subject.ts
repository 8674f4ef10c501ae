import type { Request } from "../../api/calls.js";
import type { Incident, Selector } from "../../core/selector.js";
import { lastNode } from "../../store/queries/lineage.js";
import type { Session } from "../../store/session.js";
import { findIncident } from "../find-incident.js";
import { beforeLift } from "../past/past.js";
import { resolveSelector, resolveWindow } from "./selection.js";

/** What a report, a graph or a list of records is about. */
export interface Subject {
  selector: Selector;
  /** Absent for a source that is only previewed. Its own selector differs where its window is being moved. */
  incident?: Incident;
}

export async function resolveSubject(session: Session, request: Request<"incidents.graph">): Promise<Subject> {
  if (request.incident === undefined) return { selector: await resolveSelector(session, request, false) };
  const incident = await findIncident(session, request.incident);
  const window = await resolveWindow(session, request, incident.selector, false);
  return { selector: { ...incident.selector, ...window }, incident };
}

/** Reads the store as it stands or, for a lifted incident, as it last stood under it. */
export function whileItStood<Result>(
  session: Session,
  { incident }: Subject,
  read: (session: Session) => Promise<Result>,
): Promise<Result> {
  return incident?.lifted ? beforeLift(session, incident, read) : read(session);
}

/** The newest node that the subject can have reached. */
export const lastNodeOf = (session: Session, subject: Subject): Promise<number> =>
  whileItStood(session, subject, ({ store }) => lastNode(store.reader));
