"""Kept-alive connections to one server, for threads and for event loops."""

import asyncio
import os
import ssl
import threading
from collections.abc import AsyncGenerator
from typing import NamedTuple

import httpx

from ._attempts import Answer, Broken
from ._generated.errors import InvalidInputError

# httpx's pool takes time for each request by the square of its connections, and by the calls that wait in it.
CONNECTIONS = 32
_LIMITS = httpx.Limits(max_connections=CONNECTIONS, max_keepalive_connections=CONNECTIONS)


class _LoopPool(NamedTuple):
    transport: httpx.AsyncHTTPTransport
    free: asyncio.Semaphore
    holder: AsyncGenerator[None, None]


def _answer(response: httpx.Response) -> Answer:
    return Answer(response.status_code, response.headers.get("retry-after", ""), response.content)


def _causes_of(error: BaseException) -> list[BaseException]:
    """From httpx's error down to the system's. A host with several addresses fails as a group."""
    below = error.__cause__ or next((each for each in error.args if isinstance(each, BaseException)), None)
    below = below or next(iter(getattr(error, "exceptions", ())), None)
    return [error, *(_causes_of(below) if below else [])]


def _broken(error: httpx.RequestError) -> Broken:
    causes = _causes_of(error)
    sent = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    bad_tls = any(isinstance(each, ssl.SSLError) and not isinstance(each, ssl.SSLEOFError) for each in causes)
    # In an event loop, a refusal or a reset comes with no words of its own.
    number = next((each.errno for each in causes if isinstance(each, ConnectionError) and each.errno), None)
    reason = os.strerror(number) if number else str(error) or type(error).__name__
    return Broken(error, reason, sent=sent, lasting=bad_tls and not sent)


class Pools:
    """It uses httpx's transports without its client, which would add time, and obey proxy variables on loopback."""

    def __init__(self, url: str, token: str, timeout: float, ssl_context: ssl.SSLContext | None) -> None:
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL:
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host or (self._url.port or 0) > 65535:
            raise InvalidInputError("url must be the server's URL, such as http://127.0.0.1:7431")
        self.origin = f"{self._url.scheme}://{self._url.netloc.decode()}"
        self._prefix = self.origin + self._url.path.rstrip("/")
        self._urls: dict[str, httpx.URL] = {}
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
        self._extensions = {"timeout": httpx.Timeout(timeout, pool=None).as_dict()}
        # Loading the root certificates is slow, and plain HTTP needs none.
        is_secure = self._url.scheme == "https"
        self._ssl = ssl_context or (
            httpx.create_ssl_context() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self._start()

    def _start(self) -> None:
        self._threads = httpx.HTTPTransport(verify=self._ssl, limits=_LIMITS)
        self._free = threading.Semaphore(CONNECTIONS)
        self._loops: dict[asyncio.AbstractEventLoop, _LoopPool] = {}
        self._pid = os.getpid()

    def _request(self, path: str, headers: dict[str, str], body: bytes | None) -> httpx.Request:
        # A forked process that shared its parent's connections would read answers meant for the parent.
        if self._pid != os.getpid():
            self._start()
        if path not in self._urls:
            self._urls[path] = httpx.URL(self._prefix + path)
        method = "GET" if body is None else "POST"
        return httpx.Request(
            method, self._urls[path], headers=self._headers | headers, content=body, extensions=self._extensions
        )

    def send(self, path: str, headers: dict[str, str], body: bytes | None) -> Answer | Broken:
        request = self._request(path, headers, body)
        try:
            with self._free:
                response = self._threads.handle_request(request)
                try:
                    response.read()
                finally:
                    response.close()
        except httpx.RequestError as error:
            return _broken(error)
        return _answer(response)

    async def asend(self, path: str, headers: dict[str, str], body: bytes | None) -> Answer | Broken:
        request = self._request(path, headers, body)
        pool = await self._loop_pool()
        try:
            async with pool.free:
                response = await pool.transport.handle_async_request(request)
                try:
                    await response.aread()
                finally:
                    await response.aclose()
        except httpx.RequestError as error:
            return _broken(error)
        return _answer(response)

    async def _loop_pool(self) -> _LoopPool:
        """A connection belongs to one event loop, and frameworks start a new loop for each synchronous run."""
        loop = asyncio.get_running_loop()
        if loop in self._loops:
            return self._loops[loop]
        for ended in [each for each in list(self._loops) if each.is_closed()]:
            self._loops.pop(ended, None)
        transport = httpx.AsyncHTTPTransport(verify=self._ssl, limits=_LIMITS)

        # A loop closes its unfinished generators as it ends, which is the last chance to close its connections.
        async def hold() -> AsyncGenerator[None, None]:
            try:
                yield
            finally:
                await transport.aclose()

        pool = self._loops[loop] = _LoopPool(transport, asyncio.Semaphore(CONNECTIONS), hold())
        await anext(pool.holder)
        return pool

    def close(self) -> None:
        self._threads.close()

    async def aclose(self) -> None:
        if pool := self._loops.pop(asyncio.get_running_loop(), None):
            await pool.holder.aclose()
        self.close()
