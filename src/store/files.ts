import { randomUUID } from "node:crypto";
import { link, mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf } from "../core/errors.js";
import { fileFailure } from "./sqlite/errors.js";

export function readIfPresent(file: string): Promise<string | undefined> {
  return readFile(file, "utf8").catch((error: unknown) => {
    if (codeOf(error) === "ENOENT") return undefined;
    throw fileFailure(error, dirname(file));
  });
}

async function syncFolder(folder: string): Promise<void> {
  // Windows cannot open a folder, and journals its entries by itself.
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

/**
 * Writes a private file whole or not at all, and on disk. With `keep`, a file that is already there stays, and the
 * result is false. `content` is its text, or a function that fills the empty draft and syncs it.
 */
export async function writeWhole(
  file: string,
  content: string | ((draft: string) => void),
  existing: "keep" | "replace",
): Promise<boolean> {
  const [folder, draft] = [dirname(file), `${file}.${randomUUID()}.tmp`];
  try {
    const made = await mkdir(folder, { recursive: true, mode: 0o700 });
    if (made) await syncFolder(dirname(made));
    await writeFile(draft, typeof content === "string" ? content : "", { mode: 0o600, flush: true });
    if (typeof content !== "string") content(draft);
    await (existing === "keep" ? link : rename)(draft, file);
    await syncFolder(folder);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST" && (error as NodeJS.ErrnoException).syscall === "link") return false;
    throw fileFailure(error, folder);
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
