import { LIMITS } from "./limits.js";
import { encodeTerms } from "./ranking.js";
import { isEveryday } from "./text/english.js";
import { queryWords } from "./text/terms.js";

const SATURATION = 1.2;
const LENGTH_BIAS = 0.75;

export interface SoughtWord {
  written: string;
  /** Its terms as they are stored. A memory that has any of them has the word. */
  codes: string[];
  everyday: boolean;
}

export interface WeighedWord extends SoughtWord {
  /** How many of the memories that were searched have it. */
  holders: number;
  weight: number;
}

export function soughtWords(query: string): SoughtWord[] {
  return (
    queryWords(query)
      // Of a very long query, the longer words are the likelier to be rare.
      .sort((a, b) => b.written.length - a.written.length)
      .slice(0, LIMITS.queryWords)
      .map(({ written, terms }) => ({
        written,
        codes: terms.map((term) => encodeTerms([term])),
        everyday: isEveryday(terms[0] as string),
      }))
  );
}

export function weighed(word: SoughtWord, holders: number, total: number): WeighedWord {
  return { ...word, holders, weight: Math.log(1 + (Math.max(total, holders) - holders + 0.5) / (holders + 0.5)) };
}

export const holdsWord = (terms: string, { codes }: SoughtWord): boolean => codes.some((code) => terms.includes(code));

function occurrences(terms: string, { codes }: SoughtWord): number {
  let count = 0;
  for (const code of codes) for (let at = terms.indexOf(code); at >= 0; at = terms.indexOf(code, at + 1)) count++;
  return count;
}

/** The BM25 score of each of these stored term lists. */
export function bm25(texts: readonly string[], words: readonly WeighedWord[]): number[] {
  const average = texts.reduce((sum, terms) => sum + terms.length, 0) / texts.length || 1;
  return texts.map((terms) => {
    const damping = SATURATION * (1 - LENGTH_BIAS + (LENGTH_BIAS * terms.length) / average);
    return words.reduce((sum, word) => {
      const count = occurrences(terms, word);
      return sum + (word.weight * count) / (count + damping);
    }, 0);
  });
}

/** Best first, and the newest first among equals. */
export function rankByWords<T extends { id: number; terms: string }>(
  candidates: readonly T[],
  words: readonly WeighedWord[],
): T[] {
  const scores = bm25(
    candidates.map(({ terms }) => terms),
    words,
  );
  return candidates
    .map((each, i) => ({ each, score: scores[i] as number }))
    .sort((a, b) => b.score - a.score || b.each.id - a.each.id)
    .map(({ each }) => each);
}
