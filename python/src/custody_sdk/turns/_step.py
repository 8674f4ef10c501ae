"""Logic that is written once, and runs in a thread or in an event loop."""

import inspect
from collections.abc import Callable, Generator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from .._transport import Transport
from ..errors import InvalidInputError

Result = TypeVar("Result")


class Request(NamedTuple):
    name: str
    body: Mapping[str, Any]


Routine = Generator[Request | Callable[[], Any], Any, Result]
"""It yields each request for the server and each function of the host's, and gets back the result."""


class Step(Generic[Result]):
    """Work that has not begun. Await it, or call `wait`. A routine may `yield from` it."""

    def __init__(self, transport: Transport, routine: Routine[Result]) -> None:
        self._transport = transport
        self._routine = routine

    def __iter__(self) -> Routine[Result]:
        return self._routine

    def wait(self) -> Result:
        resume: Callable[[Any], Any] = self._routine.send
        value: Any = None
        while True:
            try:
                work = resume(value)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            try:
                value = self._transport.call(*work) if isinstance(work, Request) else _not_awaitable(work())
                resume = self._routine.send
            except BaseException as error:
                resume, value = self._routine.throw, error

    def __await__(self) -> Generator[Any, None, Result]:
        return self._in_loop().__await__()

    async def _in_loop(self) -> Result:
        resume: Callable[[Any], Any] = self._routine.send
        value: Any = None
        while True:
            try:
                work = resume(value)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            try:
                value = self._transport.acall(*work) if isinstance(work, Request) else work()
                value = await value if inspect.isawaitable(value) else value
                resume = self._routine.send
            except BaseException as error:
                resume, value = self._routine.throw, error


def _not_awaitable(value: object) -> object:
    if inspect.iscoroutine(value):
        value.close()
        raise InvalidInputError("An async function cannot run in a synchronous agent. Pass a plain function.")
    return value
