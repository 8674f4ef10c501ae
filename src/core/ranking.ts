import { searchTerms } from "./text/terms.js";

const DIGITS = Buffer.from("0123456789abcdefghijklmnopqrstuv");
const CODE_WIDTH = 8;
const scratch = Buffer.alloc(1024 * CODE_WIDTH);

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return twice ^ (twice >>> 16);
}

/**
 * The terms of one text as they are stored: each a 35-bit hash in seven characters, then a space. So an index holds
 * no words, and its tokens are the same plain ASCII on every database.
 */
export function encodeTerms(terms: readonly string[]): string {
  const out = terms.length * CODE_WIDTH > scratch.length ? Buffer.alloc(terms.length * CODE_WIDTH) : scratch;
  let at = 0;
  for (const term of terms) {
    let a = 0x011c9dc5;
    let b = 0x1e3779b9;
    for (let i = 0; i < term.length; i++) {
      a = Math.imul(a ^ term.charCodeAt(i), 0x01000193);
      b = Math.imul(b ^ term.charCodeAt(i), 0x05ebca6b) ^ (b >>> 15);
    }
    a = mix(a);
    b = mix(b);
    for (let shift = 0; shift < 20; shift += 5) out[at++] = DIGITS[(a >>> shift) & 31] as number;
    for (let shift = 0; shift < 15; shift += 5) out[at++] = DIGITS[(b >>> shift) & 31] as number;
    out[at++] = 0x20;
  }
  return out.toString("latin1", 0, at);
}

/** What a memory with this content and key is found by. */
export const termsOf = (content: string, key: string | null | undefined): string =>
  encodeTerms(searchTerms(key ? `${content}\n${key}` : content));

export const termCount = (encoded: string): number => encoded.length / CODE_WIDTH;

/** Each scope and owner has its own tokens, so a search never walks through another's records. */
export const partitionCode = (scope: string, owner: string): string => encodeTerms([`${scope}\n${owner}`]).slice(0, 5);

/** What the index holds of one text: its term codes, each with its partition's code appended, apart by spaces. */
export const indexTokens = (encoded: string, partition: string): string =>
  // V8 would keep the result of `replaceAll` as a tree of pieces, many times its size.
  encoded.split(" ").join(`${partition} `);
