import type { Command } from "commander";
import { addCommand, type Common } from "../command.js";
import { nextSteps, show } from "../format.js";
import { readingFirst } from "../stores.js";
import { upgradePrinter } from "../upgrade-progress.js";

async function upgrade(flags: Common): Promise<void> {
  const print = upgradePrinter();
  let upgraded = false;
  await readingFirst(flags, async () => {}, {
    onUpgrade(progress) {
      upgraded = true;
      print(progress);
    },
  });
  await show(flags, { upgraded }, () =>
    upgraded
      ? ["Upgraded. Earlier releases cannot use this store.", ...nextSteps(flags, ["verify", "check it"])]
      : ["The store is up to date."],
  );
}

export function register(program: Command): void {
  addCommand(program, "upgrade", "Bring a store that an earlier release wrote to this release's format").action(
    upgrade,
  );
}
