from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from agents import Agent, RunConfig, Runner, RunResult, RunResultStreaming, RunState, TResponseInputItem

from ..errors import InvalidInputError
from ..turns import AdapterOptions, Conversation, Document, TurnClient
from ..turns._json import as_json
from ._hooks import InputFilter, attach
from ._run import Run, inside

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .._client import AsyncCustody, Custody

Input = str | list[TResponseInputItem] | RunState[Any, Any]


class CustodyRunner:
    """Use it in place of `Runner`. It covers the agent, its handoffs, and the agents that they use as tools.

    Its methods take the keyword arguments of `Runner`'s.
    """

    def __init__(
        self,
        custody: Custody | AsyncCustody,
        *,
        conversation: Conversation | Callable[[Any], Conversation],
        documents: Sequence[Document] | Callable[[Any], Sequence[Document] | None] | None = None,
        **options: Unpack[AdapterOptions],
    ) -> None:
        """
        Args:
            conversation: A function gets the run's `context`. The `id` defaults to the session's, the run's
                `conversation_id` or its `group_id`.
            documents: The retrieved text that you put in the instructions or the message. A function gets the run's
                `context`, before each model call.
        """
        self._client = TurnClient(custody, "openai-responses", options, dump=as_json)
        self._subagent_client = TurnClient(custody, "openai-responses", {**options, "operations": []}, dump=as_json)
        self._conversation = conversation
        self._documents = documents

    async def run(self, starting_agent: Agent[Any], input: Input, **settings: Any) -> RunResult:
        run, settings = self._begin(starting_agent, input, settings)
        with inside(run):
            return await Runner.run(starting_agent, input, **settings)

    def run_sync(self, starting_agent: Agent[Any], input: Input, **settings: Any) -> RunResult:
        run, settings = self._begin(starting_agent, input, settings)
        with inside(run):
            return Runner.run_sync(starting_agent, input, **settings)

    def run_streamed(self, starting_agent: Agent[Any], input: Input, **settings: Any) -> RunResultStreaming:
        run, settings = self._begin(starting_agent, input, settings)
        with inside(run):
            return Runner.run_streamed(starting_agent, input, **settings)

    def _begin(self, agent: Agent[Any], input: Input, settings: Mapping[str, Any]) -> tuple[Run, dict[str, Any]]:
        given = settings.get("run_config") or {}
        config = given if isinstance(given, RunConfig) else RunConfig(**given)
        state = input if isinstance(input, RunState) else None
        conversation_id = settings.get("conversation_id") or (state._conversation_id if state else None)

        def conversation(context: object) -> Mapping[str, Any]:
            named = self._conversation(context) if callable(self._conversation) else self._conversation
            # A session that the provider holds has no id until the run has begun.
            session = settings.get("session")
            name = named.get("id") or (
                session.session_id if session is not None else conversation_id or config.group_id
            )
            if not name:
                fix = "Pass a session or a conversation_id, or give the conversation an id."
                raise InvalidInputError(f"This run names no conversation. {fix}")
            return {**named, "id": name}

        def documents(context: object) -> Sequence[Document] | None:
            return self._documents(context) if callable(self._documents) else self._documents

        run = Run(self._client, self._subagent_client, conversation, documents)
        attach(run, agent)
        earlier = conversation_id or settings.get("previous_response_id")
        if earlier or settings.get("auto_previous_response_id"):
            run.held_by_provider(earlier)
        if state:
            run.resume(state)
            attach(run, state._current_agent or agent)
        filtered = replace(config, call_model_input_filter=InputFilter(config.call_model_input_filter))
        return run, {**settings, "run_config": filtered}
