import asyncio
import itertools
import json
from dataclasses import dataclass

from agents import Agent, FunctionTool, Model, SQLiteSession
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from agents.tool import with_function_tool_failure_error_handler
from openai.types.responses import ResponseReasoningItem

from custody_sdk.openai_agents import CustodyRunner
from scenarios.driver import Driver
from scenarios.match import text_of

ANY_ARGUMENTS = {"type": "object", "properties": {}}
IDS = itertools.count(1)
CONFIG = {"tool_not_found_behavior": "return_error_to_model"}


@dataclass
class Request:
    request: str


def signatures_in(item):
    return [item["encrypted_content"]] if item.get("type") == "reasoning" else []


class ScriptModel(Model):
    """Each reply goes through the SDK's own scripted model, which makes the events of a stream."""

    def __init__(self, script):
        self.script = script
        self.hosted = []
        """Items of the provider's, to put ahead of the next reply."""

    def step(self, system_instructions, input, model_settings, tools, *_, **__):
        results = itertools.takewhile(lambda item: item.get("type") == "function_call_output", reversed(input))
        signature = self.script.sign(input, signatures_in)
        declared = {tool.name: getattr(tool, "params_json_schema", None) for tool in tools}
        values = [item["output"] for item in results][::-1]
        reply = self.script.next([system_instructions, *input], values, declared)
        output, self.hosted = self.hosted, []
        if signature:
            output += [
                ResponseReasoningItem(id=f"rs_{next(IDS)}", type="reasoning", summary=[], encrypted_content=signature)
            ]
        if isinstance(reply, str):
            output += [assistant_message(reply, item_id=f"msg_{next(IDS)}")]
        else:
            output += [function_call(call.tool, call.args, call_id=call.id) for call in reply]
        return ScriptedModel([ModelStep(output=output, response_id=f"resp_{next(IDS)}")])

    async def get_response(self, *arguments, **named):
        return await self.step(*arguments, **named).get_response(*arguments, **named)

    def stream_response(self, *arguments, **named):
        return self.step(*arguments, **named).stream_response(*arguments, **named)


def tool_of(name, execute):
    """It has the error handling of a `function_tool`, and takes any arguments."""

    async def run(context, arguments):
        return await asyncio.to_thread(execute, json.loads(arguments))

    invoke = with_function_tool_failure_error_handler(run, lambda *_: None)
    settings = {"_failure_error_function": lambda _, error: str(error), "_use_default_failure_error_function": False}
    return FunctionTool(name, name, ANY_ARGUMENTS, invoke, strict_json_schema=False, **settings)


class RunnerDriver(Driver):
    """`run`, with a session. A helper is run by a function tool, and has a session and a runner of its own."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.session = SQLiteSession(self.conversation["id"])
        tools = [tool_of(name, execute) for name, execute in self.tools.items()]
        tools += [self.helper_tool()] if self.helper else []
        self.agent = Agent(name="agent", instructions="Be brief.", model=ScriptModel(self.script), tools=tools)

    def helper_tool(self):
        self.options["subagents"] = ["helper"]
        return tool_of("helper", lambda args: self.helper.turn(args["request"]))

    def connect(self, custody):
        conversation = {key: value for key, value in self.conversation.items() if key != "id"}
        self.runner = CustodyRunner(custody, conversation=conversation, **self.options)

    def turn(self, text):
        return asyncio.run(self.runner.run(self.agent, text, session=self.session, run_config=CONFIG)).final_output

    def summarize(self, summary):
        asyncio.run(self.session.clear_session())
        asyncio.run(
            self.session.add_items([{"role": "user", "content": f"Summary of the conversation so far: {summary}"}])
        )

    def inject(self, tool, args, result):
        call = {"type": "function_call", "call_id": "sent", "name": tool, "arguments": json.dumps(args)}
        asyncio.run(
            self.session.add_items([call, {"type": "function_call_output", "call_id": "sent", "output": result}])
        )

    def stored(self):
        return text_of(asyncio.run(self.session.get_items()))


class StreamingDriver(RunnerDriver):
    """`run_streamed`. A helper is behind `as_tool`, and so under its caller's runner."""

    def helper_tool(self):
        def build_input(options):
            return options["params"]["request"]

        self.options["subagents"] = ["helper"]
        return self.helper.agent.as_tool("helper", "helper", parameters=Request, input_builder=build_input)

    def turn(self, text):
        async def stream():
            result = self.runner.run_streamed(self.agent, text, session=self.session, run_config=CONFIG)
            assert "raw_response_event" in [event.type async for event in result.stream_events()]
            return result.final_output

        return asyncio.run(stream())
