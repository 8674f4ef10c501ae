"""Turns Python's values into the JSON of a request."""

import datetime
import enum
import json
from collections.abc import Mapping, Sequence, Set
from typing import Any, Final

from ._generated.errors import InvalidInputError, LimitExceededError
from ._generated.protocol import BODY_LIMITS

Spellings = Mapping[str, tuple[str, "Spellings"]]
"""For each key in Python, the server's key and the spellings inside its value. `*` stands for any key."""


class Omit(enum.Enum):
    """The default of an argument for which `None` is sent as `null`."""

    OMIT = enum.auto()

    def __repr__(self) -> str:
        return "OMIT"


OMIT: Final = Omit.OMIT


def or_omit(value: object) -> object:
    return OMIT if value is None else value


def given(fields: Mapping[str, object]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not OMIT}


def respelt(value: object, spellings: Spellings) -> object:
    """Only the API's own keys change. Those inside the caller's data, such as a tool's result, stay as they are."""
    if not spellings:
        return value
    if hasattr(value, "model_dump") or hasattr(value, "__dataclass_fields__"):
        value = _plain(value)
    if isinstance(value, Mapping):
        _, inside_others = spellings.get("*", ("*", {}))
        fields = {}
        for name, each in value.items():
            key, inside = spellings.get(name, (name, inside_others))
            fields[key] = respelt(each, inside)
        return fields
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [respelt(each, spellings) for each in value]
    return value


def _plain(value: Any) -> object:
    # Few requests need these, and they are slow to import.
    import dataclasses
    from decimal import Decimal
    from pathlib import PurePath
    from uuid import UUID

    if isinstance(value, datetime.datetime):
        # To Python a time with no zone is local, and the server would read it as UTC.
        return (value if value.tzinfo else value.astimezone()).isoformat()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return f"{round(value.total_seconds() * 1000)}ms"
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Decimal | PurePath | UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    raise TypeError(f"it holds a value of type {type(value).__name__}")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)


def encode(call: str, body: object) -> bytes:
    try:
        # UTF-8 cannot hold half of a surrogate pair. Python's escape for one is also JSON's.
        data = _ENCODER.encode(body).encode(errors="backslashreplace")
    except (TypeError, ValueError, RecursionError) as cause:
        message = f"The input of {call} cannot be sent as JSON: {cause}. Pass text, numbers, lists and dictionaries."
        raise InvalidInputError(message) from cause
    limit = BODY_LIMITS.get(call)
    if limit is not None and len(data) > limit:
        raise LimitExceededError(f"The request is over {limit >> 20} MiB. Split it into several calls.")
    return data
