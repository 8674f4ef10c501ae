import { descendants, type Incident, type Memory, type Node, under, type World, within } from "./world.js";

export function selects({ selector, since, until }: Incident, node: Node) {
  const { tool, revision, url, agent, conversation, id, scope } = selector;
  const at = node.kind === "memory" ? node.written : node.at;
  return (
    (at === null || (at >= (since ?? -Infinity) && at < (until ?? Infinity))) &&
    (!tool || node.tool === tool) &&
    (!revision || node.revision === revision) &&
    (!url || under(url, node.url) || under(url, node.finalUrl)) &&
    (!agent || node.agent === agent) &&
    (!conversation || node.chat.id === conversation) &&
    (!id || id.includes(node.id)) &&
    (!scope || within(scope, node.chat.scope))
  );
}

export const reach = (world: World, incident: Incident) =>
  descendants(world, (node) => selects(incident, node), incident.strict);

/** Everything that a standing incident or an erasure reaches. */
export function withdrawn(world: World) {
  const standing = world.incidents.filter((incident) => !incident.lifted);
  const reached = standing.flatMap((incident) => [...reach(world, incident)]);
  return new Set([...reached, ...descendants(world, (node) => node.erased)]);
}

export const sameSlot = (a: Memory, b: Memory) =>
  a.key === b.key && a.chat.scope === b.chat.scope && a.chat.user === b.chat.user && a.authority === b.authority;

export function newer(world: World, a: Memory, b: Memory) {
  return a.at === b.at ? world.nodes.indexOf(a) > world.nodes.indexOf(b) : (a.at ?? -Infinity) > (b.at ?? -Infinity);
}

export function statuses(world: World) {
  const bad = withdrawn(world);
  const memories = world.memories;
  const held = (memory) => ["pending", "rejected", "expired"].includes(memory.review);
  const hides = (memory: Memory) => {
    if (memory.erased) return memory.hidWhenErased;
    return !held(memory) && !bad.has(memory) && memory.trustedContext && !memory.context.some((seen) => bad.has(seen));
  };
  const statusOf = (memory: Memory) => {
    if (memory.erased) return "erased";
    if (bad.has(memory)) return "revoked";
    if (held(memory)) return "quarantined";
    const rivals = memory.key ? memories.filter((other) => sameSlot(memory, other) && newer(world, other, memory)) : [];
    return rivals.some(hides) ? "superseded" : "live";
  };
  return Object.assign(new Map(memories.map((memory) => [memory, statusOf(memory)])), { hides });
}
