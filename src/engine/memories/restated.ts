import { parseCitations } from "../../core/citations.js";
import { groupBy } from "../../core/groups.js";
import { isPartOf } from "../../core/redaction.js";
import { NOTE } from "../../core/vocabulary.js";
import type { FullMemory } from "../../store/queries/memories.js";

const restates = (fact: FullMemory, quote: FullMemory): boolean =>
  fact.status === "live" &&
  (quote.authority === NOTE || quote.authority === fact.authority) &&
  isPartOf(quote.content ?? "", fact.content ?? "", parseCitations(fact.evidence));

/**
 * These hits, less each quote of a user that says no more than a fact among them from the same message. A model saves
 * such quotes beside the learner's facts, and both would take a place in every prompt.
 */
export function withoutRestatedQuotes<Hit extends FullMemory>(hits: Hit[]): Hit[] {
  const facts = hits.filter(({ evidence, fact }) => evidence !== null && fact !== null);
  if (facts.length === 0) return hits;
  const byMessage = groupBy(facts, ({ event }) => event);
  const byKey = groupBy(hits, ({ key_digest }) => key_digest);
  // The newest value of a key must stay, or an older one would pass for it.
  const hasRivals = ({ key_digest }: Hit): boolean => key_digest !== null && byKey.get(key_digest)?.length !== 1;
  const isRestated = (hit: Hit): boolean =>
    hit.origin === "USER" && !hasRivals(hit) && (byMessage.get(hit.event) ?? []).some((fact) => restates(fact, hit));
  return hits.filter((hit) => !isRestated(hit));
}
