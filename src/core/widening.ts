import type { SourceBook } from "./sources.js";
import type { Widening } from "./text/quote.js";
import { NOTE } from "./vocabulary.js";

const CONTEXT_FIELDS = ["id", "status"];

export interface Quoting {
  /** The tool whose result is quoted, or null for a user's message. */
  tool: string | null;
  url: string | null;
  scope: string;
  authority: string;
  trustedContext: boolean;
  /** Whether users other than the conversation's may read it. */
  shared: boolean;
}

/**
 * How wide a quote is. Where the next sentence may withdraw the quoted one, it needs its paragraph, since a steered
 * model would leave that sentence out. `withheld` says that it goes without, as the paragraph is a user's to share.
 */
export function wideningFor(quoting: Quoting, sources: SourceBook): Widening & { withheld: boolean } {
  const { tool, url, scope, authority, trustedContext, shared } = quoting;
  const needsParagraph = !trustedContext || (tool !== null && authority !== NOTE);
  const withheld = needsParagraph && tool === null && shared;
  const fields = (tool !== null && sources.contextFields({ tool, scope, url })) || CONTEXT_FIELDS;
  return { extent: needsParagraph && !withheld ? "paragraph" : "sentences", fields, withheld };
}
