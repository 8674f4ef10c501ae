from __future__ import annotations

import logging
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from .._generated import spellings
from .._request import respelt
from ._options import AdapterOptions, Document, ToolCall, options_json
from ._sent import MessageList, SentLists
from ._step import Request, Routine, Step
from ._tool_run import RUNNING, ToolRun

if TYPE_CHECKING:
    from .._client import AsyncCustody, Custody

Message = TypeVar("Message")
Json = dict[str, Any]

logger = logging.getLogger("custody_sdk")


def in_subagent() -> bool:
    """Whether this code runs inside a tool call of an agent under custody."""
    return RUNNING.get() is not None


def name_of(conversation: Mapping[str, Any]) -> str:
    """Tells conversations apart in this process, where a sub-agent may have its caller's id."""
    caller = RUNNING.get()
    return repr(
        (conversation.get("scope"), conversation.get("user"), conversation.get("id"), caller and caller.call.id)
    )


def _key_of_any(message: object) -> Hashable:
    return hash(repr(message))


def _present(fields: Mapping[str, object]) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Prepared:
    """How to change one request to the model."""

    tools: list[Json]
    """To declare beside the host's own. Each has a `name`, a `description` and an `inputSchema`."""
    instructions: Any
    """What to send in place of the instructions, or `None` if they stay."""
    changes: list[Json]
    request: str

    def apply(self, messages: Sequence[Message], load: Callable[[Json], Message]) -> list[Message]:
        """A new list, for this request only. `load` makes one of the framework's messages from its JSON."""
        changed = list(messages)
        for change in reversed(self.changes):
            changed[change["at"] : change["at"] + change["remove"]] = map(load, change["insert"])
        return changed


class TurnClient:
    """One adapter's way to the server. It serves any number of conversations, threads and event loops."""

    def __init__(
        self,
        custody: Custody | AsyncCustody,
        format: str,
        options: AdapterOptions,
        *,
        dump: Callable[[Any], Any] = lambda message: message,
        key: Callable[[Any], Hashable] = _key_of_any,
    ) -> None:
        """
        Args:
            format: The name of the messages' format, such as `langchain`.
            dump: Gives a message's JSON. It is called only for messages that the server lacks.
            key: Gives a small value that changes whenever the message does. It is called for every message.
        """
        self.transport = custody.transport
        self.format = format
        self.options = options
        self.options_json = options_json(options, dump)
        self.dump = dump
        self.key = key
        self.sent = SentLists()

    def tools(self, *, strict: bool = False) -> Step[list[Json]]:
        """Our tools, for a framework that must have them before a request is prepared."""

        def routine() -> Routine[list[Json]]:
            tools: list[Json] = yield Request("turns.tools", {"options": self.options_json, "strict": strict})
            return tools

        return Step(self.transport, routine())

    def turn(
        self,
        conversation: Mapping[str, Any],
        history: Sequence[Any],
        *,
        continues: str | None = None,
        agents: Mapping[str, bool] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Turn:
        """A conversation with its history as it stands. Inside a tool call, it is that call's sub-agent.

        Args:
            continues: The id under which the provider holds earlier turns.
            agents: For ADK: each agent's name, and whether its model calls come through the adapter.
            options: Options that differ from the client's, as the server spells them.
        """
        given = {key: value for key, value in conversation.items() if not (key == "user" and value is False)}
        caller = RUNNING.get()
        fields = {
            "conversation": respelt(given, spellings.ConversationOptions),
            "format": self.format,
            "options": {**self.options_json, **(options or {})},
            "continues": continues,
            "agents": agents,
            "caller": caller and caller.ticket,
        }
        if caller and fields["conversation"] not in caller.subagents:
            caller.subagents.append(fields["conversation"])
        return Turn(self, name_of(conversation), _present(fields), history)


class Turn:
    """The calls around one request to the model, and around its tools."""

    def __init__(self, client: TurnClient, name: str, fields: Json, history: Sequence[Any]) -> None:
        self.client = client
        self._name = name
        self._fields = fields
        self._history = MessageList(client.sent, name, history, client.key, client.dump)

    def prepare(
        self,
        *,
        instructions: object = None,
        tools: Sequence[str] = (),
        documents: Sequence[Document] | None = None,
        strict: bool = False,
        contents: Sequence[Any] | None = None,
        content_key: Callable[[Any], Hashable] = _key_of_any,
        instruction_in_contents: bool = False,
    ) -> Step[Prepared]:
        """Witnesses what is new. The model must not be called unless this succeeds.

        Args:
            instructions: The system prompt as text or JSON, where it is not among the messages.
            tools: The names of the host's own tools in the request.
            strict: Give our tools' schemas in the form that OpenAI's strict mode takes.
            contents: For ADK: the request's contents. The changes are then to these, and not to the history.
            instruction_in_contents: For ADK: the agent has a static instruction, so its other one is among those.
        """
        lists = {}
        if contents is not None:
            name = (self._name, self._fields["conversation"].get("agent"))
            lists["contents"] = MessageList(self.client.sent, name, contents, content_key, self.client.dump)
        fields = {
            "instructions": instructions,
            "tools": tools,
            "documents": documents,
            "strict": strict,
            "instructionInContents": instruction_in_contents,
            "seen": self._history.was_sent,
        }

        def routine() -> Routine[Prepared]:
            answer = yield from self.send("turns.prepare", fields, lists)
            return Prepared(answer["tools"], answer.get("instructions"), answer["changes"], answer["request"])

        return Step(self.client.transport, routine())

    def reply(
        self,
        messages: Sequence[Any],
        prepared: Prepared | None,
        *,
        instructions: object = None,
        added: Sequence[Any] = (),
    ) -> Step[str | None]:
        """Witnesses the model's reply, and gives its id. No tool may run unless this succeeds.

        Args:
            messages: The reply, as the history will hold it. Only the Responses API has more than one.
            instructions: The system prompt, if other code changed it after `prepare`.
            added: Messages that other code added to the request after `prepare`.
        """

        def routine() -> Routine[str | None]:
            fields = {
                "messages": [self.client.dump(message) for message in messages],
                "request": prepared and prepared.request,
                "instructions": instructions,
                "added": [self.client.dump(message) for message in added],
            }
            reply: str | None = (yield from self.send("turns.reply", fields)).get("reply")
            return reply

        return Step(self.client.transport, routine())

    def tool(self, call: ToolCall, *, reply: str | None = None) -> ToolRun:
        """One tool call. `reply` may be left out if the history holds the message that made the call."""
        return ToolRun(self, call, reply)

    def send(
        self, name: str, fields: Mapping[str, object], more: Mapping[str, MessageList] | None = None
    ) -> Routine[Json]:
        """Makes a call with what is new in each list, and again with all of it if this server lacks the rest."""
        lists = {"history": self._history, **(more or {})}
        body = {**self._fields, **_present(fields)}
        answer: Json = yield Request(name, {**body, **{key: each.news() for key, each in lists.items()}})
        if answer.get("historyNeeded"):
            whole = {key: each.whole() for key, each in lists.items()}
            answer = yield Request(name, {**body, **whole, "resent": answer["resent"]})
        for key, each in lists.items():
            each.taken(answer[key])
        for warning in answer["warnings"]:
            logger.warning("%s", warning)
        return answer
