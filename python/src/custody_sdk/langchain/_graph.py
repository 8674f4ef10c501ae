"""The middleware's two hooks, for a graph that has no middleware."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.runtime import get_runtime

from ..errors import InvalidInputError
from ..turns import AdapterOptions, Conversation, Document
from ._middleware import CustodyMiddleware, RunInfo

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .._client import AsyncCustody, Custody


def _messages_of(prompt: LanguageModelInput) -> list[Any]:
    if isinstance(prompt, PromptValue):
        return prompt.to_messages()
    return [HumanMessage(prompt)] if isinstance(prompt, str) else convert_to_messages(prompt)


def _runtime() -> Any:
    try:
        return get_runtime()
    except (RuntimeError, KeyError):
        # The model is called outside a graph.
        return None


def with_custody(
    custody: Custody | AsyncCustody,
    model: BaseChatModel,
    tools: Sequence[BaseTool | Callable[..., Any] | dict[str, Any]],
    *,
    conversation: Conversation | Callable[[RunInfo], Conversation],
    documents: Sequence[Document] | Callable[[RunInfo], Sequence[Document] | None] | None = None,
    model_settings: Mapping[str, Any] | None = None,
    node_settings: Mapping[str, Any] | None = None,
    **options: Unpack[AdapterOptions],
) -> tuple[Runnable[LanguageModelInput, BaseMessage], ToolNode]:
    """Gives what `model.bind_tools(tools)` and `ToolNode(tools)` would, under custody.

    Args:
        conversation: Its `id` defaults to the run's `thread_id`.
        documents: The retrieved text that you put in the prompt. A function is called before each model call.
        model_settings: More arguments of `bind_tools`, such as `tool_choice`.
        node_settings: More arguments of `ToolNode`, such as `handle_tool_errors`.
    """
    if "tools" in getattr(model, "kwargs", {}):
        raise InvalidInputError("This model already has tools. Pass it as it was before bind_tools.")
    middleware = CustodyMiddleware(custody, conversation=conversation, documents=documents, **options)
    messages_key = (node_settings or {}).get("messages_key", "messages")
    node = ToolNode(
        [tool for tool in tools if not isinstance(tool, dict)],
        wrap_tool_call=lambda request, handler: middleware._tool_step(request, handler, messages_key).wait(),
        awrap_tool_call=lambda request, handler: middleware._tool_step(request, handler, messages_key),
        **(node_settings or {}),
    )
    offered: list[Any] = [*node.tools_by_name.values(), *(tool for tool in tools if isinstance(tool, dict))]

    def request_for(prompt: LanguageModelInput, settings: Mapping[str, Any]) -> ModelRequest[Any]:
        messages = _messages_of(prompt)
        system = messages.pop(0) if messages and isinstance(messages[0], SystemMessage) else None
        return ModelRequest(
            model=model,
            messages=messages,
            system_message=system,
            tools=offered,
            state={"messages": messages},
            runtime=_runtime(),
            model_settings={**(model_settings or {}), **settings},
        )

    def bound(request: ModelRequest[Any]) -> Runnable[LanguageModelInput, Any]:
        settings = request.model_settings
        return model.bind_tools(request.tools, **settings) if request.tools else model.bind(**settings)

    def prompt_of(request: ModelRequest[Any]) -> list[BaseMessage]:
        return [request.system_message, *request.messages] if request.system_message else [*request.messages]

    def invoke(prompt: LanguageModelInput, config: RunnableConfig, **settings: Any) -> BaseMessage:
        def call(request: ModelRequest[Any]) -> ModelResponse:
            return ModelResponse([bound(request).invoke(prompt_of(request), config)])

        return middleware._model_step(request_for(prompt, settings), call, config).wait().result[0]

    async def ainvoke(prompt: LanguageModelInput, config: RunnableConfig, **settings: Any) -> BaseMessage:
        async def call(request: ModelRequest[Any]) -> ModelResponse:
            return ModelResponse([await bound(request).ainvoke(prompt_of(request), config)])

        return (await middleware._model_step(request_for(prompt, settings), call, config)).result[0]

    return RunnableLambda(invoke, ainvoke, name="custody"), node
