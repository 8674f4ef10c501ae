import { fold, type Span } from "./fold.js";
import { Pattern, SPACELESS } from "./words.js";

const LETTER = String.raw`(?:(?![${SPACELESS}])[\p{L}\p{N}\p{M}_]|\\+u[0-9a-fA-F]{4})`;
const WORD = String.raw`[${SPACELESS}]\p{M}*|${LETTER}(?:['’]?${LETTER}|(?<=\p{Nd})[.,]\p{Nd}){0,255}`;
const ESCAPE_OR_WORD = new RegExp(String.raw`(?<!\\)\\+[nrt]|(${WORD})|\\+`, "gu");
const PLAIN_WORD = new RegExp(String.raw`(${WORD})|\\+`, "gu");

const decoded = (word: string): string =>
  word.replace(/\\+u([0-9a-fA-F]{4})/g, (_: string, hex: string): string =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );

/** A text as a run of folded words, so that a phrase is found whatever its punctuation, spacing or JSON escapes. */
export class Phrase {
  readonly spans: Span[] = [];
  readonly words: string[] = [];
  /** The words, each between spaces. */
  readonly joined: string;
  #distinct: Set<string> | undefined;
  readonly #indexAt = new Map<number, number>();

  /** With `backslashes: "literal"`, `\new` holds the word "new", and no line break. */
  constructor(text: string, backslashes: "escapes" | "literal" = "escapes") {
    let offset = 0;
    for (const { 1: written, index } of text.matchAll(backslashes === "escapes" ? ESCAPE_OR_WORD : PLAIN_WORD)) {
      if (written === undefined) continue;
      const word = fold(decoded(written)).replaceAll(" ", "");
      this.#indexAt.set(offset, this.words.length);
      this.words.push(word);
      this.spans.push([index, index + written.length]);
      offset += word.length + 1;
    }
    this.joined = ` ${this.words.join(" ")} `;
  }

  /** The spans of the text that hold the words of `other`, in order. */
  find(other: Phrase): Span[] {
    const found: Span[] = [];
    this.#distinct ??= new Set(this.words);
    const distinct = this.#distinct;
    if (other.words.length === 0 || !other.words.every((word) => distinct.has(word))) return found;
    new Pattern(other.joined).find(this.joined, (offset: number): boolean => {
      const first = this.#indexAt.get(offset) as number;
      found.push([(this.spans[first] as Span)[0], (this.spans[first + other.words.length - 1] as Span)[1]]);
      return false;
    });
    return found;
  }
}
