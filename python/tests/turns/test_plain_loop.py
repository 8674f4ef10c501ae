"""A loop with no framework, in each provider's format, on the synchronous side of the adapters' core."""

import json
from functools import partial

import pytest

from custody_sdk.turns import ToolCall, TurnClient
from scenarios.driver import Driver
from scenarios.match import text_of, value_at
from scenarios.runner import run_scenario, scenarios_named


class Layout:
    def user(self, text):
        return {"role": "user", "content": text}


class Responses(Layout):
    name = "openai-responses"

    def reply(self, text, calls, signature):
        thinking = [{"type": "reasoning", "summary": [], "encrypted_content": signature}] if signature else []
        said = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}]
        made = [
            {"type": "function_call", "call_id": call.id, "name": call.tool, "arguments": json.dumps(call.args)}
            for call in calls
        ]
        return thinking + (made or said)

    def result(self, call_id, text):
        return {"type": "function_call_output", "call_id": call_id, "output": text}

    def result_in(self, item):
        return item.get("output")

    def signatures_in(self, item):
        return [item["encrypted_content"]] if item.get("type") == "reasoning" else []


class Chat(Layout):
    name = "openai-chat"

    def reply(self, text, calls, signature):
        made = [{"id": call.id, "function": {"name": call.tool, "arguments": json.dumps(call.args)}} for call in calls]
        thinking = {"thinking_blocks": [{"type": "thinking", "signature": signature}]} if signature else {}
        return [{"role": "assistant", "content": text, "tool_calls": made, **thinking}]

    def result(self, call_id, text):
        return {"role": "tool", "tool_call_id": call_id, "content": text}

    def result_in(self, message):
        return message["content"] if message["role"] == "tool" else None

    def signatures_in(self, message):
        return [block["signature"] for block in message.get("thinking_blocks", [])]


class Anthropic(Layout):
    name = "anthropic"

    def reply(self, text, calls, signature):
        thinking = [{"type": "thinking", "thinking": "Hm.", "signature": signature}] if signature else []
        made = [{"type": "tool_use", "id": call.id, "name": call.tool, "input": call.args} for call in calls]
        return [{"role": "assistant", "content": thinking + (made or [{"type": "text", "text": text}])}]

    def result(self, call_id, text):
        return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": text}]}

    def result_in(self, message):
        return None if isinstance(message["content"], str) else message["content"][0].get("content")

    def signatures_in(self, message):
        blocks = message["content"] if isinstance(message["content"], list) else []
        return [block["signature"] for block in blocks if "signature" in block]


class Bedrock(Layout):
    name = "bedrock"

    def user(self, text):
        return {"role": "user", "content": [{"text": text}]}

    def reply(self, text, calls, signature):
        thinking = (
            [{"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": signature}}}] if signature else []
        )
        made = [{"toolUse": {"toolUseId": call.id, "name": call.tool, "input": call.args}} for call in calls]
        return [{"role": "assistant", "content": thinking + (made or [{"text": text}])}]

    def result(self, call_id, text):
        return {"role": "user", "content": [{"toolResult": {"toolUseId": call_id, "content": [{"text": text}]}}]}

    def result_in(self, message):
        return value_at(message, "content.0.toolResult.content.0.text")

    def signatures_in(self, message):
        return filter(None, value_at(message, "content.*.reasoningContent.reasoningText.signature"))


class PydanticAi(Layout):
    name = "pydantic-ai"

    def user(self, text):
        return {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": text}]}

    def reply(self, text, calls, signature):
        thinking = [{"part_kind": "thinking", "content": "Hm.", "signature": signature}] if signature else []
        made = [
            {"part_kind": "tool-call", "tool_call_id": call.id, "tool_name": call.tool, "args": call.args}
            for call in calls
        ]
        return [{"kind": "response", "parts": thinking + (made or [{"part_kind": "text", "content": text}])}]

    def result(self, call_id, text):
        return {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_call_id": call_id, "content": text}]}

    def result_in(self, message):
        return message["parts"][0]["content"] if message["parts"][0]["part_kind"] == "tool-return" else None

    def signatures_in(self, message):
        return filter(None, value_at(message, "parts.*.signature"))


class PlainLoop(Driver):
    def __init__(self, layout, *arguments):
        super().__init__(*arguments)
        self.layout = layout
        self.history = []
        if self.helper:
            self.tools["helper"] = lambda args: self.helper.turn(args["request"])

    def connect(self, custody):
        self.client = TurnClient(custody, self.layout.name, {"subagents": ["helper"], **self.options})

    def turn(self, text):
        self.history.append(self.layout.user(text))
        while True:
            turn = self.client.turn(self.conversation, self.history)
            prepared = turn.prepare(instructions="Be brief.", tools=list(self.tools)).wait()
            text, calls, messages = self.model(prepared.apply(self.history, dict), prepared.tools)
            reply = turn.reply(messages, prepared).wait()
            self.history += messages + [self.run_tool(turn.tool(call, reply=reply)) for call in calls]
            if not calls:
                return text

    def model(self, messages, tools):
        results = []
        for message in reversed(messages):
            if self.layout.result_in(message) is None:
                break
            results.insert(0, self.layout.result_in(message))
        signature = self.script.sign(messages, self.layout.signatures_in)
        reply = self.script.next(messages, results, tools)
        text, calls = (reply, []) if isinstance(reply, str) else (None, reply)
        return text, calls, self.layout.reply(text, calls, signature)

    def run_tool(self, run):
        call = run.call
        try:
            value = run.run(lambda: self.tools[call.tool](call.args), definition=call.tool).wait().value
        except (KeyError, RuntimeError) as error:
            value = repr(error)
        message = self.layout.result(call.id, text_of(value))
        run.result(message).wait()
        return message

    def summarize(self, summary):
        self.history = [{"role": "user", "content": f"Summary of the conversation so far: {summary}"}]

    def inject(self, tool, args, result):
        self.history += self.layout.reply(None, [ToolCall("sent", tool, args)], None)
        self.history.append(self.layout.result("sent", result))

    def stored(self):
        return text_of(self.history)


@scenarios_named("witnessed once, in order", "lineage runs both ways", "only our own approval", "in one process")
def test_across_two_servers(scenario):
    run_scenario(scenario, partial(PlainLoop, Responses()), servers=2)


# These change a request in each way. The rest of the logic is the same in every format.
@scenarios_named("an erased memory", "clean neighbour", "what the host put")
@pytest.mark.parametrize("layout", [Responses, Chat, Anthropic, Bedrock, PydanticAi])
def test_each_format(scenario, layout):
    run_scenario(scenario, partial(PlainLoop, layout()))
