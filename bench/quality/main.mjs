import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readDialogues } from "./dialogues.mjs";

/** Each is a file here that exports `rows({ folder, dialogues })`. */
const PARTS = ["learning", "recall"];

const { values } = parseArgs({
  options: {
    data: { type: "string" },
    only: { type: "string", default: PARTS.join(",") },
  },
});
const TEST_DATA = fileURLToPath(new URL("../../../shared/data/dialogues", import.meta.url));
const folder = values.data ?? process.env.CUSTODY_DIALOGUES ?? TEST_DATA;
const parts = values.only.split(",");
const dialogues = readDialogues(folder);
if (!dialogues || parts.some((part) => !PARTS.includes(part))) {
  console.error(`Usage: npm run bench:quality -- --data DIR [--only ${PARTS.join(",")}]`);
  console.error("DIR, or $CUSTODY_DIALOGUES, holds locomo10.json from https://github.com/snap-research/LoCoMo.");
  process.exit(2);
}

console.log("| Measure | Result | For contrast | Target | Met |\n| --- | --- | --- | --- | --- |");
for (const part of parts) {
  const { rows } = await import(`./${part}.mjs`);
  for await (const { measure, result, contrast, target, met } of rows({ folder, dialogues })) {
    console.log(`| ${[measure, result, contrast, target, met ? "yes" : "**no**"].join(" | ")} |`);
    if (!met) process.exitCode = 1;
  }
}
