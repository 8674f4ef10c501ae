import { addToGroup } from "./groups.js";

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

/** Each scope and owner has its own tokens, so a search never walks through another's records. */
export const partitionCode = (scope: string, owner: string): string => encodeTerms([`${scope}\n${owner}`]).slice(0, 5);

/** What the index holds of one text: its term codes, each with its partition's code appended, apart by spaces. */
export const indexTokens = (encoded: string, partition: string): string =>
  // V8 would keep the result of `replaceAll` as a tree of pieces, many times its size.
  encoded.split(" ").join(`${partition} `);

export const rarity = (matches: number, total: number): number =>
  Math.log(1 + (Math.max(total, matches) - matches + 0.5) / (matches + 0.5));

/** Record ids in order of the summed rarity of the terms that they hold, the newest first among equals. */
export function* roughOrder(postings: readonly (readonly number[])[], weights: readonly number[]): Generator<number> {
  // Each posting is packed with its term into one number, so that a native sort brings a record's terms together.
  const packed = new Float64Array(postings.reduce((sum, ids) => sum + ids.length, 0));
  let filled = 0;
  postings.forEach((ids, term) => {
    for (const id of ids) packed[filled++] = id * postings.length + term;
  });
  packed.sort();
  const tiers = new Map<number, number[]>();
  for (let at = packed.length - 1; at >= 0; ) {
    const id = Math.floor((packed[at] as number) / postings.length);
    const base = id * postings.length;
    let score = 0;
    for (; at >= 0 && (packed[at] as number) >= base; at--) score += weights[(packed[at] as number) - base] as number;
    addToGroup(tiers, score, id);
  }
  for (const score of [...tiers.keys()].sort((a, b) => b - a)) yield* tiers.get(score) as number[];
}

export interface Candidate {
  id: number;
  conv: number;
  /** Its position among the memories of its conversation. */
  seq: number;
  terms: string;
}

const SATURATION = 1.2;
const LENGTH_BIAS = 0.75;
const NEIGHBOUR_SHARE = 0.3;

function occurrences(text: string, code: string): number {
  let count = 0;
  for (let at = text.indexOf(code); at >= 0; at = text.indexOf(code, at + CODE_WIDTH)) count++;
  return count;
}

/** BM25, plus a share of the scores of each record's neighbours, since an answer tends to follow its question. */
export function rank<T extends Candidate>(
  candidates: readonly T[],
  wanted: readonly string[],
  weights: readonly number[],
): T[] {
  const average = candidates.reduce((sum, each) => sum + each.terms.length, 0) / candidates.length;
  const own = new Map<string, number>();
  for (const { conv, seq, terms } of candidates) {
    const damping = SATURATION * (1 - LENGTH_BIAS + (LENGTH_BIAS * terms.length) / average);
    const score = wanted.reduce((sum, code, term) => {
      const count = occurrences(terms, code);
      return sum + ((weights[term] as number) * count) / (count + damping);
    }, 0);
    own.set(`${conv}:${seq}`, score);
  }
  const scoreAt = ({ conv, seq }: T, offset: number): number => own.get(`${conv}:${seq + offset}`) ?? 0;
  return candidates
    .map((each) => ({ each, score: scoreAt(each, 0) + NEIGHBOUR_SHARE * (scoreAt(each, -1) + scoreAt(each, 1)) }))
    .sort((a, b) => b.score - a.score || b.each.id - a.each.id)
    .map(({ each }) => each);
}
