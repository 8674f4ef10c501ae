import { type Command, Option } from "commander";
import type { Hit, ListInput, RecallOptions, Viewpoint, WhyInput } from "../../api/memories.js";
import { CustodyError } from "../../core/errors.js";
import { STATUSES } from "../../core/vocabulary.js";
import { addCommand, type Common } from "../command.js";
import { clip, nextSteps, quoted, show, showAll, when } from "../format.js";
import { whereOption } from "../metadata-options.js";
import { own, repeated, wholeNumber } from "../options.js";
import { reading } from "../stores.js";
import { inline } from "../terminal.js";
import { showRecords } from "../views/records.js";
import { whyLines } from "../views/why.js";

type RecallFlags = Common & Viewpoint & Pick<RecallOptions, "limit" | "where">;

function hitLines(flags: RecallFlags, hits: Hit[]): string[] {
  if (hits[0] === undefined) {
    const privacy = flags.user === undefined ? " A user's own memories are found only with --user." : "";
    return [`Nothing found.${privacy}`, ...nextSteps(flags, [`list --scope ${quoted(flags.scope)}`, "what is there"])];
  }
  return [
    ...hits.flatMap(({ id, at, scope, authority, source, outdated, expires, content }) => [
      inline(
        [
          id,
          when(at),
          scope,
          `${authority} from ${source}`,
          outdated && "outdated",
          expires && `expires ${when(expires)}`,
        ]
          .filter(Boolean)
          .join("  "),
      ),
      `  ${clip(content, 400)}`,
    ]),
    ...nextSteps(flags, [`why ${hits[0].id}`, "where it came from"]),
  ];
}

async function recall(words: string[], flags: RecallFlags): Promise<void> {
  const hits = await reading(flags, (custody) => custody.recall(words.join(" "), own(flags)));
  const rows = hits.map((hit) => ({ ...hit, status: "live" }));
  await showAll(flags, rows, () => hitLines(flags, hits));
}

async function list(flags: Common & ListInput): Promise<void> {
  const status = flags.status ?? (flags.incident ? "any" : "live");
  const none = status === "any" ? "No memory matches." : `No ${status} memory matches. --status any shows the rest.`;
  await reading(flags, (custody) => showRecords(flags, (page) => custody.list({ ...own(flags), ...page }), none));
}

async function why(id: string | undefined, flags: Common & WhyInput): Promise<void> {
  if ([id, flags.text, flags.source, flags.entry].filter((given) => given !== undefined).length !== 1)
    throw new CustodyError("invalid-input", "Give exactly one of an id, --text, --source and --entry.");
  await show(flags, await reading(flags, (custody) => custody.why({ ...own(flags), id })), whyLines);
}

export function register(program: Command): void {
  addCommand(program, "recall <query...>", "Show what an agent would recall; it writes nothing")
    .requiredOption("--scope <scope>", "the agent's scope")
    .option("--user <id>", "the user whom it serves")
    .option("--reads <scope>", "another scope that it may read, or scope/* (repeatable)", repeated)
    .addOption(whereOption())
    .option("--limit <n>", "the most hits (default: 10)", wholeNumber)
    .action(recall);
  addCommand(program, "list", "List every user's memories, newest first")
    .option("--scope <scope>", "only this scope and those below it")
    .addOption(new Option("--status <status>", "live unless given").choices([...STATUSES, "any"]))
    .option("--user <id>", "only this user's")
    .option("--authority <name>", "only this authority, or note")
    .option("--source <tool>", "only from this source")
    .option("--incident <id>", "only what this incident reaches")
    .addOption(whereOption())
    .option("--limit <n>", "the most rows (default: 50, or all with --json)", wholeNumber)
    .action(list);
  addCommand(program, "why [id]", "Explain why something is remembered, or why it is not")
    .option("--text <text>", "the text of a memory, or the whole text of a refused proposal")
    .option("--source <tool>", "the latest decisions about this source")
    .option("--entry <n>", "the decision at this ledger entry", wholeNumber)
    .option("--scope <scope>", "only this scope and those below it")
    .option("--limit <n>", "the most memories, and the most denials (default: 10)", wholeNumber)
    .action(why);
}
