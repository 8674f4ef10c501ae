import { CustodyError, type ErrorCode, messageOf } from "../../core/errors.js";
import { lockTimedOut } from "../database.js";

export interface Server {
  /** Its address, with no password. */
  place: string;
  lockTimeout: number;
}

/** The server or the pool kept us waiting past our limit. */
export class NoAnswer extends Error {}

interface Reported {
  code?: string;
  severity?: string;
}

const sqlState = (error: unknown): string | undefined => {
  const { code, severity } = error as Reported;
  return severity === undefined ? undefined : code;
};

/** `pg` gives its own `query_timeout` no code. */
const isTimeout = (error: unknown): boolean => error instanceof NoAnswer || messageOf(error) === "Query read timeout";

/** What became of the connection on which a statement failed. */
export function connectionAfter(error: unknown): "sound" | "lost" | "silent" {
  if (isTimeout(error)) return "silent";
  const state = sqlState(error);
  const fatal = /^(FATAL|PANIC)$/.test((error as Reported).severity ?? "");
  return state === undefined || fatal || /^(08|57P|25P03)/.test(state) ? "lost" : "sound";
}

const UNREACHABLE = "Check that the server is up and that the URL and password are right.";

const BY_STATE: [states: RegExp, code: ErrorCode, fix: string][] = [
  [/^53100/, "store-full", "Free some space and try again."],
  [/^25006/, "store-read-only", "Connect to the primary, as a role that may write."],
  [/^42501/, "store-read-only", "Grant the role that right. A new store needs CREATE on the database or its schema."],
  [/^42P07/, "invalid-input", "The schema holds other tables. Name one that only this store uses."],
  [/^(42P01|3F000|XX)/, "store-unavailable", "The store's tables are missing or damaged. Restore a backup."],
  [/^(40|53|57014|58)/, "store-unavailable", "Check the server's log and limits, and try again."],
  [/^(08|28|3D|57|25P03)/, "store-unavailable", UNREACHABLE],
];

/** Names the failures of the server and the connection. Anything else is returned as it is. */
export function serverFailure(error: unknown, { place, lockTimeout }: Server): unknown {
  if (error instanceof CustodyError) return error;
  const state = sqlState(error);
  if (state === "55P03") return lockTimedOut(lockTimeout);
  const known = BY_STATE.find(([states]) => states.test(state ?? ""));
  if (!known && connectionAfter(error) === "sound") return error;
  const [, kind, fix] = known ?? [undefined, "store-unavailable" as const, UNREACHABLE];
  const { code } = error as Reported;
  // A copy, because the driver hangs its client, password and all, on some errors.
  const cause = Object.assign(new Error(messageOf(error) || code), { code });
  return new CustodyError(kind, `Cannot use PostgreSQL at ${place}: ${cause.message}. ${fix}`, { cause });
}
