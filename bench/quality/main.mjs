import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readDialogues } from "./dialogues.mjs";

/** Each is a file here that exports `rows({ folder, dialogues, addTable })`. */
const PARTS = ["learning", "recall", "injection"];
const NEED_DIALOGUES = ["learning", "recall"];

const { values } = parseArgs({ options: { data: { type: "string" }, only: { type: "string" } } });
const TEST_DATA = fileURLToPath(new URL("../../../shared/data/dialogues", import.meta.url));
const folder = values.data ?? process.env.CUSTODY_DIALOGUES ?? TEST_DATA;
const asked = values.only?.split(",") ?? PARTS;
if (asked.some((part) => !PARTS.includes(part))) {
  console.error(`Usage: npm run bench:quality -- [--data DIR] [--only ${PARTS.join(",")}]`);
  process.exit(2);
}

const dialogues = readDialogues(folder);
const skipped = dialogues ? [] : asked.filter((part) => NEED_DIALOGUES.includes(part));
if (skipped.length > 0) {
  console.error(`Skipped for lack of dialogues: ${skipped.join(", ")}. Pass --data DIR, or set $CUSTODY_DIALOGUES.`);
  console.error("DIR holds locomo10.json from https://github.com/snap-research/LoCoMo.");
  if (values.data || values.only) process.exitCode = 2;
}

const parts = asked.filter((part) => !skipped.includes(part));
const tables = [];
const addTable = (table) => tables.push(table);
if (parts.length > 0)
  console.log("| Measure | Result | For contrast | Target | Met |\n| --- | --- | --- | --- | --- |");
for (const part of parts) {
  const { rows } = await import(`./${part}.mjs`);
  for await (const { measure, result, contrast, target, met } of rows({ folder, dialogues, addTable })) {
    console.log(`| ${[measure, result, contrast, target, met ? "yes" : "**no**"].join(" | ")} |`);
    if (!met) process.exitCode = 1;
  }
}
for (const table of tables) console.log(`\n${table}`);
