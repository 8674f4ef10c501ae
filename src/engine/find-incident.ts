import { bearsOn } from "../core/caller.js";
import { notFound, requireId } from "../core/ids.js";
import type { Incident } from "../core/selector.js";
import type { Session } from "../store/session.js";

export async function findIncident({ store, caller }: Session, id: string): Promise<Incident> {
  const number = requireId(id, "inc");
  const incident = (await store.rules()).incidents.find((each) => each.id === number);
  if (!incident || !bearsOn(caller.scopes, incident.selector.scope))
    throw notFound(id, "List the incidents to see their ids.");
  return incident;
}
