import { fold, type Memory, type Node, type World } from "./world.js";

const byOneWriter = (a: Node, b: Node) => a.chat.scope === b.chat.scope && a.chat.user === b.chat.user;
export const readsAlike = (a: Node, b: Node) =>
  !a.erased && !b.erased && byOneWriter(a, b) && fold(a.text) === fold(b.text);

/** The generator's excerpts are a whole sentence or its middle, so of two from one sentence, one holds the other. */
export function isCopy(a: Memory, b: Memory) {
  if (a.erased || b.erased || !byOneWriter(a, b)) return false;
  if (fold(a.excerpt) === fold(b.excerpt)) return true;
  return readsAlike(a, b) && (a.key === undefined || b.key === undefined || a.key === b.key);
}

/** These records, and those that an erasure left linked to them. */
export function linkedTo(world: World, nodes: Node[]) {
  const found = new Set(nodes);
  for (const node of found)
    for (const other of world.memories) if (other.copyOf === node || node.copyOf === other) found.add(other);
  return [...found];
}

export function withCopies(world: World, ids: string[]) {
  const named = linkedTo(
    world,
    world.nodes.filter(({ id }) => ids.includes(id)),
  );
  const copies = world.memories.filter((memory) =>
    named.some((node) => node.kind === "memory" && isCopy(node as Memory, memory)),
  );
  const all = linkedTo(world, [...named, ...copies]);
  return world.nodes.filter((node) => all.includes(node));
}
