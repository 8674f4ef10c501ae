import { reach, selects, statuses, withdrawn } from "./status.js";
import { descendants, type Incident, type Memory, type World, within } from "./world.js";

const ids = (nodes) => nodes.map((node) => node.id).sort();

/** The figures of an incident that stands. */
export function report(world: World, incident: Incident) {
  const reached = reach(world, incident);
  const bad = withdrawn(world);
  const kept = world.memories.filter((memory) => !memory.erased);
  const revoked = kept.filter((memory) => reached.has(memory));
  const exposed = kept.filter((memory) => !reached.has(memory) && memory.context.some((seen) => reached.has(seen)));
  const status = statuses(world);
  incident.lifted = true;
  const without = statuses(world);
  incident.lifted = false;
  const count = (memories: Memory[], scope) => memories.filter((memory) => memory.chat.scope === scope).length;
  const scopes = [...new Set([...revoked, ...exposed].map((memory) => memory.chat.scope))].sort();
  return {
    roots: world.nodes.filter((node) => selects(incident, node)).length,
    revoked: ids(revoked),
    exposed: ids(exposed),
    restored: ids(kept.filter((memory) => status.get(memory) === "live" && without.get(memory) === "superseded")),
    preserved: world.memories.filter((memory) => !bad.has(memory)).length,
    unresolved: unresolved(world),
    scopes: scopes.map((scope) => ({ scope, revoked: count(revoked, scope), exposed: count(exposed, scope) })),
  };
}

export const unresolved = (world: World) => world.nodes.reduce((sum, node) => sum + (node.unresolved ?? 0), 0);

export function revoke(world: World, id: string, { since = null, until = null, strict = false, preview, ...selector }: any) {
  const incident = { id, selector, since, until, strict, lifted: false };
  world.incidents.push(incident);
  const figures = report(world, incident);
  if (preview) world.incidents.pop();
  return figures;
}

export function amend(world: World, incident: Incident, { preview, ...change }: any) {
  const before = { ...incident };
  const figures = report(world, Object.assign(incident, change));
  if (preview) Object.assign(incident, before);
  return figures;
}

export function lift(world: World, incident: Incident) {
  const reached = world.memories.filter((memory) => !memory.erased && reach(world, incident).has(memory));
  incident.lifted = true;
  const bad = withdrawn(world);
  const stillRevoked = reached.filter((memory) => bad.has(memory)).length;
  return { released: reached.length - stillRevoked, stillRevoked };
}

export function erase(world: World, { user, conversation, scope, id, deep, preview }: any) {
  const named = world.nodes.filter(
    (node) =>
      (!user || node.chat.user === user) &&
      (!conversation || node.chat.id === conversation) &&
      (!scope || within(scope, node.chat.scope)) &&
      (!id || id.includes(node.id)),
  );
  const roots = [...named, ...named.flatMap((node) => node.quoted ?? [])];
  const owners = roots.map((node) => node.chat.user);
  const reached = [...descendants(world, (node) => roots.includes(node))].filter((node) => !node.erased);
  const destroyed = reached.filter((node) => deep || !node.chat.user || owners.includes(node.chat.user));
  const isMemory = (node) => node.kind === "memory";
  if (!preview) {
    const { hides } = statuses(world);
    for (const memory of destroyed.filter(isMemory)) memory.hidWhenErased = hides(memory as Memory);
    for (const node of destroyed) {
      Object.assign(node, { erased: true, text: undefined });
      const later = world.nodes.slice(world.nodes.indexOf(node));
      for (const call of later) if (!isMemory(node) && call.chat === node.chat && call.args) call.text = undefined;
    }
  }
  return {
    memories: destroyed.filter(isMemory).length,
    revoked: ids(reached.filter((node) => isMemory(node) && !destroyed.includes(node))),
  };
}
