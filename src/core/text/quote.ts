import type { Evidence } from "./evidence.js";
import { unfold } from "./fold.js";
import { readable } from "./json-view.js";
import { needleFor } from "./needle.js";
import { quoteJson } from "./widen-json.js";
import { quoteProse } from "./widen-prose.js";

export { contains, Evidence } from "./evidence.js";
export { nearMatches } from "./near.js";

export interface Quote {
  /** The witnessed text around the match, wide enough that it cannot be cut to mean something else. */
  content: string;
  /** The matched words as witnessed. */
  excerpt: string;
}

/** The quote of the first match of `folded`, for which `contains` must hold. */
export function quoteFrom(evidence: Evidence, folded: string): Quote {
  const needle = needleFor(folded);
  if (evidence.isWhole(needle)) return { content: evidence.text, excerpt: evidence.text };
  const { haystack } = evidence;
  const found = haystack.find(needle);
  if (found === null) throw new Error("quoteFrom needs content that the evidence contains.");
  const { view, isJson } = haystack;
  const match = unfold(view, found);
  const excerpt = readable(view.slice(...match));
  if (match[1] - match[0] === view.length) return { content: evidence.text, excerpt: evidence.text };
  return { content: isJson ? quoteJson(view, match) : quoteProse(view, match), excerpt };
}
