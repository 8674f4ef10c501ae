from __future__ import annotations

from typing import TYPE_CHECKING

from ._generated.async_client import AsyncRootCalls
from ._generated.sync_client import RootCalls

if TYPE_CHECKING:
    from typing_extensions import Self


class AsyncCustody(AsyncRootCalls):
    """A client of `custody serve`, for asyncio."""

    async def close(self) -> None:
        await self.transport.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class Custody(RootCalls):
    """A client of `custody serve`. Make one, and share it between threads."""

    @property
    def aio(self) -> AsyncCustody:
        """The same client, for asyncio. Closing either closes both."""
        return AsyncCustody.over(self.transport)

    def close(self) -> None:
        self.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
