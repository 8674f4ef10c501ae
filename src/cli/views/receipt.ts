import type { ErasureReceipt } from "../../api/incidents.js";
import type { OutsideCopies } from "../../api/mirrors.js";
import type { UserReceipt } from "../../api/users.js";
import { count, facts, memories, previewNotice, warnings, when } from "../format.js";

const IDS_SHOWN = 20;

const someOf = (ids: string[]): string => ids.slice(0, IDS_SHOWN).join(" ") + (ids.length > IDS_SHOWN ? " …" : "");

const outsideLines = ({ mirror, owed, kept, retains }: OutsideCopies): string[] => [
  ...(owed > 0
    ? [`${mirror} has ${count(owed, "pending delete")}, which \`custody sweep --mirrors FILE\` sends.`]
    : []),
  ...(kept > 0 ? [`${mirror} may keep the text of ${memories(kept)}. ${retains ?? ""}`] : []),
];

/** A user's receipt lists no other memories but their own held ones. */
export function receiptLines(receipt: UserReceipt & Partial<ErasureReceipt>, reason: string | undefined): string[] {
  const {
    preview,
    entry,
    at,
    erased,
    revoked = 0,
    revokedIds = [],
    survivors = 0,
    survivorIds = [],
    rewrittenIds = [],
    heldIds = [],
    hostReceipts,
  } = receipt;
  const destroyed = [
    memories(erased.memories),
    count(erased.events, "event"),
    count(erased.plans, "plan"),
    count(erased.conversations, "conversation"),
  ];
  return [
    preview ? "Preview of an erasure, which cannot be undone" : entry === null ? "Nothing was erased." : "Erased.",
    ...facts([
      [preview ? "Would destroy" : "Destroyed", destroyed.join(", ")],
      [
        preview ? "Would revoke" : "Revoked",
        revoked > 0 && `${memories(revoked)} of other users (--deep destroys them): ${someOf(revokedIds)}`,
      ],
      [
        preview ? "Would keep" : "Kept",
        survivors > 0 && `${memories(survivors)} derived from it (--deep destroys them): ${someOf(survivorIds)}`,
      ],
      [preview ? "Would rewrite" : "Rewritten", rewrittenIds.length > 0 && someOf(rewrittenIds)],
      [
        preview ? "Would hold" : "Held",
        heldIds.length > 0 && `for review, as they share its words: ${someOf(heldIds)}`,
      ],
      ["Host's receipts", hostReceipts.length > 0 && hostReceipts.join(" ")],
      ["Receipt", entry !== null && `ledger entry ${entry}, ${when(at)}`],
      ["Files", entry !== null && (receipt.scrubbed ? "cleared of the text" : "may still hold the text")],
    ]),
    ...warnings(receipt.outside.flatMap(outsideLines)),
    ...warnings(receipt.warnings),
    ...(preview ? previewNotice(reason) : []),
  ];
}
