#!/usr/bin/env node
import { CommanderError } from "commander";
import { CustodyError, codeOf, messageOf } from "../core/errors.js";
import { completed } from "./arguments.js";
import { programFor } from "./program.js";
import { warn } from "./terminal.js";

function exitCodeOf(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  warn(`error: ${messageOf(error)}`);
  if (process.env.CUSTODY_DEBUG && error instanceof Error) warn(error.stack ?? "");
  return error instanceof CustodyError && error.code === "ledger-mismatch" ? 1 : 2;
}

const isClosedPipe = (error: unknown): boolean => codeOf(error) === "EPIPE";

// A reader such as `head` may leave early. The write that fails ends the command, and so the store is closed properly.
process.stdout.on("error", (error) => {
  if (!isClosedPipe(error)) process.exitCode = exitCodeOf(error);
});
process.stderr.on("error", () => {});

try {
  const words = completed(process.argv.slice(2));
  const program = await programFor(words[0]);
  await program.parseAsync(words, { from: "user" });
} catch (error) {
  if (!isClosedPipe(error)) process.exitCode = exitCodeOf(error);
}
