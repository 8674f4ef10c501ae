from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NoReturn

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.errors import GraphInterrupt
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from ..errors import ForbiddenError
from ..turns import Routine, ToolRun
from ..turns._json import as_json, as_text
from ._messages import marked_as_a_tools, messages_in

ToolHandler = Callable[[ToolCallRequest], Any]

_DEFINITION = "_custody_definition"


def declaration(tool: dict[str, Any]) -> BaseTool:
    """One of our tools. The server answers its calls, before LangChain would check the arguments."""

    def refuse(**_: object) -> NoReturn:
        raise ForbiddenError(f"{tool['name']} runs only through the custody middleware.")

    return StructuredTool(
        name=tool["name"], description=tool["description"], args_schema=tool["inputSchema"], func=refuse
    )


def _definition_of(tool: BaseTool) -> object:
    """Kept on the tool, since a schema takes milliseconds to make."""
    source, definition = vars(tool).get(_DEFINITION, (None, None))
    if source != (tool.description, tool.args_schema):
        definition = [tool.description, as_json(tool.args)]
        vars(tool)[_DEFINITION] = (tool.description, tool.args_schema), definition
    return definition


class ToolExecution:
    """One call of a tool, which tells the tool's own result from what other middleware gives in its place."""

    def __init__(self, run: ToolRun, request: ToolCallRequest, messages_key: str) -> None:
        self._run = run
        self._request = request
        self._messages_key = messages_key
        self._invoked_with: Any = None

    def through(self, handler: ToolHandler) -> Routine[Any]:
        """Runs the call if it may run, witnesses what the model will read, and gives LangGraph's result."""
        tool, call = self._request.tool, self._run.call
        request = replace(self._request, tool=self._watched(tool)) if tool else self._request
        outcome = yield from self._run.run(
            partial(handler, request),
            definition=tool and _definition_of(tool),
            as_json=self._content_of,
            why_not_done=self._why_not_done,
            error_in=self._error_in,
        )
        result = (
            outcome.value if outcome.ran else ToolMessage(as_text(outcome.value), tool_call_id=call.id, name=call.tool)
        )
        if message := self._message_in(result):
            yield from self._run.result(message, by=self._author_of(message) if outcome.ran else "tool")
        return [self._credited(part) for part in result] if isinstance(result, list) else self._credited(result)

    def _credited(self, result: Any) -> Any:
        """A tool may add a message in the user's role, which later requests must not show as a person's."""
        if not isinstance(result, Command):
            return result
        written = messages_in(result.update, self._messages_key)
        # A handoff's update repeats the history.
        earlier = {message.id for message in messages_in(self._request.state, self._messages_key)} - {None}
        marked = [message if message.id in earlier else marked_as_a_tools(message) for message in written]
        if marked == written:
            return result
        if isinstance(result.update, list):
            return replace(result, update=marked)
        return replace(result, update={**dict(result._update_as_tuples()), self._messages_key: marked})

    def _watched(self, tool: BaseTool) -> BaseTool:
        def noting(invoke: Callable[..., Any], call: Any, *args: Any, **kwargs: Any) -> Any:
            self._invoked_with = call
            return invoke(call, *args, **kwargs)

        watched = tool.model_copy()
        vars(watched).update(invoke=partial(noting, tool.invoke), ainvoke=partial(noting, tool.ainvoke))
        return watched

    def _message_in(self, result: object) -> ToolMessage | None:
        """A tool that updates the graph's state carries its message in the update."""
        for part in result if isinstance(result, list) else [result]:
            written = messages_in(part.update, self._messages_key) if isinstance(part, Command) else [part]
            for message in reversed(written):
                if isinstance(message, ToolMessage) and message.tool_call_id == self._run.call.id:
                    return message
        return None

    def _content_of(self, result: object) -> object:
        message = self._message_in(result)
        return as_json(message.content) if message else None

    def _error_in(self, result: object) -> Exception | None:
        message = self._message_in(result)
        return ToolException(message.text) if message and message.status == "error" else None

    def _author_of(self, message: ToolMessage) -> Literal["tool", "framework", "other"]:
        if message.status == "error" and not self._has_begun():
            return "framework"
        return "other" if self._invoked_with is None else "tool"

    def _why_not_done(self, error: Exception | None) -> str | None:
        # LangGraph runs an interrupted tool again from its start, so it may do nothing lasting before that.
        if isinstance(error, GraphInterrupt):
            return "The tool waits for the run to be resumed."
        return "The call was rejected before the tool began." if error and not self._has_begun() else None

    def _has_begun(self) -> bool:
        """The arguments are checked again, because a tool that has begun can raise a validation error too."""
        if self._request.tool is None or self._invoked_with is None:
            return False
        try:
            self._request.tool._parse_input(dict(self._invoked_with["args"]), self._run.call.id)
        except ValueError:
            return False
        return True
