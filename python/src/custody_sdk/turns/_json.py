"""For adapters only: every framework brings Pydantic, which the client does not need."""

import json
from typing import Any

import pydantic_core


def as_json(value: object) -> Any:
    """A tool may return anything, such as a NaN, which JSON cannot hold."""
    text = pydantic_core.to_json(value, exclude_none=True, bytes_mode="base64", inf_nan_mode="null", fallback=str)
    return json.loads(text)


def as_text(value: object) -> str:
    """The server's answer to a call, for a framework whose results are text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
