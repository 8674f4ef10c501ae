"""The adapter for Google's Agent Development Kit."""

from ..turns import require_version

require_version("google-adk", least=(2, 14), below=(3,), extra="adk")

from ._plugin import CustodyPlugin  # noqa: E402

__all__ = ["CustodyPlugin"]
