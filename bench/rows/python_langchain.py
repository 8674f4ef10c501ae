from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from python_steps import lookup, measure

from custody_sdk.langchain import CustodyMiddleware


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


async def turn(custody, options, history, next_call):
    def replies():
        while call_id := next_call():
            yield AIMessage("", tool_calls=[{"id": call_id, "name": "lookup", "args": {}}])
        yield AIMessage("Done.")

    middleware = [CustodyMiddleware(custody, **options)] if custody else []
    await create_agent(ScriptedModel(messages=replies()), [lookup], middleware=middleware).ainvoke(
        {"messages": history}
    )


measure(turn)
