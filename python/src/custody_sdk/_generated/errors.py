# Code generated from the OpenAPI document by "npm run generate:python". DO NOT EDIT.

from .._error import CustodyError

__all__ = [
    "BusyError",
    "ClosedError",
    "ConflictError",
    "EmbedderFailedError",
    "ForbiddenError",
    "InvalidInputError",
    "InvalidPolicyError",
    "LearnerFailedError",
    "LedgerMismatchError",
    "LimitExceededError",
    "NotFoundError",
    "OutcomeUnknownError",
    "SigningKeyError",
    "StalePolicyError",
    "StoreFullError",
    "StoreReadOnlyError",
    "StoreUnavailableError",
    "StoreVersionError",
    "UnauthenticatedError",
]


class InvalidInputError(CustodyError):
    """A call, file or option is wrong. The message says which, and how to fix it."""

    code = "invalid-input"


class InvalidPolicyError(CustodyError):
    """The policy has a mistake. The message says where."""

    code = "invalid-policy"


class StalePolicyError(CustodyError):
    """The store has already replaced the policy that this writer brought. Deploy the current policy, or go
    back to this one with `custody policy apply`.
    """

    code = "stale-policy"


class LimitExceededError(CustodyError):
    """An input is too large or too deeply nested. Split it, or send less."""

    code = "limit-exceeded"


class NotFoundError(CustodyError):
    """No record that the caller may see has that id."""

    code = "not-found"


class UnauthenticatedError(CustodyError):
    """The token is missing, wrong, expired or revoked."""

    code = "unauthenticated"


class ForbiddenError(CustodyError):
    """The token's role or scopes do not allow the call."""

    code = "forbidden"


class ConflictError(CustodyError):
    """The record is not in a state that allows the call, or has changed since you read it. Read it again."""

    code = "conflict"


class BusyError(CustodyError):
    """Another writer held the lock past `lockTimeout`, or too many calls are waiting. Nothing was written.
    Slow down, and retry.
    """

    code = "busy"


class StoreFullError(CustodyError):
    """The disk, a quota or a file size limit is full. Nothing was written. Make room, and retry."""

    code = "store-full"


class StoreReadOnlyError(CustodyError):
    """The store takes no writes: a folder or role without write access, a replica, a migrated folder, or a
    server that started on a damaged ledger. Fix the access or the address, or restore the store.
    """

    code = "store-read-only"


class StoreUnavailableError(CustodyError):
    """The database or server is down or silent, no connection came free, or the disk failed. Nothing was
    written. Retry: the handle reconnects by itself.
    """

    code = "store-unavailable"


class OutcomeUnknownError(CustodyError):
    """The connection or the disk failed during the commit, so the call may have taken effect. It is safe to
    repeat `remember`, an import, or `witness` with event ids. For any other change, check first.
    """

    code = "outcome-unknown"


class StoreVersionError(CustodyError):
    """A newer release wrote the store, or an older one did and the handle is read-only. The store is
    untouched. Upgrade the package, or run `custody upgrade`.
    """

    code = "store-version"


class SigningKeyError(CustodyError):
    """The signing key is missing, damaged or retired. Nothing was written. Give this writer the store's
    current key.
    """

    code = "signing-key"


class LedgerMismatchError(CustodyError):
    """The ledger has lost or changed entries, which stops all writes, or recall found a record that differs
    from its entry. Run `custody verify`, and restore from a backup.
    """

    code = "ledger-mismatch"


class LearnerFailedError(CustodyError):
    """A learner threw, timed out or gave an unusable answer. Only `onError` gets this. The messages are
    tried again later.
    """

    code = "learner-failed"


class EmbedderFailedError(CustodyError):
    """An embedder threw, timed out or gave unusable vectors. Only `onError` gets this. Recall matches by
    words in the meantime.
    """

    code = "embedder-failed"


class ClosedError(CustodyError):
    """The handle has been closed, or the server is stopping."""

    code = "closed"


ERROR_CLASSES: dict[str, type[CustodyError]] = {
    "invalid-input": InvalidInputError,
    "invalid-policy": InvalidPolicyError,
    "stale-policy": StalePolicyError,
    "limit-exceeded": LimitExceededError,
    "not-found": NotFoundError,
    "unauthenticated": UnauthenticatedError,
    "forbidden": ForbiddenError,
    "conflict": ConflictError,
    "busy": BusyError,
    "store-full": StoreFullError,
    "store-read-only": StoreReadOnlyError,
    "store-unavailable": StoreUnavailableError,
    "outcome-unknown": OutcomeUnknownError,
    "store-version": StoreVersionError,
    "signing-key": SigningKeyError,
    "ledger-mismatch": LedgerMismatchError,
    "learner-failed": LearnerFailedError,
    "embedder-failed": EmbedderFailedError,
    "closed": ClosedError,
    "internal": OutcomeUnknownError,
}
