"""What the plugin knows of one run of a `Runner`."""

import contextvars
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from google.adk.agents import InvocationContext, LlmAgent
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest

from ..turns import Prepared, ToolRun, Turn, TurnClient
from ._messages import Additions


@dataclass
class ModelCall:
    request: LlmRequest | None
    """Until its first whole response. A stream may give several."""
    prepared: Prepared
    instructions: object
    additions: Additions
    reply: str | None = None


@dataclass
class PendingCall:
    """A tool call whose result has not yet reached the session."""

    run: ToolRun
    by: Literal["tool", "framework", "other"] = "other"
    """Until the tool runs, whatever answers is another callback's text."""
    waits: bool = False


def _agents_under(node: Any, found: dict[str, bool]) -> dict[str, bool]:
    if node is not None and node.name not in found:
        found[node.name] = isinstance(node, LlmAgent)
        graph = getattr(node, "graph", None)
        for child in [*getattr(node, "sub_agents", ()), *(graph.nodes if graph else ())]:
            _agents_under(child, found)
    return found


class Run:
    """It must not refer to its session, whose end is what frees it."""

    def __init__(
        self,
        client: TurnClient,
        context: InvocationContext,
        conversation: Mapping[str, Any],
        *,
        is_agent_tool: bool,
    ) -> None:
        self.conversation = conversation
        self.is_agent_tool = is_agent_tool
        self.agents = _agents_under(getattr(context.agent, "root_agent", context.agent), {})
        self.events_at_start = len(context.session.events)
        # A confirmation or a credential resumes one of these.
        self.earlier_calls = {call.id for event in context.session.events for call in event.get_function_calls()}
        self.model_calls: dict[tuple[str | None, str | None], ModelCall] = {}
        self.pending: dict[str | None, PendingCall] = {}
        self.client = client
        # An agent that a tool runs in this same session is no sub-agent, so only the run's start says whose this is.
        self._at_start = contextvars.copy_context()

    def turn(self, events: Sequence[Event], agent: str | None, continues: str | None = None) -> Turn:
        return self._at_start.copy().run(
            self.client.turn,
            {"agent": agent, **self.conversation} if agent else self.conversation,
            events,
            continues=continues,
            agents=self.agents,
            options={"operations": []} if self.is_agent_tool else None,
        )
