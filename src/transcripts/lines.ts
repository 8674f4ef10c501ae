import { CustodyError } from "../core/errors.js";
import { invalid } from "./values.js";

/** The most bytes in one line, and in one JSON document that spans lines. JSON Lines may be of any length. */
export const MAX_DOCUMENT_BYTES = 128 * 1024 * 1024;

/** A line's text, or why it has none. */
export type Line = { number: number; bytes: number; text: string | CustodyError };

const utf8 = new TextDecoder("utf-8", { fatal: true });
export const tooLarge = (what: string, fix: string): CustodyError =>
  new CustodyError("limit-exceeded", `${what} is over ${MAX_DOCUMENT_BYTES / 2 ** 20} MiB. ${fix}`);

export function decodeText(pieces: Uint8Array[]): string | CustodyError {
  try {
    return utf8.decode(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
  } catch {
    return invalid("The text is not UTF-8. Save it as UTF-8.");
  }
}

const decode = (pieces: Uint8Array[], bytes: number): string | CustodyError =>
  bytes > MAX_DOCUMENT_BYTES
    ? tooLarge("The line", "Write one conversation a line, or split the file.")
    : decodeText(pieces);

export async function* linesByChunk(input: AsyncIterable<Uint8Array>, firstLine = 1): AsyncGenerator<Iterable<Line>> {
  let pieces: Uint8Array[] = [];
  let bytes = 0;
  let number = firstLine;
  function* split(chunk: Uint8Array): Generator<Line> {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(10, start);
      const end = newline < 0 ? chunk.length : newline;
      bytes += end - start;
      if (bytes > MAX_DOCUMENT_BYTES) pieces = [];
      else pieces.push(chunk.subarray(start, end));
      if (newline < 0) return;
      yield { number: number++, bytes, text: decode(pieces, bytes) };
      [pieces, bytes, start] = [[], 0, end + 1];
    }
  }
  for await (const chunk of input) yield split(chunk);
  yield split(Uint8Array.of(10));
}
