import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { Option } from "commander";
import { CustodyError, messageOf } from "../../core/errors.js";
import { FORMATS, type Format } from "../../transcripts/format-names.js";
import type { ReadResult } from "../../transcripts/read.js";
import { transcriptFilesIn } from "./folders.js";

export interface Input {
  name: string;
  open(): AsyncIterable<Uint8Array>;
}

export const formatOption = (): Option =>
  new Option("--format <name>", "the transcripts' format (default: detected)").choices(FORMATS);

/** Runs a check of a path, and names the path if it fails. */
async function checking<T>(path: string, fix: string, check: () => Promise<T>): Promise<T> {
  try {
    return await check();
  } catch (error) {
    throw new CustodyError("invalid-input", `${path}: cannot be read: ${messageOf(error)}. ${fix}`);
  }
}

/** `-` is standard input. */
export async function inputOf(file: string): Promise<Input> {
  if (file === "-") return { name: "(standard input)", open: () => process.stdin };
  await checking(file, "Give the path of a file.", async () => {
    await access(file, constants.R_OK);
    if ((await stat(file)).isDirectory()) throw new Error("it is a folder");
  });
  // The conversations of one chunk can share a commit.
  return { name: file, open: () => createReadStream(file, { highWaterMark: 1 << 20 }) };
}

const filesAt = (path: string): Promise<string[]> =>
  checking(path, "Give the path of a transcript, or of a folder of them.", async () => {
    if (path === "-" || !(await stat(path)).isDirectory()) return [path];
    const files = await transcriptFilesIn(path);
    if (files.length === 0) throw new Error("the folder has no .json, .jsonl or .ndjson file");
    return files;
  });

/** Checks every path before any is read. A folder stands for the transcripts in it, and no path for standard input. */
export async function inputsOf(paths: string[]): Promise<Input[]> {
  if (paths.length === 0 && process.stdin.isTTY)
    throw new CustodyError("invalid-input", "Give the files to read, or pipe one in.");
  const files = await Promise.all((paths.length === 0 ? ["-"] : paths).map(filesAt));
  return Promise.all([...new Set(files.flat())].map(inputOf));
}

export async function* transcriptsIn(inputs: Input[], format: Format | undefined): AsyncGenerator<ReadResult> {
  const { readTranscripts } = await import("../../transcripts/read.js");
  for (const { name, open } of inputs) yield* readTranscripts(open(), { name, format });
}
