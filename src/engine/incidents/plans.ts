import type { Damage, ReachedPlan } from "../../api/incidents.js";
import { groupBy } from "../../core/groups.js";
import { readPlans } from "../../store/queries/plans.js";
import type { Store } from "../../store/store.js";
import { statusOf } from "../actions/standing.js";
import { readUndoFailure } from "../actions/undo.js";
import { readRecord } from "../actions/views.js";

/** As they stand, even for a lifted incident: whoever reads its report must know what is left to undo. */
export async function readReachedPlans({ reader, clock }: Store, ids: readonly number[]): Promise<ReachedPlan[]> {
  const now = clock();
  const records: ReachedPlan[] = [];
  for (const plan of await readPlans(reader, ids))
    records.push({ ...(await readRecord(reader, plan, now)), undoFailure: await readUndoFailure(reader, plan, now) });
  return records;
}

export async function countPlans({ reader, clock }: Store, ids: readonly number[]): Promise<Damage["actionStatuses"]> {
  const now = clock();
  const byStatus = groupBy(await readPlans(reader, ids), (plan) => statusOf(plan, now));
  return [...byStatus].map(([status, plans]) => ({ status, count: plans.length }));
}
