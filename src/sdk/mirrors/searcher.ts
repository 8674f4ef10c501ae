import { MIRROR_LIMITS, type Mirror, type MirrorHit, type Shelf } from "../../api/mirrors.js";
import { LIMITS } from "../../core/limits.js";
import { within } from "../../core/scope.js";
import { TIMED_OUT, withDeadline } from "../../platform/deadline.js";
import type { Report } from "./mirror-sync.js";

const SEARCH_TIMEOUT = 2000;
/** A mirror that hangs is left alone for this long, so that it does not slow every recall. */
const REST = 10_000;

export type Searcher = (query: string, shelves: Shelf[], limit: number) => Promise<(string | null)[]>;

const idOf = ({ id }: MirrorHit): string | null => (typeof id === "string" && /^mem_\d{1,15}$/.test(id) ? id : null);

/** Gives the ids that a mirror finds, best first, and none if it fails. Its text is never used. */
export function searcherOf(mirror: Mirror, scopes: readonly string[] | undefined, report: Report): Searcher {
  const { minScore = -Infinity, searchTimeout = SEARCH_TIMEOUT } = mirror;
  let restUntil = 0;
  let isFailing = false;

  const search: Searcher = async (query, shelves, wanted) => {
    // Some of its hits will turn out to be no longer live.
    const limit = 2 * Math.min(wanted, LIMITS.hitsPerRecall);
    const lists = await Promise.all(
      shelves
        .filter(({ scope }) => !scopes || scopes.some((outer) => within(outer, scope)))
        .slice(0, MIRROR_LIMITS.shelvesSearched)
        .map(({ shelf }) => mirror.search?.({ query: query.slice(0, MIRROR_LIMITS.queryLength), shelf, limit }) ?? []),
    );
    return lists
      .flatMap((hits) => hits.slice(0, limit).map((hit, place) => ({ hit, place })))
      .filter(({ hit }) => (hit.score ?? Infinity) >= minScore)
      .sort((a, b) => (b.hit.score ?? 0) - (a.hit.score ?? 0) || a.place - b.place)
      .slice(0, limit)
      .map(({ hit }) => idOf(hit));
  };

  return async (query, shelves, limit) => {
    if (performance.now() < restUntil) return [];
    try {
      const ids = await withDeadline(searchTimeout, search(query, shelves, limit));
      isFailing = false;
      if (ids !== TIMED_OUT) return ids;
      restUntil = performance.now() + REST;
      report(mirror, `did not answer a search in ${searchTimeout} ms, so recall goes on without it`);
    } catch (error) {
      if (!isFailing) report(mirror, "fails its searches, so recall goes on without it", error);
      isFailing = true;
    }
    return [];
  };
}
