from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from google.adk.models.llm_request import LlmRequest
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from ..errors import ForbiddenError
from ..turns._json import as_json

RunTool = Callable[[], Awaitable[Any]]
Around = Callable[[RunTool, dict[str, Any]], Awaitable[Any]]

_AROUND = "_custody_around"


class OfferedTool(BaseTool):
    """Declares one of our tools. The server answers its calls."""

    def __init__(self, tool: dict[str, Any]) -> None:
        super().__init__(name=tool["name"], description=tool["description"])
        self._schema = tool["inputSchema"]

    def _get_declaration(self) -> types.FunctionDeclaration:
        return types.FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=self._schema
        )

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Any:
        raise ForbiddenError(f"{self.name} runs only through the custody plugin.")


def offer(tools: Sequence[dict[str, Any]], request: LlmRequest) -> None:
    declared = request.config.tools or []
    calls_functions = any(getattr(tool, "function_declarations", None) for tool in declared)
    # Gemini 2 refuses function calling beside a response schema or a built-in tool, so we do not bring it in there.
    if calls_functions or not (request.config.response_schema or declared):
        request.append_tools([OfferedTool(tool) for tool in tools])


class _Watched:
    """Stands in for one tool's `run_async`, and changes only the calls that `around_call` names."""

    def __init__(self, tool: BaseTool) -> None:
        self.tool = tool
        self.definition = as_json(tool._get_declaration() or tool.description)
        self._run = tool.run_async

    async def __call__(self, *, args: dict[str, Any], tool_context: ToolContext) -> Any:
        def run() -> Awaitable[Any]:
            return self._run(args=args, tool_context=tool_context)

        around: Around | None = vars(tool_context).pop(_AROUND, None)
        return await (around(run, args) if around else run())


def around_call(tool: BaseTool, context: ToolContext, around: Around) -> object:
    """No callback tells whether a tool ran or something answered in its place, so `run_async` is wrapped, once.

    Returns the tool's definition.
    """
    vars(context)[_AROUND] = around
    watched = vars(tool).get("run_async")
    if isinstance(watched, _Watched) and watched.tool is tool:
        return watched.definition
    # A toolset that prefixes its tools' names copies them, with any wrapper.
    if isinstance(watched, _Watched):
        del vars(tool)["run_async"]
    watched = vars(tool)["run_async"] = _Watched(tool)
    return watched.definition


def waiting_for(context: ToolContext) -> str | None:
    """A tool may ask the user for something, and ADK then calls it again with the answer."""
    asked = {**context.actions.requested_auth_configs, **context.actions.requested_tool_confirmations}
    return "The tool waits for a credential or a confirmation." if context.function_call_id in asked else None
