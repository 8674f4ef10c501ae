import { writeFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import { CustodyError, messageOf } from "../../core/errors.js";
import type { Format } from "../../transcripts/format-names.js";
import { addCommand, type Common } from "../command.js";
import { count, nextSteps, quoted, show } from "../format.js";
import { formatOption, inputsOf, transcriptsIn } from "../intake/inputs.js";
import { reportProblems } from "../intake/summary.js";
import { surveyTools } from "../policies/survey.js";
import { PRESETS, policyText } from "../policies/template.js";
import { POLICY_FILE } from "../stores.js";

interface Flags extends Common {
  from?: string[];
  preset?: keyof typeof PRESETS;
  format?: Format;
  force?: boolean;
}

const save = (file: string, text: string, force: boolean | undefined): Promise<void> =>
  writeFile(file, text, { flag: force ? "w" : "wx" }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EEXIST"
      ? new CustodyError(
          "conflict",
          `${file} already exists. Add --force to replace it, or name another with --policy.`,
        )
      : new CustodyError(
          "invalid-input",
          `${file}: cannot be written: ${messageOf(error)}. Name another with --policy.`,
        );
  });

async function init(flags: Flags): Promise<void> {
  const { policy: file = POLICY_FILE, from } = flags;
  const { tools, problems } = await surveyTools(transcriptsIn(from ? await inputsOf(from) : [], flags.format));
  if (problems.length > 0 && tools.length === 0) return reportProblems(problems, "No policy was written");
  const preset = flags.preset && PRESETS[flags.preset];
  await save(file, policyText(tools, preset), flags.force);
  const named = file === POLICY_FILE ? "" : ` --policy ${quoted(file)}`;
  await show(flags, { file, preset: flags.preset ?? null, tools: tools.map(({ tool }) => tool), problems }, () => [
    `Wrote ${file}${from ? `, listing the ${count(tools.length, "tool")} seen` : ""}.`,
    ...(preset?.caution ?? ["It trusts no tool yet: give a class to each one that you trust."]),
    ...nextSteps(
      flags,
      [`policy check${named}`, "after you edit it"],
      preset ? [`policy apply${named}`, "install it"] : [`ingest FILE --scope SCOPE${named}`, "witness transcripts"],
    ),
  ]);
  reportProblems(problems, "Some tools may be missing");
}

export function register(program: Command): void {
  addCommand(program, "init", `Write a commented policy to ${POLICY_FILE}, or to --policy`)
    .option("--from <files...>", "list the tools and fields seen in these transcripts, as comments that trust nothing")
    .addOption(new Option("--preset <name>", "start from a ready policy").choices(Object.keys(PRESETS)))
    .addOption(formatOption())
    .option("--force", "replace the file if it exists")
    .action(init);
}
