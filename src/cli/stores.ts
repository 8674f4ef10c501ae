import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Custody } from "../api/custody.js";
import { hasCode } from "../core/errors.js";
import type { Policy } from "../core/policy.js";
import type { StoreOptions } from "../engine/options.js";
import { type Common, storeOptionsOf, withStore } from "./command.js";
import { warn } from "./terminal.js";

export const POLICY_FILE = "custody.yaml";

export type Use<T> = (custody: Custody) => Promise<T>;

export const reading = <T>(flags: Common, use: Use<T>): Promise<T> => withStore(flags, { readOnly: true }, use);

/** Reads for a command that goes on to write, and so upgrades an old store first. A newer one fails both times. */
export async function readingFirst<T>(flags: Common, use: Use<T>, options: StoreOptions = {}): Promise<T> {
  try {
    return await reading(flags, use);
  } catch (error) {
    if (!hasCode(error, "store-version")) throw error;
    return withStore(flags, { ...options, policy: undefined }, use);
  }
}

/** Opens a store that must already exist: a revocation in an empty one, made by a typing mistake, would seem to work. */
export async function changing<T>(flags: Common, use: Use<T>, options: StoreOptions = {}): Promise<T> {
  await readingFirst(flags, async () => {});
  return withStore(flags, options, use);
}

/** The digest of the store's policy, or `undefined` if there is no store. */
export async function installedPolicy(flags: Common, open = readingFirst): Promise<string | undefined> {
  try {
    return await open(flags, async (custody) => (await custody.policy.current()).digest);
  } catch (error) {
    if (hasCode(error, "not-found")) return undefined;
    throw error;
  }
}

export const readPolicyFile = async (file: string): Promise<Policy> =>
  (await import("../engine/policy/policy-file.js")).readPolicy(file);

/** The policy file to open with. Only a new store takes `custody.yaml` unasked. */
export async function policyToUse(flags: Common, installed: string | undefined): Promise<string | undefined> {
  if (flags.policy !== undefined || !existsSync(POLICY_FILE)) return flags.policy;
  if (installed === undefined) return POLICY_FILE;
  const local = await readPolicyFile(POLICY_FILE).catch(() => undefined);
  if (local?.digest !== installed)
    warn(`note: ./${POLICY_FILE} is not the store's policy. To install it, run: custody policy apply ${POLICY_FILE}`);
  return undefined;
}

/** The options for a command that may be the first to use a store. */
export async function optionsToCreate(flags: Common): Promise<StoreOptions> {
  const installed = await installedPolicy(flags);
  const options = { ...storeOptionsOf(flags), policy: await policyToUse(flags, installed) };
  if (installed === undefined) {
    const policy =
      options.policy === undefined ? "the default policy, which trusts no tool" : `the policy ${options.policy}`;
    warn(`note: starting a new store, with ${policy}.`);
  }
  return options;
}

export const creating = async <T>(flags: Common, use: Use<T>): Promise<T> =>
  withStore(flags, await optionsToCreate(flags), use);

/** Options for a store that is removed afterwards. It leaves the key and checkpoint of the real one alone. */
export async function withScratchStore<T>(use: (options: StoreOptions) => Promise<T>): Promise<T> {
  const { generateSigningKey } = await import("../ledger/notes.js");
  const store = await mkdtemp(join(tmpdir(), "custody-"));
  try {
    return await use({ store, signingKey: generateSigningKey(), checkpointFile: join(store, "checkpoint") });
  } finally {
    await rm(store, { recursive: true, force: true });
  }
}
