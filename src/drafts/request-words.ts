import { stemmer } from "stemmer";
import { toUrl } from "../core/urls.js";
import { withoutExpiry } from "./request-expiry.js";

const URLS = /https?:\/\/[^\s"'<>?#]*[^\s"'<>?#.,;:!)]/gi;
const FILLER = new Set(
  "a access add allow an can could enable for from give grant i in is like let may need needs new of on our please team the this to tool trust us use want wants we would you".split(
    " ",
  ),
);
const MOST_ALTERNATIVES = 3;

export const wordsOf = (text: string): string[] =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

export const urlIn = (request: string): string | undefined => request.match(URLS)?.find((url) => toUrl(url));

/** The words just before "tool", or else the first that say anything, as a tool's name. */
function guessName(text: string): string | undefined {
  const words = wordsOf(text);
  const before = words.slice(0, Math.max(0, words.indexOf("tool")));
  const named = before.slice(before.findLastIndex((word) => FILLER.has(word)) + 1);
  return (named.length > 0 ? named : words.filter((word) => !FILLER.has(word))).slice(0, 3).join("_") || undefined;
}

/** The tool that a request means, then others that it might. A partial match is never the first. */
export function toolsMeant(request: string, known: readonly string[]): string[] {
  const text = withoutExpiry(request.replace(URLS, " "));
  const stems = new Set(wordsOf(text).map((word) => stemmer(word)));
  const ranked = known
    .map((tool) => {
      const words = wordsOf(tool);
      const shared = words.filter((word) => stems.has(stemmer(word))).length;
      return { tool, shared, whole: shared === words.length };
    })
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => Number(b.whole) - Number(a.whole) || b.shared - a.shared);
  const spelled = text.split(/[^\w.-]+/).map((token) => token.replace(/\.+$/, ""));
  const first =
    spelled.find((token) => /[a-z\d]_+[a-z\d]/i.test(token)) ??
    ranked.find(({ whole }) => whole)?.tool ??
    guessName(text);
  if (first === undefined) return [];
  const exact = known.find((tool) => tool.toLowerCase() === first.toLowerCase()) ?? first;
  return [...new Set([exact, ...ranked.map(({ tool }) => tool)])].slice(0, 1 + MOST_ALTERNATIVES);
}
