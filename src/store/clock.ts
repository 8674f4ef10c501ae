import type { Reader } from "./database.js";
import { Query } from "./sql.js";

/** Known by its identity, so that no value from a caller can pass for it. */
const PLACEHOLDER: readonly number[] = [];

/** The time by the store's clock when the query runs. The database's own clock would ignore the `clock` option. */
export const NOW = new Query("?", [PLACEHOLDER]);

export function atTime(query: Query, clock: () => number): Query {
  if (!query.parameters.includes(PLACEHOLDER)) return query;
  const now = clock();
  return new Query(
    query.text,
    query.parameters.map((value) => (value === PLACEHOLDER ? now : value)),
  );
}

/** A reader whose queries may hold `NOW`. */
export const withClock = (reader: Reader, clock: () => number): Reader => ({
  all: (query) => reader.all(atTime(query, clock)),
  tuples: (query) => reader.tuples(atTime(query, clock)),
  postings: (groups, match) => reader.postings(groups, match),
  file: reader.file,
});
