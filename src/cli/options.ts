import { type Command, InvalidArgumentError } from "commander";
import type { Page } from "../api/memories.js";
import { CustodyError } from "../core/errors.js";
import { parseSpan } from "../core/time.js";
import type { Common } from "./command.js";
import { changing, reading, type Use } from "./stores.js";

export const TIME = "a date, an ISO time (UTC by default) or a span such as 3d";

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

/** Reads a span in milliseconds. `limit` says what `longest` is, and gives an example. */
export const spanUpTo =
  (longest: number, limit: string) =>
  (text: string): number => {
    const span = parseSpan(text) ?? 0;
    if (span >= 1 && span <= longest) return span;
    throw new InvalidArgumentError(`Give a span of up to ${limit}.`);
  };

/** For an option that may be given many times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** For an option of which a second would otherwise replace the first unnoticed, and leave a bad source standing. */
export function single(value: string, earlier: string | undefined): string {
  if (earlier === undefined) return value;
  throw new InvalidArgumentError("Give this option once, and run the command again for the other value.");
}

/** A command's own options, as the library takes them. */
export function own<Flags extends Common>(flags: Flags): Omit<Flags, keyof Common | "yes"> {
  const { store: _s, policy: _p, actor: _a, json: _j, yes: _y, ...rest } = flags as Flags & { yes?: boolean };
  return rest;
}

export const withLedgerFilter = (command: Command): Command =>
  command
    .option("--since <time>", `from this time on: ${TIME}`)
    .option("--until <time>", "before this time")
    .option("--scope <scope>", "only what concerns this scope and those below it");

export interface Confirmed extends Common {
  reason?: string;
  yes?: boolean;
}

export const withPreview = (command: Command): Command =>
  command
    .option("--reason <text>", "why, for the ledger (needed with --yes)")
    .option("-y, --yes", "apply it; without this, only preview");

export function requireReason({ yes, reason }: Confirmed): void {
  if (yes && reason === undefined) throw new CustodyError("invalid-input", "--yes needs --reason, for the ledger.");
}

/** A preview gets a handle that cannot write. */
export function previewOrApply<T>(flags: Confirmed, use: Use<T>): Promise<T> {
  if (!flags.yes) return reading(flags, use);
  requireReason(flags);
  return changing(flags, use);
}

export async function* pages<Item>(read: (after?: string) => Promise<Page<Item>>): AsyncGenerator<Item[]> {
  for (let after: string | null | undefined; after !== null; ) {
    const page: Page<Item> = await read(after);
    yield page.items;
    after = page.next;
  }
}

/** Aborts at Ctrl-C or SIGTERM, so that a long command can close its store. A second signal ends it at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => controller.abort());
  return controller.signal;
}
