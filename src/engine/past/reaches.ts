import { ERASURE, type Incident, type Selector } from "../../core/selector.js";
import { cascadeOf, type Entry } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import type { Past } from "../../store/past-tables.js";
import { readLocated } from "../../store/queries/erasure.js";
import { readStatusChanges } from "../../store/queries/history.js";
import { Reach, walk } from "../lineage/reach.js";
import type { Point } from "./statuses.js";

type PastReach = Past["reaches"][number];

/** What an incident's entry says of it. */
interface IncidentStatement {
  incident: number;
  since: string | null;
  until: string | null;
  strict: boolean;
}

const statementOf = ({ change }: Entry): IncidentStatement => change as unknown as IncidentStatement;

function selectorAfter({ selector }: Incident, entry: Entry): Selector {
  const { since, until, strict } = statementOf(entry);
  const timeOf = (bound: string | null): number | null => (bound === null ? null : Date.parse(bound));
  return { ...selector, since: timeOf(since), until: timeOf(until), strict };
}

const pastReach = (incident: number, reach?: Reach): PastReach => ({
  incident,
  nodes: [...(reach?.nodes.keys() ?? [])],
  taints: reach?.taints.map(([, node]) => node) ?? [],
});

/** What the incidents that have changed since reached. Lineage never changes, so their walks can be made again. */
export async function incidentsAt(reader: Reader, incidents: readonly Incident[], point: Point): Promise<PastReach[]> {
  const latestThen = new Map<number, Entry>();
  const changed = new Set<number>();
  for (const entry of await readStatusChanges(reader, ["incident-opened", "incident-amended", "incident-lifted"])) {
    const { incident } = statementOf(entry);
    if (entry.index <= point.entry) latestThen.set(incident, entry);
    else changed.add(incident);
  }
  const reaches: PastReach[] = [];
  for (const incident of incidents.filter(({ id }) => changed.has(id))) {
    const entry = latestThen.get(incident.id);
    const walked = entry && (await walk(reader, selectorAfter(incident, entry), point.nodes, incident.id));
    reaches.push(pastReach(incident.id, walked?.reach));
  }
  return reaches;
}

/** What erasures had withdrawn, if one has withdrawn more since. */
export async function erasuresAt(reader: Reader, erasures: readonly Entry[], point: Point): Promise<PastReach[]> {
  const cascades = (entries: Entry[]): number[] => entries.flatMap((entry) => [...cascadeOf(entry)]);
  if (cascades(erasures.filter(({ index }) => index > point.entry)).length === 0) return [];
  const roots = cascades(erasures.filter(({ index }) => index <= point.entry));
  const reach = new Reach(false, point.nodes);
  await reach.extend(reader, await readLocated(reader, [...new Set(roots)]));
  return [pastReach(ERASURE, reach)];
}

/** The entry that lifted an incident. */
export async function liftOf(reader: Reader, { id }: Incident): Promise<Entry> {
  const lifts = await readStatusChanges(reader, ["incident-lifted"], id);
  return lifts.find((entry) => statementOf(entry).incident === id) as Entry;
}
