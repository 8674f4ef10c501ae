import { addToGroup, groupBy } from "../../core/groups.js";
import type { Hold, Rule } from "../../core/vocabulary.js";
import { type Entry, fromRuns, type HidingStatement } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import type { Past } from "../../store/past-tables.js";
import { readAdmissions, readStatusChanges } from "../../store/queries/history.js";

/** A place in the ledger: an entry, and the newest node by then. */
export type Point = Pick<Past, "entry" | "nodes">;

/** How the memories that have been decided or held since stood in review. */
export async function reviewsAt(reader: Reader, { entry, nodes }: Point): Promise<Pick<Past, "holds" | "rules">> {
  const types = ["review", "redaction"] as const;
  const changed = new Set<number>();
  const ruleChanged = new Set<number>();
  for (const { change, type } of await readStatusChanges(reader, types, entry)) {
    for (const id of fromRuns(change?.held)) {
      if (id > nodes) break;
      changed.add(id);
      if (type === "redaction") ruleChanged.add(id);
    }
  }
  if (changed.size === 0) return { holds: [], rules: [] };

  const standings = await readAdmissions(reader, [...changed]);
  for (const { change, type } of await readStatusChanges(reader, types, -1, entry)) {
    for (const id of fromRuns(change?.held)) {
      const standing = standings.get(id);
      if (standing) standing.hold = change?.hold;
      if (type === "redaction") ruleChanged.delete(id);
    }
  }
  const holds = new Map<Hold | null, number[]>();
  const rules = new Map<Rule | null, number[]>();
  for (const [id, { hold, rule }] of standings) {
    addToGroup(holds, hold ?? null, id);
    if (ruleChanged.has(id)) addToGroup(rules, rule ?? null, id);
  }
  return { holds: [...holds], rules: [...rules] };
}

/** The first that the ledger says of a row after the point tells how it stood: one that is restored was there. */
export async function hidingsAt(
  reader: Reader,
  { entry, nodes }: Point,
): Promise<Pick<Past, "changedHidings" | "restoredSince">> {
  const firsts = new Map<string, { statement: HidingStatement; wasHidden: boolean }>();
  const note = (statements: HidingStatement[], wasHidden: boolean): void => {
    for (const statement of statements) {
      const [memory, , cause] = statement;
      if (memory <= nodes && cause <= nodes && !firsts.has(String(statement)))
        firsts.set(String(statement), { statement, wasHidden });
    }
  };
  for (const { change } of await readStatusChanges(reader, ["hiding"], entry)) {
    note(change?.hidden ?? [], false);
    note(change?.restored ?? [], true);
  }
  const rows = [...firsts.values()].map(({ statement: [memory, kind, cause], wasHidden }) => ({
    memory,
    kind,
    cause,
    wasHidden,
  }));
  const restored = groupBy(
    rows.filter(({ wasHidden }) => wasHidden),
    ({ kind, cause }) => `${kind} ${cause}`,
  );
  return {
    changedHidings: rows,
    restoredSince: [...restored.values()].map((group) => {
      const { kind, cause } = group[0] as (typeof rows)[number];
      return { kind, cause, memories: group.map(({ memory }) => memory) };
    }),
  };
}

/** A `deep` erasure may name a record again, so only the first erasure of each counts. */
export function erasedAfter(erasures: readonly Entry[], { entry, nodes }: Point): number[] {
  const erased = new Set<number>();
  for (const { change, index } of erasures.toReversed()) {
    for (const id of fromRuns(change?.erased)) {
      if (index > entry && id <= nodes) erased.add(id);
      else erased.delete(id);
    }
  }
  return [...erased];
}
