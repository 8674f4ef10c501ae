"""The adapter for the OpenAI Agents SDK."""

from ..turns import require_version

# The SDK has no public hook around a tool, and changes its private ones between minor versions.
require_version("openai-agents", least=(0, 30), below=(0, 31), extra="openai-agents")

from ._runner import CustodyRunner  # noqa: E402

__all__ = ["CustodyRunner"]
