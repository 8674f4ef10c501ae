import { formatId } from "../core/ids.js";
import { type Entry, fromRuns } from "./entries.js";

/** The plans that an entry states, each in the state that it left them. */
export const plansIn = ({ change }: Pick<Entry, "change">): { id: number; state: string }[] =>
  (change?.plans ?? []) as { id: number; state: string }[];

/** The public ids of the memories and plans that an entry decided, or of those that `wanted` picks. */
export function* decidedIds(entry: Entry, wanted = (_id: number): boolean => true): Generator<string> {
  for (const id of fromRuns(entry.change?.held)) if (wanted(id)) yield formatId("mem", id);
  for (const { id } of plansIn(entry)) if (wanted(id)) yield formatId("plan", id);
}
