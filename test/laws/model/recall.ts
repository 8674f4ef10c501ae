import { newer, sameSlot, statuses } from "./status.js";
import { addEvent, enter, mayRead } from "./witness.js";
import type { World } from "./world.js";

/** What a search for one word finds, in no order. */
export function search(world: World, options, word: string, { quotesOnlyElsewhere = false }) {
  const status = statuses(world);
  const readable = world.memories
    .filter((memory) => status.get(memory) === "live" && mayRead(options, memory))
    .filter((memory) => !quotesOnlyElsewhere || memory.quoted || memory.chat.scope === options.scope);
  const matching = readable.filter((memory) => memory.text!.toLowerCase().split(/\s+/).includes(word));
  const found = readable.filter((memory) =>
    matching.some((match) => match === memory || (match.key && sameSlot(match, memory))),
  );
  const shown = found.filter((memory) => found.findLast((other) => other.text === memory.text) === memory);
  return shown.map((memory) => ({
    id: memory.id,
    content: memory.text,
    basis: memory.basis,
    origin: memory.origin,
    key: memory.trustedContext ? memory.key : undefined,
    outdated:
      (memory.key && found.some((other) => sameSlot(other, memory) && newer(world, other, memory))) || undefined,
  }));
}

export function recall(world: World, options, word: string, settings) {
  const hits = search(world, options, word, settings);
  const memories = hits.map(({ id }) => world.node(id)!);
  if (hits.length) addEvent(world, enter(world, options), { kind: "recall", agent: options.agent }, memories);
  return hits;
}
