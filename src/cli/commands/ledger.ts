import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import type { ExportInput, Verification } from "../../api/audit.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import type { KeyReplacement } from "../../engine/maintenance/replace-key.js";
import { addCommand, type Common, storeOptionsOf } from "../command.js";
import { count, facts, previewNotice, show, warnings } from "../format.js";
import { type Confirmed, own, repeated, requireReason, withLedgerFilter, withPreview } from "../options.js";
import { reading } from "../stores.js";
import { inline, printable, printJson, warn, write } from "../terminal.js";

const WRITE_AT = 65_536;

type ExportFlags = Common & Omit<ExportInput, "types"> & { type?: ExportInput["types"] };
type VerifyFlags = Common & { against?: string[]; key?: string; ledgerOnly?: boolean };

const readCheckpoint = (file: string): Promise<string> =>
  readFile(file, "utf8").catch((error: unknown) => {
    const fix = "Give a file that holds what `custody checkpoint` printed.";
    throw new CustodyError("invalid-input", `${file}: cannot read the checkpoint: ${messageOf(error)}. ${fix}`);
  });

function verificationLines(flags: VerifyFlags, result: Verification): string[] {
  const { problem, entries, unsigned, records } = result;
  if (problem) return [`FAILED. ${inline(problem.message)}`, ...warnings(result.warnings)];
  return [
    result.keyBreaks.length > 0 ? "Verified, but with a break in the chain of keys." : "Verified.",
    ...facts([
      [
        "Ledger",
        `${count(entries, "entry", "entries")}, ${unsigned > 0 ? `the last ${unsigned} not yet signed` : "all signed"}`,
      ],
      ["Records", flags.ledgerOnly ? "not checked" : `${count(records, "record")} checked against it`],
      ["Extends", flags.against?.join(", ")],
    ]),
    ...warnings(result.warnings),
  ];
}

async function verify(flags: VerifyFlags): Promise<void> {
  const against = await Promise.all((flags.against ?? []).map(readCheckpoint));
  const input = { against, verifierKey: flags.key, ledgerOnly: flags.ledgerOnly };
  const result = await reading(flags, (custody) => custody.verify(input));
  if (!result.ok) process.exitCode = 1;
  await show(flags, result, () => verificationLines(flags, result));
}

async function checkpoint(flags: Common): Promise<void> {
  const signed = await reading(flags, (custody) => custody.checkpoint());
  await show(flags, signed, ({ note }) => [note.trimEnd()]);
}

const exportLedger = ({ type: types, ...flags }: ExportFlags): Promise<void> =>
  reading(flags, async (custody) => {
    // A file or a pipe gets the very bytes that were hashed. Only a terminal is guarded.
    const flush = (text: string): Promise<void> => write(process.stdout.isTTY ? printable(text) : text);
    let pending = "";
    for await (const leaf of custody.export({ ...own(flags), types })) {
      pending += `${leaf}\n`;
      if (pending.length < WRITE_AT) continue;
      await flush(pending);
      pending = "";
    }
    await flush(pending);
  });

async function keygen(flags: Common): Promise<void> {
  const { generateSigningKey, parseSigner } = await import("../../ledger/notes.js");
  const signingKey = generateSigningKey();
  const { verifierKey } = parseSigner(signingKey);
  if (flags.json) return printJson({ signingKey, verifierKey });
  await write(`${signingKey}\n`);
  warn(
    `Keep that key secret, and give it to writers as CUSTODY_SIGNING_KEY. Auditors get its public half:\n${verifierKey}`,
  );
}

function replacementLines(
  flags: Confirmed,
  { preview, lostKey, verifierKey, keyFile, entry }: KeyReplacement,
): string[] {
  return [
    preview
      ? "Preview of a new signing key. `custody verify` will always report that the key was replaced."
      : "The key is replaced.",
    ...facts([
      ["Lost key", lostKey],
      ["New key", verifierKey],
      ["Secret in", keyFile],
      ["Ledger entry", entry !== null && String(entry)],
    ]),
    ...(preview
      ? previewNotice(flags.reason)
      : ["", "Keep a copy of the new secret key, and give it to every writer. Give auditors the new key shown above."]),
  ];
}

async function replaceKey(flags: Confirmed): Promise<void> {
  const { replaceLostKey } = await import("../../engine/maintenance/replace-key.js");
  requireReason(flags);
  const result = await replaceLostKey(storeOptionsOf(flags), flags.yes ? flags.reason : undefined);
  await show(flags, result, () => replacementLines(flags, result));
}

export function register(program: Command): void {
  addCommand(program, "verify", "Check the ledger, and every record against it; exits 1 if a check fails")
    .option(
      "--against <file>",
      "saved output of `custody checkpoint`, which the ledger must extend (repeatable)",
      repeated,
    )
    .option("--key <verifier-key>", "a public key that must be one of the store's")
    .option("--ledger-only", "check the chain, tree and signatures, but not the records")
    .action(verify);
  addCommand(program, "checkpoint", "Print the newest signed checkpoint, to keep elsewhere; needs no key").action(
    checkpoint,
  );
  withLedgerFilter(addCommand(program, "export", "Print the ledger, each line the exact bytes of one leaf"))
    .option("--type <type>", "only entries of this type, such as review (repeatable)", repeated)
    .action(exportLedger);
  addCommand(program, "keygen", "Print a new signing key, and its public key on standard error").action(keygen);
  withPreview(
    addCommand(program, "replace-key", "Start a new signing key when the current one is lost; previews unless --yes"),
  ).action(replaceKey);
}
