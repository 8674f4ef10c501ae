import { parseCitations, quotesOf } from "../../core/citations.js";
import { groupBy } from "../../core/groups.js";
import { cutWords, type Withdrawn } from "../../core/text/cut.js";
import { requote } from "../../core/text/quote.js";
import { wideningFor } from "../../core/widening.js";
import type { Reader } from "../../store/database.js";
import type { FullMemory } from "../../store/queries/memories.js";
import { type EventQuote, readQuotedTwice, readWithdrawnQuotes } from "../../store/queries/quotes.js";
import type { Rules } from "../../store/queries/rules.js";

// Law 10. Whatever hands a memory's text to a model or a mirror, or lets it vouch for an argument, goes through here.

export type OtherQuote = Withdrawn & { id: number; withdrawn: boolean };

const excerptsOf = ({ event, excerpt, evidence }: EventQuote): string[] =>
  evidence === null ? [excerpt] : quotesOf(parseCitations(evidence).filter(({ message }) => message === event));

/** By event, the quotes that are withdrawn. For the events in `whole`, the current ones too. */
export async function readOtherQuotes(
  reader: Reader,
  events: readonly number[],
  whole: readonly number[] = [],
): Promise<Map<number, OtherQuote[]>> {
  const rows = await readWithdrawnQuotes(reader, await readQuotedTwice(reader, [...new Set(events)]), whole);
  const quotes = rows.flatMap((row) =>
    excerptsOf(row).map((excerpt) => ({ ...row, excerpt, withdrawn: row.withdrawn === 1, trusted: row.trusted === 1 })),
  );
  return groupBy(quotes, ({ event }) => event);
}

/**
 * A quote of format 1 was stored with its whole paragraph, or with every scalar around it. A private one stays so: a
 * second fact from that paragraph was taken for a repeat, and has no other record.
 */
export const needsNarrowing = ({ format, owner }: { format: number; owner: string }): boolean =>
  format === 1 && owner === "";

function narrowed(memory: FullMemory, content: string, excerpt: string, { sources }: Rules): string {
  const { origin, source, url, scope, authority, trusted_context, person } = memory;
  const quoting = {
    tool: origin === "TOOL" ? source : null,
    url,
    scope,
    authority,
    trustedContext: trusted_context === 1,
    shared: person !== null,
  };
  return requote({ content, excerpt }, wideningFor(quoting, sources));
}

/** A memory's content without the words of these quotes. */
export function contentWithout(memory: FullMemory, others: readonly OtherQuote[], rules: Rules): string | null {
  const { id, content, excerpt } = memory;
  if (content === null || excerpt === null) return content;
  const quote = { content: needsNarrowing(memory) ? narrowed(memory, content, excerpt, rules) : content, excerpt };
  return cutWords(
    quote,
    others.filter((other) => other.id !== id),
  );
}

/** These memories with the content that may be shown of them. */
export async function asShown(reader: Reader, rules: Rules, memories: FullMemory[]): Promise<FullMemory[]> {
  const events = memories.flatMap(({ event, excerpt }) => (excerpt === null ? [] : (event ?? [])));
  if (events.length === 0) return memories;
  const withdrawn = await readOtherQuotes(reader, events);
  return memories.map((memory) => ({
    ...memory,
    content: contentWithout(memory, withdrawn.get(memory.event ?? 0) ?? [], rules),
  }));
}
