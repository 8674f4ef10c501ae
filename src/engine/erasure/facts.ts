import { parseCitations } from "../../core/citations.js";
import { groupBy } from "../../core/groups.js";
import { isPartOf, restsOn } from "../../core/redaction.js";
import type { Reader } from "../../store/database.js";
import { withRepeats } from "../../store/queries/hiding.js";
import { readChildren } from "../../store/queries/lineage.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { wordsOf } from "../memories/copies.js";

/** The events that hold a memory's words. A learnt fact also depends on messages that it does not quote. */
export const eventsQuotedBy = ({ evidence, event }: FullMemory): number[] =>
  evidence === null ? (event === null ? [] : [event]) : parseCitations(evidence).map(({ message }) => message);

/** Whether these are a learnt fact and a user's quote for the same words, so that erasing `erased` must take `other`. */
function saysTheSame(erased: FullMemory, other: FullMemory): boolean {
  if (erased.origin === "USER") return restsOn(parseCitations(other.evidence), wordsOf(erased).excerpt);
  return (
    other.origin === "USER" &&
    isPartOf(wordsOf(other).excerpt, wordsOf(erased).content, parseCitations(erased.evidence))
  );
}

/**
 * These records, with the facts and quotes that say the same as one of them from the same message, and every repeat.
 * Two facts that share a quote are still two facts, so neither takes the other.
 */
export async function withLearntTwins(reader: Reader, ids: readonly number[]): Promise<number[]> {
  const given = await withRepeats(reader, ids);
  const memories = (await readMemories(reader, given)).filter(
    ({ erased, evidence, origin }) => !erased && (evidence !== null || origin === "USER"),
  );
  const children = await readChildren(reader, [...new Set(memories.flatMap(eventsQuotedBy))]);
  const siblings = await readMemories(reader, [...new Set(children.map(([id]) => id))]);
  const byEvent = groupBy(
    siblings.filter(({ erased }) => !erased),
    ({ event }) => event,
  );
  const twins = memories.flatMap((memory) =>
    [...new Set(eventsQuotedBy(memory))]
      .flatMap((event) => byEvent.get(event) ?? [])
      .filter((other) => saysTheSame(memory, other)),
  );
  return withRepeats(reader, [...given, ...twins.map(({ id }) => id)]);
}
