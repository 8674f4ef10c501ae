import { Graph, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { LineageGraph } from "../../api/incidents.js";

export type GraphNode = LineageGraph["nodes"][number];
type Scopes = GraphNode["scope"][];
type Edge = LineageGraph["edges"][number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Drawing {
  width: number;
  height: number;
  groups: (Box & { scope: string | null; records: number })[];
  nodes: (Box & { node: GraphNode })[];
  edges: (Edge & { path: string })[];
  /** Links that are left out, to keep a dense graph legible. */
  omitted: number;
}

const NODE_HEIGHT = 42;
const WIDTHS = { source: 128, fold: 140, record: 206 };
const [PADDING, HEADING, MARGIN] = [10, 30, 16];
/** Room after a node, for its links to fan out in. */
const FAN = 48;
const EDGES_DRAWN = 80;
const [LANE_WIDTH, GAP] = [1060, 8];
/** The node that stands for the events that were too many to follow. */
export const UNTRACED = "untraced";

export const isFold = (node: GraphNode): boolean => node.id.startsWith("fold:");

const widthOf = (node: GraphNode): number =>
  WIDTHS[node.kind === "source" ? "source" : isFold(node) ? "fold" : "record"];

/** The heaviest link into each node, then the heaviest of the rest. */
function mainEdges(edges: Edge[]): Edge[] {
  const sorted = edges.toSorted((a, b) => b.count - a.count);
  const kept = new Set(new Map(sorted.toReversed().map((edge) => [edge.to, edge])).values());
  for (const edge of sorted) if (kept.size < EDGES_DRAWN) kept.add(edge);
  return edges.filter((edge) => kept.has(edge));
}

function curve(from: Point, to: Point): string {
  const bend = Math.max(24, Math.abs(to.x - from.x) / 2);
  return `M${from.x} ${from.y}C${from.x + bend} ${from.y} ${to.x - bend} ${to.y} ${to.x} ${to.y}`;
}

function around(boxes: Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

function placeRecords(nodes: GraphNode[], edges: Edge[], scopes: Scopes): Drawing["nodes"] {
  const graph = new Graph({ compound: true }).setGraph({ rankdir: "LR", nodesep: GAP, edgesep: 22, ranksep: 14 });
  // Positions stand in for ids, which hold users' text.
  const keys = new Map(nodes.map(({ id }, i) => [id, `n${i}`]));
  const keyOf = (id: string): string => keys.get(id) as string;
  for (const i of scopes.keys()) graph.setNode(`s${i}`, {});
  for (const node of nodes) {
    const fans = node.kind === "source" || edges.filter(({ from }) => from === node.id).length > 1;
    graph.setNode(keyOf(node.id), { width: widthOf(node) + (fans ? FAN : 0), height: NODE_HEIGHT });
    graph.setParent(keyOf(node.id), `s${scopes.indexOf(node.scope)}`);
  }
  for (const { from, to } of edges) graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  return nodes.map((node) => {
    const { x = 0, y = 0, width, height } = graph.node(keyOf(node.id)) as NodeLabel;
    return { node, x: x - width / 2, y: y - height / 2, width: widthOf(node), height };
  });
}

/** Folds link every scope to every other, which tangles a free layout. So: a lane a scope, a column a generation. */
function placeFolds(nodes: GraphNode[], scopes: Scopes): Drawing["nodes"] {
  const columnOf = (node: GraphNode): number => (isFold(node) ? Number(node.id.split(":").at(-1)) : 0);
  const pitch = Math.min(300, (LANE_WIDTH - WIDTHS.fold) / Math.max(1, ...nodes.map(columnOf)));
  let top = 0;
  return scopes.flatMap((scope) => {
    const filled = new Map<number, number>();
    const lane = nodes
      .filter((node) => node.scope === scope)
      .map((node) => {
        const row = filled.get(columnOf(node)) ?? 0;
        filled.set(columnOf(node), row + 1);
        return {
          node,
          x: columnOf(node) * pitch,
          y: top + row * (NODE_HEIGHT + GAP),
          width: widthOf(node),
          height: NODE_HEIGHT,
        };
      });
    top += Math.max(...filled.values()) * (NODE_HEIGHT + GAP) + HEADING + PADDING;
    return lane;
  });
}

/** Left to right, from sources to what derives from them, with each scope's records kept together. */
export function layOut({ nodes: all, edges: allEdges, folded }: LineageGraph): Drawing {
  const nodes = all.filter(({ id }) => id !== UNTRACED);
  const edges = mainEdges(allEdges);
  const scopes = [...new Set(nodes.map(({ scope }) => scope))];
  const placed = folded ? placeFolds(nodes, scopes) : placeRecords(nodes, edges, scopes);
  const groups = scopes.map((scope) => {
    const members = placed.filter(({ node }) => node.scope === scope);
    const { x, y, width, height } = around(members);
    const records = members.reduce((sum, { node }) => sum + (node.kind === "source" ? 0 : node.count), 0);
    const size = { width: width + 2 * PADDING, height: height + HEADING + PADDING };
    return { scope, records, x: x - PADDING, y: y - HEADING, ...size };
  });
  const whole = around(groups);
  if (folded) for (const lane of groups) [lane.x, lane.width] = [whole.x, whole.width];
  for (const box of [...placed, ...groups]) [box.x, box.y] = [box.x - whole.x + MARGIN, box.y - whole.y + MARGIN];
  const boxes = new Map(placed.map((box) => [box.node.id, box]));
  return {
    width: whole.width + 2 * MARGIN,
    height: whole.height + 2 * MARGIN,
    groups,
    nodes: placed,
    edges: edges.map((edge) => {
      const [from, to] = [boxes.get(edge.from) as Box, boxes.get(edge.to) as Box];
      const middle = NODE_HEIGHT / 2;
      return { ...edge, path: curve({ x: from.x + from.width, y: from.y + middle }, { x: to.x, y: to.y + middle }) };
    }),
    omitted: allEdges.length - edges.length,
  };
}
