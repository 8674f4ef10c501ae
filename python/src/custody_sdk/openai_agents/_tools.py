"""Function tools, which include those of MCP servers and agents used as tools."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from agents import Agent, FunctionTool, ModelBehaviorError
from agents.tool import (
    _DEFAULT_FAILURE_HANDLED_ATTR,
    FunctionToolCustomDataContext,
    _FailureHandlingFunctionToolInvoker,
    _get_function_tool_invoke_context,
)
from agents.tool_context import ToolContext

from ..errors import ForbiddenError
from ..turns import ToolCall, ToolRun
from ..turns._json import as_json, as_text
from ._run import CURRENT, Run, inside, parsed

Delegate = Callable[[Run, FunctionTool], Run]
"""Makes the run of the agent behind a tool."""

_CALL = "_custody_call"


@dataclass
class Call:
    run: ToolRun
    has_returned: bool = False
    value: object = None
    error: Exception | None = None
    """The SDK turns a tool's error into text, which the tool then seems to have returned."""

    def was_turned_down(self) -> bool:
        opening = f"Invalid JSON input for tool {self.run.call.tool}"
        return isinstance(self.error, ModelBehaviorError) and str(self.error).startswith(opening)

    def author_of(self, output: object) -> Literal["tool", "framework", "other"]:
        # With no return, the text is the SDK's notice of a timeout.
        if not self.has_returned or self.was_turned_down():
            return "framework"
        return "tool" if output is self.value else "other"


_RUNNING: ContextVar[Call | None] = ContextVar("custody_agents_call", default=None)


def _note_error(error: Exception) -> None:
    if call := _RUNNING.get():
        call.error = error


async def awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


class _McpErrors:
    """A server's `custom_data_extractor`, which is the only place where the SDK shows that a result is an error."""

    def __init__(self, hosts: Callable[[Any], Any] | None) -> None:
        self._hosts = hosts

    def __call__(self, result: Any) -> Any:
        if result.is_error:
            _note_error(RuntimeError(as_text(as_json(result.tool_output))))
        return self._hosts(result) if self._hosts else None


def _watch_errors(tool: FunctionTool) -> None:
    """Call it on a copy, which has a handler of its own."""
    server: Any = tool._mcp_server_ref and tool._mcp_server_ref()
    if server and not isinstance(getattr(server, "custom_data_extractor", None), _McpErrors):
        server.custom_data_extractor = _McpErrors(getattr(server, "custom_data_extractor", None))
    # An MCP tool with an approval policy has one more layer.
    invoker = getattr(tool.on_invoke_tool, "_invoke", tool.on_invoke_tool)
    if isinstance(invoker, _FailureHandlingFunctionToolInvoker):
        report = invoker._on_handled_error

        def handled(tool: FunctionTool, error: Exception, arguments: str, context: ToolContext[Any]) -> None:
            _note_error(error)
            report(tool, error, arguments, context)

        invoker._on_handled_error = handled


def _only_relays(tool: FunctionTool) -> bool:
    """Whether `as_tool` made it, with no function of the host's that could add text on the way in or out."""
    run_agent = getattr(tool.on_invoke_tool, "_invoke_tool_impl", None)
    if not tool._is_agent_tool or run_agent is None:
        return False
    given = inspect.getclosurevars(run_agent).nonlocals
    return all(given.get(name, True) is None for name in ("input_builder", "custom_output_extractor"))


class _JsonDict(dict[Any, Any]):
    def __str__(self) -> str:
        return as_text(as_json(self))


class _JsonList(list[Any]):
    def __str__(self) -> str:
        return as_text(as_json(self))


def _printing_as_json(value: object) -> object:
    """The SDK gives the model `str(value)`, and a policy finds fields and items only in JSON."""
    if isinstance(value, dict):
        return _JsonDict(value)
    return _JsonList(value) if isinstance(value, list) else value


class _Invoker(_FailureHandlingFunctionToolInvoker):
    """The SDK checks arguments ahead of a `needs_approval` function only for an invoker of this class."""

    def __init__(self, tool: FunctionTool, delegate: Delegate | None) -> None:
        self._tool = tool
        self._delegate = delegate

    def __agents_bind_function_tool__(self, function_tool: FunctionTool) -> _Invoker:
        return self

    def _get_wrapped_callable(self) -> object:
        return self._tool.__wrapped__

    def prepare_arguments(self, input: str, tool_name: str) -> Any:
        prepare = getattr(self._tool.on_invoke_tool, "prepare_arguments", None)
        return prepare(input, tool_name) if prepare else None

    async def __call__(self, ctx: ToolContext[Any], input: str) -> Any:
        run, tool = CURRENT.get(), self._tool
        if run is None or not isinstance(ctx.agent, Agent):
            raise ForbiddenError(f"This call of {tool.name} was made under custody. Resume it with the CustodyRunner.")
        # The server reads our own tools' arguments as they were written, and a guard's check needs them parsed.
        args = parsed(input) if self._delegate else input
        call = vars(ctx)[_CALL] = Call(run.tool(ctx.agent, ctx.context, ToolCall(ctx.tool_call_id, tool.name, args)))
        nested: Run | None = None

        async def execute() -> Any:
            nonlocal nested
            nested = self._delegate(run, tool) if self._delegate and tool._is_agent_tool else None
            token = _RUNNING.set(call)
            try:
                with inside(nested):
                    return await tool.on_invoke_tool(_get_function_tool_invoke_context(tool, ctx), input)  # type: ignore[arg-type]
            finally:
                _RUNNING.reset(token)

        def why_not_done(error: Exception | None) -> str | None:
            if call.was_turned_down():
                return "The tool's own schema rejected the arguments."
            return "Its agent waits for an approval." if nested and not nested.has_ended and not error else None

        outcome = await call.run.run(
            execute,
            definition=[tool.description, tool.params_json_schema],
            delegates=_only_relays(tool),
            as_json=as_json,
            why_not_done=why_not_done,
            error_in=lambda _: call.error,
        )
        if not outcome.ran and tool.output_json_schema is not None:
            # A refusal does not fit the tool's output schema, and must go out as the SDK's own errors do.
            setattr(ctx, _DEFAULT_FAILURE_HANDLED_ATTR, True)
        call.value = _printing_as_json(outcome.value) if outcome.ran else as_text(outcome.value)
        call.has_returned = True
        return call.value


def governed(tool: FunctionTool, delegate: Delegate | None) -> FunctionTool:
    """A copy that asks the server before it runs, and witnesses its result. Our own tools have no `delegate`."""
    inner = copy.copy(tool)
    _watch_errors(inner)

    async def witness(result: FunctionToolCustomDataContext) -> Any:
        """This hook alone gets the item as the model will read it, after the output guardrails."""
        call: Call = vars(result.tool_context).pop(_CALL)
        await call.run.result(result.raw_item, by=call.author_of(result.output))
        return await awaited(tool.custom_data_extractor(result)) if tool.custom_data_extractor else None

    outer = copy.copy(tool)
    outer.on_invoke_tool = _Invoker(inner, delegate)
    outer.custom_data_extractor = witness
    return outer


def own_tool(tool: dict[str, Any]) -> FunctionTool:
    """One of our tools. The server answers its calls."""

    def refuse(context: ToolContext[Any], arguments: str) -> NoReturn:
        raise ForbiddenError(f"{tool['name']} runs only through the CustodyRunner.")

    declared = FunctionTool(tool["name"], tool["description"], tool["inputSchema"], refuse, strict_json_schema=False)
    return governed(declared, None)
