from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..errors import InvalidInputError
from ._options import ToolCall
from ._step import Request, Routine, Step

if TYPE_CHECKING:
    from ._turn import Turn

RUNNING: ContextVar[ToolRun | None] = ContextVar("custody_tool_run", default=None)


class Outcome(NamedTuple):
    ran: bool
    """If not, the server answered in the tool's place: for one of our tools, a refusal, or an equal call."""
    value: Any
    """What `execute` returned, or else that answer as JSON. Make the framework's result from it."""


def _problems_in(findings: object) -> list[str]:
    if findings is None:
        return []
    if isinstance(findings, str):
        return [findings]
    if isinstance(findings, list | tuple):
        return [str(each) for each in findings if each]
    # `return False` must not read as consent.
    raise InvalidInputError("A guard's check must return text, a list of texts, or None.")


class ToolRun:
    """One tool call: `run` it, and then witness its `result`."""

    def __init__(self, turn: Turn, call: ToolCall, reply: str | None) -> None:
        self.call = call
        self.ticket: str | None = None
        self.subagents: list[Any] = []
        self._turn = turn
        self._failed = False
        self._final_url: str | None = None
        named = {key: value for key, value in call._asdict().items() if value is not None}
        self._fields = {"call": named, "reply": reply}

    def run(
        self,
        execute: Callable[[], Any],
        *,
        definition: object = None,
        delegates: bool = False,
        fresh: bool = False,
        as_json: Callable[[Any], Any] = lambda value: value,
        why_not_done: Callable[[Exception | None], str | None] = lambda _: None,
        error_in: Callable[[Any], Exception | None] = lambda _: None,
    ) -> Step[Outcome]:
        """Asks the server, and calls `execute` only if it may. Calls of our own tools come here too.

        Args:
            definition: The tool's description and schema, as JSON.
            delegates: The tool only passes the model's words to a sub-agent.
            fresh: The call was made in this run, so no client can have written it. Otherwise it is refused unless the
                model was seen to make it.
            as_json: Gives what a guarded tool returned as JSON, which an equal call is then answered with.
            why_not_done: Asked once `execute` has ended, with its error if it raised one. A reason means that the tool
                has not done its work and may be called again, as when it waits for a person.
            error_in: Gets what `execute` returned, and gives the tool's error if the framework caught one.
        """

        def end(plan: str | None, value: object, error: Exception | None) -> Routine[None]:
            self._failed = error is not None
            if plan is None:
                return
            if reason := why_not_done(error):
                yield _end(plan, "not-done", reason)
            else:
                yield _end(plan, "failed", repr(error)) if error else _end(plan, "returned", as_json(value))

        def routine() -> Routine[Outcome]:
            fields = {"definition": definition, "delegates": delegates, "fresh": fresh, **(yield from self._checks())}
            begun = yield from self._turn.send("turns.begin", {**self._fields, **fields})
            self.ticket = begun["ticket"]
            if "answer" in begun:
                return Outcome(False, begun["answer"]["value"])
            try:
                value = yield from self._as_caller(execute)
            except Exception as error:
                yield from end(begun.get("plan"), None, error)
                raise
            yield from end(begun.get("plan"), value, error_in(value))
            if final_url := self._turn.client.options.get("final_url"):
                self._final_url = final_url(self.call, as_json(value))
            return Outcome(True, value)

        return Step(self._turn.client.transport, routine())

    def result(
        self, message: object, *, by: Literal["tool", "framework", "other"] = "tool", waits: bool = False
    ) -> Step[None]:
        """Witnesses the result as the model will read it. Without `run`, a tool's result is of class `unknown`.

        Args:
            message: The framework's message, as the history will hold it.
            by: Who wrote it: the tool or `run`; the framework, with no word of the tool's; or other code.
            waits: A call made in this run waits for a person, and a later run may resume it.
        """

        def routine() -> Routine[None]:
            fields = {
                "message": self._turn.client.dump(message),
                "ticket": self.ticket,
                "by": by,
                "failed": self._failed,
                "waits": waits,
                "finalUrl": self._final_url,
                "subagents": self.subagents,
            }
            yield from self._turn.send("turns.result", {**self._fields, **fields})

        return Step(self._turn.client.transport, routine())

    def _checks(self) -> Routine[dict[str, Any]]:
        guard = self._turn.client.options.get("guards", {}).get(self.call.tool, {})
        found: dict[str, Any] = {}
        try:
            if "check" in guard:
                found["problems"] = _problems_in((yield partial(guard["check"], self.call.args)))
            if "preview" in guard and not found.get("problems"):
                found["preview"] = str((yield partial(guard["preview"], self.call.args)))
        except Exception as error:
            # A model may leave out an argument that the check reads. The call is refused, and it can try again.
            found["problems"] = [f"The guard's check failed: {error!r}"]
        return found

    def _as_caller(self, execute: Callable[[], Any]) -> Routine[Any]:
        token = RUNNING.set(self)
        try:
            return (yield execute)
        finally:
            RUNNING.reset(token)


def _end(plan: str, outcome: str, value: object) -> Request:
    return Request("turns.end", {"plan": plan, "outcome": outcome, "value": value})
