import type { Request } from "../../api/calls.js";
import type { LineageGraph } from "../../api/incidents.js";
import { sourceName } from "../../core/context.js";
import { addToGroup } from "../../core/groups.js";
import { nodeId } from "../../core/ids.js";
import { inWindow } from "../../core/selector.js";
import { isEvent } from "../../core/vocabulary.js";
import { readStatuses } from "../../store/queries/damage.js";
import { type PlacedNode, readNodes } from "../../store/queries/lineage.js";
import { readMemories } from "../../store/queries/memories.js";
import { ContextBounds } from "../../store/queries/resets.js";
import type { Session } from "../../store/session.js";
import { parentsOf } from "../../store/statements.js";
import { Reach, rootsAtAnyTime } from "../lineage/reach.js";
import { conversationsOf, visibleScopes } from "./effects.js";
import { lastNodeOf, resolveSubject, type Subject } from "./subject.js";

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

/** The drawn node that a record's descendants hang from. */
interface Anchor {
  id: string;
  generation: number;
}

/** The anchors so far, as records are drawn in order. */
class Anchors {
  private readonly bounds: ContextBounds;
  private readonly byRecord = new Map<number, Anchor>();
  /** The deepest in each context, or of those the latest. */
  private readonly byContext = new Map<number, Anchor>();

  constructor(bounds: ContextBounds) {
    this.bounds = bounds;
  }

  of(id: number | undefined): Anchor | undefined {
    return id === undefined ? undefined : this.byRecord.get(id);
  }

  /** A walk gives a root no cause, though it may derive from other roots, as an agent's own records do. */
  aboveRoot(root: PlacedNode): Anchor | undefined {
    const inContext = root.contextual === 1 ? this.byContext.get(this.bounds.keyOf(root.conv, root.id)) : undefined;
    return deepest([inContext, ...parentsOf(root).map((parent) => this.of(parent))]);
  }

  set(id: number, anchor: Anchor): void {
    this.byRecord.set(id, anchor);
  }

  enter(conv: number, event: number, anchor: Anchor): void {
    const context = this.bounds.keyOf(conv, event);
    this.byContext.set(context, deepest([this.byContext.get(context), anchor]) ?? anchor);
  }
}

const deepest = (anchors: (Anchor | undefined)[]): Anchor | undefined =>
  anchors.reduce((best, each) => (each && each.generation >= (best?.generation ?? 0) ? each : best), undefined);

/** With the records that each node stands for. */
type Drawing = LineageGraph & { members: Map<string, number[]> };

/** Draws each record under the one source or memory through which it was first reached. */
export async function drawGraph(session: Session, subject: Subject, foldAbove = 60): Promise<Drawing> {
  const { reader } = session.store;
  const { selector, incident } = subject;
  const through = await lastNodeOf(session, subject);
  const selected = (await rootsAtAnyTime(reader, selector, through, incident?.id))
    .filter(({ at }) => inWindow(selector, at))
    .map(({ id }) => id)
    .sort((a, b) => a - b);
  const roots = new Map((await readNodes(reader, selected.slice(-ROOTS_TRACED))).map((root) => [root.id, root]));
  const reach = new Reach(selector.strict, through, selector.itemDigest);
  await reach.extend(
    reader,
    [...roots.values()].sort((a, b) => a.id - b.id),
  );
  const memories = reach.ids("memory");
  const folded = memories.length + reach.ids("plan").length > foldAbove;
  const statuses = await readStatuses(reader, memories);
  const texts = new Map(
    (folded ? [] : await readMemories(reader, memories)).map(({ id, content }) => [id, content ?? ""]),
  );
  const scopes = await visibleScopes(session, conversationsOf(reach));
  const shownScopes = busiest(scopes.values());
  const bounds = new ContextBounds();
  await bounds.load(reader, scopes.keys());

  const nodes = new Map<string, Omit<GraphNode, "count">>();
  const members = new Map<string, number[]>();
  const edges = new Map<string, LineageGraph["edges"][number]>();
  const anchors = new Anchors(bounds);
  const draw = (id: number, node: Omit<GraphNode, "count">): void => {
    nodes.set(node.id, node);
    addToGroup(members, node.id, id);
  };
  for (const [id, { conv, kind, cause }] of [...reach.nodes].sort((a, b) => a[0] - b[0])) {
    const own = scopes.get(conv) ?? null;
    const scope = folded && !shownScopes.has(own) ? OTHER_SCOPES : own;
    const root = roots.get(id);
    const from = root ? anchors.aboveRoot(root) : anchors.of(cause);
    if (isEvent(kind)) {
      const label = scope === null ? "source" : sourceName(root ?? { tool: null, kind });
      const source = { id: `source:${scope}:${label}`, generation: 0 };
      if (root) draw(id, { id: source.id, kind: "source", scope, label });
      // Model text brings nothing in, so it only passes on what came before it.
      const anchor = (root && kind !== "model" ? deepest([from, source]) : from) ?? source;
      anchors.set(id, anchor);
      anchors.enter(conv, id, anchor);
      continue;
    }
    const generation = Math.min((from?.generation ?? 0) + 1, GENERATIONS_SHOWN);
    const status = statuses.get(id);
    const isFold = folded || scope === null;
    const drawn = isFold ? `fold:${scope}:${kind}:${status}:${generation}` : nodeId(kind, id);
    const foldLabel = kind === "plan" ? "plans" : "memories";
    const label = isFold ? foldLabel : (texts.get(id)?.slice(0, LABEL_LENGTH).toWellFormed() ?? drawn);
    draw(id, { id: drawn, kind, scope, label, ...(status && { status }) });
    anchors.set(id, { id: drawn, generation });
    if (!from || from.id === drawn) continue;
    const key = `${from.id}\n${drawn}`;
    edges.set(key, { from: from.id, to: drawn, count: (edges.get(key)?.count ?? 0) + 1 });
  }
  for (const id of selected.slice(0, -ROOTS_TRACED))
    draw(id, { id: "untraced", kind: "source", scope: OTHER_SCOPES, label: "older, not traced" });
  return {
    nodes: Array.from(nodes.values(), (node) => ({ ...node, count: members.get(node.id)?.length ?? 0 })),
    edges: [...edges.values()],
    folded,
    members,
  };
}

export async function graph(session: Session, request: Request<"incidents.graph">): Promise<LineageGraph> {
  const { nodes, edges, folded } = await drawGraph(session, await resolveSubject(session, request), request.foldAbove);
  return { nodes, edges, folded };
}
