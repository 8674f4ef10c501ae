from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from google.adk.agents import InvocationContext, LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.sessions import Session
from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from ..errors import InvalidInputError
from ..turns import AdapterOptions, Conversation, Document, ToolCall, ToolRun, TurnClient
from ..turns._json import as_json
from ._messages import Additions, content_key, dump, event_key, load
from ._run import ModelCall, PendingCall, Run
from ._tools import RunTool, around_call, offer, waiting_for

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .._client import AsyncCustody, Custody

_AGENT_TOOLS_CALLER: ContextVar[Run | None] = ContextVar("custody_agent_tools_caller", default=None)


def _agent_name(context: InvocationContext) -> str | None:
    return context.agent.name if context.agent else None


def _place(context: InvocationContext) -> tuple[str | None, str | None]:
    """Tells apart the agents that run side by side."""
    return _agent_name(context), context.branch


def _has_both_instructions(agent: object) -> bool:
    return isinstance(agent, LlmAgent) and bool(agent.static_instruction and agent.instruction)


def _answers_from_this_session(tool: BaseTool) -> bool:
    """A sub-agent of the mode `single_turn` is offered as a tool, but runs in its caller's session."""
    return isinstance(tool, AgentTool) and type(tool).__name__ == "_SingleTurnAgentTool"


