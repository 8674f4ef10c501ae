import logging

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.events import Event
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types
from python_steps import lookup, measure

from custody_sdk.adk import CustodyPlugin

# ADK warns of each reply that has no token counts.
logging.getLogger("google_adk").setLevel(logging.ERROR)


async def turn(custody, options, history, next_call):
    class ScriptedModel(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            part = types.Part.from_function_call(name="lookup", args={}) if next_call() else types.Part(text="Done.")
            yield LlmResponse(content=types.Content(role="model", parts=[part]))

    agent = LlmAgent(name="agent", model=ScriptedModel(model="scripted"), tools=[lookup])
    plugins = [CustodyPlugin(custody, **options)] if custody else []
    runner = InMemoryRunner(app=App(name="bench", root_agent=agent, plugins=plugins))
    session = await runner.session_service.create_session(app_name="bench", user_id="u-1")
    *earlier, message = [
        types.Content(role="user" if each["role"] == "user" else "model", parts=[types.Part(text=each["content"])])
        for each in history
    ]
    for content in earlier:
        event = Event(author="user" if content.role == "user" else "agent", content=content)
        await runner.session_service.append_event(session, event)
    async for _ in runner.run_async(user_id="u-1", session_id=session.id, new_message=message):
        pass


measure(turn)
