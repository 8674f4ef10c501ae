import { type Command, Option } from "commander";
import {
  type ActionListInput,
  type Outcome,
  PLAN_STATUSES,
  type PlanExplanation,
  type PlanRecord,
  type SettleOptions,
  type UndoReport,
} from "../../api/actions.js";
import { CustodyError } from "../../core/errors.js";
import { addCommand, type Common, withStore } from "../command.js";
import { clip, count, facts, nextSteps, section, show, showAll, table, when } from "../format.js";
import { own, pages, single, wholeNumber } from "../options.js";
import { changing, reading, type Use } from "../stores.js";
import { inline, print, printJson } from "../terminal.js";
import { lineageTree } from "../views/why.js";

type Running = Common & { operations: string };

const ROWS_SHOWN = 50;
const VALUE_SHOWN = 2000;

function planTable(plans: PlanRecord[]): string[] {
  const rows = plans.map(({ id, status, at, user, agent, preview, erased }) => [
    ...[id, status, when(at), user, agent],
    erased ? "(erased)" : preview,
  ]);
  return rows.length > 0 ? table(["ID", "STATUS", "AT", "USER", "AGENT", "WHAT"], rows) : ["No action matches."];
}

const list = (flags: Common & ActionListInput): Promise<void> =>
  reading(flags, async ({ actions }) => {
    if (flags.json && flags.limit === undefined) {
      for await (const plans of pages((after) => actions.list({ ...own(flags), after })))
        for (const plan of plans) await printJson(plan);
      return;
    }
    const { items, next } = await actions.list({ ...own(flags), limit: flags.limit ?? ROWS_SHOWN });
    await showAll(flags, items, planTable);
    if (next !== null && !flags.json) await print("", "There are more. Raise --limit, or use --json for all.");
  });

function planLines(flags: Common, plan: PlanExplanation): string[] {
  const { id, status } = plan;
  const steps = plan.steps.flatMap(({ op, ...values }) => [
    inline(op),
    ...facts(
      Object.entries(values).map(([name, value]) => [name, value !== null && clip(JSON.stringify(value), VALUE_SHOWN)]),
    ),
  ]);
  const history = plan.history.map((step) => [
    when(step.at),
    step.status,
    step.byUser ? `its user, through ${step.by}` : step.by,
    `entry ${step.entry}`,
    step.reason ?? "",
  ]);
  return [
    `${id}  ${inline(plan.summary)}`,
    ...facts([
      ["what", plan.erased ? "(erased)" : clip(plan.preview, VALUE_SHOWN)],
      ...(["user", "agent", "model", "conversation", "scope", "undoes", "digest"] as const).map(
        (field): [string, string | null] => [field, plan[field]],
      ),
      ["undone by", plan.undoneBy],
      ["basis", plan.basis.join(", ")],
      ["reached by", plan.incidents.join(", ")],
      ["expires", plan.expires && when(plan.expires)],
    ]),
    ...section("Steps", steps),
    ...section(
      "Problems",
      plan.problems.map(({ rule, message }) => inline(`${rule}: ${message}`)),
    ),
    ...section("History", table([], history)),
    ...section("Lineage", lineageTree(plan.lineage)),
    ...nextSteps(
      flags,
      status === "needs_review" && [`review show ${id}`, "decide on it"],
      status === "approved" && [`actions resume ${id} --operations FILE`, "apply it"],
      status === "unknown" && [`actions settle ${id} --status applied|failed --reason TEXT`, "record what happened"],
    ),
  ];
}

/** Opens a store that must exist, with the host's operations. */
async function running(flags: Running, use: Use<void>): Promise<void> {
  await reading(flags, async () => {});
  const { loadOperations } = await import("../../sdk/load-operations.js");
  try {
    await withStore(flags, await loadOperations(flags.operations), use);
  } finally {
    // The operations' module may hold a pool open, which only it could close.
    setTimeout(() => process.exit(), 100).unref();
  }
}

