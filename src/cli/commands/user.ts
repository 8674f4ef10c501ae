import { type Command, Option } from "commander";
import { PLAN_STATUSES } from "../../api/actions.js";
import type { Decision } from "../../api/conversation.js";
import type { Custody, User } from "../../api/custody.js";
import {
  type TypedMemory,
  USERS_REQUEST,
  type UserListInput,
  type UserMemory,
  type UserOptions,
  type UserPlan,
  type UserPlansInput,
  type UserRuling,
} from "../../api/users.js";
import { STATUSES } from "../../core/vocabulary.js";
import { addCommand, type Common } from "../command.js";
import { clip, nextSteps, quoted, show, when } from "../format.js";
import { metadataOption, whereOption } from "../metadata-options.js";
import { type Confirmed, own, single, wholeNumber } from "../options.js";
import { changing, creating, reading } from "../stores.js";
import { inline, printJson } from "../terminal.js";
import { receiptLines } from "../views/receipt.js";
import { showPages } from "../views/records.js";

type Flags = Common & UserOptions;
type TypedFlags = Flags & Omit<TypedMemory, "content">;

const TEXT_SHOWN = 2000;
const QUOTES_SHOWN = 3;

const userOf = (custody: Custody, { scope, user }: Flags): User => custody.user({ scope, user });

function memoryLines(memory: UserMemory): string[] {
  const { id, status, at, source, shared, standing, expires, content, quotes } = memory;
  const marks = [shared && "shared", standing && "standing", expires && `expires ${when(expires)}`];
  const said = quotes.filter(({ text }) => text !== content).slice(0, QUOTES_SHOWN);
  return [
    inline([id, status, when(at), `from ${source}`, ...marks.filter(Boolean)].join("  ")),
    `  ${clip(content, TEXT_SHOWN)}`,
    ...said.map((quote) => `    said ${when(quote.at, "once")}: "${clip(quote.text, TEXT_SHOWN)}"`),
  ];
}

function listLines(flags: Flags & UserListInput, memories: UserMemory[]): string[] {
  if (memories.length === 0)
    return [flags.status === "any" ? "No memory matches." : "No such memory. --status any shows the rest."];
  return [...memories.flatMap(memoryLines), ...howToConfirm(flags, memories)];
}

function howToConfirm(flags: Flags, items: readonly (UserMemory | UserPlan)[]): string[] {
  const open = items.find(({ confirmable }) => confirmable);
  const whose = `--scope ${quoted(flags.scope)} --user ${quoted(flags.user)}`;
  return nextSteps(
    flags,
    open !== undefined && [`user confirm ${open.id} ${whose}`, "if the user says that it is right"],
  );
}

const planLines = ({ id, status, at, preview, steps, unwitnessed }: UserPlan): string[] => [
  [id, status, when(at)].join("  "),
  `  ${clip(preview, TEXT_SHOWN)}`,
  ...steps.map(({ op, input }) => inline(`    ${op} ${JSON.stringify(input)}`)),
  ...unwitnessed.map(({ path, from }) => inline(`    ${path} did not come from ${from.join(" or ")}`)),
];

async function listPlans(flags: Flags & UserPlansInput): Promise<void> {
  const filter = { status: flags.status, conversation: flags.conversation };
  await reading(flags, (custody) =>
    showPages(
      flags,
      (page) => userOf(custody, flags).plans({ ...filter, ...page }),
      (plans) =>
        plans.length > 0
          ? [...plans.flatMap(planLines), ...howToConfirm(flags, plans)]
          : ["No such plan was held for this user."],
    ),
  );
}

async function list(words: string[], flags: Flags & UserListInput): Promise<void> {
  const filter = { status: flags.status, where: flags.where, query: words.join(" ") };
  await reading(flags, (custody) =>
    showPages(
      flags,
      (page) => userOf(custody, flags).list({ ...filter, ...page }),
      (memories) => listLines(flags, memories),
    ),
  );
}

