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
    code = "invalid-input"


class InvalidPolicyError(CustodyError):
    code = "invalid-policy"


class UnauthenticatedError(CustodyError):
    code = "unauthenticated"


class ForbiddenError(CustodyError):
    code = "forbidden"


class NotFoundError(CustodyError):
    code = "not-found"


class ConflictError(CustodyError):
    code = "conflict"


class StalePolicyError(CustodyError):
    code = "stale-policy"


class LimitExceededError(CustodyError):
    code = "limit-exceeded"


class SigningKeyError(CustodyError):
    code = "signing-key"


class LedgerMismatchError(CustodyError):
    code = "ledger-mismatch"


class StoreVersionError(CustodyError):
    code = "store-version"


class OutcomeUnknownError(CustodyError):
    code = "outcome-unknown"


class LearnerFailedError(CustodyError):
    code = "learner-failed"


class EmbedderFailedError(CustodyError):
    code = "embedder-failed"


class BusyError(CustodyError):
    code = "busy"


class ClosedError(CustodyError):
    code = "closed"


class StoreUnavailableError(CustodyError):
    code = "store-unavailable"


class StoreReadOnlyError(CustodyError):
    code = "store-read-only"


class StoreFullError(CustodyError):
    code = "store-full"


ERROR_CLASSES: dict[str, type[CustodyError]] = {
    "invalid-input": InvalidInputError,
    "invalid-policy": InvalidPolicyError,
    "unauthenticated": UnauthenticatedError,
    "forbidden": ForbiddenError,
    "not-found": NotFoundError,
    "conflict": ConflictError,
    "stale-policy": StalePolicyError,
    "limit-exceeded": LimitExceededError,
    "signing-key": SigningKeyError,
    "ledger-mismatch": LedgerMismatchError,
    "store-version": StoreVersionError,
    "outcome-unknown": OutcomeUnknownError,
    "learner-failed": LearnerFailedError,
    "embedder-failed": EmbedderFailedError,
    "busy": BusyError,
    "closed": ClosedError,
    "store-unavailable": StoreUnavailableError,
    "store-read-only": StoreReadOnlyError,
    "store-full": StoreFullError,
    "internal": OutcomeUnknownError,
}
