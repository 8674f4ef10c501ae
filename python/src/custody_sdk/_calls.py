"""What the generated groups of methods are built on."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ._transport import Transport

if TYPE_CHECKING:
    import ssl

    from typing_extensions import Self


class Calls:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport


class BoundCalls(Calls):
    """Calls that share some fields, such as those of one conversation. It holds no other state."""

    def __init__(self, transport: Transport, options: dict[str, Any]) -> None:
        super().__init__(transport)
        self._options = options

    def to_dict(self) -> dict[str, Any]:
        """The options that it was made with, as the server spells them."""
        return dict(self._options)


class Client(Calls):
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 300,
        retry_for: float = 10,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        """Nothing is sent until the first call. To check the URL and the token at once, call `me`.

        Args:
            url: Where `custody serve` listens. Default: `CUSTODY_URL`.
            token: Default: `CUSTODY_TOKEN`.
            timeout: How many seconds one attempt waits for an answer.
            retry_for: For how many seconds after its first failure a call is retried.
            ssl_context: For a private certificate authority, or a client certificate.
        """
        url = os.environ.get("CUSTODY_URL", "") if url is None else url
        token = os.environ.get("CUSTODY_TOKEN", "") if token is None else token
        super().__init__(Transport(url, token, timeout=timeout, retry_for=retry_for, ssl_context=ssl_context))

    @classmethod
    def over(cls, transport: Transport) -> Self:
        """A client that shares the connections of another."""
        client = cls.__new__(cls)
        client.transport = transport
        return client
