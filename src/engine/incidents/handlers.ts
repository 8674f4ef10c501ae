import type { Handlers } from "../handler.js";
import { activity } from "./activity.js";
import { graph } from "./graph.js";
import { listCounted } from "./records.js";
import { amend, lift, listIncidents, previewRevocation, revoke, showIncident } from "./revoke.js";

export const INCIDENT_HANDLERS = {
  "incidents.preview": previewRevocation,
  "incidents.open": revoke,
  "incidents.list": listIncidents,
  "incidents.show": showIncident,
  "incidents.amend": amend,
  "incidents.lift": lift,
  "incidents.activity": activity,
  "incidents.graph": graph,
  "incidents.records": listCounted,
} satisfies Partial<Handlers>;
