import type { Command } from "commander";
import type { Custody } from "../../api/custody.js";
import type { EvidenceEvent, ReviewDecision, ReviewGroup, ReviewItem } from "../../api/review.js";
import { CustodyError } from "../../core/errors.js";
import { describeChange } from "../../core/versions.js";
import { addCommand, type Common } from "../command.js";
import { clip, count, indent, nextSteps, quoted, section, show, showAll, table, when } from "../format.js";
import { own, repeated, single, wholeNumber } from "../options.js";
import { changing, reading } from "../stores.js";
import { inline, print } from "../terminal.js";
import { showRecords } from "../views/records.js";
import { explanation } from "../views/why.js";

type ListFlags = Common & { scope?: string; source?: string; limit?: number; provisional?: boolean };
type DecisionFlags = Common & Omit<ReviewDecision, "version" | "versions"> & { ifVersion?: string[] };

const EVIDENCE_SHOWN = 1000;
const EMPTY = "Nothing is waiting for review.";

const scoped = ({ scope }: ListFlags): string => (scope === undefined ? "" : ` --scope ${quoted(scope)}`);

const andEquals = ({ provisional }: { provisional?: number }): string =>
  provisional ? `, and withdraw ${count(provisional, "provisional note")} with the same text` : "";

function groupLines(flags: ListFlags, groups: ReviewGroup[]): string[] {
  if (groups[0] === undefined) return [EMPTY];
  const rows = groups.map((each) => [
    each.source,
    each.count,
    each.plans ?? 0,
    each.copies ?? 0,
    when(each.oldest),
    when(each.expires),
  ]);
  return [
    ...table(["SOURCE", "WAITING", "PLANS", "COPIES", "OLDEST", "EXPIRES"], rows),
    ...nextSteps(flags, [`review list --source ${quoted(groups[0].source)}${scoped(flags)}`, "read them"]),
  ];
}

async function listProvisional({ review }: Custody, flags: ListFlags): Promise<void> {
  const filter = { scope: flags.scope, source: flags.source, provisional: true };
  const [newest] = await showRecords(flags, (page) => review.list({ ...filter, ...page }), "No note is provisional.");
  if (newest) await print(...nextSteps(flags, [`review show ${newest.id}`, "one, with its evidence"]));
}

const list = (flags: ListFlags): Promise<void> =>
  reading(flags, async (custody) => {
    const { scope, source } = flags;
    if (flags.provisional) return listProvisional(custody, flags);
    if (source === undefined)
      return showAll(flags, await custody.review.groups({ scope }), (groups) => groupLines(flags, groups));
    const [group] = await custody.review.groups({ scope, source });
    await showRecords(flags, (page) => custody.review.list({ scope, source, through: group?.newest, ...page }), EMPTY);
    if (group === undefined || flags.json) return;
    const { newest, version, plans = 0, copies = 0 } = group;
    const all = `--source ${quoted(source)}${scoped(flags)} --if-version ${version} --reason TEXT`;
    const total = group.count + copies;
    const withCopies = copies > 0 ? ", copies included" : "";
    await print(
      ...nextSteps(
        flags,
        [`review show ${newest}`, "one, with its evidence"],
        total > plans && [`review approve ${all}`, `all ${count(total - plans, "memory", "memories")}${withCopies}`],
        [`review reject ${all}`, `all ${count(total, "item")}${withCopies}${andEquals(group)}`],
      ),
    );
  });

const isCut = ({ folded, length }: EvidenceEvent): boolean => folded || length > EVIDENCE_SHOWN;

function eventLines(event: EvidenceEvent): string[] {
  const { id, tool, blamed, folded, text, length } = event;
  const heading = [id, tool, event.class && `(${event.class})`, blamed && "to blame"].filter(Boolean).join("  ");
  const size = count(length, "character");
  if (folded) return [clip(heading, 200), `  [A user's text, folded: ${size}. The ledger records who reads it.]`];
  return [clip(heading, 200), `  ${clip(text, EVIDENCE_SHOWN)}`, ...(isCut(event) ? [`  [Cut from ${size}.]`] : [])];
}

