import type { IdSet } from "../../core/id-set.js";
import type { Similarities } from "../../core/vectors.js";
import type { WordSearch } from "./words.js";

// Provisional notes are ranked apart from other memories. In one ranking, anyone who can plant notes could make a word
// common, or raise the floor on relevance, until a trusted memory dropped out.

/** What the indexes have for a query. */
export interface Lookup {
  index: WordSearch;
  meaning: Similarities | undefined;
}

export function withoutNotes({ index, meaning }: Lookup, notes: IdSet): Lookup {
  if (notes.size === 0) return { index, meaning };
  const found = new Map([...(meaning?.found ?? [])].filter(([id]) => !notes.has(id)));
  return {
    index: index.among((id) => !notes.has(id), Math.max(0, index.total - notes.size)),
    meaning: meaning && { ...meaning, found },
  };
}

export function onlyNotes({ index, meaning }: Lookup, notes: IdSet): Lookup {
  const floor = meaning?.floorForAll ?? 0;
  const found = new Map([...(meaning?.found ?? [])].filter(([id, near]) => notes.has(id) && near.similarity > floor));
  return { index: index.among((id) => notes.has(id), notes.size), meaning: meaning && { ...meaning, found, floor } };
}
