from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool
from agents.testing import assistant_message, function_call
from python_steps import lookup, measure

from custody_sdk.openai_agents import CustodyRunner


async def turn(custody, options, history, next_call):
    class ScriptedModel(Model):
        stream_response = None

        async def get_response(self, **_):
            call_id = next_call()
            item = function_call("lookup", {}, call_id=call_id) if call_id else assistant_message("Done.")
            return ModelResponse(output=[item], usage=Usage(), response_id=None)

    runner = CustodyRunner(custody, **options) if custody else Runner
    await runner.run(Agent(name="agent", model=ScriptedModel(), tools=[function_tool(lookup)]), history)


measure(turn)
