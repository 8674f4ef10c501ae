import { type SoughtWord, soughtWords, type WeighedWord, weighed } from "../../core/bm25.js";
import { roughOrder } from "../../core/rough-order.js";
import type { Reader } from "../../store/database.js";
import { findPostings } from "../../store/queries/search.js";
import type { Query } from "../../store/sql.js";

/** What the index has for a query. */
export interface WordSearch {
  words: WeighedWord[];
  /** How many memories were searched. */
  total: number;
  /** The memories that have any of the words, roughly best first. */
  order(): Generator<number>;
  has(id: number): boolean;
  /** The same search as if there were only the `total` memories that `keep` accepts. */
  among(keep: (id: number) => boolean, total: number): WordSearch;
}

function wordSearch(sought: readonly SoughtWord[], lists: number[][], total: number): WordSearch {
  const words = sought.map((word, i) => weighed(word, lists[i]?.length ?? 0, total));
  const weights = words.map(({ weight }) => weight);
  return {
    words,
    total,
    order: () => roughOrder(lists, weights),
    has: (id) => lists.some((ids) => ids.includes(id)),
    among: (keep, size) =>
      wordSearch(
        sought,
        lists.map((ids) => ids.filter(keep)),
        size,
      ),
  };
}

/** `partitions` is a condition on the scope and owner of `m`. */
export async function lookUpWords(reader: Reader, partitions: Query, query: string): Promise<WordSearch> {
  const sought = soughtWords(query);
  const codes = sought.map((word) => word.codes);
  const { lists, total } = codes.length > 0 ? await findPostings(reader, partitions, codes) : { lists: [], total: 0 };
  return wordSearch(sought, lists, total);
}