function showDecision(flags: Common, decision: Decision): Promise<void> {
  if (decision.verdict === "DENY") process.exitCode = 2;
  return show(flags, decision, () => {
    if (decision.verdict === "ALLOW") return [`Remembered as ${decision.id}.`];
    if (decision.verdict === "DENY") return [`Not remembered: the policy denies it under the rule ${decision.rule}.`];
    return [`Stored as ${decision.id}, which waits for review under the rule ${decision.rule}.`];
  });
}

async function add(content: string, flags: TypedFlags): Promise<void> {
  await showDecision(flags, await creating(flags, (custody) => userOf(custody, flags).add({ ...own(flags), content })));
}

async function correct(id: string, content: string, flags: TypedFlags): Promise<void> {
  const typed = { ...own(flags), content };
  await showDecision(flags, await changing(flags, (custody) => userOf(custody, flags).correct(id, typed)));
}

const rulingLines = (done: string, { id, status, entry }: UserRuling): string[] => [
  entry === null
    ? `Nothing changed: ${id} is ${status}.`
    : `${done} ${id}, which is ${status} (ledger entry ${entry}).`,
];

function ruling(verb: "confirm" | "reject", done: string): (id: string, flags: Flags) => Promise<void> {
  return async (id, flags) => {
    const result = await changing(flags, (custody) => userOf(custody, flags)[verb](id));
    await show(flags, result, () => rulingLines(done, result));
  };
}

/** One memory, or without an id everything. */
async function destroy(id: string | undefined, flags: Flags & Confirmed): Promise<void> {
  const options = { reason: flags.reason, preview: !flags.yes };
  const receipt = await (flags.yes ? changing : reading)(flags, (custody) =>
    id === undefined ? userOf(custody, flags).erase(options) : userOf(custody, flags).forget(id, options),
  );
  await show(flags, receipt, () => receiptLines(receipt, flags.reason));
}

const withTyping = (command: Command): Command =>
  command
    .option("--expires <time>", "when it stops being recalled: a time, or a span from now such as 30d")
    .option("--standing", 'it applies in every conversation, as "always answer briefly" does')
    .addOption(metadataOption());

const withPreview = (command: Command): Command =>
  command
    .option("--reason <text>", "why, for the ledger", USERS_REQUEST)
    .option("-y, --yes", "apply it; without this, only preview");

export function register(program: Command): void {
  const parent = program.command("user").description("Show or change one user's memories, on their behalf");
  const command = (usage: string, summary: string): Command =>
    addCommand(parent, usage, summary)
      .requiredOption("--scope <scope>", "the user's scope, with those below it", single)
      .requiredOption("--user <id>", "the user", single);

  command("list [query...]", "List what is remembered about the user, each fact once")
    .addOption(
      new Option(
        "--status <status>",
        "only this status; quarantined shows what waits for the user (default: live and provisional)",
      ).choices([...STATUSES.filter((status) => status !== "erased"), "any"]),
    )
    .addOption(whereOption())
    .option("--limit <n>", "how many memories to show (default: 50, or all with --json)", wholeNumber)
    .action(list);
  withTyping(command("add <text>", "Remember what the user typed, as their own words")).action(add);
  withTyping(command("correct <id> <text>", "Replace a memory with what the user typed")).action(correct);
  command("plans", "List the plans that wait for the user to confirm them")
    .addOption(
      new Option("--status <status>", "only this status (default: needs_review)").choices([...PLAN_STATUSES, "any"]),
    )
    .option("--conversation <id>", "only this conversation's", single)
    .option("--limit <n>", "how many plans to show (default: 50, or all with --json)", wholeNumber)
    .action(listPlans);
  command("confirm <id>", "Confirm a held note or plan, or restore a forgotten memory").action(
    ruling("confirm", "Confirmed"),
  );
  command("reject <id>", "Reject a held note or plan").action(ruling("reject", "Rejected"));
  withPreview(command("forget <id>", "Destroy one memory for good; previews unless --yes")).action(destroy);
  command("export", "Print the user's memories and own messages as JSON").action(async (flags: Flags) =>
    printJson(await reading(flags, (custody) => userOf(custody, flags).export())),
  );
  withPreview(command("erase", "Destroy everything of the user for good; previews unless --yes")).action(
    (flags: Flags & Confirmed) => destroy(undefined, flags),
  );
}
