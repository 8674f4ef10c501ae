import type { Command } from "commander";
import type { ReviewDecision, ReviewGroup, ReviewItem } from "../../api/trust.js";
import { CustodyError } from "../../core/errors.js";
import { addCommand, type Common } from "../command.js";
import { clip, count, indent, nextSteps, quoted, section, show, showAll, table, when } from "../format.js";
import { own, single, wholeNumber } from "../options.js";
import { changing, reading } from "../stores.js";
import { inline, print } from "../terminal.js";
import { showRecords } from "../views/records.js";
import { explanation } from "../views/why.js";

type ListFlags = Common & { scope?: string; source?: string; limit?: number };

const EVIDENCE_SHOWN = 1000;
const EMPTY = "Nothing is waiting for review.";

const scoped = ({ scope }: ListFlags): string => (scope === undefined ? "" : ` --scope ${quoted(scope)}`);

function groupLines(flags: ListFlags, groups: ReviewGroup[]): string[] {
  if (groups[0] === undefined) return [EMPTY];
  const rows = groups.map((each) => [each.source, each.count, each.plans ?? 0, when(each.oldest), when(each.expires)]);
  return [
    ...table(["SOURCE", "WAITING", "PLANS", "OLDEST", "EXPIRES"], rows),
    ...nextSteps(flags, [`review list --source ${quoted(groups[0].source)}${scoped(flags)}`, "read them"]),
  ];
}

const list = (flags: ListFlags): Promise<void> =>
  reading(flags, async (custody) => {
    const { scope, source } = flags;
    if (source === undefined)
      return showAll(flags, await custody.review.groups({ scope }), (groups) => groupLines(flags, groups));
    const [newest] = await showRecords(flags, (page) => custody.review.list({ scope, source, ...page }), EMPTY);
    if (newest === undefined) return;
    const group = `--source ${quoted(source)}${scoped(flags)} --through ${newest.id} --reason TEXT`;
    await print(
      ...nextSteps(
        flags,
        [`review show ${newest.id}`, "one, with its evidence"],
        [`review approve ${group}`, "all these memories"],
        [`review reject ${group}`, "all of these"],
      ),
    );
  });

function itemLines(flags: Common, item: ReviewItem): string[] {
  const { id, review } = item.memory;
  const evidence = item.evidence.flatMap((event) => [
    clip([event.id, event.tool, event.class && `(${event.class})`].filter(Boolean).join("  "), 200),
    `  ${clip(event.text, EVIDENCE_SHOWN)}`,
  ]);
  const steps = (item.plan?.steps ?? []).map(({ op, input }) => inline(`${op} ${JSON.stringify(input)}`));
  return [
    ...explanation(item),
    ...indent([...section("Steps", steps), ...section("Evidence", evidence)]),
    ...nextSteps(
      flags,
      review === "pending" && [`review approve ${id} --reason TEXT`, "allow it"],
      review === "pending" && [`review reject ${id} --reason TEXT`, "refuse it"],
    ),
  ];
}

async function showItem(id: string, flags: Common): Promise<void> {
  await show(flags, await reading(flags, (custody) => custody.review.show(id)), (item) => itemLines(flags, item));
}

async function decide(verdict: "approve" | "reject", ids: string[], flags: Common & ReviewDecision): Promise<void> {
  if (ids.length > 0 === (flags.source !== undefined))
    throw new CustodyError("invalid-input", `Give either the ids to ${verdict}, or --source for a whole group.`);
  const decision = { ...own(flags), ids: ids.length > 0 ? ids : undefined };
  const reviewed = await changing(flags, (custody) => custody.review[verdict](decision));
  const plans = verdict === "approve" ? ids.filter((id) => id.startsWith("plan_")) : [];
  await show(flags, reviewed, ({ decided, entry }) => [
    entry === null
      ? "Nothing that matches is waiting."
      : `${verdict === "approve" ? "Approved" : "Rejected"} ${count(decided, "item")} (ledger entry ${entry}).`,
    ...nextSteps(flags, ...plans.map((id): [string, string] => [`actions resume ${id} --operations FILE`, "apply it"])),
  ]);
}

export function register(program: Command): void {
  const review = program.command("review").description("Decide on quarantined memories and waiting plans");
  addCommand(review, "list", "Show what is waiting, by source, or one source's items")
    .option("--source <name>", "list the items of this source")
    .option("--scope <scope>", "only this scope and those below it")
    .option("--limit <n>", "the most items (default: 50, or all with --json)", wholeNumber)
    .action(list);
  addCommand(review, "show <id>", "Show one item, with its lineage and evidence").action(showItem);
  const summaries = { approve: "Let memories be recalled, or plans be applied", reject: "Refuse memories or plans" };
  for (const verdict of ["approve", "reject"] as const) {
    addCommand(review, `${verdict} [ids...]`, summaries[verdict])
      .requiredOption("--reason <text>", "why, for the ledger")
      .option("--source <name>", "in place of ids, all that is waiting from this source", single)
      .option("--scope <scope>", "with --source, only this scope and those below it", single)
      .option("--through <id>", "with --source, nothing that arrived after this item")
      .action((ids: string[], flags: Common & ReviewDecision) => decide(verdict, ids, flags));
  }
}
