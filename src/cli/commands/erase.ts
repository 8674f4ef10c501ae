import type { Command } from "commander";
import type { EraseInput } from "../../api/incidents.js";
import { addCommand } from "../command.js";
import { show } from "../format.js";
import { type Confirmed, own, previewOrApply, repeated, single, withPreview } from "../options.js";
import { receiptLines } from "../views/receipt.js";

async function erase(flags: Confirmed & EraseInput): Promise<void> {
  const receipt = await previewOrApply(flags, (custody) => custody.erase({ ...own(flags), preview: !flags.yes }));
  await show(flags, receipt, () => receiptLines(receipt, flags.reason));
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
