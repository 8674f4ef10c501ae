import { type Found, LONGEST_HANDWRITTEN, parse, readJsonValues } from "./json-source.js";
import { decodeText, MAX_DOCUMENT_BYTES, tooLarge } from "./lines.js";
import { peek, replayed } from "./packed.js";

/** A shorter list may have comments, which only the parser of whole documents reads. A character takes up to 3 bytes. */
const LONG_LIST_BYTES = 3 * LONGEST_HANDWRITTEN;
const OPENS_LIST = /^(?:\xef\xbb\xbf)?[ \t\r\n]*\[/;

const NEWLINE = 0x0a;
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const opens = (byte: number | undefined): boolean => byte === 0x5b || byte === 0x7b;
const closes = (byte: number | undefined): boolean => byte === 0x5d || byte === 0x7d;

interface Item {
  pieces: Uint8Array[];
  bytes: number;
}

/** Only finds where each item of a JSON list ends. `JSON.parse` then judges it, so a bad item costs no other. */
class ListSplitter {
  line = 1;
  /** How much of the list has been read. */
  bytes = 0;
  /** Once the list has closed: what followed it in the same chunk. */
  after: Uint8Array | undefined;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #item: Item = { pieces: [], bytes: 0 };

  /** The items that end in this chunk. */
  split(chunk: Uint8Array): Item[] {
    const items: Item[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length && !this.after; at++) {
      const byte = chunk[at];
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (byte === NEWLINE) this.line++;
      else if (opens(byte)) {
        if (this.#depth++ === 0) start = at + 1;
      } else if (this.#depth === 1 && (byte === COMMA || closes(byte))) {
        this.#hold(chunk.subarray(start, at));
        items.push(this.#item);
        this.#item = { pieces: [], bytes: 0 };
        start = at + 1;
        if (byte !== COMMA) this.after = chunk.subarray(start);
      } else if (closes(byte)) this.#depth--;
    }
    if (this.#depth > 0 && !this.after) this.#hold(chunk.subarray(start));
    return items;
  }

  #hold(piece: Uint8Array): void {
    this.bytes += piece.length;
    this.#item.bytes += piece.length;
    if (this.#item.bytes > MAX_DOCUMENT_BYTES) this.#item.pieces = [];
    else this.#item.pieces.push(piece);
  }
}

async function* readList(input: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<Found> {
  const chunks = input[Symbol.asyncIterator]();
  const list = new ListSplitter();
  const head: Uint8Array[] = [];
  let items: Item[] = [];
  let index = 0;
  try {
    while (!list.after) {
      const next = await chunks.next();
      if (next.done) break;
      items = items.concat(list.split(next.value));
      if (list.bytes <= LONG_LIST_BYTES) {
        head.push(next.value);
        continue;
      }
      head.length = 0;
      for (const { pieces, bytes } of items.splice(0)) {
        const text = bytes > MAX_DOCUMENT_BYTES ? tooLarge("The item", "Split it.") : decodeText(pieces);
        if (typeof text !== "string" || /\S/.test(text)) yield parse(text, `${name} $[${index++}]`);
      }
    }
    if (list.bytes <= LONG_LIST_BYTES) yield* readJsonValues(replayed(head, chunks), name);
    else if (list.after) yield* readJsonValues(replayed([list.after], chunks), name, list.line);
    else {
      const message = "The list never ends. Fix the syntax, or export the file again if it was cut short.";
      yield { problem: { place: `${name} $[${index}]`, message } };
    }
  } finally {
    await chunks.return?.();
  }
}

/** As `readJsonValues`, but a long list at the start of the file comes an item at a time, as if it were JSON Lines. */
export async function* readJsonItems(input: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<Found> {
  const { start, whole } = await peek(input);
  yield* OPENS_LIST.test(start) ? readList(whole, name) : readJsonValues(whole, name);
}