const outcomeLines = ({ id, status, problems, repeat }: Outcome): string[] => [
  `${id}: ${status}${repeat ? " earlier" : ""}`,
  ...problems.map(({ message }) => `  ${inline(message)}`),
];

async function report(flags: Common, outcome: Outcome): Promise<void> {
  const { masked } = await import("../../core/text/mask-json.js");
  if (outcome.status !== "applied") process.exitCode = 1;
  await show(flags, masked(outcome), outcomeLines);
}

const undoLines = ({ undone, failed, skipped }: UndoReport): string[] => [
  `Undid ${count(undone.length, "plan")}. ${failed.length} could not be undone, and ${skipped.length} had nothing to undo.`,
  ...section(
    "Undone",
    undone.map(({ id, by }) => `${id}  by ${by}`),
  ),
  ...section(
    "Not undone",
    failed.map(({ id, reason }) => `${id}  ${inline(reason)}`),
  ),
];

function undo(id: string | undefined, flags: Running & { incident?: string; reason: string }): Promise<void> {
  const { incident, reason } = flags;
  if ((id === undefined) === (incident === undefined))
    throw new CustodyError("invalid-input", "Give either the id of a plan, or --incident for all that one reaches.");
  return running(flags, async (custody) => {
    if (id !== undefined) return report(flags, await custody.actions.undo(id, { reason }));
    const result = await custody.incidents.undoActions(incident as string, { reason });
    if (result.failed.length > 0) process.exitCode = 1;
    await show(flags, result, undoLines);
  });
}

export function register(program: Command): void {
  const actions = program.command("actions").description("See what agents did to your data, and apply or undo it");
  const runs = (usage: string, summary: string): Command =>
    addCommand(actions, usage, summary).requiredOption(
      "--operations <file>",
      "a module whose default export is { operations, host }",
    );

  addCommand(actions, "list", "List plans, newest first")
    .option("--scope <scope>", "only this scope and those below it")
    .addOption(new Option("--status <status>", "only plans with this status").choices(PLAN_STATUSES))
    .option("--user <id>", "only what was asked for by this user")
    .option("--conversation <id>", "only this conversation's")
    .option("--op <name>", "only plans with this operation")
    .option("--incident <id>", "only what this incident reaches")
    .option("--limit <n>", `how many plans to show (default: ${ROWS_SHOWN}, or all with --json)`, wholeNumber)
    .action(list);
  addCommand(actions, "show <id>", "Show who asked for a plan, what it changed, and what it relied on").action(
    async (id: string, flags: Common) =>
      show(flags, await reading(flags, (custody) => custody.actions.show(id)), (plan) => planLines(flags, plan)),
  );
  runs("resume <id>", "Apply a plan that is ready or approved").action((id: string, flags: Running) =>
    running(flags, async (custody) => report(flags, await custody.actions.resume(id))),
  );
  runs("undo [id]", "Put back what a plan changed, unless it has changed since")
    .requiredOption("--reason <text>", "why, for the ledger")
    .option("--incident <id>", "in place of an id, every plan that this incident reaches", single)
    .action(undo);
  runs("recover", "Settle the plans whose worker was lost")
    .option("--force", "also those whose worker is not yet overdue")
    .action((flags: Running & { force?: boolean }) =>
      running(flags, async (custody) => {
        const { masked } = await import("../../core/text/mask-json.js");
        await showAll(flags, masked(await custody.actions.recover({ force: flags.force })), (outcomes) =>
          outcomes.length > 0 ? outcomes.flatMap(outcomeLines) : ["No plan needs recovery."],
        );
      }),
    );
  addCommand(actions, "settle <id>", "Record what became of a plan whose outcome is unknown")
    .addOption(new Option("--status <status>", "what you found").choices(["applied", "failed"]).makeOptionMandatory())
    .requiredOption("--reason <text>", "how you know, for the ledger")
    .action(async (id: string, flags: Common & SettleOptions) =>
      show(flags, await changing(flags, (custody) => custody.actions.settle(id, own(flags))), ({ status }) => [
        `${id}: ${status}`,
      ]),
    );
}
