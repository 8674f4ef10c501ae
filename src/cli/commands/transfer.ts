import type { Command } from "commander";
import type { Verification } from "../../api/audit.js";
import type { Backup } from "../../engine/maintenance/transfer/backup.js";
import type { Migration } from "../../engine/maintenance/transfer/migrate.js";
import { addCommand, type Common, storeOptionsOf } from "../command.js";
import { print, printJson } from "../terminal.js";

function describeCheck({ problem, entries, unsigned, warnings }: Verification): string[] {
  if (problem)
    return [`The copy does NOT verify. ${problem.entry === null ? "" : `Entry ${problem.entry}: `}${problem.message}`];
  return [`The copy verifies: ${entries} entries, ${unsigned} unsigned.`, ...warnings];
}

const describeBackup = ({ folder, keyCopied, verification }: Backup): string[] => [
  `Backed up to ${folder}.`,
  ...describeCheck(verification),
  keyCopied
    ? "The store's signing key is in the backup: guard it as you do the store, or pass --no-key."
    : "The signing key is not in the backup. Keep it elsewhere: a restored store cannot be written to without it.",
];

function describeKey({ rotated, file }: Migration["key"]): string {
  if (file) return `Give every writer the store's key: set CUSTODY_SIGNING_KEY to the text of ${file}.`;
  return `${rotated ? "The store now signs with the key that you gave" : "The key is unchanged"}. Give every writer that key.`;
}

const describeMigration = ({ from, to, checkpointFile, key, verification }: Migration): string[] => [
  `Migrated ${from} to PostgreSQL at ${to}.`,
  ...describeCheck(verification),
  describeKey(key),
  `This host keeps the newest checkpoint in ${checkpointFile}.`,
  `${from} now refuses writes. Later erasures will not reach it, so delete it once the key is safe.`,
];

async function report(flags: Common, result: Backup | Migration, lines: string[]): Promise<void> {
  const { ok } = result.verification;
  await (flags.json ? printJson({ ok, ...result }) : print(...lines));
  if (!ok) process.exitCode = 1;
}

export function register(program: Command): void {
  addCommand(program, "backup <dir>", "Copy a live SQLite store into a new folder, and verify the copy")
    .option("--no-key", "leave the store's own signing key out of the copy")
    .action(async (folder: string, flags: Common & { key: boolean }) => {
      const { backup } = await import("../../engine/maintenance/transfer/backup.js");
      const result = await backup(storeOptionsOf(flags), folder, flags.key);
      await report(flags, result, describeBackup(result));
    });

  addCommand(program, "migrate", "Move a SQLite store into PostgreSQL, and verify it there")
    .requiredOption("--to <url>", "the postgres:// URL of the target")
    .option("--schema <name>", "the target's schema (default: the URL's schema parameter, or custody)")
    .action(async (flags: Common & { to: string; schema?: string }) => {
      const { migrate } = await import("../../engine/maintenance/transfer/migrate.js");
      const result = await migrate(storeOptionsOf(flags), { url: flags.to, schema: flags.schema });
      await report(flags, result, describeMigration(result));
    });
}
