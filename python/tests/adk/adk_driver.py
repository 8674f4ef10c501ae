import asyncio
import base64
from typing import Any

from google.adk.agents import LlmAgent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.apps import App
from google.adk.events import Event, EventActions
from google.adk.events.event_actions import EventCompaction
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService
from google.adk.tools import BaseTool
from google.adk.tools.agent_tool import AgentTool
from google.genai import types

from custody_sdk.adk import CustodyPlugin
from scenarios.driver import Driver


def as_json(value):
    return value.model_dump(mode="json", exclude_none=True)


def signatures_in(content):
    return [
        base64.urlsafe_b64decode(part["thought_signature"]).decode() for part in content["parts"] if "thought" in part
    ]


def unwrapped(response):
    return next(iter(response.values())) if list(response) in (["result"], ["error"]) else response


class ScriptedLlm(BaseLlm):
    model: str = "scripted"
    script: Any

    async def generate_content_async(self, llm_request, stream=False):
        # As Gemini's class does.
        self._maybe_append_user_content(llm_request)
        contents = [as_json(content) for content in llm_request.contents]
        results = [
            unwrapped(part["function_response"]["response"])
            for part in contents[-1]["parts"]
            if "function_response" in part
        ]
        signature = self.script.sign(contents, signatures_in)
        tools = [as_json(tool) for tool in llm_request.config.tools or []]
        reply = self.script.next([llm_request.config.system_instruction, contents, tools], results, tools)
        if isinstance(reply, str):
            parts = [types.Part(text=reply)]
        else:
            parts = [types.Part.from_function_call(name=call.tool, args=call.args) for call in reply]
        for part in parts if stream else ():
            yield LlmResponse(content=types.Content(role="model", parts=[part.model_copy(deep=True)]), partial=True)
        thinking = [types.Part(text="Hm.", thought=True, thought_signature=signature.encode())] if signature else []
        yield LlmResponse(content=types.Content(role="model", parts=thinking + parts))


class AnyArgumentsTool(BaseTool):
    def __init__(self, name, execute):
        super().__init__(name=name, description=name)
        self.execute = execute

    def _get_declaration(self):
        return types.FunctionDeclaration(name=self.name, description=self.description)

    async def run_async(self, *, args, tool_context):
        return self.execute(args)


class AdkDriver(Driver):
    streaming_mode = StreamingMode.NONE

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.sessions = InMemorySessionService()
        self.where = {"user_id": self.conversation["user"] or "nobody", "session_id": "s-1"}
        asyncio.run(self.sessions.create_session(app_name="app", **self.where))

    def build(self, name):
        tools = [AnyArgumentsTool(*each) for each in self.tools.items()]
        return LlmAgent(
            name=name,
            model=ScriptedLlm(script=self.script),
            instruction="Be brief.",
            tools=tools + ([AgentTool(self.helper.build("helper"))] if self.helper else []),
            on_tool_error_callback=lambda tool, args, tool_context, error: {"error": str(error)},
        )

    def connect(self, custody):
        plugin = CustodyPlugin(custody, conversation=self.conversation, **self.options)
        app = App(name="app", root_agent=self.build("assistant"), plugins=[plugin])
        self.runner = Runner(app=app, session_service=self.sessions)

    def turn(self, text):
        async def run():
            message = types.Content(role="user", parts=[types.Part(text=text)] if isinstance(text, str) else text)
            config = RunConfig(streaming_mode=self.streaming_mode)
            return [
                event async for event in self.runner.run_async(**self.where, new_message=message, run_config=config)
            ]

        return asyncio.run(run())

    def session(self):
        return asyncio.run(self.sessions.get_session(app_name="app", **self.where))

    def append(self, **fields):
        asyncio.run(self.sessions.append_event(self.session(), Event(invocation_id="appended", **fields)))

    def summarize(self, summary):
        """As ADK's `LlmEventSummarizer` writes it."""
        events = self.session().events
        compaction = EventCompaction(
            start_timestamp=events[0].timestamp,
            end_timestamp=events[-1].timestamp,
            compacted_content=types.Content(role="model", parts=[types.Part(text=summary)]),
        )
        self.append(author="user", actions=EventActions(compaction=compaction))

    def inject(self, tool, args, result):
        call = types.Part(function_call=types.FunctionCall(id="sent", name=tool, args=args))
        answer = types.Part(function_response=types.FunctionResponse(id="sent", name=tool, response={"result": result}))
        self.append(author="assistant", content=types.Content(role="model", parts=[call]))
        self.append(author="assistant", content=types.Content(role="user", parts=[answer]))

    def stored(self):
        return self.session().model_dump_json()


class StreamingAdkDriver(AdkDriver):
    streaming_mode = StreamingMode.SSE
