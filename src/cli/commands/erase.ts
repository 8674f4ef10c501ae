import type { Command } from "commander";
import type { EraseInput, ErasureReceipt } from "../../api/incidents.js";
import type { OutsideCopies } from "../../api/mirrors.js";
import { addCommand } from "../command.js";
import { count, facts, memories, previewNotice, show, warnings, when } from "../format.js";
import { type Confirmed, own, previewOrApply, repeated, single, withPreview } from "../options.js";

const IDS_SHOWN = 20;

const someOf = (ids: string[]): string => ids.slice(0, IDS_SHOWN).join(" ") + (ids.length > IDS_SHOWN ? " …" : "");

const outsideLines = ({ mirror, owed, kept, retains }: OutsideCopies): string[] => [
  ...(owed > 0
    ? [`${mirror} has ${count(owed, "pending delete")}, which \`custody sweep --mirrors FILE\` sends.`]
    : []),
  ...(kept > 0 ? [`${mirror} may keep the text of ${memories(kept)}. ${retains ?? ""}`] : []),
];

function receiptLines(flags: Confirmed, receipt: ErasureReceipt): string[] {
  const {
    preview,
    entry,
    at,
    erased,
    revoked,
    revokedIds,
    survivors,
    survivorIds,
    rewrittenIds,
    heldIds,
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
    ...(preview ? previewNotice(flags.reason) : []),
  ];
}

async function erase(flags: Confirmed & EraseInput): Promise<void> {
  const receipt = await previewOrApply(flags, (custody) => custody.erase({ ...own(flags), preview: !flags.yes }));
  await show(flags, receipt, () => receiptLines(flags, receipt));
}

export function register(program: Command): void {
  withPreview(
    addCommand(program, "erase", "Destroy text for good; previews unless --yes")
      .option("--user <id>", "everything of this user", single)
      .option("--conversation <id>", "everything of this conversation", single)
      .option("--scope <scope>", "this scope and those below it; with --user or --conversation, only there", single)
      .option("--id <id>", "this memory with its equal copies, or this event with its quotes (repeatable)", repeated)
      .option("--deep", "also destroy everything that derives from it, whoever it belongs to"),
  ).action(erase);
}
