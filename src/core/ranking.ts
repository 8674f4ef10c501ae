/** Terms are stored and indexed only as short hashes: the same plain ASCII token on every database. */
export function termCode(term: string, length = 7): string {
  let [a, b] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < term.length; i++) {
    const unit = term.charCodeAt(i);
    a = Math.imul(a ^ unit, 0x01000193);
    b = Math.imul(b ^ unit, 0x85ebca6b) ^ (b >>> 15);
  }
  const mixed = Math.imul(a ^ (a >>> 16), 0x7feb352d) >>> 0;
  return ((mixed * 2 ** 16 + ((b ^ (b >>> 16)) & 0xffff)) % 36 ** length).toString(36).padStart(length, "0");
}

const CODE_WIDTH = 8;
const KNOWN_CODES = 50_000;
const codes = new Map<string, string>();

/** The terms of one text as they are stored: codes of fixed width, each followed by a space. */
export function encodeTerms(terms: readonly string[]): string {
  let encoded = "";
  for (const term of terms) {
    let code = codes.get(term);
    if (code === undefined) {
      if (codes.size >= KNOWN_CODES) codes.clear();
      code = `${termCode(term)} `;
      // A longer term may be a slice that would keep its whole text alive.
      if (term.length < 13) codes.set(term, code);
    }
    encoded += code;
  }
  return encoded;
}

/** Each scope and owner has its own tokens, so a search never walks through another's records. */
export const shelfCode = (scope: string, owner: string): string => termCode(`${scope}\n${owner}`, 5);

export const indexTokens = (encoded: string, shelf: string): string[] =>
  encoded === "" ? [] : [...new Set(encoded.trimEnd().split(" "))].map((code) => code + shelf);

export const rarity = (matches: number, total: number): number =>
  Math.log(1 + (Math.max(total, matches) - matches + 0.5) / (matches + 0.5));

/** Record ids in order of the summed rarity of the terms that they hold, the newest first among equals. */
export function* roughOrder(postings: readonly (readonly number[])[], weights: readonly number[]): Generator<number> {
  const scores = new Map<number, number>();
  postings.forEach((ids, term) => {
    for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + (weights[term] as number));
  });
  const tiers = new Map<number, number[]>();
  for (const [id, score] of scores) tiers.get(score)?.push(id) ?? tiers.set(score, [id]);
  for (const score of [...tiers.keys()].sort((a, b) => b - a)) {
    yield* Float64Array.from(tiers.get(score) as number[])
      .sort()
      .reverse();
  }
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
