import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { Option } from "commander";
import { CustodyError, messageOf } from "../../core/errors.js";
import { FORMATS, type Format } from "../../transcripts/format-names.js";
import type { ReadResult } from "../../transcripts/read.js";

export interface Input {
  name: string;
  open(): AsyncIterable<Uint8Array>;
}

export const formatOption = (): Option =>
  new Option("--format <name>", "the transcripts' format (default: told by their shape)").choices(FORMATS);

async function inputOf(file: string): Promise<Input> {
  if (file === "-") return { name: "(standard input)", open: () => process.stdin };
  try {
    await access(file, constants.R_OK);
    if ((await stat(file)).isDirectory()) throw new Error("it is a folder");
  } catch (error) {
    throw new CustodyError("invalid-input", `${file}: cannot be read: ${messageOf(error)}. Give the path of a file.`);
  }
  // The conversations of one chunk can share a commit.
  return { name: file, open: () => createReadStream(file, { highWaterMark: 1 << 20 }) };
}

/** Checks every path before any is read. `-`, or no file at all, is standard input. */
export function inputsOf(files: string[]): Promise<Input[]> {
  if (files.length === 0 && process.stdin.isTTY)
    throw new CustodyError("invalid-input", "Name the files to read, or pipe one in.");
  return Promise.all((files.length === 0 ? ["-"] : [...new Set(files)]).map(inputOf));
}

export async function* transcriptsIn(inputs: Input[], format: Format | undefined): AsyncGenerator<ReadResult> {
  const { readTranscripts } = await import("../../transcripts/read.js");
  for (const { name, open } of inputs) yield* readTranscripts(open(), { name, format });
}
