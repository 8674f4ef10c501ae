/** A stretch of a text: `start` is inside it, `end` is not. */
export type Span = readonly [start: number, end: number];

const NON_ASCII = /[\u0080-\uffff]/;
const QUOTES = /["`´«»ʼ‘-‟′″‹›「-』〝-〟]/g;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const LOOSE_SPACE = /\s\s+|[^\S ]/g;
const MANY_MARKS = /[\p{M}\uff9e\uff9f]{30}/gu;

export function isAscii(text: string): boolean {
  return !NON_ASCII.test(text);
}

/** Sorting a run of marks takes quadratic time, so a grapheme joiner breaks up long runs meanwhile, as in UAX #15. */
export function normalizeVisible(text: string, form: "NFC" | "NFKD"): string {
  return text.replace(INVISIBLE, "").replace(MANY_MARKS, "$&\u034f").normalize(form).replaceAll("\u034f", "");
}

// Decomposed, so that the length of the result is the sum over code points: `unfold` relies on that.
function foldCharacters(text: string): string {
  if (isAscii(text)) return text.toLowerCase().replace(QUOTES, "'");
  // Quotation marks go twice, because decomposing both breaks some up and brings others forth.
  return normalizeVisible(text.replace(QUOTES, "'"), "NFKD")
    .toLowerCase()
    .replace(QUOTES, "'")
    .replaceAll("ς", "σ")
    .replaceAll("ß", "ss");
}

/** The form in which texts are compared: no case, runs of whitespace, Unicode form or style of quotation marks. */
export function fold(text: string): string {
  return foldCharacters(text).replace(LOOSE_SPACE, " ").trim();
}

/** The span of `text` that became the given span of `fold(text)`. */
export function unfold(text: string, [from, to]: Span): Span {
  const pieces = new Map<number, string>();
  let start = 0;
  let length = 0;
  let afterSpace = true;
  let at = 0;
  while (at < text.length && length < to) {
    if (length <= from) start = at;
    const code = text.codePointAt(at) as number;
    at += code > 0xffff ? 2 : 1;
    if (code > 0x20 && code < 0x7f) {
      length++;
      afterSpace = false;
      continue;
    }
    let piece = pieces.get(code);
    if (piece === undefined) {
      piece = foldCharacters(String.fromCodePoint(code)).replace(LOOSE_SPACE, " ");
      pieces.set(code, piece);
    }
    if (piece === "") continue;
    length += piece.length - (afterSpace && piece[0] === " " ? 1 : 0);
    afterSpace = piece[piece.length - 1] === " ";
  }
  return [start, at];
}

/** PostgreSQL text holds neither NUL nor a lone surrogate, so each becomes U+FFFD. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\ufffd");
}
