import type { Ending } from "../../api/action-calls.js";
import type { Host } from "../../api/operations.js";
import type { UserReceipt } from "../../api/users.js";
import { hostReceiptWarnings } from "../../core/host-receipts.js";
import { ABORTED } from "./execute.js";
import { drive, type Routine, wait } from "./routine.js";

/** The row stays, with its status, so that the plan still runs at most once. False if this host has no such row. */
function* emptied(host: Host, tx: unknown, key: string): Routine<boolean> {
  const receipt = yield* wait(host.claim(tx, key, JSON.stringify(ABORTED)));
  if (receipt === undefined) return false;
  const { status } = JSON.parse(receipt) as Ending;
  yield host.record(tx, key, JSON.stringify(status === "applied" ? { status, effects: [] } : { status }));
  return true;
}

/** Takes the values of erased plans out of the host's receipts. The erasure's receipt keeps the keys that are left. */
export async function emptyHostReceipts<Receipt extends UserReceipt>(
  host: Host | undefined,
  erasure: Receipt,
): Promise<Receipt> {
  if (!host || erasure.preview || erasure.hostReceipts.length === 0) return erasure;
  const left: string[] = [];
  for (const key of erasure.hostReceipts) {
    // The erasure is done, so a failure here must not hide its receipt.
    if (!(await host.transaction((tx) => drive(emptied(host, tx, key))).catch(() => false))) left.push(key);
  }
  const [aboutAll] = hostReceiptWarnings(erasure.hostReceipts);
  const others = erasure.warnings.filter((warning) => warning !== aboutAll);
  return { ...erasure, hostReceipts: left, warnings: [...others, ...hostReceiptWarnings(left)] };
}
