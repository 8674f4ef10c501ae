from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.prebuilt.tool_node import ToolCallRequest

from ..errors import InvalidInputError
from ..turns import AdapterOptions, Conversation, Document, Routine, Step, ToolCall, TurnClient, name_of
from ._messages import dump, key, load, messages_in
from ._tools import ToolExecution, ToolHandler, declaration

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .._client import AsyncCustody, Custody

MOST_OPEN_CALLS = 256


class RunInfo(NamedTuple):
    """What `conversation` and `documents` get, if they are functions."""

    context: Any
    configurable: Mapping[str, Any]
    state: Any


class OpenCall(NamedTuple):
    """A call that has no result yet. The graph's state may differ from the request that led to it."""

    history: Sequence[BaseMessage]
    reply: str | None
    unparsed: ToolCall | None
    """The call, if its arguments are not JSON. No tool gets it."""


def _run_info(runtime: Any, config: RunnableConfig | None, state: object) -> RunInfo:
    # Python 3.10 hands no config down to async code.
    thread_id = getattr(getattr(runtime, "execution_info", None), "thread_id", None)
    configurable = {"thread_id": thread_id, **ensure_config(config).get("configurable", {})}
    return RunInfo(getattr(runtime, "context", None), configurable, state)


def _tool_name(tool: object) -> str | None:
    """A tool may be given as its provider's JSON."""
    return tool.get("function", tool).get("name") if isinstance(tool, dict) else getattr(tool, "name", None)


def _may_be_strict(request: ModelRequest[Any]) -> bool:
    """LangChain makes OpenAI's tools strict beside a response format. Gemini refuses that form's unions with null."""
    is_openai = any(parent.__name__ == "BaseChatOpenAI" for parent in type(request.model).__mro__)
    return is_openai and bool(request.model_settings.get("strict", request.response_format))


def _held_by_provider(request: ModelRequest[Any]) -> str | None:
    """Names the earlier turns, if the provider shows the model its own copy of them."""
    if getattr(request.model, "use_previous_response_id", False):
        return next((str(message.id) for message in request.messages if isinstance(message, AIMessage)), None)
    return request.model_settings.get("previous_response_id")


class CustodyMiddleware(AgentMiddleware[Any, Any]):
    """Puts an agent from `create_agent` under custody. List it last, where it sees what the model and tools get."""

    def __init__(
        self,
        custody: Custody | AsyncCustody,
        *,
        conversation: Conversation | Callable[[RunInfo], Conversation],
        documents: Sequence[Document] | Callable[[RunInfo], Sequence[Document] | None] | None = None,
        **options: Unpack[AdapterOptions],
    ) -> None:
        """
        Args:
            conversation: Its `id` defaults to the run's `thread_id`.
            documents: The retrieved text that you put in the prompt. A function is called before each model call.
        """
        self._client = TurnClient(custody, "langchain", options, dump=dump, key=key)
        self._conversation = conversation
        self._documents = documents
        self._open_calls: OrderedDict[tuple[str, str | None], OpenCall] = OrderedDict()
        self._lock = threading.Lock()

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        return self._model_step(request, handler).wait()

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return await self._model_step(request, handler)

    def wrap_tool_call(self, request: ToolCallRequest, handler: ToolHandler) -> Any:
        return self._tool_step(request, handler).wait()

    async def awrap_tool_call(self, request: ToolCallRequest, handler: ToolHandler) -> Any:
        return await self._tool_step(request, handler)

    def _model_step(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Any],
        config: RunnableConfig | None = None,
    ) -> Step[ModelResponse]:
        def routine() -> Routine[ModelResponse]:
            run = _run_info(request.runtime, config, request.state)
            conversation = self._conversation_of(run)
            name = name_of(conversation)
            history = list(request.messages)
            yield from self._witness_parse_errors(conversation, name, history)
            turn = self._client.turn(conversation, history, continues=_held_by_provider(request))
            system = request.system_message
            prepared = yield from turn.prepare(
                instructions=str(system.text) if system else None,
                tools=[name for name in map(_tool_name, request.tools) if name],
                documents=self._documents(run) if callable(self._documents) else self._documents,
                strict=_may_be_strict(request),
            )
            # A document may run over several blocks, so a system message that changes becomes plain text.
            if system and prepared.instructions not in (None, system.text):
                system = SystemMessage(prepared.instructions)
            messages: list[Any] = prepared.apply(history, load)
            tools = [*request.tools, *map(declaration, prepared.tools)]
            response: ModelResponse = yield partial(
                handler, request.override(system_message=system, messages=messages, tools=tools)
            )
            message, *echoes = response.result
            reply = yield from turn.reply([message], prepared)
            if not isinstance(message, AIMessage):
                return response
            calls = {call["id"]: ToolCall(call["id"], call["name"], call["args"]) for call in message.tool_calls}
            # With a response format, LangChain answers the model's call itself, with the model's own arguments.
            for echo in echoes:
                if isinstance(echo, ToolMessage) and (call := calls.pop(echo.tool_call_id, None)):
                    yield from turn.tool(call, reply=reply).result(echo, by="framework")
            for call_id in calls:
                self._open(name, call_id, OpenCall(history, reply, None))
            for broken in message.invalid_tool_calls:
                unparsed = ToolCall(broken["id"], broken["name"], broken["args"]) if broken["name"] else None
                self._open(name, broken["id"], OpenCall(history, reply, unparsed))
            return response

        return Step(self._client.transport, routine())

    def _tool_step(self, request: ToolCallRequest, handler: ToolHandler, messages_key: str = "messages") -> Step[Any]:
        def routine() -> Routine[Any]:
            conversation = self._conversation_of(_run_info(request.runtime, request.runtime.config, request.state))
            call = ToolCall(request.tool_call["id"], request.tool_call["name"], request.tool_call["args"])
            place = name_of(conversation), call.id
            # A resumed run may start here, in a process that did not see the reply.
            made = self._open_calls.get(place) or OpenCall(messages_in(request.state, messages_key), None, None)
            run = self._client.turn(conversation, made.history).tool(call, reply=made.reply)
            result = yield from ToolExecution(run, request, messages_key).through(handler)
            self._close(place)
            return result

        return Step(self._client.transport, routine())

    def _witness_parse_errors(
        self, conversation: Mapping[str, Any], name: str, history: Sequence[BaseMessage]
    ) -> Routine[None]:
        """LangChain answers a call whose arguments are not JSON by itself, as it builds the next request."""
        for message in reversed(history):
            if isinstance(message, AIMessage):
                return
            if not isinstance(message, ToolMessage):
                continue
            made = self._close((name, message.tool_call_id))
            if made and made.unparsed and message.status == "error":
                run = self._client.turn(conversation, made.history).tool(made.unparsed, reply=made.reply)
                yield from run.result(message, by="framework")

    def _conversation_of(self, run: RunInfo) -> dict[str, Any]:
        given = self._conversation(run) if callable(self._conversation) else self._conversation
        name = given.get("id", run.configurable["thread_id"])
        if name is None:
            fix = 'Pass {"configurable": {"thread_id": ...}} as its config, or give the conversation an id.'
            raise InvalidInputError(f"This run names no conversation. {fix}")
        return {**given, "id": str(name)}

    def _open(self, name: str, call_id: str | None, call: OpenCall) -> None:
        with self._lock:
            self._open_calls[name, call_id] = call
            if len(self._open_calls) > MOST_OPEN_CALLS:
                self._open_calls.popitem(last=False)

    def _close(self, place: tuple[str, str | None]) -> OpenCall | None:
        with self._lock:
            return self._open_calls.pop(place, None)
