from google.adk.models import BaseLlm, LlmResponse
from google.genai import types


class ScriptedModel(BaseLlm):
    """Stands in for Gemini: it makes the calls that it is given, one a step, and then ends its turn."""

    model: str = "scripted"
    calls: list[types.FunctionCall] = []

    async def generate_content_async(self, llm_request, stream=False):
        part = types.Part(function_call=self.calls.pop(0)) if self.calls else types.Part(text="Done.")
        usage = types.GenerateContentResponseUsageMetadata(prompt_token_count=0, candidates_token_count=0)
        yield LlmResponse(content=types.Content(role="model", parts=[part]), usage_metadata=usage)
