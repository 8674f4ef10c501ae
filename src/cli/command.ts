import { userInfo } from "node:os";
import type { Command } from "commander";
import type { Custody } from "../api/custody.js";
import type { StoreOptions } from "../engine/options.js";
import { upgradePrinter } from "./upgrade-progress.js";

/** The options that every command takes. */
export interface Common {
  store?: string;
  policy?: string;
  actor?: string;
  json?: boolean;
}

export const addCommand = (parent: Command, usage: string, summary: string): Command =>
  parent
    .command(usage)
    .description(summary)
    .option("--store <dir|url>", "the store's folder or postgres:// URL (default: $CUSTODY_STORE, or .custody)")
    .option("--policy <file>", "a policy, which a command that writes installs if it is new")
    .option("--actor <name>", "who the ledger names (default: $CUSTODY_ACTOR, or your login name)")
    .option("--json", "print one JSON object, or one a line for a list");

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no entry in /etc/passwd.
    return "cli";
  }
}

export const storeOptionsOf = (flags: Common): StoreOptions => ({
  store: flags.store ?? (process.env.CUSTODY_STORE || undefined),
  policy: flags.policy,
  actor: flags.actor ?? (process.env.CUSTODY_ACTOR || loginName()),
  onUpgrade: upgradePrinter(),
});

export async function withStore<T>(
  flags: Common,
  options: StoreOptions,
  use: (custody: Custody) => Promise<T>,
): Promise<T> {
  const { openCustody } = await import("../sdk/open.js");
  const custody = await openCustody({ ...storeOptionsOf(flags), ...options });
  try {
    return await use(custody);
  } finally {
    await custody.close();
  }
}
