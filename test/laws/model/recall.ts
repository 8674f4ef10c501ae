import { newer, sameSlot, statuses } from "./status.js";
import { addEvent, enter, mayRead } from "./witness.js";
import { fold, type World } from "./world.js";

/**
 * Every memory that a search for one word may return. The design leaves open which of two equal texts is shown,
 * and how many values of one key, so `required` holds only the texts that must come back.
 */
export function search(world: World, options, word: string, { quotesOnlyElsewhere = false }) {
  const status = statuses(world);
  const readable = world.memories
    .filter((memory) => status.get(memory) === "live" && mayRead(options, memory))
    .filter((memory) => !quotesOnlyElsewhere || memory.quoted || memory.chat.scope === options.scope);
  const matching = readable.filter((memory) => fold(memory.text).split(" ").includes(word));
  const allowed = readable.filter((memory) => matching.some((match) => match === memory || sameSlot(match, memory)));
  const hits = allowed.map((memory) => {
    const newerValues = readable.filter((other) => sameSlot(other, memory) && newer(world, other, memory));
    const newest = newerValues.find((value) => !newerValues.some((other) => newer(world, other, value)));
    const shown = {
      id: memory.id,
      content: memory.text,
      scope: memory.chat.scope,
      authority: memory.authority,
      basis: memory.basis,
      origin: memory.origin,
      key: memory.trustedContext ? memory.key : undefined,
      outdated: newest && true,
    };
    const rivals = readable.filter((other) => other !== memory && sameSlot(other, memory)).map(({ id }) => id);
    return { shown, rivals, comesWith: newest && fold(newest.text) };
  });
  return { hits, required: matching.map((memory) => fold(memory.text)) };
}

/** `returned` are the ids that the product chose. Without a product, one of each text will do. */
export function recall(world: World, options, word: string, settings, returned?: string[]) {
  const found = search(world, options, word, settings);
  const ids = returned ?? [...new Map(found.hits.map(({ shown }) => [fold(shown.content), shown.id])).values()];
  const memories = ids.flatMap((id) => world.node(id) ?? []);
  if (ids.length) addEvent(world, enter(world, options), { kind: "recall", agent: options.agent }, memories);
  return found;
}
