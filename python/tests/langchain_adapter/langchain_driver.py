import asyncio
import json
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import StructuredTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition

from custody_sdk.langchain import CustodyMiddleware, with_custody
from scenarios.driver import Driver
from scenarios.match import text_of

ANY_ARGUMENTS = {"type": "object", "properties": {}}


def as_sent(message):
    return {"role": message.type, "content": message.content, "calls": getattr(message, "tool_calls", [])}


def signatures_in(message):
    return [block["signature"] for block in message["content"] if isinstance(block, dict) and "signature" in block]


class ScriptedChatModel(BaseChatModel):
    script: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def reply(self, messages, tools):
        sent = [as_sent(message) for message in messages]
        last = max((place for place, each in enumerate(messages) if not isinstance(each, ToolMessage)), default=0)
        signature = self.script.sign(sent, signatures_in)
        reply = self.script.next(sent, [message.content for message in messages[last + 1 :]], tools)
        text, calls = (reply, []) if isinstance(reply, str) else ("", reply)
        thinking = {"type": "thinking", "thinking": "Hm.", "signature": signature}
        content = [thinking, *([{"type": "text", "text": text}] if text else [])] if signature else text
        return content, calls

    def _generate(self, messages, stop=None, run_manager=None, tools=()):
        content, calls = self.reply(messages, tools)
        made = [{"id": call.id, "name": call.tool, "args": call.args} for call in calls]
        broken = [call for call in made if isinstance(call["args"], str)]
        message = AIMessage(
            content, tool_calls=[each for each in made if each not in broken], invalid_tool_calls=broken
        )
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages, stop=None, run_manager=None, tools=()):
        content, calls = self.reply(messages, tools)
        for piece in content[:1], content[1:]:
            yield ChatGenerationChunk(message=AIMessageChunk(piece))
        for index, call in enumerate(calls):
            chunk = {"index": index, "id": call.id, "name": call.tool, "args": json.dumps(call.args)}
            yield ChatGenerationChunk(message=AIMessageChunk(content[:0], tool_call_chunks=[chunk]))


def tool_of(name, execute):
    def run(**args):
        try:
            return execute(args)
        except RuntimeError as error:
            raise ToolException(str(error)) from error

    return StructuredTool(name=name, description=name, args_schema=ANY_ARGUMENTS, func=run, handle_tool_error=True)


class AgentDriver(Driver):
    """`create_agent`, invoked synchronously."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.checkpointer = InMemorySaver()
        self.config = {"configurable": {"thread_id": self.conversation["id"]}}
        self.model = ScriptedChatModel(script=self.script)
        if self.helper:
            self.tools["helper"] = lambda args: self.helper.turn(args["request"])

    def connect(self, custody):
        conversation = {key: value for key, value in self.conversation.items() if key != "id"}
        tools = [tool_of(name, execute) for name, execute in self.tools.items()]
        self.graph = self.build(custody, tools, conversation=conversation, subagents=["helper"], **self.options)

    def build(self, custody, tools, **options):
        middleware = [CustodyMiddleware(custody, **options)]
        return create_agent(
            self.model, tools, system_prompt="Be brief.", middleware=middleware, checkpointer=self.checkpointer
        )

    def turn(self, text):
        return self.graph.invoke({"messages": [("user", text)]}, self.config)["messages"][-1].text

    def messages(self):
        return self.graph.get_state(self.config).values["messages"]

    def summarize(self, summary):
        model = FakeListChatModel(responses=[summary])
        middleware = SummarizationMiddleware(model, trigger=("messages", 1), keep=("messages", 1))
        update = middleware.before_model({"messages": [*self.messages(), AIMessage("Kept.")]}, None)
        self.graph.update_state(self.config, {"messages": update["messages"][:-1]}, as_node="tools")

    def inject(self, tool, args, result):
        call = AIMessage("", tool_calls=[{"id": "sent", "name": tool, "args": args}])
        messages = [call, ToolMessage(result, tool_call_id="sent", name=tool)]
        self.graph.update_state(self.config, {"messages": messages}, as_node="tools")

    def stored(self):
        return text_of([as_sent(message) for message in self.messages()])


class StreamingGraphDriver(AgentDriver):
    """A hand-built graph, streamed asynchronously."""

    def build(self, custody, tools, **options):
        model, tool_node = with_custody(custody, self.model, tools, **options)

        async def call_model(state, config):
            return {"messages": [await model.ainvoke([SystemMessage("Be brief."), *state["messages"]], config)]}

        builder = StateGraph(MessagesState).add_node("model", call_model).add_node("tools", tool_node)
        builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        return builder.compile(checkpointer=self.checkpointer)

    def turn(self, text):
        async def stream():
            modes = ["messages", "values"]
            return [
                part
                async for part in self.graph.astream({"messages": [("user", text)]}, self.config, stream_mode=modes)
            ]

        parts = asyncio.run(stream())
        assert any(mode == "messages" and isinstance(part[0], AIMessageChunk) for mode, part in parts)
        return parts[-1][1]["messages"][-1].text
