import { bearsOn, sees } from "../../core/caller.js";
import { parseWindow, type TimeInput } from "../../core/time.js";
import { type Entry, type EntryType, fromRuns } from "../../ledger/entries.js";
import { plansIn } from "../../ledger/records.js";
import { type Reader, readHead } from "../../store/database.js";
import { nodesInScopes } from "../../store/queries/entry-search.js";
import { lastEntryAt } from "../../store/queries/history.js";
import type { Store } from "../../store/store.js";

// Which entries a period and some scopes select. The list and the report both ask here, so they agree.

export interface Period {
  since: number | null;
  until: number | null;
  /** The entries in `[start, end)` were written in it. */
  start: number;
  end: number;
  /** The time of the ledger's newest entry. */
  latest: number;
}

/** A period is one run of entries, so an entry that a wrong clock dated falls where it was written. */
export async function findPeriod(store: Store, given: { since?: TimeInput; until?: TimeInput }): Promise<Period> {
  const { reader } = store;
  const { since, until } = parseWindow(given, store.clock());
  const { size, clock } = await readHead(reader);
  const firstFrom = async (time: number): Promise<number> => (await lastEntryAt(reader, size, time - 1)) + 1;
  const start = since === null ? 0 : await firstFrom(since);
  return { since, until, start, end: until === null ? size : await firstFrom(until), latest: clock };
}

/** What these change holds in every scope below their own. */
const INHERITED: readonly EntryType[] = [
  "created",
  "policy",
  "rule-withdrawn",
  "trust-granted",
  "trust-withdrawn",
  "incident-opened",
  "incident-amended",
  "incident-lifted",
];

/** These name their records, which may lie in any scope below their own. */
const namesRecords = ({ type }: Entry): boolean => type === "review" || type === "erasure";

/** The records that a review decided, or an erasure destroyed, in these scopes. */
export async function recordsIn(reader: Reader, entry: Entry, scopes?: readonly string[]): Promise<number[]> {
  if (!namesRecords(entry)) return [];
  const { held, erased } = entry.change ?? {};
  const ids = [...fromRuns(held), ...fromRuns(erased), ...plansIn(entry).map(({ id }) => id)];
  return scopes ? nodesInScopes(reader, ids, scopes) : ids;
}

export async function concerns(reader: Reader, entry: Entry, scopes: readonly string[]): Promise<boolean> {
  const { scope, type, nodes = [], decision } = entry;
  if (sees({ scopes }, scope))
    return decision !== undefined || new Set(nodes.map((node) => node.conversation)).size <= 1;
  if (!bearsOn(scopes, scope)) return false;
  return INHERITED.includes(type) || (await recordsIn(reader, entry, scopes)).length > 0;
}
