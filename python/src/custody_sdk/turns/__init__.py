"""What every adapter shares: the calls of a turn, which `custody serve` answers. It holds no rule.

An adapter makes one `TurnClient`, and from it a `Turn` in each hook of its framework. Each call is a `Step`: await it,
or call its `wait`.
"""

from ._options import AdapterOptions, Conversation, Document, Guard, ToolCall
from ._step import Routine, Step
from ._tool_run import Outcome, ToolRun
from ._turn import Prepared, Turn, TurnClient, in_subagent, name_of
from ._versions import require_version

__all__ = [
    "AdapterOptions",
    "Conversation",
    "Document",
    "Guard",
    "Outcome",
    "Prepared",
    "Routine",
    "Step",
    "ToolCall",
    "ToolRun",
    "Turn",
    "TurnClient",
    "in_subagent",
    "name_of",
    "require_version",
]
