from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.runners import InMemoryRunner
from google.genai import types
from scripted_model import ScriptedModel

from custody_sdk.adk import CustodyPlugin


class Department:
    """One department's agent. It shares what it remembers with the departments that read it."""

    def __init__(self, custody, name, reads=(), tools=()):
        # For a real model, use "gemini-2.5-flash" here and set GEMINI_API_KEY.
        self.model = ScriptedModel()
        instruction = f"You work in {name}. Remember what your colleagues will need."
        agent = LlmAgent(name=name, model=self.model, instruction=instruction, tools=list(tools))
        plugin = CustodyPlugin(custody, conversation={"scope": f"acme/{name}", "reads": reads, "shared": True})
        self.runner = InMemoryRunner(app=App(name=name, root_agent=agent, plugins=[plugin]))

    async def ask(self, text, *calls):
        """Runs a new session, in which the model makes these calls."""
        self.model.calls = list(calls)
        session = await self.runner.session_service.create_session(app_name=self.runner.app_name, user_id="staff")
        message = types.Content(role="user", parts=[types.Part(text=text)])
        async for _ in self.runner.run_async(user_id="staff", session_id=session.id, new_message=message):
            pass
