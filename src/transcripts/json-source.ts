import type { CustodyError } from "../core/errors.js";
import { parseJsonc } from "./jsonc.js";
import { type Line, linesByChunk, MAX_DOCUMENT_BYTES, tooLarge } from "./lines.js";
import { type Located, type Problem, problemOf } from "./places.js";
import { checkNesting, printable } from "./values.js";

export type Found = (Located & { bytes: number }) | { problem: Problem; isOtherSyntax?: true };

/** A longer text was not written by hand, and the lenient parser is slow. */
export const LONGEST_HANDWRITTEN = 1_000_000;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const lenient = text.length <= LONGEST_HANDWRITTEN ? parseJsonc(text) : undefined;
    if (lenient && "value" in lenient) return lenient.value;
    throw error;
  }
}

export function parse(
  text: string | CustodyError,
  place: string,
  placeAt: (offset: number) => string = () => place,
): Found {
  try {
    if (typeof text !== "string") throw text;
    const value: unknown = parseJson(text);
    checkNesting(value);
    return { value, place, bytes: Buffer.byteLength(text) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) return problemOf(error, place);
    const offset = /at position (\d+)/.exec(error.message)?.[1];
    // The parser quotes the text around the fault, which may be a secret.
    const cause =
      printable(error.message.replace(/, (?:\.\.\.)?".*$|^".*$| in JSON at position.*/s, "")) || "bad value";
    const message = `This is not valid JSON (${cause}). Fix the syntax, or export the file again if it was cut short.`;
    const problem = { place: offset === undefined ? place : placeAt(Number(offset)), message };
    return /^\s*[[{/]/.test(String(text)) ? { problem } : { problem, isOtherSyntax: true };
  }
}

const looksWhole = ({ text }: Line): boolean =>
  typeof text === "string" && /^\s*[[{]/.test(text) && /[\]}]/.test(text.trimEnd().slice(-1));

/** Tells JSON Lines from documents that span lines, without reading ahead further than it must. */
class Assembler {
  readonly #name: string;
  #held: Line[] = [];
  #heldBytes = 0;
  #isJsonLines = false;
  #previousWasWhole = false;
  #triedToClose = false;
  #last: { line: Line; found: Found } | undefined;
  stopped = false;

  constructor(name: string) {
    this.#name = name;
  }

  *add(line: Line): Generator<Found> {
    if (typeof line.text === "string" && (!/\S/.test(line.text) || /^\s*\/\//.test(line.text))) return;
    if (this.#isJsonLines) return yield this.#parseLine(line);
    const whole = looksWhole(line) && "value" in this.#parseAlone(line);
    this.#held.push(line);
    this.#heldBytes += line.bytes + 1;
    // No document holds two whole values with no comma between them.
    if (whole && (this.#held.length === 1 || this.#previousWasWhole)) return yield* this.#releaseAsLines();
    this.#previousWasWhole = whole;
    if (this.#held.length > 1 && this.#heldBytes > MAX_DOCUMENT_BYTES) {
      this.stopped = true;
      yield problemOf(tooLarge("The JSON document", "Write it as JSON Lines, one conversation a line."), this.#name);
    } else if (!this.#triedToClose && typeof line.text === "string" && /^[\]}]\s*$/.test(line.text)) {
      // Indented documents may follow one another, as jq prints them.
      const document = this.#parseHeld();
      this.#triedToClose = "problem" in document;
      if (this.#triedToClose) return;
      [this.#held, this.#heldBytes] = [[], 0];
      yield document;
    }
  }

  *end(): Generator<Found> {
    if (this.#held.length === 0) return;
    const document = this.#parseHeld();
    const endsInRecord = this.#previousWasWhole && String(this.#held.at(-1)?.text).startsWith("{");
    if ("problem" in document && endsInRecord && this.#held.length === 2) yield* this.#releaseAsLines();
    else yield document;
  }

  /** Remembers its last answer, so that a large one-line file is parsed once. */
  #parseAlone(line: Line): Found {
    this.#last = { line, found: this.#parseLine(line) };
    return this.#last.found;
  }

  #parseLine(line: Line): Found {
    return this.#last?.line === line ? this.#last.found : parse(line.text, `${this.#name}:${line.number}`);
  }

  *#releaseAsLines(): Generator<Found> {
    this.#isJsonLines = true;
    for (const line of this.#held.splice(0)) yield this.#parseLine(line);
    this.#last = undefined;
  }

  #parseHeld(): Found {
    const unreadable = this.#held.find(({ text }) => typeof text !== "string");
    if (unreadable) return this.#parseLine(unreadable);
    const first = this.#held[0]?.number;
    const placeAt = (offset: number): string => {
      let end = 0;
      const line = this.#held.find(({ text }) => {
        end += String(text).length + 1;
        return end > offset;
      });
      return `${this.#name}:${line?.number}`;
    };
    return parse(
      this.#held.map(({ text }) => text).join("\n"),
      first === 1 ? this.#name : `${this.#name}:${first}`,
      placeAt,
    );
  }
}

/** Each top-level JSON value of a file, or the problem that stands in its place. */
export async function* readJsonValues(
  input: AsyncIterable<Uint8Array>,
  name: string,
  firstLine = 1,
): AsyncGenerator<Found> {
  const assembler = new Assembler(name);
  for await (const lines of linesByChunk(input, firstLine)) {
    for (const line of lines) {
      for (const found of assembler.add(line)) yield found;
      if (assembler.stopped) return;
    }
  }
  yield* assembler.end();
}

/** Where the file's bytes cannot be read any further, a problem stands for the rest. */
export async function* untilUnreadable(values: AsyncIterable<Found>, name: string): AsyncGenerator<Found> {
  try {
    yield* values;
  } catch (error) {
    yield problemOf(error, name);
  }
}