class CustodyPlugin(BasePlugin):
    """Puts every agent of a `Runner` under custody, and the agents that they use as tools. List it first."""

    def __init__(
        self,
        custody: Custody | AsyncCustody,
        *,
        conversation: Conversation | Callable[[Session], Conversation],
        documents: Sequence[Document] | Callable[[Session], Sequence[Document] | None] | None = None,
        **options: Unpack[AdapterOptions],
    ) -> None:
        """
        Args:
            conversation: Its `id` and its `user` default to the session's.
            documents: The retrieved text that you put in the instructions or the message. A function is called for
                each request.
        """
        super().__init__(name="custody")
        self._client = TurnClient(custody, "adk", options, dump=dump, key=event_key)
        self._conversation = conversation
        self._documents = documents
        self._runs: dict[int, Run] = {}

    async def before_run_callback(self, *, invocation_context: InvocationContext) -> None:
        context = invocation_context
        if context.live_request_queue or (context.run_config and context.run_config.support_cfc):
            raise InvalidInputError("A live run hides its model requests from plugins. Use run_async, without CFC.")
        first = context.plugin_manager.plugins[0]
        if first is not self:
            cause = f"ADK skips a plugin when an earlier one answers, and {first.name} comes before custody."
            raise InvalidInputError(f"{cause} List the custody plugin first.")
        session = context.session
        # An AgentTool's session is new at each call, and says nothing of where its caller belongs.
        caller = _AGENT_TOOLS_CALLER.get()
        callers = caller.conversation if caller and caller.client is self._client else None
        given = callers or (self._conversation(session) if callable(self._conversation) else self._conversation)
        conversation = {"id": session.id, "user": session.user_id, **given}
        # No callback comes if the caller stops reading a run's events.
        if id(session) not in self._runs:
            weakref.finalize(session, self._runs.pop, id(session), None)
        self._runs[id(session)] = Run(self._client, context, conversation, is_agent_tool=callers is not None)

    async def before_model_callback(self, *, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        context = callback_context.get_invocation_context()
        run = self._run_of(context)
        run.agents[callback_context.agent_name] = True
        turn = run.turn(context.session.events, _agent_name(context), llm_request.previous_interaction_id)
        config = llm_request.config
        prepared = await turn.prepare(
            instructions=as_json(config.system_instruction),
            tools=list(llm_request.tools_dict),
            documents=self._documents_in(context),
            contents=llm_request.contents,
            content_key=content_key,
            instruction_in_contents=_has_both_instructions(context.agent),
        )
        llm_request.contents = prepared.apply(llm_request.contents, load)
        if prepared.instructions is not None:
            checked = types.GenerateContentConfig(system_instruction=prepared.instructions)
            config.system_instruction = checked.system_instruction
        offer(prepared.tools, llm_request)
        instructions = as_json(config.system_instruction)
        run.model_calls[_place(context)] = ModelCall(
            llm_request, prepared, instructions, Additions(llm_request.contents)
        )

    async def after_model_callback(self, *, callback_context: CallbackContext, llm_response: LlmResponse) -> None:
        # A streamed fragment comes again in the whole response that follows it.
        if llm_response.partial:
            return
        context = callback_context.get_invocation_context()
        run = self._run_of(context)
        call = run.model_calls[_place(context)]
        request, call.request = call.request, None
        instructions = request and as_json(request.config.system_instruction)
        turn = run.turn(context.session.events, _agent_name(context))
        reply = await turn.reply(
            [llm_response],
            call.prepared,
            instructions=None if instructions == call.instructions else instructions,
            added=call.additions.among(request.contents) if request else (),
        )
        call.reply = reply or call.reply

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext
    ) -> None:
        context = tool_context.get_invocation_context()
        run = self._run_of(context)
        call_id = tool_context.function_call_id
        fresh = call_id not in run.earlier_calls
        pending = run.pending[call_id] = PendingCall(self._tool_run(context, ToolCall(call_id, tool.name, tool_args)))

        async def around(run_tool: RunTool, args: dict[str, Any]) -> Any:
            is_nested = isinstance(tool, AgentTool) and not _answers_from_this_session(tool)
            # A callback may have changed the arguments, and the guard must see those that the tool gets.
            pending.run = self._tool_run(context, ToolCall(call_id, tool.name, args))
            pending.by = "tool"
            token = _AGENT_TOOLS_CALLER.set(run if is_nested else None)
            try:
                outcome = await pending.run.run(
                    run_tool,
                    definition=definition,
                    delegates=is_nested,
                    fresh=fresh,
                    as_json=as_json,
                    why_not_done=lambda _: waiting_for(tool_context),
                )
            finally:
                _AGENT_TOOLS_CALLER.reset(token)
            if _answers_from_this_session(tool) and isinstance(getattr(tool, "agent", None), LlmAgent):
                pending.by = "framework"
            return outcome.value

        definition = around_call(tool, tool_context, around)
        # ADK's stand-in for a tool that does not exist. It answers by itself, with the names of those that do.
        if type(tool) is BaseTool:
            pending.by = "framework"

    async def after_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext, result: dict[str, Any]
    ) -> None:
        run = self._run_of(tool_context.get_invocation_context())
        pending = run.pending[tool_context.function_call_id]
        waits = waiting_for(tool_context) is not None
        # A resumed call may be a client's invention, which waiting must not make genuine.
        pending.waits = waits and tool_context.function_call_id not in run.earlier_calls
        is_refusal = isinstance(result, dict) and list(result) == ["error"]
        # ADK answers by itself, to ask for a confirmation or to report that it was refused.
        if pending.by == "other" and is_refusal and (waits or tool_context.tool_confirmation):
            pending.by = "framework"

    async def on_event_callback(self, *, invocation_context: InvocationContext, event: Event) -> None:
        """Results are witnessed here, as the model will read them, after every `after_tool_callback`."""
        for part in (event.content and event.content.parts) or ():
            if not part.function_response:
                continue
            pending = self._run_of(invocation_context).pending.pop(part.function_response.id, None)
            if pending := pending or self._task_answered(invocation_context, part.function_response):
                message = types.Content(role="user", parts=[part])
                await pending.run.result(message, by=pending.by, waits=pending.waits)

    def _run_of(self, context: InvocationContext) -> Run:
        run = self._runs.get(id(context.session))
        if run is None:
            raise InvalidInputError("This agent runs outside the Runner that has the custody plugin. Use run_async.")
        return run

    def _documents_in(self, context: InvocationContext) -> Sequence[Document] | None:
        if self._run_of(context).is_agent_tool:
            return None
        return self._documents(context.session) if callable(self._documents) else self._documents

    def _tool_run(self, context: InvocationContext, call: ToolCall) -> ToolRun:
        run = self._run_of(context)
        events = context.session.events
        resumed = call.id in run.earlier_calls
        # A workflow may call a tool first, and the user's words cannot be told from the documents without a request.
        if not run.model_calls and not resumed and self._documents_in(context):
            events = events[: run.events_at_start - 1]
        model_call = None if resumed else run.model_calls.get(_place(context))
        as_sent = call._replace(args=as_json(call.args))
        return run.turn(events, _agent_name(context)).tool(as_sent, reply=model_call.reply if model_call else None)

    def _task_answered(self, context: InvocationContext, result: types.FunctionResponse) -> PendingCall | None:
        """ADK runs a sub-agent of the mode `task` in this session with no tool callback, and writes its answer."""
        if not self._run_of(context).agents.get(result.name or ""):
            return None
        calls = (call for event in reversed(context.session.events) for call in event.get_function_calls())
        args = next((call.args for call in calls if call.id == result.id), None)
        return PendingCall(self._tool_run(context, ToolCall(result.id, result.name or "", args)), by="framework")
