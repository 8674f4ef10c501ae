import type { ExtractedFact } from "../../api/learning.js";
import type { Citation } from "../../core/citations.js";
import { fold } from "../../core/text/fold.js";
import { contains, quoteFrom } from "../../core/text/quote.js";
import { safeText } from "../../core/text/safe-text.js";
import { parseTime } from "../../core/time.js";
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
function citationsOf(passages: readonly ShownPassage[], quote: string): Citation[] {
  const folded = fold(safeText(quote));
  if (!/[\p{L}\p{N}]/u.test(folded)) return [];
  return passages
    .filter(({ evidence }) => contains(evidence, folded))
    .map(({ id, evidence }) => ({
      message: id,
      quote: quoteFrom(evidence, { folded }, { extent: "sentences", fields: [] }).excerpt,
    }));
}

/** The gate's check of a learner's words: every quote must be in the batch, and one in a fresh message. */
export function checkStatement({ passages, step }: Batch, given: ExtractedFact): Statement | "refused" | "stale" {
  const found = [...new Set(given.quotes)].map((quote) => citationsOf(passages, quote));
  if (found.length === 0 || found.some((each) => each.length === 0)) return "refused";
  const citations = found.flat();
  const message = passages.findLast(({ id, fresh }) => fresh && citations.some((citation) => citation.message === id));
  if (!message) return "stale";
  const statement = { content: safeText(given.content).trim(), citations, message, standing: false };
  // A reply may be steered, so a fact that needed one can neither vanish nor be shown in every conversation.
  if (step === "unclear") return statement;
  try {
    const said = message.at ?? 0;
    const expires = given.expires ? parseTime(given.expires, "expires", said, "ahead") : said;
    // Models put the date of a past event here, and that is no reason to lose the fact.
    return { ...statement, expires: expires > said ? expires : undefined, standing: given.standing === true };
  } catch {
    return "refused";
  }
}
