"""Our hooks on the host's agents.

An agent behind `as_tool` gets none of its caller's hooks, and cannot be swapped for a copy. So each agent is hooked in
place, once, and the hooks do nothing outside a run under custody that has met the agent.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agents import Agent, AgentHooks, FunctionTool, Handoff, ModelResponse, RunContextWrapper, Tool
from agents.run import CallModelData, ModelInputData

from ..errors import InvalidInputError
from ._run import CURRENT, Run
from ._tools import awaited, governed, own_tool


def _run_of(agent: Agent[Any]) -> Run | None:
    run = CURRENT.get()
    return run if run and id(agent) in run.agents else None


class InputFilter:
    """A `call_model_input_filter`. The host's own goes first, so that we see each request as the model gets it."""

    def __init__(self, hosts: Callable[[CallModelData[Any]], Any] | None) -> None:
        self._hosts: Callable[[CallModelData[Any]], Any] | None = (
            hosts._hosts if isinstance(hosts, InputFilter) else hosts
        )

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        request: ModelInputData = await awaited(self._hosts(data)) if self._hosts else data.model_data
        run = _run_of(data.agent)
        return await run.prepare(data.agent, data.context, request) if run else request


class _Hooks(AgentHooks[Any]):
    def __init__(self, hosts: AgentHooks[Any] | None) -> None:
        self._hosts = hosts or AgentHooks()

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_hosts"), name)

    async def on_start(self, context: Any, agent: Agent[Any]) -> None:
        await self._hosts.on_start(context, agent)

    async def on_end(self, context: Any, agent: Agent[Any], output: Any) -> None:
        if run := _run_of(agent):
            run.has_ended = True
        await self._hosts.on_end(context, agent, output)

    async def on_handoff(self, context: Any, agent: Agent[Any], source: Agent[Any]) -> None:
        # A handoff may choose its agent only now.
        if run := _run_of(source):
            attach(run, agent)
        await self._hosts.on_handoff(context, agent, source)

    async def on_tool_start(self, context: Any, agent: Agent[Any], tool: Tool) -> None:
        await self._hosts.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Any, agent: Agent[Any], tool: Tool, result: object) -> None:
        await self._hosts.on_tool_end(context, agent, tool, result)

    async def on_llm_start(self, context: Any, agent: Agent[Any], system_prompt: str | None, input_items: Any) -> None:
        if run := _run_of(agent):
            run.require_prepared(agent)
        await self._hosts.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Agent[Any], response: ModelResponse) -> None:
        if run := _run_of(agent):
            await run.said(agent, response)
        await self._hosts.on_llm_end(context, agent, response)


def _unstoppable(agent: Agent[Any], tools: list[Tool]) -> list[str]:
    """The names of the calls that pass no hook of ours."""
    handoffs = [
        each.tool_name if isinstance(each, Handoff) else Handoff.default_tool_name(each) for each in agent.handoffs
    ]
    return handoffs + [tool.name for tool in tools if not isinstance(tool, FunctionTool)]


class _AllTools:
    """Stands in for an agent's `get_all_tools`, which lists its MCP servers' tools too."""

    def __init__(self, agent: Agent[Any]) -> None:
        self.agent = agent

    async def __call__(self, run_context: RunContextWrapper[Any]) -> list[Tool]:
        tools = await type(self.agent).get_all_tools(self.agent, run_context)
        run = _run_of(self.agent)
        if run is None:
            return tools
        for name in _unstoppable(self.agent, tools):
            if name in run.client.options.get("guards", {}):
                raise InvalidInputError(f"guards: {name} is not a function tool, so its calls cannot be stopped.")
        run.tool_names[id(self.agent)] = [tool.name for tool in tools]
        if run.own_tools is None:
            run.own_tools = [own_tool(tool) for tool in await run.client.tools()]
        hosts = [governed(tool, _run_behind) if isinstance(tool, FunctionTool) else tool for tool in tools]
        # A call of ours would end such a run, with our answer as its output.
        return hosts if self.agent.tool_use_behavior == "stop_on_first_tool" else hosts + run.own_tools


def _run_behind(caller: Run, tool: FunctionTool) -> Run:
    run = Run(caller.subagent_client, caller.subagent_client, caller.conversation)
    attach(run, tool._agent_instance)
    own_config = tool._resolve_agent_tool_run_config and tool._resolve_agent_tool_run_config(None)
    if own_config:
        own_config.call_model_input_filter = InputFilter(own_config.call_model_input_filter)
    return run


def attach(run: Run, agent: Agent[Any]) -> None:
    """Puts an agent in the run, with those that it can hand off to, since a resumed run may start at any of them."""
    if id(agent) in run.agents:
        return
    run.agents[id(agent)] = agent
    if not isinstance(agent.hooks, _Hooks):
        agent.hooks = _Hooks(agent.hooks)
    vars(agent)["get_all_tools"] = _AllTools(agent)
    for handoff in agent.handoffs:
        target = (handoff._agent_ref and handoff._agent_ref()) if isinstance(handoff, Handoff) else handoff
        if isinstance(target, Agent):
            attach(run, target)
