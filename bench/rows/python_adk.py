"""The Python side of python.mjs. It reads a history's length from each line, and prints the milliseconds added."""

import asyncio
import logging
import statistics
import sys
import time
from itertools import pairwise

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.events import Event
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types

from custody_sdk import AsyncCustody
from custody_sdk.adk import CustodyPlugin

STEPS = 4

# ADK warns at each step that the scripted model counts no tokens.
logging.disable(logging.WARNING)


def sentence(label):
    return f"Message {label}: " + "the renewal for Globex covers forty seats and priority support. " * 6


def lookup() -> str:
    """Look up."""
    return sentence("result")


class TimedModel(BaseLlm):
    model: str = "scripted"
    times: list[float] = []

    async def generate_content_async(self, llm_request, stream=False):
        self.times.append(1000 * time.perf_counter())
        call = types.Part.from_function_call(name="lookup", args={})
        part = call if len(self.times) <= STEPS + 1 else types.Part(text="Done.")
        yield LlmResponse(content=types.Content(role="model", parts=[part]))


async def step_time(plugins, length):
    """The first step, which witnesses the whole history once, is left out."""
    model = TimedModel()
    agent = LlmAgent(name="agent", model=model, tools=[lookup])
    runner = InMemoryRunner(app=App(name="bench", root_agent=agent, plugins=plugins))
    session = await runner.session_service.create_session(app_name="bench", user_id="u-1")
    *history, message = [
        types.Content(role="model" if i % 2 else "user", parts=[types.Part(text=sentence(i))])
        for i in range(length + 1)
    ]
    for content in history:
        event = Event(author="user" if content.role == "user" else "agent", content=content)
        await runner.session_service.append_event(session, event)
    async for _ in runner.run_async(user_id="u-1", session_id=session.id, new_message=message):
        pass
    assert len(model.times) == STEPS + 2
    return statistics.median_high(after - before for before, after in pairwise(model.times[1:]))


async def main():
    async with AsyncCustody() as custody:
        plugin = CustodyPlugin(custody, conversation={"scope": "acme/sales"})
        for line in sys.stdin:
            bare = await step_time([], int(line))
            print(await step_time([plugin], int(line)) - bare, flush=True)


asyncio.run(main())
