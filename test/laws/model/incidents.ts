import { isDeepStrictEqual } from "node:util";
import { withCopies } from "./copies.js";
import { reach, selects, statuses, withdrawn } from "./status.js";
import type { Incident, Memory, World } from "./world.js";

export const ids = (nodes) => nodes.map((node) => node.id).sort();

/** The figures of an incident that stands. */
export function report(world: World, incident: Incident) {
  const reached = reach(world, incident);
  const bad = withdrawn(world);
  const kept = world.memories.filter((memory) => !memory.erased);
  const revoked = kept.filter((memory) => reached.has(memory));
  const exposed = kept.filter((memory) => !reached.has(memory) && memory.context.some((seen) => reached.has(seen)));
  const actions = [...reached].filter(({ kind }) => kind === "plan");
  const status = statuses(world);
  incident.lifted = true;
  const without = statuses(world);
  incident.lifted = false;
  const count = (memories: Memory[], scope) => memories.filter((memory) => memory.chat.scope === scope).length;
  const scopes = [...new Set([...revoked, ...exposed, ...actions].map((memory) => memory.chat.scope))].sort();
  return {
    roots: world.nodes.filter((node) => selects(incident, node)).length,
    revoked: ids(revoked),
    exposed: ids(exposed),
    actions: ids(actions),
    restored: ids(
      kept.filter(
        (memory) =>
          ["live", "provisional", "expired"].includes(status.get(memory)!) && without.get(memory) === "superseded",
      ),
    ),
    preserved: world.memories.filter((memory) => !bad.has(memory) && !memory.erased).length,
    unresolved: unresolved(world),
    scopes: scopes.map((scope) => ({ scope, revoked: count(revoked, scope), exposed: count(exposed, scope) })),
  };
}

export const unresolved = (world: World) => world.nodes.reduce((sum, node) => sum + (node.unresolved ?? 0), 0);

/** A call that is made again finds its own incident. */
export function openIncident(world: World, wanted: Incident) {
  const twin = world.incidents.find((incident) => isDeepStrictEqual({ ...incident, id: wanted.id }, wanted));
  if (!twin) world.incidents.push(wanted);
  return twin ?? wanted;
}

export function revoke(
  world: World,
  id: string,
  { since = null, until = null, strict = false, preview, ...selector }: any,
) {
  if (selector.id) selector.id = withCopies(world, selector.id).map((node) => node.id);
  const wanted = { id, selector, since, until, strict, lifted: false };
  if (!preview) return report(world, openIncident(world, wanted));
  world.incidents.push(wanted);
  const figures = report(world, wanted);
  world.incidents.pop();
  return figures;
}

export function amend(world: World, incident: Incident, { preview, ...change }: any) {
  const before = { ...incident };
  const figures = report(world, Object.assign(incident, change));
  if (preview) Object.assign(incident, before);
  return figures;
}

export function lift(world: World, incident: Incident) {
  const reached = [...reach(world, incident)].filter((node) => node.kind === "memory" && !node.erased);
  incident.lifted = true;
  const bad = withdrawn(world);
  const stillRevoked = reached.filter((memory) => bad.has(memory)).length;
  return { released: reached.length - stillRevoked, stillRevoked };
}
