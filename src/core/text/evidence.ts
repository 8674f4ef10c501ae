import { unescape as decodePercents } from "node:querystring";
import { fold, isAscii } from "./fold.js";
import { GramFilter } from "./grams.js";
import { Haystack } from "./haystack.js";
import { asJson, unflatten } from "./json-view.js";
import { type Needle, needleFor } from "./needle.js";
import { Pattern } from "./words.js";

/** With fewer words, content too easily equals the parts of a date or an id. */
const MIN_REPUNCTUATED_WORDS = 3;

/** The bytes of the objects that hold one text and its filter. */
const OVERHEAD = 400;

function wordsOnly(folded: string): string {
  return ` ${folded} `.replace(/[^\p{L}\p{N}\p{M}]/gu, " ").replace(/ {2} */g, " ");
}

/** The masked text of one user or tool event, and the JSON text of its call's arguments. Work is done on first use. */
export class Evidence {
  readonly text: string;
  readonly argsText: string | null;
  #filter: GramFilter | undefined;
  #haystack: Haystack | undefined;
  #folded: string | undefined;
  #args: Haystack | undefined;
  #argWords: string | undefined;
  #whole: Evidence | undefined;

  constructor(text: string, args: string | null) {
    this.text = text;
    this.argsText = args;
  }

  /** Some of the values of this JSON result, given as a flat view. It has the same arguments. */
  part(flat: string): Evidence {
    const part = new Evidence(asJson(flat), this.argsText);
    part.#haystack = new Haystack(part.text, unflatten(flat));
    part.#whole = this;
    return part;
  }

  get length(): number {
    return this.text.length + (this.argsText?.length ?? 0);
  }

  /** Roughly the bytes that it takes once it has been searched. */
  get weight(): number {
    return OVERHEAD + 4 * this.length * (isAscii(this.text) ? 1 : 2);
  }

  get haystack(): Haystack {
    this.#haystack ??= new Haystack(this.text);
    return this.#haystack;
  }

  get filter(): GramFilter {
    this.#filter ??= new GramFilter([this.haystack.folded]);
    return this.#filter;
  }

  mayHold(needle: Needle): boolean {
    return needle.probes.length === 0 || this.filter.mayHold(needle);
  }

  isWhole(needle: Needle): boolean {
    if (!this.haystack.isJson) return needle.folded !== "" && needle.folded === this.haystack.folded;
    if (!/^[[{']/.test(needle.folded)) return false;
    this.#folded ??= fold(this.text);
    return needle.folded === this.#folded;
  }

  /** Whether the model put these words in the arguments, be it with other punctuation or in a URL. */
  isEcho(needle: Needle): boolean {
    if (this.#whole) return this.#whole.isEcho(needle);
    if (this.argsText === null) return false;
    this.#args ??= new Haystack(this.argsText);
    const args = this.#args;
    if (args.find(needle) !== null) return true;
    return needle.exact.some(({ text }: Pattern): boolean => {
      if (text.split(" ", MIN_REPUNCTUATED_WORDS).length < MIN_REPUNCTUATED_WORDS) return false;
      this.#argWords ??= wordsOnly(fold(decodePercents(args.view)));
      return new Pattern(wordsOnly(text)).find(this.#argWords, (): boolean => true) >= 0;
    });
  }
}

/** Whether the words occur in the event, whoever put them there. */
export const occursIn = (evidence: Evidence, needle: Needle): boolean =>
  evidence.mayHold(needle) && (evidence.isWhole(needle) || evidence.haystack.find(needle) !== null);

/** Whether `folded`, the result of `fold`, occurs as whole words in the event and not in its call's arguments. */
export function contains(evidence: Evidence, folded: string): boolean {
  const needle = needleFor(folded);
  return occursIn(evidence, needle) && !evidence.isEcho(needle);
}
