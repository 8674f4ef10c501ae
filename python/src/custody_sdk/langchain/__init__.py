"""The adapter for LangChain and LangGraph."""

from ..turns import require_version

require_version("langchain", least=(1, 3), below=(2,), extra="langchain")

from ._graph import with_custody  # noqa: E402
from ._middleware import CustodyMiddleware, RunInfo  # noqa: E402

__all__ = ["CustodyMiddleware", "RunInfo", "with_custody"]
