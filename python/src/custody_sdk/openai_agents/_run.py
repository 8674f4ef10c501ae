"""One run of a `Runner`, or of an agent that it uses as a tool."""

from __future__ import annotations

import contextvars
import json
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from agents import Agent, ModelResponse, RunState
from agents.run import ModelInputData

from ..errors import InvalidInputError
from ..turns import Document, Prepared, ToolCall, ToolRun, Turn, TurnClient

Item = dict[str, Any]

CURRENT: contextvars.ContextVar[Run | None] = contextvars.ContextVar("custody_agents_run", default=None)


@contextmanager
def inside(run: Run | None) -> Iterator[None]:
    token = CURRENT.set(run)
    try:
        yield
    finally:
        CURRENT.reset(token)


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


def parsed(arguments: str) -> object:
    try:
        return json.loads(arguments or "{}", parse_constant=_not_json)
    except ValueError:
        return arguments


def _calls_in(items: Sequence[Item]) -> dict[str, ToolCall]:
    calls = [item for item in items if item.get("type") == "function_call"]
    return {call["call_id"]: ToolCall(call["call_id"], call["name"], call["arguments"]) for call in calls}


class Run:
    def __init__(
        self,
        client: TurnClient,
        subagent_client: TurnClient,
        conversation: Callable[[Any], Mapping[str, Any]],
        documents: Callable[[Any], Sequence[Document] | None] = lambda _: None,
    ) -> None:
        """`conversation` and `documents` get the host's context."""
        self.client = client
        self.subagent_client = subagent_client
        self.conversation = conversation
        self.agents: dict[int, Agent[Any]] = {}
        """Those that it has met, by identity."""
        self.tool_names: dict[int, list[str]] = {}
        """The host's tools, for each agent that has listed them."""
        self.own_tools: list[Any] | None = None
        self.has_ended = False
        self._documents = documents
        self._history: list[Item] = []
        self._request: tuple[Turn, Prepared] | None = None
        self._reply: str | None = None
        self._unanswered: dict[str, ToolCall] = {}
        """Calls that no tool has begun."""
        self._is_held = False
        """The provider holds the history, and each request has only what is new."""
        self._continues: str | None = None
        self._said: list[Item] = []
        self._at_start = contextvars.copy_context()

    def held_by_provider(self, earlier: str | None) -> None:
        self._is_held = True
        # A conversation's id stays the same, and equal words in a later run are a new turn.
        self._continues = earlier and f"{earlier}/{uuid.uuid4()}"

    def resume(self, state: RunState[Any, Any]) -> None:
        """A resumed run starts at a tool call, of a turn that another process may have begun."""
        given = state._original_input
        items: list[Any] = [{"role": "user", "content": given}] if isinstance(given, str) else list(given)
        items += [item.to_input_item() for item in state._generated_items if item.type != "tool_approval_item"]
        answered = {item["call_id"] for item in items if item.get("type") == "function_call_output"}
        self._history = items
        self._unanswered = {name: call for name, call in _calls_in(items).items() if name not in answered}
        earlier = state._conversation_id or state._previous_response_id
        if earlier or state._auto_previous_response_id:
            self.held_by_provider(earlier)

    async def prepare(self, agent: Agent[Any], context: object, request: ModelInputData) -> ModelInputData:
        if id(agent) not in self.tool_names:
            raise InvalidInputError(f"The tools of {agent.name} cannot be governed. Use an Agent, and no sandbox.")
        items: list[Any] = request.input
        await self._witness_stand_ins(agent, context, items)
        held = self._held_before(items)
        self._history = [*held, *map(dict, items)] if self._is_held else items
        turn = self._turn(agent, context)
        prepared = await turn.prepare(
            instructions=request.instructions, tools=self.tool_names[id(agent)], documents=self._documents(context)
        )
        self._request = turn, prepared
        changed: list[Any] = _changed_news(prepared, items, len(held)) if self._is_held else prepared.apply(items, dict)
        return ModelInputData(changed, prepared.instructions or request.instructions)

    def require_prepared(self, agent: Agent[Any]) -> tuple[Turn, Prepared]:
        if self._request is None:
            raise InvalidInputError(f"{agent.name} is under custody, and runs here without it. Use the CustodyRunner.")
        return self._request

    async def said(self, agent: Agent[Any], response: ModelResponse) -> None:
        turn, prepared = self.require_prepared(agent)
        self._request = None
        items: list[Any] = response.to_input_items()
        self._reply = await turn.reply(items, prepared) if items else None
        self._unanswered = _calls_in(items)
        self._said = items
        if self._is_held:
            self._continues = self._continues or response.response_id

    def tool(self, agent: Agent[Any], context: object, call: ToolCall) -> ToolRun:
        self._unanswered.pop(call.id or "", None)
        return self._turn(agent, context).tool(call, reply=self._reply)

    def _turn(self, agent: Agent[Any], context: object) -> Turn:
        conversation = {"agent": agent.name, **self.conversation(context)}
        # Only the run's start says whose sub-agent it is.
        return self._at_start.copy().run(self.client.turn, conversation, self._history, continues=self._continues)

    def _held_before(self, news: Sequence[Item]) -> list[Item]:
        """What the provider holds of this run. Without it, a result would answer no call."""
        if not self._is_held:
            return []
        answered = {item["call_id"] for item in news if item.get("type") == "function_call_output"}
        # A resumed state has results that were never sent.
        sent = [item for item in self._history if "output" not in item or item.get("call_id") not in answered]
        said, self._said = self._said, []
        return sent + said

    async def _witness_stand_ins(self, agent: Agent[Any], context: object, items: Sequence[Item]) -> None:
        """The SDK itself answers a handoff, and a call that a person or a guardrail turned down."""
        for item in reversed(items):
            if not self._unanswered:
                return
            if item.get("type") == "function_call_output" and (call := self._unanswered.get(item["call_id"])):
                await self.tool(agent, context, call).result(item, by="framework")


def _changed_news(prepared: Prepared, news: Sequence[Item], held: int) -> list[Item]:
    """Applies the changes to what the provider does not hold yet."""
    changed = list(news)
    for change in reversed(prepared.changes):
        at, inserted = change["at"] - held, list(change["insert"])
        if at < 0:
            break
        # The SDK sends the user's message again with the next request, unless it sees that very object go out.
        if inserted and change["remove"] and changed[at].get("role") == inserted[-1].get("role") == "user":
            changed[at].update(inserted[-1])
            inserted[-1] = changed[at]
        changed[at : at + change["remove"]] = inserted
    return changed