function itemLines(flags: Common, item: ReviewItem): string[] {
  const { id, review } = item.memory;
  const { total, unavailable, next } = item.evidencePage;
  const evidence = [
    ...item.evidence.flatMap(eventLines),
    ...(unavailable > 0 ? [`[The text of ${count(unavailable, "event")} is not kept.]`] : []),
  ];
  const cut = item.evidence.find(isCut);
  const steps = (item.plan?.steps ?? []).map(({ op, input }) => inline(`${op} ${JSON.stringify(input)}`));
  const decision = `${id} --if-version ${item.version} --reason TEXT`;
  const isOpen = review === "pending" || review === "provisional";
  const it = item.copies ? `it and ${count(item.copies, "copy", "copies")}` : "it";
  return [
    ...explanation(item),
    ...indent([...section("Steps", steps), ...section("Evidence", evidence)]),
    ...nextSteps(
      flags,
      cut !== undefined && [`review read ${id} ${cut.id}`, "an event's whole text"],
      next !== null && [`review show ${id} --after ${next}`, `more of the ${count(total, "event")}`],
      isOpen && [`review approve ${decision}`, `allow ${it}`],
      isOpen && [`review reject ${decision}`, `refuse ${it}${andEquals(item)}`],
      review === "rejected" && !item.plan && [`review approve ${decision}`, "overturn the rejection"],
    ),
  ];
}

async function showItem(id: string, flags: Common & { after?: string }): Promise<void> {
  const item = await reading(flags, (custody) => custody.review.show(id, { after: flags.after }));
  await show(flags, item, () => itemLines(flags, item));
}

async function readEvent(id: string, event: string, flags: Common): Promise<void> {
  await show(flags, await changing(flags, (custody) => custody.review.read(id, { event })), ({ text, entry }) => [
    text,
    ...(entry === null ? [] : ["", `Ledger entry ${entry} records that you read this.`]),
  ]);
}

async function decide(verdict: "approve" | "reject", ids: string[], flags: DecisionFlags): Promise<void> {
  const { ifVersion, ...rest } = own(flags);
  if (ids.length > 0 === (flags.source !== undefined))
    throw new CustodyError("invalid-input", `Give either the ids to ${verdict}, or --source for a whole group.`);
  if (ifVersion && ifVersion.length !== Math.max(1, ids.length))
    throw new CustodyError("invalid-input", "Give --if-version once for --source, or once for each id, in order.");
  const decision = ids.length > 0 ? { ...rest, ids, versions: ifVersion } : { ...rest, version: ifVersion?.[0] };
  const reviewed = await changing(flags, (custody) => custody.review[verdict](decision));
  const plans = verdict === "approve" ? ids.filter((id) => id.startsWith("plan_")) : [];
  await show(flags, reviewed, ({ decided, entry, provisional, overturned = [] }) => [
    entry === null
      ? "Nothing that matches is waiting."
      : `${verdict === "approve" ? "Approved" : "Rejected"} ${count(decided, "item")} (ledger entry ${entry}).`,
    ...(provisional ? [`That also withdrew ${count(provisional, "provisional note")} with the same text.`] : []),
    ...overturned.map((ruling) => inline(`This overturns a decision: ${ruling.id} was ${describeChange(ruling)}.`)),
    ...nextSteps(flags, ...plans.map((id): [string, string] => [`actions resume ${id} --operations FILE`, "apply it"])),
  ]);
}

export function register(program: Command): void {
  const review = program.command("review").description("Decide on quarantined memories and waiting plans");
  addCommand(review, "list", "Show what is waiting, by source, or one source's items")
    .option("--source <name>", "list the items of this source")
    .option("--provisional", "list the provisional notes instead, to approve those worth keeping")
    .option("--scope <scope>", "only this scope and those below it")
    .option("--limit <n>", "how many items to show (default: 50, or all with --json)", wholeNumber)
    .action(list);
  addCommand(review, "show <id>", "Show one item, with its lineage and evidence")
    .option("--after <cursor>", "the next page of its evidence")
    .action(showItem);
  addCommand(review, "read <id> <event>", "Show one event's whole text; reading a user's text is recorded").action(
    readEvent,
  );
  const summaries = { approve: "Let memories be recalled, or plans be applied", reject: "Refuse memories or plans" };
  for (const verdict of ["approve", "reject"] as const) {
    addCommand(review, `${verdict} [ids...]`, summaries[verdict])
      .requiredOption("--reason <text>", "why, for the ledger")
      .option("--source <name>", "in place of ids, all that is waiting from this source", single)
      .option("--scope <scope>", "with --source, only this scope and those below it", single)
      .option("--through <id>", "with --source, nothing that arrived after this item")
      .option(
        "--if-version <version>",
        "fail if it has changed since list or show gave this version; once for each id",
        repeated,
      )
      .action((ids: string[], flags: DecisionFlags) => decide(verdict, ids, flags));
  }
}
