import { contains, type Evidence } from "../../core/text/quote.js";

const JOINED_BEFORE = /[\p{L}\p{N}][._@+-]?$/u;
const JOINED_AFTER = /^[._@+-]?[\p{L}\p{N}]/u;
const SPACED_SCRIPT = /^[\u0020-\u052f]*$/;
/** A path or URL that starts at a root. A relative one may be a name in another, as acme/web is in a repository's URL. */
const ROOTED = /^(?:(?:~|\.\.?|[a-z]:)?[/\\]|[a-z][a-z\d+.-]{0,30}:\/\/)/;
const OTHER_ROOT = /[~.]$/;
const DEEPER = /^[/\\]+\.*[^\s"'`.,;:!?)\]}>/\\]/;

/** Whether the text names another place here: /srv is no whole value of /srv/cache, nor of ~/srv. */
const isPartOfPath = (text: string, start: number, end: number): boolean =>
  (text[start] === "/" && OTHER_ROOT.test(text.charAt(start - 1))) || DEEPER.test(text.slice(end, end + 8));

/** Whether more groups of digits stand beside it: 250.00 is no whole value of 1,250.00. */
const isPartOfAmount = (text: string, start: number, end: number): boolean =>
  /\d,$/.test(text.slice(Math.max(0, start - 2), start)) || /^,\d/.test(text.slice(end, end + 2));

/** Whole words are not enough for an argument: bob@acme.co is whole words of bob@acme.co.uk, and 50 of 50.99. */
export function holdsValue(
  evidence: Evidence,
  folded: string,
  isPartOfMore = ROOTED.test(folded) ? isPartOfPath : undefined,
): boolean {
  if (folded === "" || !contains(evidence, folded)) return false;
  const text = evidence.haystack.folded;
  const joined = (side: string, pattern: RegExp): boolean => SPACED_SCRIPT.test(side) && pattern.test(side);
  let at = text.indexOf(folded);
  if (at < 0) return true;
  for (; at >= 0; at = text.indexOf(folded, at + 1)) {
    if (isPartOfMore?.(text, at, at + folded.length)) continue;
    const [before, after] = [
      text.slice(Math.max(0, at - 2), at),
      text.slice(at + folded.length, at + folded.length + 2),
    ];
    if (!joined(before, JOINED_BEFORE) && !joined(after, JOINED_AFTER)) return true;
  }
  return false;
}

const AMOUNT = /^(-?\d{1,15})(?:\.(\d{1,2}))?$/;
const THOUSANDS = /\B(?=(?:\d{3})+$)/g;

/** How a price is written. A bare 1,250 is not among them, since in many countries that is 1.25. */
function spellingsOf(number: string): string[] {
  const [, whole, fraction = ""] = AMOUNT.exec(number) ?? [];
  if (whole === undefined) return [];
  const cents = fraction.padEnd(2, "0");
  const grouped = whole.replace(THOUSANDS, ",");
  if (grouped === whole) return [`${whole}.${cents}`];
  const round = fraction === "" ? [`$${grouped}`, `£${grouped}`] : [];
  return [`${whole}.${cents}`, `${grouped}.${cents}`, ...round];
}

/** Whether the text has this number as a price: a JSON number cannot keep the zeros of 19.90. */
export function holdsAmount(evidence: Evidence, number: string): boolean {
  return spellingsOf(number).some((spelling) => holdsValue(evidence, spelling, isPartOfAmount));
}
