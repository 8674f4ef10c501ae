import type { Command } from "commander";
import type { Custody } from "../../api/custody.js";
import { CustodyError } from "../../core/errors.js";
import { within } from "../../core/scope.js";
import { IMPORT_PREFIX } from "../../core/vocabulary.js";
import type { MemoryExport } from "../../transcripts/memory-exports.js";
import type { Problem } from "../../transcripts/places.js";
import { addCommand, type Common } from "../command.js";
import { count, facts, figure, quoted, show, warnings } from "../format.js";
import { inputOf } from "../intake/inputs.js";
import { type Item, importAll, nothingImported } from "../intake/pipeline.js";
import { type OwnRecord, type Placed, type Selection, scopeMapper, selectOwn } from "../intake/reimport.js";
import { afterIntake, checkFlags, reportProblems, verdictFacts } from "../intake/summary.js";
import { creating } from "../stores.js";

interface Flags extends Common {
  scope: string;
  class: string;
  source?: string;
  user?: string;
  shared?: boolean;
  reason: string;
}

const NO_OWNER =
  'It has a "run_id" and no "user_id", so everyone would recall it and no erasure of a user would find it. ' +
  'Give it a "user_id", name its user with --user, or pass --shared.';

const NO_USER = "It is private, but names no user. Name its user with --user, or pass --shared.";

const MAY_BE_CUT =
  "The export has exactly 20 records, which is all that mem0's getAll returns by default. " +
  "If there are more, export again with a larger topK (top_k in Python).";

async function grantOnce(custody: Custody, { scope, class: given, reason }: Flags, tool: string): Promise<void> {
  const { grants, withdrawals } = await custody.trust.list({ scope });
  // A grant would end the withdrawal, which running an import again must never do.
  if (withdrawals.some((each) => each.tool === tool && each.status === "active" && within(each.scope, scope)))
    throw new CustodyError("conflict", `${tool} is withdrawn here. Grant it again first, or name another --source.`);
  const standing = grants.find((each) => each.tool === tool && each.scope === scope && each.status === "active");
  if (!standing) await custody.trust.grant({ tool, scope, class: given, reason });
  else if (standing.class !== given.toLowerCase())
    throw new CustodyError(
      "conflict",
      `${tool} already has the class ${standing.class} here, and its records keep that. Name another --source.`,
    );
}

/** Gives each record its scope and user. One that would reach more readers than it had is a problem instead. */
function place(flags: Flags, { records }: MemoryExport, name: string): { placed: Placed[]; problems: Problem[] } {
  const scopeFor = scopeMapper(
    records.flatMap(({ provenance }) => provenance?.scope ?? []),
    flags.scope,
  );
  const placed: Placed[] = [];
  const problems: Problem[] = [];
  for (const [index, record] of records.entries()) {
    const { user = flags.user, ofSession, provenance } = record;
    const place = `${name}, record ${index + 1}`;
    const shared = flags.shared || provenance?.shared || undefined;
    const isOwned = ofSession || (provenance !== undefined && provenance.status !== "erased");
    if (isOwned && user === undefined && !shared) problems.push({ place, message: ofSession ? NO_OWNER : NO_USER });
    else placed.push({ ...record, user, shared, scope: provenance ? scopeFor(provenance.scope) : flags.scope, place });
  }
  return { placed, problems };
}

/** Each record is a conversation of its own, known by its content, so its place in the file does not matter. */
function* itemsOf(records: Placed[], tool: string): Generator<Item> {
  for (const { scope, user, shared, text, at, unverified, expires, key, standing, metadata, place } of records) {
    yield {
      input: {
        conversation: { scope, user, shared },
        steps: [{ kind: "tool", tool, result: text, at, unverified }],
        keep: ["tool"],
        keepWith: { expires, key, standing, metadata },
      },
      place,
    };
  }
}

function cautions({ skipped, page, mayBeCut, messages = 0 }: MemoryExport, { chosen, leftOut }: Selection): string[] {
  const total = page?.total === undefined ? "" : `, of ${count(page.total, "record")}`;
  const withdrawn = Object.entries(leftOut).map(([status, number]) => `${figure(number)} ${status}`);
  const doubtful = chosen.filter(({ unverified }) => unverified).length;
  return [
    skipped.length > 0 && `Skipped ${count(skipped.length, "record")} with no text, the first at ${skipped[0]}.`,
    page && `This is one page of a longer export${total}. Import the other pages too.`,
    mayBeCut && MAY_BE_CUT,
    withdrawn.length > 0 && `Left out what is not current, in the file or in this store: ${withdrawn.join(", ")}.`,
    doubtful > 0 &&
      `Gave ${count(doubtful, "record")} the class unknown, as this policy does not trust the sources behind them.`,
    messages > 0 && `Left out ${count(messages, "message")}: a file cannot prove what a user said.`,
  ].filter((caution) => typeof caution === "string");
}

async function importMemories(file: string, flags: Flags): Promise<void> {
  await checkFlags(flags);
  const { name, open } = await inputOf(file);
  const { readMemoryExport } = await import("../../transcripts/memory-exports.js");
  const read = await readMemoryExport(open(), { name });
  const source = flags.source ?? IMPORT_PREFIX + (read.format ?? "memories");
  const { placed, problems: unplaced } = place(flags, read, name);
  let selection: Selection = { chosen: placed, leftOut: {} };
  const intake =
    placed.length === 0
      ? nothingImported([])
      : await creating(flags, async (custody) => {
          await grantOnce(custody, flags, source);
          if (read.format === "custody") selection = await selectOwn(custody, flags.scope, placed as OwnRecord[]);
          return importAll(custody, itemsOf(selection.chosen, source));
        });
  const { events: added, allowed, quarantined, denied } = intake;
  const problems = [...read.problems, ...unplaced, ...intake.problems];
  const records = read.records.length;
  const summary = { source, records, added, allowed, quarantined, denied, skipped: read.skipped.length, problems };
  const leftOut = read.format === "custody" ? selection.leftOut : undefined;
  // Counts of nothing would read as a success.
  if (problems.length > 0 && added === 0 && !flags.json) return reportProblems(problems, "Not imported");
  await show(flags, { ...summary, leftOut, format: read.format, warnings: cautions(read, selection) }, (shown) => [
    `Read ${count(records, "record")}, ${added === 0 ? "none" : added} of them new.`,
    ...facts([
      ...verdictFacts(intake),
      [
        "Source",
        records > 0 && `${source}, of class ${flags.class}; to withdraw it: custody revoke --tool ${quoted(source)}`,
      ],
    ]),
    ...warnings(shown.warnings),
    ...afterIntake(flags, intake),
  ]);
  reportProblems(problems);
}

export function register(program: Command): void {
  addCommand(program, "import <file>", "Bring in a mem0 export, an MCP memory server's file, or our own export")
    .requiredOption("--scope <scope>", "the scope that the records belong to")
    .requiredOption(
      "--class <class>",
      "their source class; under one that the policy does not trust, they wait for review",
    )
    .option(
      "--source <name>",
      "the tool name to revoke them by (default: import:mem0, import:mcp-memory or import:custody)",
    )
    .option("--user <id>", "the user of records that name none")
    .option("--shared", "let everyone in the scope recall the records")
    .option("--reason <text>", "why they get this class, for the ledger", "Imported from another memory store.")
    .action(importMemories);
}
