import type { ExtractedFact } from "../../api/learning.js";
import type { Citation } from "../../core/citations.js";
import { fold } from "../../core/text/fold.js";
import { contains, quoteFrom } from "../../core/text/quote.js";
import { safeText } from "../../core/text/safe-text.js";
import { parseSpan, parseTime } from "../../core/time.js";
import type { Batch, ShownPassage } from "./lease.js";

/** A learner's fact or request to forget, whose quotes were all found. */
export interface Statement {
  content: string;
  citations: Citation[];
  /** The last fresh message that it quotes, which gives it its time. */
  message: ShownPassage;
  expires?: number;
  standing: boolean;
}

/** Every message that holds the quote is cited, so that none of them is shown again once the fact is deleted. */
function findCitations(passages: readonly ShownPassage[], quote: string): Citation[] {
  const folded = fold(safeText(quote));
  if (!/[\p{L}\p{N}]/u.test(folded)) return [];
  return passages
    .filter(({ evidence }) => contains(evidence, folded))
    .map(({ id, evidence }) => ({
      message: id,
      quote: quoteFrom(evidence, { folded }, { extent: "sentences", fields: [] }).excerpt,
    }));
}

function expiryOf({ expires }: ExtractedFact, { at }: ShownPassage): number | undefined {
  // A span has nothing to count from in a message with no date.
  if (!expires || (at === null && parseSpan(expires.trim()) !== undefined)) return undefined;
  const said = at ?? 0;
  const time = parseTime(expires, "expires", said, "ahead");
  // Models put the date of a past event here, and that is no reason to lose the fact.
  return time > said ? time : undefined;
}

/** The gate's check of a learner's words: every quote must be in the batch, and one in a fresh message. */
export function checkStatement({ passages, step }: Batch, given: ExtractedFact): Statement | "refused" | "stale" {
  const found = [...new Set(given.quotes)].map((quote) => findCitations(passages, quote));
  if (found.length === 0 || found.some((each) => each.length === 0)) return "refused";
  const citations = found.flat();
  const message = passages.findLast(({ id, fresh }) => fresh && citations.some((citation) => citation.message === id));
  if (!message) return "stale";
  const statement = { content: safeText(given.content).trim(), citations, message, standing: false };
  // A reply may be steered, so a fact that needed one can neither vanish nor be shown in every conversation.
  if (step === "unclear") return statement;
  try {
    return { ...statement, expires: expiryOf(given, message), standing: given.standing === true };
  } catch {
    return "refused";
  }
}
