import { formatId } from "../../core/ids.js";
import type { Entry } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { type PlanStatement, readPlans, statePlan } from "../../store/queries/plans.js";
import { Fault } from "./fault.js";

/** Compares each plan's row with the last entry that states it, holding only the plans that a later entry may yet explain. */
export class PlanCheck {
  private readonly reader: Reader;
  private readonly differing = new Map<number, number>();

  constructor(reader: Reader) {
    this.reader = reader;
  }

  async take(entries: readonly Entry[]): Promise<void> {
    const stated = new Map<number, PlanStatement & { entry: number }>();
    for (const { change, index } of entries)
      for (const plan of (change?.plans ?? []) as PlanStatement[]) stated.set(plan.id, { ...plan, entry: index });
    for (const [id, { entry }] of stated) this.differing.set(id, entry);
    for (const row of await readPlans(this.reader, [...stated.keys()])) {
      const { state, seal } = stated.get(row.id) as PlanStatement;
      if (row.state === state && (row.salt === null || statePlan(row, row.salt).seal === seal))
        this.differing.delete(row.id);
    }
  }

  finish(): void {
    for (const [id, entry] of this.differing)
      throw new Fault(
        entry,
        `${formatId("plan", id)} has been changed: its state or outcome is not what was recorded.`,
      );
  }
}
