"""Whether and when a call is sent again. It does no I/O, so the sync and async clients share it."""

import json
import os
import random
import time
from typing import Any, NamedTuple

from ._error import CustodyError
from ._generated import protocol
from ._generated.errors import ERROR_CLASSES, OutcomeUnknownError, StoreUnavailableError

TOO_MANY_REQUESTS = 429


class Answer(NamedTuple):
    status: int
    retry_after: str
    content: bytes


class Broken(NamedTuple):
    """No whole answer came."""

    cause: Exception
    reason: str
    sent: bool
    """Whether the request may have reached a server."""
    lasting: bool
    """Whether another attempt would fail in the same way, as with a bad certificate."""


class _Failure(NamedTuple):
    error: CustodyError
    passing: bool
    in_doubt: bool
    wait: float = 0


def _json_of(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return None


def _failure_of(origin: str, outcome: Answer | Broken) -> _Failure:
    error: CustodyError
    if isinstance(outcome, Broken):
        error = StoreUnavailableError(
            f"The server at {origin} did not answer ({outcome.reason}). Check the URL, and that it runs."
        )
        error.__cause__ = outcome.cause
        return _Failure(error, passing=not outcome.lasting, in_doubt=outcome.sent and not outcome.lasting)
    wait = int(outcome.retry_after) if outcome.retry_after.isdecimal() else 0
    match _json_of(outcome.content):
        case {"code": str(code), "detail": str(detail)}:
            known = ERROR_CLASSES.get(code)
            error = known(detail) if known else CustodyError(detail, code)
            return _Failure(error, passing=code in protocol.RETRY_CODES, in_doubt=False, wait=wait)
    gateway = outcome.status in protocol.GATEWAY_STATUSES
    error = StoreUnavailableError(
        f'{origin} answered with status {outcome.status}, and not as "custody serve" does. Check the URL and any proxy.'
    )
    return _Failure(error, passing=gateway or outcome.status == TOO_MANY_REQUESTS, in_doubt=gateway, wait=wait)


class Attempts:
    """The attempts at one call. Send it with `headers` until `pause_after` returns `None`, and then read `result`."""

    result: Any = None

    def __init__(self, origin: str, retry_for: float, *, is_post: bool) -> None:
        self.headers = {protocol.KEY_HEADER: os.urandom(16).hex()}
        self._origin = origin
        self._retry_for = retry_for
        self._is_post = is_post
        self._pause = protocol.FIRST_PAUSE
        self._deadline: float | None = None

    def pause_after(self, outcome: Answer | Broken) -> float | None:
        """The seconds to wait before the next attempt, or `None` if this one succeeded. Raises if the call failed."""
        if isinstance(outcome, Answer) and outcome.status == 200:
            self.result = _json_of(outcome.content)
            if self.result is not None:
                return None
        error, passing, in_doubt, wait = _failure_of(self._origin, outcome)
        if in_doubt and self._is_post:
            self.headers[protocol.RESENT_HEADER] = "true"
        if self._deadline is None:
            self._deadline = time.monotonic() + self._retry_for
        left = self._deadline - time.monotonic()
        if passing and left > 0:
            pause = wait or self._pause
            self._pause = min(2 * self._pause, protocol.LONGEST_PAUSE)
            return min(left, pause * random.uniform(1, 1.5))
        may_have_run = protocol.RESENT_HEADER in self.headers
        if may_have_run and (passing or error.code in protocol.INCONCLUSIVE_CODES):
            raise OutcomeUnknownError(f"The call may or may not have taken effect. {error}") from error
        raise error
