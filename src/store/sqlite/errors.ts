import { CustodyError, messageOf } from "../../core/errors.js";

const codeOf = (error: unknown): string => String((error as { code?: unknown } | null)?.code ?? "");

export const isBusy = (error: unknown): boolean => /^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(codeOf(error));

/** Names the failures of the disk and the file system. Anything else is returned as it is. */
export function fileFailure(cause: unknown, folder: string): unknown {
  const code = codeOf(cause);
  const failed = `The store at ${folder}`;
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT|EFBIG|SQLITE_IOERR_SHMSIZE)/.test(code)) {
    return new CustodyError("store-full", `${failed} has no room: the disk is full. Free some space and try again.`, {
      cause,
    });
  }
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM|EROFS|EACCES|EPERM)/.test(code)) {
    const mend = "Give this user write access to the folder and its files, or choose another.";
    return new CustodyError("store-read-only", `${failed} cannot be written to. ${mend}`, { cause });
  }
  if (isBusy(cause)) return new CustodyError("busy", `${failed} is locked by another process. Try again.`, { cause });
  if (/^(EEXIST|ENOTDIR)/.test(code)) {
    return new CustodyError("invalid-input", `${folder} is not a folder. Give the store's folder, not a file.`, {
      cause,
    });
  }
  if (/^(SQLITE_IOERR|SQLITE_CORRUPT|SQLITE_NOTADB|EIO)/.test(code)) {
    const mend = "Check the disk and its free space, or restore a backup.";
    return new CustodyError("store-unavailable", `${failed} failed: ${messageOf(cause)}. ${mend}`, { cause });
  }
  return cause;
}
