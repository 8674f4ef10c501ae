from __future__ import annotations

import re
import sys
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ._attempts import Attempts
from ._generated.errors import ClosedError, InvalidInputError
from ._request import encode

if TYPE_CHECKING:
    import ssl

Body = Mapping[str, Any]


def _path_of(name: str) -> str:
    return f"/v1/{name.replace('.', '/')}"


def _add_trace_context(headers: dict[str, str]) -> None:
    """Nests the server's spans in the host's trace. A host that has not imported OpenTelemetry has none."""
    if "opentelemetry.trace" in sys.modules:
        from opentelemetry.propagate import inject

        inject(headers)


class Transport:
    """Makes any call by its name, with plain JSON in and out, and retries it for as long as that is safe.

    One transport serves any number of threads and event loops.
    """

    def __init__(
        self, url: str, token: str, *, timeout: float, retry_for: float, ssl_context: ssl.SSLContext | None = None
    ) -> None:
        # Here, so that importing the package does not import httpx.
        from ._pools import Pools

        if not url or not isinstance(url, str):
            raise InvalidInputError(
                "Pass the server's URL as url, or set CUSTODY_URL. To start a server, use custody_sdk.local()."
            )
        if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token.strip()):
            raise InvalidInputError('Pass a token, or set CUSTODY_TOKEN. "custody token create" makes one.')
        if not isinstance(timeout, int | float) or not 0 < timeout <= 86_400:
            raise InvalidInputError("timeout must be a number of seconds, above 0 and up to a day.")
        if not isinstance(retry_for, int | float) or not retry_for >= 0:
            raise InvalidInputError("retry_for must be a number of seconds, 0 or more.")
        self._pools = Pools(url.strip(), token.strip(), timeout, ssl_context)
        self._retry_for = retry_for
        self._closed = False

    def call(self, name: str, body: Body | None) -> Any:
        """Makes a call such as `conversation.witness`. With no body it is a GET, as `me` is."""
        data, attempts = self._begin(name, body)
        while (pause := attempts.pause_after(self._pools.send(_path_of(name), attempts.headers, data))) is not None:
            time.sleep(pause)
        return attempts.result

    async def acall(self, name: str, body: Body | None) -> Any:
        """The same as `call`, in an event loop."""
        import asyncio

        data, attempts = self._begin(name, body)
        path = _path_of(name)
        while (pause := attempts.pause_after(await self._pools.asend(path, attempts.headers, data))) is not None:
            await asyncio.sleep(pause)
        return attempts.result

    def pages(self, name: str, body: Body) -> Iterator[Any]:
        """Each page of a call that takes `after` and answers with `next`."""
        page = self.call(name, body)
        yield page
        while page["next"] is not None:
            page = self.call(name, {**body, "after": page["next"]})
            yield page

    async def apages(self, name: str, body: Body) -> AsyncIterator[Any]:
        """The same as `pages`, in an event loop."""
        page = await self.acall(name, body)
        yield page
        while page["next"] is not None:
            page = await self.acall(name, {**body, "after": page["next"]})
            yield page

    def close(self) -> None:
        """Closes the connections of threads. Those of an event loop close when it ends, or at `aclose`."""
        self._closed = True
        self._pools.close()

    async def aclose(self) -> None:
        self._closed = True
        await self._pools.aclose()

    def _begin(self, name: str, body: Body | None) -> tuple[bytes | None, Attempts]:
        if self._closed:
            raise ClosedError("This client has been closed. Make a new one.")
        data = None if body is None else encode(name, body)
        attempts = Attempts(self._pools.origin, self._retry_for, is_post=body is not None)
        _add_trace_context(attempts.headers)
        return data, attempts
