import { CustodyError, codeOf, messageOf } from "../../core/errors.js";
import { driverNotBuilt } from "./driver.js";

export const isBusy = (error: unknown): boolean => /^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(codeOf(error));

/** The commit is in the journal, unsynced. A recovery may yet find it there. */
export function commitFailure(cause: unknown, folder: string): unknown {
  if (!/^SQLITE_IOERR_(DIR_)?FSYNC/.test(codeOf(cause))) return fileFailure(cause, folder);
  const message = `The disk under ${folder} failed during the commit, so the write may or may not be stored.`;
  return new CustodyError("outcome-unknown", message, { cause });
}

/** Names the failures of the disk and the file system. Anything else is returned as it is. */
export function fileFailure(cause: unknown, folder: string): unknown {
  const code = codeOf(cause);
  const failed = `The store at ${folder}`;
  if (code === "ERR_DLOPEN_FAILED" || messageOf(cause).startsWith("Could not locate the bindings file"))
    return driverNotBuilt(cause);
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT|EFBIG|SQLITE_IOERR_SHMSIZE)/.test(code)) {
    return new CustodyError("store-full", `${failed} has no room: the disk is full. Free some space and try again.`, {
      cause,
    });
  }
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM|EROFS|EACCES|EPERM)/.test(code)) {
    const fix = "Give this user write access to the folder and its files, or choose another.";
    return new CustodyError("store-read-only", `${failed} cannot be written to. ${fix}`, { cause });
  }
  if (isBusy(cause)) return new CustodyError("busy", `${failed} is locked by another process. Try again.`, { cause });
  if (/^(EEXIST|ENOTDIR)/.test(code)) {
    return new CustodyError(
      "invalid-input",
      `${folder} is not a folder. Give a folder for the store, or a file in one for its checkpoint.`,
      {
        cause,
      },
    );
  }
  if (code === "SQLITE_IOERR_WRITE") {
    // SQLite keeps SQLITE_FULL for ENOSPC, and reports a quota or a file size limit this way.
    const fix = "Check its quota, the file size limit and the disk, and try again.";
    return new CustodyError("store-full", `${failed} could not grow. ${fix}`, { cause });
  }
  if (/^(SQLITE_IOERR|SQLITE_CORRUPT|SQLITE_NOTADB|EIO)/.test(code)) {
    const fix = "Check the disk and its free space, or restore a backup.";
    return new CustodyError("store-unavailable", `${failed} failed: ${messageOf(cause)}. ${fix}`, { cause });
  }
  return cause;
}
