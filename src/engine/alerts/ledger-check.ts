import type { Verification } from "../../api/audit.js";
import type { Request } from "../../api/calls.js";
import { isoTime } from "../../core/time.js";
import { readSetting } from "../../store/queries/records.js";
import type { Store } from "../../store/store.js";
import { type Cause, causeOf } from "./cause.js";

const LEDGER_FAILURE = "ledger-failure";

export interface LedgerFailure {
  at: number;
  entry?: number;
  /** Whether it may show only against a checkpoint or key from outside, so that only a check with one can clear it. */
  fromOutside?: boolean;
}

/** A store that fails its check may take no more writes, so the process that found the failure keeps it too. */
const unrecorded = new WeakMap<Store, LedgerFailure>();

export const unrecordedFailure = (store: Store): LedgerFailure | undefined => unrecorded.get(store);

export const readLedgerFailure = async (store: Store): Promise<LedgerFailure | undefined> =>
  (await readSetting<LedgerFailure | null>(store.reader, LEDGER_FAILURE)) ?? unrecorded.get(store);

export const ledgerCause = (store: Store, { at, entry }: LedgerFailure): Cause =>
  causeOf(store, { kind: "ledger-failed", since: isoTime(at), ...(entry !== undefined && { entry }) }, [isoTime(at)]);

/** A dismissal of the stored failure must not hide this one. */
const isAnother = (found: LedgerFailure, stored: LedgerFailure): boolean =>
  (found.entry !== undefined && found.entry !== stored.entry) || (stored.fromOutside === true && !found.fromOutside);

/** Never fails: the caller has a graver thing to report. */
export async function noteLedgerFailure(store: Store, found: Omit<LedgerFailure, "at"> = {}): Promise<void> {
  const known = unrecorded.get(store);
  if (known && store.refusal) return;
  const failure = known ?? { ...found, at: store.clock() };
  try {
    await store.commit({
      async run(tx) {
        const stored = await readSetting<LedgerFailure | null>(tx, LEDGER_FAILURE);
        if (!stored || isAnother(failure, stored)) tx.putSetting(LEDGER_FAILURE, failure);
      },
    });
    unrecorded.delete(store);
  } catch {
    unrecorded.set(store, failure);
  }
}

/** A failure stands until a check that could have found it passes. */
export async function noteVerification(
  store: Store,
  { against, verifierKey, ledgerOnly }: Request<"ledger.verify">,
  { problem }: Verification,
): Promise<void> {
  const fromOutside = [against ?? []].flat().length > 0 || verifierKey !== undefined;
  if (problem) return noteLedgerFailure(store, { entry: problem.entry ?? undefined, fromOutside });
  const failure = await readLedgerFailure(store);
  if (!failure || ledgerOnly || (failure.fromOutside && !fromOutside)) return;
  unrecorded.delete(store);
  if (!store.refusal) await store.commit({ run: (tx) => tx.putSetting(LEDGER_FAILURE, null) }).catch(store.onError);
}
