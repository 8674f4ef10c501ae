export type ErrorCode =
  /** A call, file or option is wrong. The message names the cause and the fix. */
  | "invalid-input"
  | "invalid-policy"
  /** The store has already replaced the policy that this writer brought. */
  | "stale-policy"
  | "limit-exceeded"
  | "not-found"
  | "unauthenticated"
  | "forbidden"
  /** The record is not in a state that allows the call. */
  | "conflict"
  /** Too many calls are waiting, or another writer held the lock too long. Nothing was written. */
  | "busy"
  | "store-full"
  | "store-read-only"
  | "store-unavailable"
  /** The connection broke during the commit, which may or may not have happened. */
  | "outcome-unknown"
  | "store-version"
  | "signing-key"
  /** The ledger no longer extends the checkpoint kept outside the database. */
  | "ledger-mismatch"
  /** A learner threw, hung, or gave an answer that could not be used. Only `onError` hears of it. */
  | "learner-failed"
  /** The same for an embedder. Recall then goes by words. */
  | "embedder-failed"
  | "closed";

/** Every failure that a caller can act on. Branch on `code`, never on the message. */
export class CustodyError extends Error {
  override readonly name = "CustodyError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is CustodyError {
  return error instanceof CustodyError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system or driver error, such as `ENOENT`. Empty if it has none. */
export const codeOf = (error: unknown): string => String((error as { code?: unknown } | null)?.code ?? "");
