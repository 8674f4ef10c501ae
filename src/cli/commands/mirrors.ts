import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import type { Mirror } from "../../api/mirrors.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import { addCommand, type Common } from "../command.js";
import { count, show } from "../format.js";
import { changing } from "../stores.js";

export const MIRRORS_OPTION = ["--mirrors <file>", "a module whose default export is a list of mirrors"] as const;

export async function loadMirrors(file: string | undefined): Promise<readonly Mirror[] | undefined> {
  if (file === undefined) return undefined;
  const loaded = (await import(pathToFileURL(resolve(file)).href).catch((cause: unknown) => {
    const message = `The mirrors in ${file} could not be loaded: ${messageOf(cause)}`;
    throw new CustodyError("invalid-input", message, { cause });
  })) as { default?: unknown };
  if (Array.isArray(loaded.default)) return loaded.default as Mirror[];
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
  addCommand(group, "forget <name>", "Stop tracking an outside store that is gone or empty")
    .requiredOption("--reason <text>", "why; it is kept in the ledger")
    .action(forget);
}
