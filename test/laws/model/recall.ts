import { newer, revoked, sameSlot, statuses } from "./status.js";
import { addEvent, enter, mayRead } from "./witness.js";
import { fold, isProvisional, type Memory, type World } from "./world.js";

/** A quote here is one sentence, so only a trusted, unrevoked context cuts words out of it. */
function textShown(world: World, status: Map<Memory, string>, memory: Memory) {
  const reached = revoked(world);
  const cuts = (other: Memory) =>
    other.quoted === memory.quoted &&
    !["live", "erased"].includes(status.get(other)!) &&
    other.trustedContext &&
    !other.context.some((event) => reached.has(event));
  // An excerpt is either the whole sentence, or all but its first and last word.
  const sentence = memory.passage?.sentence ?? memory.text!;
  const isWhole = ({ excerpt }: Memory) => fold(sentence) === fold(excerpt);
  if (isWhole(memory) || !world.memories.some((other) => cuts(other) && isWhole(other))) return memory.text;
  return memory.text!.replace(sentence, `… ${sentence.split(" ").slice(1, -1).join(" ")} …`);
}

/**
 * Every memory that a search for one word may return. The design leaves open which of two equal texts is shown,
 * and how many values of one key, so `required` holds only the texts that must come back.
 */
export function search(world: World, options, word: string, { quotesOnlyElsewhere = false }) {
  const status = statuses(world);
  const inReach = world.memories
    .filter((memory) => mayRead(options, memory))
    .filter((memory) => !isProvisional(memory) || memory.chat.scope === options.scope)
    .filter((memory) => !quotesOnlyElsewhere || memory.quoted || memory.chat.scope === options.scope);
  const readable = inReach.filter((memory) => ["live", "provisional"].includes(status.get(memory)!));
  const areRivals = (a: Memory, b: Memory) => sameSlot(a, b) && isProvisional(a) === isProvisional(b);
  const text = (memory: Memory) => textShown(world, status, memory);
  const hasWord = (memory: Memory) => fold(memory.text).split(" ").includes(word);
  const newerThan = (memory: Memory) =>
    readable
      .filter((other) => areRivals(other, memory) && newer(world, other, memory))
      .sort((a, b) => (newer(world, a, b) ? -1 : 1));
  const successors = inReach
    .filter((memory) => status.get(memory) === "superseded" && !isProvisional(memory) && hasWord(memory))
    .flatMap((memory) => newerThan(memory).slice(0, 1));
  const matching = [...readable.filter(hasWord), ...successors];
  const allowed = readable.filter((memory) => matching.some((match) => match === memory || areRivals(match, memory)));
  const hits = allowed.map((memory) => {
    const [newest] = newerThan(memory);
    const shown = {
      id: memory.id,
      content: text(memory),
      scope: memory.chat.scope,
      authority: memory.authority,
      basis: memory.basis,
      origin: memory.origin,
      unverified: isProvisional(memory),
      key: memory.trustedContext && !memory.keyErased ? memory.key : undefined,
      outdated:
        newerThan(memory)
          .slice(0, 3)
          .some((value) => value.trustedContext) || undefined,
    };
    const rivals = readable.filter((other) => other !== memory && areRivals(other, memory)).map(({ id }) => id);
    return { shown, rivals, comesWith: newest && fold(text(newest)) };
  });
  return { hits, required: matching.map((memory) => fold(text(memory))) };
}

/** `returned` are the ids that the product chose. Without a product, one of each text will do. */
export function recall(world: World, options, word: string, settings, returned?: string[]) {
  const found = search(world, options, word, settings);
  const ids = returned ?? [...new Map(found.hits.map(({ shown }) => [fold(shown.content), shown.id])).values()];
  const memories = ids.flatMap((id) => world.node(id) ?? []);
  if (ids.length) addEvent(world, enter(world, options), { kind: "recall", agent: options.agent }, memories);
  return found;
}
