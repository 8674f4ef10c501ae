import { Evidence, occursIn } from "./evidence.js";
import { fold, type Span, unfold } from "./fold.js";
import type { GramFilter } from "./grams.js";
import { asJson, jsonView, readable } from "./json-view.js";
import { needleFor } from "./needle.js";
import { Pairs } from "./pairs.js";
import { quoteJson, type Widening } from "./widen-json.js";
import { quoteProse } from "./widen-prose.js";

export { contains, Evidence } from "./evidence.js";
export { nearMatches } from "./near.js";
export type { Widening } from "./widen-json.js";

export interface Quote {
  /** The witnessed text around the match, wide enough that it cannot be cut to mean something else. */
  content: string;
  /** The matched words as witnessed. */
  excerpt: string;
}

/** What was proposed, in the forms in which it is looked for. */
export interface Wording {
  folded: string;
  pairs?: Pairs | undefined;
}

export const wordingOf = (content: string): Wording => ({ folded: fold(content), pairs: Pairs.of(content) });

/** False only if `occurrenceIn` finds nothing in any of the filter's texts. */
export const mayOccur = (filter: GramFilter, { folded, pairs }: Wording): boolean =>
  filter.mayHold(needleFor(folded)) || pairs?.mayBeIn(filter) === true;

/** An `echo` occurs in the result only because the model put it in the call's arguments. */
export function occurrenceIn(evidence: Evidence, { folded, pairs }: Wording): "quote" | "echo" | "none" {
  const needle = needleFor(folded);
  if (occursIn(evidence, needle)) return evidence.isEcho(needle) ? "echo" : "quote";
  if (!pairs?.find(evidence)) return "none";
  return pairs.areEchoed(evidence) ? "echo" : "quote";
}

const BRACKETS = [
  ["[", "]"],
  ["{", "}"],
] as const;

/** The JSON that a match lies in, where prose holds some: from the first bracket of its line, or of the text. */
function jsonAround(text: string, [from, to]: Span): Span | undefined {
  const lineEnd = text.indexOf("\n", to);
  const line: Span = [text.lastIndexOf("\n", from) + 1, lineEnd < 0 ? text.length : lineEnd];
  for (const [start, end] of [[0, text.length] as const, line]) {
    for (const [open, close] of BRACKETS) {
      const json: Span = [text.indexOf(open, start), text.lastIndexOf(close, end) + 1];
      if (json[0] < 0 || json[0] > from || json[1] < to) continue;
      if (jsonView(text.slice(...json))?.includes(": ")) return json;
    }
  }
  return undefined;
}

function quoteInProse(text: string, match: Span, wording: Wording, widening: Widening): string {
  const json = jsonAround(text, match);
  const record = json && new Evidence(text.slice(...json), null);
  if (!json || !record || occurrenceIn(record, wording) === "none") return quoteProse(text, match, widening.extent);
  const { content } = quoteFrom(record, wording, widening);
  const pruned = text.slice(0, json[0]) + content + text.slice(json[1]);
  return quoteProse(pruned, [json[0], json[0] + content.length], "sentences");
}

/** The quote of the first match, of which there must be one. */
export function quoteFrom(evidence: Evidence, wording: Wording, widening: Widening): Quote {
  const needle = needleFor(wording.folded);
  if (evidence.isWhole(needle)) return { content: evidence.text, excerpt: evidence.text };
  const { haystack } = evidence;
  const { view, isJson } = haystack;
  const found = haystack.find(needle);
  if (found === null) {
    const members = wording.pairs?.find(evidence);
    if (!members) throw new Error("quoteFrom needs content that the evidence contains.");
    const excerpt = `{${members.map((member: Span): string => asJson(view.slice(...member))).join(", ")}}`;
    return { content: quoteJson(view, members, widening), excerpt };
  }
  const match = unfold(view, found);
  if (match[1] - match[0] === view.length) return { content: evidence.text, excerpt: evidence.text };
  const content = isJson ? quoteJson(view, [match], widening) : quoteInProse(view, match, wording, widening);
  return { content, excerpt: readable(view.slice(...match)) };
}

const JSON_STRING_OR_GAP = /"[^"\\]*(?:\\.[^"\\]*)*"?|(, )?…(, )?/gs;

/** A stored quote as it would be taken from its own content, for one that was stored wider than it is shown. */
export function requote({ content, excerpt }: Quote, widening: Widening): string {
  const closedUp = content.replace(JSON_STRING_OR_GAP, (part: string, before?: string, after?: string): string =>
    part.startsWith('"') ? part : (before && after) || "",
  );
  const evidence = new Evidence(jsonView(closedUp) === null ? content : closedUp, null);
  const wording = { folded: fold(excerpt) };
  return occurrenceIn(evidence, wording) === "none" ? content : quoteFrom(evidence, wording, widening).content;
}
