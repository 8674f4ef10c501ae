import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fileFailure } from "./sqlite/errors.js";

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export function readIfPresent(file: string): Promise<string | undefined> {
  return readFile(file, "utf8").catch((error: unknown) => {
    if (codeOf(error) === "ENOENT") return undefined;
    throw fileFailure(error, dirname(file));
  });
}

/** Writes a private file whole or not at all. With `keep`, a file that is already there stays. */
export async function writeWhole(file: string, text: string, existing: "keep" | "replace"): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(draft, text, { mode: 0o600, flush: true });
    await (existing === "keep" ? link : rename)(draft, file);
  } catch (error) {
    if (existing === "replace" || codeOf(error) !== "EEXIST") throw fileFailure(error, dirname(file));
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
