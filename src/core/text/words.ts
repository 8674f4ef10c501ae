/** The inside of a character class: scripts that are written without spaces between words. */
export const SPACELESS = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー\u3099\u309a`;

const WORD = String.raw`(?:(?![${SPACELESS}])[\p{L}\p{N}\p{M}_])`;
const INSIDE_WORD = new RegExp(
  [
    String.raw`(?=\p{M})`,
    `(?<=${WORD})(?='?${WORD})`,
    `(?<=${WORD}')(?=${WORD})`,
    String.raw`(?<=\p{Nd})(?=[.,]\p{Nd})`,
    String.raw`(?<=\p{Nd}[.,])(?=\p{Nd})`,
  ].join("|"),
  "uy",
);

/** Whether a folded text can be cut at `at` without splitting a word, a contraction or a number. */
export function isWordEdge(folded: string, at: number): boolean {
  INSIDE_WORD.lastIndex = at;
  return at === 0 || !INSIDE_WORD.test(folded);
}

const HEAD_LENGTH = 24;

/** A text to look for. Knuth-Morris-Pratt, because `indexOf` takes quadratic time on long, repetitive texts. */
export class Pattern {
  readonly text: string;
  readonly #head: string;
  #borders: Int32Array | undefined;

  constructor(text: string) {
    this.text = text;
    this.#head = text.slice(0, HEAD_LENGTH);
  }

  /** The first place in `haystack` where the pattern starts and that `accept` takes, or -1. */
  find(haystack: string, accept: (start: number) => boolean): number {
    const { text } = this;
    if (text.length > haystack.length || text === "") return -1;
    let matched = 0;
    for (let at = 0; at < haystack.length; at++) {
      if (matched === 0) at = haystack.indexOf(this.#head, at);
      if (at < 0) break;
      this.#borders ??= bordersOf(text);
      matched = advance(text, this.#borders, matched, haystack.charCodeAt(at));
      if (matched < text.length) continue;
      if (accept(at + 1 - matched)) return at + 1 - matched;
      matched = this.#borders[matched - 1] as number;
    }
    return -1;
  }
}

function advance(text: string, borders: Int32Array, matched: number, code: number): number {
  let length = matched;
  while (length > 0 && text.charCodeAt(length) !== code) length = borders[length - 1] as number;
  return text.charCodeAt(length) === code ? length + 1 : 0;
}

function bordersOf(text: string): Int32Array {
  const borders = new Int32Array(text.length);
  for (let at = 1; at < text.length; at++) {
    borders[at] = advance(text, borders, borders[at - 1] as number, text.charCodeAt(at));
  }
  return borders;
}
