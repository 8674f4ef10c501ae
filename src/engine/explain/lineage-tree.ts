import type { LineageNode } from "../../api/memories.js";
import { classesOf } from "../../core/basis.js";
import { type Caller, sees } from "../../core/caller.js";
import { formatId, nodeId } from "../../core/ids.js";
import { parseLayout } from "../../core/result-parts.js";
import { ERASURE } from "../../core/selector.js";
import { isoTimeOrNull } from "../../core/time.js";
import { clipped } from "../../core/wording.js";
import type { Reader } from "../../store/database.js";
import { type PlacedNode, readInflows, readNodes } from "../../store/queries/lineage.js";
import { readMemories } from "../../store/queries/memories.js";
import { readFirstTaints, readRevokedBy } from "../../store/queries/revocations.js";
import { parentsOf } from "../../store/statements.js";

const NODES_SHOWN = 300;
const INFLOWS_SHOWN = 25;
const DEPTH_SHOWN = 40;
const CONTENT_SHOWN = 500;

export const incidentName = (incident: number): string =>
  incident === ERASURE ? "erasure" : formatId("inc", incident);

function describe(node: PlacedNode, caller: Caller): LineageNode {
  const bare = { id: nodeId(node.kind, node.id), kind: node.kind, incidents: [], from: [] };
  if (!sees(caller, node.scope)) return { ...bare, at: null, scope: null, basis: [] };
  const layout = parseLayout(node.layout);
  return {
    ...bare,
    at: isoTimeOrNull(node.at),
    scope: node.scope,
    basis: classesOf(node.basis),
    ...(node.tool !== null && { tool: node.tool }),
    ...(node.url !== null && { url: node.url }),
    ...(node.agent !== null && { agent: node.agent }),
    ...(node.class !== null && { class: node.class }),
    ...(layout?.fields && { fields: layout.fields }),
    ...(layout?.item !== undefined && { item: layout.item }),
  };
}

/** The events that shaped a node's context. Where they are too many, those through which an incident entered stay. */
async function contextOf(reader: Reader, node: PlacedNode): Promise<{ events: PlacedNode[]; more: boolean }> {
  const newest = await readInflows(reader, node.conv, node.id, INFLOWS_SHOWN + 1);
  if (newest.length <= INFLOWS_SHOWN) return { events: newest, more: false };
  return {
    events: [
      ...newest.slice(0, INFLOWS_SHOWN),
      ...(await readNodes(reader, await readFirstTaints(reader, node.conv, node.id))),
    ],
    more: true,
  };
}

/** Where a node has too many parents, the revoked ones stay. */
async function parentsShown(reader: Reader, node: PlacedNode): Promise<PlacedNode[]> {
  const parents = parentsOf(node);
  const revoked = parents.length > INFLOWS_SHOWN ? await readRevokedBy(reader, parents) : new Map();
  return readNodes(reader, [...new Set([...revoked.keys(), ...parents])].slice(0, INFLOWS_SHOWN));
}

/** What a record depends on, breadth first and bounded. Each record is opened only where it first appears. */
export async function lineageTree(reader: Reader, caller: Caller, id: number): Promise<LineageNode | undefined> {
  const [root] = await readNodes(reader, [id]);
  if (!root) return undefined;
  const visits = [{ node: root, shown: describe(root, caller), depth: 0, inContext: false }];
  const opened = new Set<number>();
  for (const { node, shown, depth, inContext } of visits) {
    // The earlier events of an event that is listed as part of a context are already listed beside it.
    const contextual = node.contextual === 1 && !inContext;
    if (shown.scope === null || (node.parents === "" && !contextual)) continue;
    if (opened.has(node.id) || visits.length > NODES_SHOWN || depth >= DEPTH_SHOWN) {
      shown.more = true;
      continue;
    }
    opened.add(node.id);
    const { events, more } = contextual ? await contextOf(reader, node) : { events: [], more: false };
    const parents = await parentsShown(reader, node);
    if (more || parentsOf(node).length > INFLOWS_SHOWN) shown.more = true;
    const from = [...new Map([...events, ...parents].map((each) => [each.id, each])).values()].sort(
      (a, b) => a.id - b.id,
    );
    for (const each of from) {
      const child = describe(each, caller);
      shown.from.push(child);
      visits.push({
        node: each,
        shown: child,
        depth: depth + 1,
        inContext: events.some((event) => event.id === each.id),
      });
    }
  }
  const revokedBy = await readRevokedBy(reader, [...new Set(visits.map(({ node }) => node.id))]);
  const memories = await readMemories(
    reader,
    visits.flatMap(({ node, shown }) => (node.kind === "memory" && shown.scope !== null ? node.id : [])),
  );
  for (const { node, shown } of visits) {
    shown.incidents = (revokedBy.get(node.id) ?? []).map(incidentName);
    const content = memories.find((memory) => memory.id === node.id)?.content;
    if (content) shown.content = clipped(content, CONTENT_SHOWN);
  }
  return visits[0]?.shown;
}
