import type { ErasureReceipt } from "../../api/incidents.js";
import { type Caller, sees } from "../../core/caller.js";
import { hostReceiptWarnings } from "../../core/host-receipts.js";
import { formatId } from "../../core/ids.js";
import { isEvent } from "../../core/vocabulary.js";
import type { Reader } from "../../store/database.js";
import { readNodes } from "../../store/queries/lineage.js";
import { readReceiptKeys } from "../../store/queries/plans.js";
import { outsideCopies } from "../mirrors/report.js";
import { type Assessment, changesNothing } from "./assess.js";
import type { Target } from "./target.js";

/** The memories whose copies in mirrors hold erased words. */
export const rewrittenIds = ({ redactions }: Assessment): number[] =>
  redactions.filter(({ text }) => text?.content !== undefined).map(({ id }) => id);

/** The ids of those of these memories that the caller may see, oldest first. */
export async function visibleIds(
  reader: Reader,
  caller: Caller,
  records: readonly { id: number }[],
): Promise<string[]> {
  const ids = records.map(({ id }) => id).sort((a, b) => a - b);
  const hidden = caller.scopes ? (await readNodes(reader, ids)).filter(({ scope }) => !sees(caller, scope)) : [];
  const isHidden = new Set(hidden.map(({ id }) => id));
  return ids.filter((id) => !isHidden.has(id)).map((id) => formatId("mem", id));
}

/** The receipt as it is before anything is destroyed. */
export async function receiptFor(
  reader: Reader,
  caller: Caller,
  { cascade }: Target,
  assessment: Assessment,
): Promise<ErasureReceipt> {
  const { destroyed, survivors, redactions, named, gone } = assessment;
  const visible = (records: readonly { id: number }[]): Promise<string[]> => visibleIds(reader, caller, records);
  const kept = cascade === "none" ? survivors : [];
  const revoked = cascade === "none" ? [] : survivors;
  const plans = destroyed.filter(({ kind }) => kind === "plan").map(({ id }) => id);
  const hostReceipts = await readReceiptKeys(reader, plans);
  const warnings = changesNothing(assessment) ? ["Nothing matches, or it has all been erased already."] : [];
  return {
    preview: true,
    entry: null,
    at: null,
    erased: {
      memories: destroyed.filter(({ kind }) => kind === "memory").length,
      events: destroyed.filter(({ kind }) => isEvent(kind)).length,
      plans: plans.length,
      conversations: named.length,
    },
    survivors: kept.length,
    survivorIds: await visible(kept),
    rewrittenIds: await visible(redactions.filter(({ text }) => text)),
    heldIds: await visible(redactions.filter(({ hold }) => hold)),
    revoked: revoked.length,
    revokedIds: await visible(revoked),
    scrubbed: false,
    // Those erased earlier count too, so asking again tells what is still pending.
    outside: await outsideCopies(reader, [...gone, ...rewrittenIds(assessment)]),
    hostReceipts,
    warnings: [...warnings, ...hostReceiptWarnings(hostReceipts)],
  };
}
