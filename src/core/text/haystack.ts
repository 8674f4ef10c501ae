import { fold, type Span } from "./fold.js";
import { DELIMITER, jsonView } from "./json-view.js";
import { type Needle, tighten } from "./needle.js";
import { isWordEdge } from "./words.js";

/** Turns rising offsets in a tightened text into offsets in the folded text that it was made from. */
function loosener(tight: string, folded: string): (offset: number) => number {
  let inTight = 0;
  let inFolded = 0;
  return (offset: number): number => {
    for (; ; inTight++, inFolded++) {
      if (folded[inFolded] === " " && tight[inTight] !== " ") inFolded++;
      if (inTight === offset) return inFolded;
    }
  };
}

/** A text made ready for searching. */
export class Haystack {
  readonly isJson: boolean;
  /** The text itself, or its view if it is JSON. */
  readonly view: string;
  readonly folded: string;
  #tight: string | undefined;

  constructor(text: string, view: string | null = jsonView(text)) {
    this.isJson = view !== null;
    this.view = view ?? text;
    this.folded = fold(this.view);
  }

  /** The first span of `folded` that holds the needle as whole words. */
  find(needle: Needle): Span | null {
    const { folded } = this;
    let span: Span = [0, 0];
    const isWhole = (start: number, end: number): boolean => {
      span = [start, end];
      return isWordEdge(folded, start) && isWordEdge(folded, end);
    };
    for (const pattern of needle.exact) {
      if (pattern.find(folded, (at: number): boolean => isWhole(at, at + pattern.text.length)) >= 0) return span;
    }
    for (const pattern of needle.tight) {
      this.#tight ??= tighten(folded.replaceAll(DELIMITER, "'"));
      const first = loosener(this.#tight, folded);
      const last = loosener(this.#tight, folded);
      const accept = (at: number): boolean => isWhole(first(at), last(at + pattern.text.length - 1) + 1);
      if (pattern.find(this.#tight, accept) >= 0) return span;
    }
    return null;
  }
}
