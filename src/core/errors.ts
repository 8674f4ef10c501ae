/** What each code means, and what to do about it. */
export const ERROR_CODES = {
  "invalid-input": "A call, file or option is wrong. The message says which, and how to fix it.",
  "invalid-policy": "The policy has a mistake. The message says where.",
  "stale-policy":
    "The store has already replaced the policy that this writer brought. Deploy the current policy, or go back to this one with `custody policy apply`.",
  "limit-exceeded": "An input is too large or too deeply nested. Split it, or send less.",
  "not-found": "No record that the caller may see has that id.",
  unauthenticated: "The token is missing, wrong, expired or revoked.",
  forbidden: "The token's role or scopes do not allow the call.",
  conflict: "The record is not in a state that allows the call, or has changed since you read it. Read it again.",
  busy: "Another writer held the lock past `lockTimeout`, or too many calls are waiting. Nothing was written. Slow down, and retry.",
  "store-full": "The disk, a quota or a file size limit is full. Nothing was written. Make room, and retry.",
  "store-read-only":
    "The store takes no writes: a folder or role without write access, a replica, a migrated folder, or a server that started on a damaged ledger. Fix the access or the address, or restore the store.",
  "store-unavailable":
    "The database or server is down or silent, no connection came free, or the disk failed. Nothing was written. Retry: the handle reconnects by itself.",
  "outcome-unknown":
    "The connection or the disk failed during the commit, so the call may have taken effect. It is safe to repeat `remember`, an import, or `witness` with event ids. For any other change, check first.",
  "store-version":
    "A newer release wrote the store, or an older one did and the handle is read-only. The store is untouched. Upgrade the package, or run `custody upgrade`.",
  "signing-key":
    "The signing key is missing, damaged or retired. Nothing was written. Give this writer the store's current key.",
  "ledger-mismatch":
    "The ledger has lost or changed entries, which stops all writes, or recall found a record that differs from its entry. Run `custody verify`, and restore from a backup.",
  "learner-failed":
    "A learner threw, timed out or gave an unusable answer. Only `onError` gets this. The messages are tried again later.",
  "embedder-failed":
    "An embedder threw, timed out or gave unusable vectors. Only `onError` gets this. Recall matches by words in the meantime.",
  closed: "The handle has been closed, or the server is stopping.",
};

export type ErrorCode = keyof typeof ERROR_CODES;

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
