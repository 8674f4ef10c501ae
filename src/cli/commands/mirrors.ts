import type { Command } from "commander";
import type { Mirror } from "../../api/mirrors.js";
import { CustodyError } from "../../core/errors.js";
import { defaultExportOf } from "../../sdk/host-module.js";
import { addCommand, type Common } from "../command.js";
import { count, show } from "../format.js";
import { changing } from "../stores.js";

export const MIRRORS_OPTION = ["--mirrors <file>", "a module whose default export is a list of mirrors"] as const;

export async function loadMirrors(file: string | undefined): Promise<readonly Mirror[] | undefined> {
  if (file === undefined) return undefined;
  const mirrors = await defaultExportOf(file, "mirrors");
  if (Array.isArray(mirrors)) return mirrors as Mirror[];
  throw new CustodyError(
    "invalid-input",
    `${file} must end with a list, such as: export default [mem0Mirror(memory)];`,
  );
}

/** A host's module may hold a pool open, which only it could close. */
export function exitOnceWritten(): void {
  setTimeout(() => process.stdout.write("", () => process.exit()), 100).unref();
}

async function forget(name: string, flags: Common & { reason: string }): Promise<void> {
  const result = await changing(flags, (custody) => custody.mirrors.forget(name, { reason: flags.reason }));
  await show(flags, result, ({ untracked }) => [
    `Forgot ${name}. ${count(untracked, "copy", "copies")} there will no longer be tracked or deleted.`,
  ]);
}

export function register(program: Command): void {
  const group = program.command("mirror").description("Manage outside stores");
  addCommand(group, "forget <name>", "Stop tracking an outside store that is gone or empty; deletes nothing there")
    .requiredOption("--reason <text>", "why; it is kept in the ledger")
    .action(forget);
}
