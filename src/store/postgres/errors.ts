import { CustodyError, messageOf } from "../../core/errors.js";
import { lockTimedOut } from "../database.js";

export interface Server {
  /** Its address, with no password. */
  place: string;
  lockTimeout: number;
}

const SQLSTATE = /^[0-9A-Z]{5}$/;

/** Names the failures of the server and the connection. Anything else is returned as it is. */
export function serverFailure(cause: unknown, { place, lockTimeout }: Server): unknown {
  const { code = "", severity } = cause as { code?: string; severity?: string };
  const detail = `PostgreSQL at ${place} says: ${messageOf(cause) || code}.`;
  if (code === "55P03") return lockTimedOut(lockTimeout);
  if (code === "53100") return new CustodyError("store-full", `${detail} Free some space and try again.`, { cause });
  if (code === "25006" || code === "42501") {
    return new CustodyError("store-read-only", `${detail} Connect to the primary, as a role that may write.`, {
      cause,
    });
  }
  const fromServer = severity !== undefined && SQLSTATE.test(code);
  if (fromServer && !/^(08|28|3D|53|57|58|25P03)/.test(code)) return cause;
  const mend = "Check that the server is up and that the URL and password are right.";
  return new CustodyError(
    "store-unavailable",
    `Cannot use PostgreSQL at ${place}: ${messageOf(cause) || code}. ${mend}`,
    { cause },
  );
}
