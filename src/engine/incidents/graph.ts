import type { Request } from "../../api/calls.js";
import type { LineageGraph } from "../../api/incidents.js";
import { sourceName } from "../../core/context.js";
import { nodeId } from "../../core/ids.js";
import { inWindow } from "../../core/selector.js";
import { isEvent } from "../../core/vocabulary.js";
import { readStatuses } from "../../store/queries/damage.js";
import { lastNode } from "../../store/queries/lineage.js";
import { readMemories } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import { findIncident } from "../find-incident.js";
import { Reach, rootsAtAnyTime } from "../lineage/reach.js";
import { visibleScopes } from "./damage.js";
import { resolveSelector } from "./selection.js";

type GraphNode = LineageGraph["nodes"][number];

const GENERATIONS_SHOWN = 5;
const SCOPES_SHOWN = 6;
/** A picture need not walk a whole history. The report does, and its counts are exact. */
const ROOTS_TRACED = 2000;
const OTHER_SCOPES = "(other scopes)";
const LABEL_LENGTH = 200;

function busiest(scopes: Iterable<string | null>): Set<string | null> {
  const counts = new Map<string | null, number>();
  for (const scope of scopes) counts.set(scope, (counts.get(scope) ?? 0) + 1);
  return new Set([
    null,
    ...[...counts]
      .sort((a, b) => b[1] - a[1])
      .slice(0, SCOPES_SHOWN)
      .map(([scope]) => scope),
  ]);
}

/** Draws each record under the one source or memory through which it was first reached. */
export async function graph(session: Session, request: Request<"incidents.graph">): Promise<LineageGraph> {
  const { reader } = session.store;
  const incident = request.incident === undefined ? undefined : await findIncident(session, request.incident);
  const selector = incident?.selector ?? (await resolveSelector(session, request, false));
  const through = await lastNode(reader);
  const selected = (await rootsAtAnyTime(reader, selector, through, incident?.id)).filter(({ at }) =>
    inWindow(selector, at),
  );
  const matches = selected.sort((a, b) => a.id - b.id).slice(-ROOTS_TRACED);
  const reach = new Reach(selector.strict, through);
  await reach.extend(reader, matches);
  const memories = reach.ids("memory");
  const folded = memories.length + reach.ids("plan").length > (request.foldAbove ?? 60);
  const statuses = await readStatuses(reader, memories);
  const texts = new Map(
    (folded ? [] : await readMemories(reader, memories)).map(({ id, content }) => [id, content ?? ""]),
  );
  const scopes = await visibleScopes(session, reach);
  const shownScopes = busiest(scopes.values());
  const roots = new Map(matches.map((root) => [root.id, root]));

  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, LineageGraph["edges"][number]>();
  /** For each reached record, the drawn node that its descendants hang from. */
  const carriers = new Map<number, { id: string; generation: number }>();
  const draw = (node: Omit<GraphNode, "count">): void => {
    nodes.set(node.id, { ...node, count: (nodes.get(node.id)?.count ?? 0) + 1 });
  };
  for (const [id, { conv, kind, cause }] of [...reach.nodes].sort((a, b) => a[0] - b[0])) {
    const own = scopes.get(conv) ?? null;
    const scope = folded && !shownScopes.has(own) ? OTHER_SCOPES : own;
    const from = cause === undefined ? undefined : carriers.get(cause);
    if (isEvent(kind)) {
      const label = scope === null ? "source" : sourceName(roots.get(id) ?? { tool: null, kind });
      if (!from) draw({ id: `source:${scope}:${label}`, kind: "source", scope, label });
      carriers.set(id, from ?? { id: `source:${scope}:${label}`, generation: 0 });
      continue;
    }
    const generation = Math.min((from?.generation ?? 0) + 1, GENERATIONS_SHOWN);
    const status = statuses.get(id);
    const isFold = folded || scope === null;
    const drawn = isFold ? `fold:${scope}:${kind}:${status}:${generation}` : nodeId(kind, id);
    const foldLabel = kind === "plan" ? "plans" : "memories";
    const label = isFold ? foldLabel : (texts.get(id)?.slice(0, LABEL_LENGTH).toWellFormed() ?? drawn);
    draw({ id: drawn, kind, scope, label, ...(status && { status }) });
    carriers.set(id, { id: drawn, generation });
    if (!from || from.id === drawn) continue;
    const key = `${from.id}\n${drawn}`;
    edges.set(key, { from: from.id, to: drawn, count: (edges.get(key)?.count ?? 0) + 1 });
  }
  const count = selected.length - matches.length;
  if (count > 0)
    nodes.set("untraced", { id: "untraced", kind: "source", scope: OTHER_SCOPES, label: "older, not traced", count });
  return { nodes: [...nodes.values()], edges: [...edges.values()], folded };
}
