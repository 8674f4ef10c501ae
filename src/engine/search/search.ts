import { rankByWords } from "../../core/bm25.js";
import type { Status } from "../../core/vocabulary.js";
import type { Reader } from "../../store/database.js";
import { statusAmong } from "../../store/queries/memories.js";
import { type Match, readCandidates } from "../../store/queries/search.js";
import { allOf, equals, type Query } from "../../store/sql.js";
import { Candidates } from "./candidates.js";
import { lookUpWords } from "./words.js";

export interface Search {
  query: string;
  /** A condition on the scope and owner of `m`. */
  partitions: Query;
  /** Any other condition on `m`. */
  condition: Query;
  status?: Status;
  limit: number;
}

/** For a person who looks through the records: whatever has any of the words, best first. */
export async function searchMemories(
  reader: Reader,
  { query, partitions, condition, status, limit }: Search,
): Promise<Match[]> {
  const { words, order } = await lookUpWords(reader, partitions, query);
  const candidates = new Candidates(limit, ({ id }) => id);
  await candidates.addBest([order()], (ids) =>
    readCandidates(reader, ids, allOf(partitions, condition, equals(statusAmong(ids), status))),
  );
  return rankByWords(candidates.matches, words).slice(0, limit);
}
