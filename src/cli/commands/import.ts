import type { Command } from "commander";
import type { Custody } from "../../api/custody.js";
import { CustodyError } from "../../core/errors.js";
import { within } from "../../core/scope.js";
import type { MemoryExport } from "../../transcripts/memory-exports.js";
import { addCommand, type Common } from "../command.js";
import { count, facts, quoted, show, warnings } from "../format.js";
import { inputsOf } from "../intake/inputs.js";
import { type Item, importAll, nothingImported } from "../intake/pipeline.js";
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

/** Each record is a conversation of its own, known by its content, so its place in the file does not matter. */
function* itemsOf(flags: Flags, { records, problems }: MemoryExport, tool: string, name: string): Generator<Item> {
  for (const problem of problems) yield { problem };
  for (const [index, { text, user = flags.user, ofSession, at }] of records.entries()) {
    const place = `${name}, record ${index + 1}`;
    if (ofSession && user === undefined && !flags.shared) {
      yield { problem: { place, message: NO_OWNER } };
      continue;
    }
    yield {
      input: {
        conversation: { scope: flags.scope, user, shared: flags.shared },
        steps: [{ kind: "tool", tool, result: text, at }],
        keep: ["tool"],
      },
      place,
    };
  }
}

function cautions({ skipped, page }: MemoryExport): string[] {
  const total = page?.total === undefined ? "" : `, of ${count(page.total, "record")}`;
  return [
    ...(skipped.length > 0
      ? [`Skipped ${count(skipped.length, "record")} with no text, the first at ${skipped[0]}.`]
      : []),
    ...(page ? [`This is one page of a longer export${total}. Import the other pages too.`] : []),
  ];
}

async function importMemories(file: string, flags: Flags): Promise<void> {
  await checkFlags(flags);
  const [input] = await inputsOf([file]);
  const { readMemoryExport } = await import("../../transcripts/memory-exports.js");
  const { name, open } = input as NonNullable<typeof input>;
  const read = await readMemoryExport(open(), { name });
  const source = flags.source ?? `import:${read.format ?? "memories"}`;
  const intake =
    read.records.length === 0
      ? nothingImported(read.problems)
      : await creating(flags, async (custody) => {
          await grantOnce(custody, flags, source);
          return importAll(custody, itemsOf(flags, read, source, name));
        });
  const { events: added, allowed, quarantined, denied, problems } = intake;
  const records = read.records.length;
  const summary = { source, records, added, allowed, quarantined, denied, skipped: read.skipped.length, problems };
  await show(flags, { ...summary, format: read.format, warnings: cautions(read) }, (shown) => [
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
  addCommand(program, "import <file>", "Bring in a mem0 export or an MCP memory server's file")
    .requiredOption("--scope <scope>", "the scope that the records belong to")
    .requiredOption(
      "--class <class>",
      "their source class; under one that the policy does not trust, they wait for review",
    )
    .option("--source <name>", "the tool name to revoke them by (default: import:mem0 or import:mcp-memory)")
    .option("--user <id>", "the user of records that name none")
    .option("--shared", "let everyone in the scope recall the records")
    .option("--reason <text>", "why they get this class, for the ledger", "Imported from another memory store.")
    .action(importMemories);
}
