"""LangChain's messages as JSON, and how to tell cheaply that one has changed."""

from collections.abc import Hashable, Mapping
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
    messages_from_dict,
)

from ..turns._json import as_json

_NEVER_SHOWN = ("artifact", "usage_metadata")


def dump(message: Any) -> Any:
    [converted] = convert_to_messages([message])
    return as_json({name: value for name, value in converted if value is not None and name not in _NEVER_SHOWN})


def load(fields: dict[str, Any]) -> BaseMessage:
    return messages_from_dict([{"type": fields["type"], "data": fields}])[0]


def key(message: BaseMessage) -> Hashable:
    """An id alone will not do: a graph edits a message by writing another with its id."""
    content = message.content if isinstance(message.content, str) else repr(message.content)
    if isinstance(message, ToolMessage):
        return hash((message.id, content, message.tool_call_id, message.status))
    calls = repr(message.tool_calls) if isinstance(message, AIMessage) else None
    return hash((message.id, message.type, content, calls))


def marked_as_a_tools(message: BaseMessage) -> BaseMessage:
    """`lc_source` is LangChain's own mark for a message that no person wrote."""
    if not isinstance(message, HumanMessage):
        return message
    return message.model_copy(update={"additional_kwargs": {"lc_source": "tool", **message.additional_kwargs}})


def messages_in(state: object, messages_key: str) -> list[BaseMessage]:
    """A graph's state, and an update of it, is a list, a dictionary or an object."""
    if isinstance(state, list):
        return convert_to_messages(state)
    found = state.get(messages_key) if isinstance(state, Mapping) else getattr(state, messages_key, None)
    return convert_to_messages(found if isinstance(found, list) else [found] if found else [])
