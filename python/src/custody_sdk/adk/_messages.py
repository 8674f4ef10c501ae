"""ADK's objects as JSON, and how to tell cheaply that one has changed."""

import json
from collections.abc import Hashable, Sequence
from typing import Any

from google.adk.events import Event
from google.adk.models.llm_response import LlmResponse
from google.genai import types
from pydantic import BaseModel

# The rest, such as state and token counts, is never shown to a model.
_OF_RESPONSE: dict[str, Any] = dict.fromkeys(("content", "grounding_metadata"), True)
_OF_EVENT: dict[str, Any] = {
    **_OF_RESPONSE,
    **dict.fromkeys(("id", "author", "invocation_id", "node_info", "partial"), True),
    "actions": {"compaction"},
}


def dump(message: BaseModel) -> Any:
    fields = _OF_EVENT if isinstance(message, Event) else _OF_RESPONSE if isinstance(message, LlmResponse) else None
    return json.loads(message.model_dump_json(include=fields, by_alias=True, exclude_none=True, fallback=str))


def load(content: dict[str, Any]) -> types.Content:
    # As JSON, where bytes are base64.
    return types.Content.model_validate_json(json.dumps(content))


def event_key(event: Event) -> Hashable:
    return event.id


def _part_key(part: types.Part) -> Hashable:
    if part.text is not None:
        return hash((part.text, part.thought))
    if call := part.function_call:
        return hash((call.id, call.name, repr(call.args)))
    if result := part.function_response:
        return hash((result.id, result.name, repr(result.response)))
    return hash(part.inline_data.data if part.inline_data else repr(part))


def content_key(content: types.Content) -> Hashable:
    """ADK copies the contents for each request, and comparing the copies would take longer than the server does."""
    return hash((content.role, *map(_part_key, content.parts or ())))


class Additions:
    """What callbacks that run after ours add to a request."""

    def __init__(self, contents: Sequence[types.Content]) -> None:
        self._known = [(part, part.text) for content in contents for part in content.parts or ()]

    def among(self, contents: Sequence[types.Content]) -> list[types.Content]:
        texts = {id(part): text for part, text in self._known}
        parts = [part for content in contents for part in content.parts or ()]
        changed = [part for part in parts if id(part) not in texts or texts[id(part)] != part.text]
        if not changed:
            return []
        known = {text or _part_key(part) for part, text in self._known}
        added = [part for part in changed if (part.text or _part_key(part)) not in known]
        # A call or a result that was only shortened says nothing new.
        added = [part for part in added if not part.function_call and not part.function_response]
        return [types.Content(role="user", parts=added)] if added else []
