import type { PolicyDiff } from "../../api/trust.js";
import { mayBeProvisional } from "../../core/gate.js";
import type { Policy } from "../../core/policy.js";
import { toRuns } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { readListedNotes } from "../../store/queries/provisional.js";
import { setHold } from "../../store/queries/queue.js";
import type { Transaction } from "../../store/transaction.js";

// Taking a class off `provisional` must stop its notes at once. They are suspended and not queued, so that a month of
// them does not land on a reviewer, and a policy that was deployed by mistake loses none.

/** The stored notes that a policy would suspend, and those that it would bring back. */
export interface Suspension {
  suspended: number[];
  restored: number[];
}

export async function suspensionUnder(reader: Reader, policy: Policy): Promise<Suspension> {
  const suspension: Suspension = { suspended: [], restored: [] };
  for (const { id, hold, basis } of await readListedNotes(reader)) {
    const isListed = mayBeProvisional(basis, policy);
    if (hold === "provisional" && !isListed) suspension.suspended.push(id);
    if (hold === "suspended" && isListed) suspension.restored.push(id);
  }
  return suspension;
}

export async function recordSuspension(tx: Transaction, actor: string, suspension: Suspension): Promise<void> {
  const record = async (ids: number[], hold: "suspended" | "provisional"): Promise<void> => {
    if (ids.length === 0) return;
    await setHold(tx, ids, hold);
    tx.append({ actor, type: "review", change: { held: toRuns(ids), hold } });
  };
  await record(suspension.suspended, "suspended");
  await record(suspension.restored, "provisional");
}

export const suspensionCounts = ({ suspended, restored }: Suspension): Pick<PolicyDiff, "suspended" | "restored"> => ({
  ...(suspended.length > 0 && { suspended: suspended.length }),
  ...(restored.length > 0 && { restored: restored.length }),
});
