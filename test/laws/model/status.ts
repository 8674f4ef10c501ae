import type { Passage } from "./fields.js";
import {
  descendants,
  hasLapsed,
  type Incident,
  isProvisional,
  type Memory,
  type Node,
  under,
  type World,
  within,
} from "./world.js";

const isUnder = (url: string, node: Node) => under(url, node.url) || under(url, node.finalUrl);

/** Destroys a record's text. It keeps the origins of its URLs, for the incidents that have not passed it by already. */
export function wipe(world: World, node: Node) {
  const origins = [node.url, node.finalUrl].flatMap((url) => (url ? new URL(url).origin : []));
  const missedBy = world.incidents.filter(({ selector }) => selector.url && !isUnder(selector.url, node));
  const destroyed = { text: undefined, excerpt: undefined, url: undefined, finalUrl: undefined };
  Object.assign(node, { erased: true, origins, missedBy }, destroyed);
}

export function selects(incident: Incident, node: Node) {
  const { selector, since, until } = incident;
  const { tool, item, revision, url, agent, conversation, id, scope } = selector;
  const { at } = node;
  if (["history", "reset", "reshown"].includes(node.kind)) return false;
  const isOnSite = () => node.origins.includes(new URL(url).origin) && !node.missedBy.includes(incident);
  return (
    (at === null || (at >= (since ?? -Infinity) && at < (until ?? Infinity))) &&
    (!tool || node.tool === tool) &&
    (!item || !node.items || node.items.includes(item)) &&
    (!revision || node.revision === revision) &&
    (!url || (node.erased ? isOnSite() : isUnder(url, node))) &&
    (!agent || node.agent === agent) &&
    (!conversation || node.chat.id === conversation) &&
    (!id || id.includes(node.id)) &&
    (!scope || within(scope, node.chat.scope))
  );
}

/** Whether a quote is of another item than the one for which alone the incident reaches its result. */
export const isOfOtherItem = ({ selector }: Incident, { item, event }: Passage, reached: Set<Node>) =>
  Boolean(selector.item && item && item !== selector.item) && !event.parents.some((parent) => reached.has(parent));

export const reach = (world: World, incident: Incident) =>
  descendants(
    world,
    (node) => selects(incident, node),
    incident.strict,
    ({ passage }, found) => passage && isOfOtherItem(incident, passage, found),
  );

export const revoked = (world: World) =>
  new Set(world.incidents.filter(({ lifted }) => !lifted).flatMap((incident) => [...reach(world, incident)]));

export const tainted = (world: World) => descendants(world, (node) => node.cascades);

/** Everything that a standing incident or an erasure reaches. */
export const withdrawn = (world: World) => new Set([...revoked(world), ...tainted(world)]);

export const sameSlot = (a: Memory, b: Memory) =>
  a.key !== undefined &&
  a.key === b.key &&
  a.chat.scope === b.chat.scope &&
  a.chat.user === b.chat.user &&
  a.shared === b.shared &&
  a.authority === b.authority;

export function newer(world: World, a: Memory, b: Memory) {
  const [timeA, timeB] = [a.at ?? a.written, b.at ?? b.written];
  return timeA === timeB ? world.nodes.indexOf(a) > world.nodes.indexOf(b) : timeA > timeB;
}

export function held(world: World, { review }: Memory) {
  return review === "observed" ? world.policy.mode !== "observe" : ![null, "approved", "provisional"].includes(review);
}

export function statuses(world: World) {
  const [byIncident, byErasure, memories] = [revoked(world), tainted(world), world.memories];
  const hides = (memory: Memory) =>
    (!held(world, memory) || memory.heldAt) &&
    memory.trustedContext &&
    ![memory, ...memory.context].some((node) => byIncident.has(node)) &&
    (memory.erased || !byErasure.has(memory));
  const statusOf = (memory: Memory) => {
    if (memory.erased) return "erased";
    if (byIncident.has(memory) || byErasure.has(memory)) return "revoked";
    if (held(world, memory)) return "quarantined";
    const hidden = memories.some((other) => sameSlot(memory, other) && newer(world, other, memory) && hides(other));
    if (hidden) return "superseded";
    if (!isProvisional(memory)) return "live";
    return hasLapsed(world, memory) ? "expired" : "provisional";
  };
  return new Map(memories.map((memory) => [memory, statusOf(memory)]));
}
