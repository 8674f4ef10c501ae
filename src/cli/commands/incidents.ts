import type { Command } from "commander";
import type {
  AmendOptions,
  IncidentPreview,
  IncidentReport,
  IncidentSummary,
  Lifted,
  RevokeInput,
} from "../../api/incidents.js";
import { addCommand, type Common } from "../command.js";
import { memories, nextSteps, previewNotice, show, showAll, table, when } from "../format.js";
import {
  type Confirmed,
  own,
  pages,
  previewOrApply,
  repeated,
  single,
  TIME,
  wholeNumber,
  withPreview,
} from "../options.js";
import { changing, reading } from "../stores.js";
import { incidentLines, previewLines, selectorText, windowText } from "../views/damage.js";

const RECORDS_SHOWN = 5;

type Limited = Common & { limit?: number };

type Versioned = { ifVersion?: string };

const withVersion = (command: Command): Command =>
  command.option("--if-version <version>", "fail if the incident has changed since it was shown with this version");

const limitOf = ({ limit, json }: Limited): number | undefined => limit ?? (json ? undefined : RECORDS_SHOWN);

const withLimit = (command: Command): Command =>
  command.option("--limit <n>", `how many records of each kind to list (default: ${RECORDS_SHOWN})`, wholeNumber);

const withWindow = (command: Command): Command =>
  withPreview(withLimit(command))
    .option("--since <time>", `when it went bad: ${TIME}, or always`)
    .option("--until <time>", "when it was fixed, or never")
    .option("--strict", "also revoke clean quotes chosen after the source entered their conversation");

const showOutcome = (flags: Confirmed, outcome: IncidentPreview | IncidentReport): Promise<void> =>
  show(flags, outcome, () =>
    outcome.preview ? [...previewLines(outcome), ...previewNotice(flags.reason)] : incidentLines(flags, outcome),
  );

async function revoke(flags: Confirmed & RevokeInput): Promise<void> {
  const input: RevokeInput = { ...own(flags), limit: limitOf(flags), preview: !flags.yes };
  await showOutcome(flags, await previewOrApply(flags, (custody) => custody.revoke(input)));
}

async function amend(
  id: string,
  { ifVersion: version, ...flags }: Confirmed & AmendOptions & Versioned,
): Promise<void> {
  const options: AmendOptions = { ...own(flags), version, limit: limitOf(flags), preview: !flags.yes };
  await showOutcome(flags, await previewOrApply(flags, (custody) => custody.incidents.amend(id, options)));
}

function listLines(flags: Common, incidents: IncidentSummary[]): string[] {
  if (incidents[0] === undefined) return ["No incidents."];
  const rows = incidents.map((each) => [
    each.id,
    each.status,
    when(each.openedAt),
    selectorText(each.selector),
    windowText(each),
    each.reason,
  ]);
  return [
    ...table(["ID", "STATUS", "OPENED", "SOURCE", "WINDOW", "REASON"], rows),
    ...nextSteps(flags, [`incident show ${incidents[0].id}`, "its report"]),
  ];
}

const list = (flags: Common): Promise<void> =>
  reading(flags, async (custody) => {
    const incidents: IncidentSummary[] = [];
    for await (const page of pages((after) => custody.incidents.list({ after }))) incidents.push(...page);
    await showAll(flags, incidents, () => listLines(flags, incidents));
  });

async function report(id: string, flags: Limited): Promise<void> {
  const found = await reading(flags, (custody) => custody.incidents.show(id, { limit: limitOf(flags) }));
  await show(flags, found, () => incidentLines(flags, found));
}

const liftedLines = ({ id, released, stillRevoked }: Lifted): string[] => [
  `Lifted ${id}: ${memories(released)} released.`,
  ...(stillRevoked > 0 ? [`Another incident, or an erasure, still reaches ${memories(stillRevoked)}.`] : []),
];

async function lift(id: string, flags: Common & Versioned & { reason: string }): Promise<void> {
  const options = { reason: flags.reason, version: flags.ifVersion };
  await show(flags, await changing(flags, (custody) => custody.incidents.lift(id, options)), liftedLines);
}

export function register(program: Command): void {
  withWindow(
    addCommand(
      program,
      "revoke",
      "Withdraw everything that derives from a bad source, picked by all the options given; previews unless --yes",
    )
      .option("--tool <name>", "results of this tool", single)
      .option("--revision <digest>", "only this revision of it", single)
      .option("--url <prefix>", "calls to this origin and path, or below", single)
      .option("--item <value>", "with --tool: only the elements that came from this sender or other item", single)
      .option("--agent <name>", "events of this agent", single)
      .option("--conversation <id>", "events of this conversation", single)
      .option("--id <id>", "this memory or event (repeatable)", repeated)
      .option("--scope <scope>", "only where it was used in this scope or below", single),
  ).action(revoke);
  const incident = program.command("incident").description("List, show, amend or lift incidents");
  addCommand(incident, "list", "List incidents, newest first").action(list);
  withLimit(
    addCommand(incident, "show <id>", "Report what an incident reaches, or reached until it was lifted"),
  ).action(report);
  withVersion(withWindow(addCommand(incident, "amend <id>", "Move an incident's window; previews unless --yes")))
    .option("--no-strict", "keep those quotes again")
    .action(amend);
  withVersion(addCommand(incident, "lift <id>", "Undo an incident, and bring back what only it withdrew"))
    .requiredOption("--reason <text>", "why, for the ledger")
    .action(lift);
}
