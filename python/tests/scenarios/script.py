import hashlib
import itertools
import json

from custody_sdk.turns import ToolCall
from scenarios.match import text_of


def decoded(value):
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


class Script:
    """What a scripted model says next, and what it was sent. A driver's model calls `sign`, and then `next`."""

    def __init__(self, thinks=False):
        self.thinks = thinks
        self.thoughts = 0
        self.declared = ""
        self._ids = itertools.count(1)
        self.load([])

    def load(self, replies):
        self.replies = list(replies)
        self.prompts = []
        self.results = []

    def sign(self, messages, signatures_in):
        """Gives the signature to think with, or None if the model does not think.

        It refuses a request in which a thinking block follows anything but what it was made after.
        `messages` are JSON, and `signatures_in` lists those of one message's thinking blocks.
        """
        if not self.thinks:
            return None

        def signature_at(end):
            return hashlib.sha256(json.dumps(messages[:end], sort_keys=True).encode()).hexdigest()

        blocks = [(place, each) for place, message in enumerate(messages) for each in signatures_in(message)]
        for place, signature in blocks:
            assert signature == signature_at(place), f"The thinking block in message {place} has lost its prefix."
        self.thoughts = len(blocks)
        return signature_at(len(messages))

    def next(self, prompt, results, declared):
        """Gives a text, or a list of `ToolCall`.

        Args:
            prompt: The whole request as JSON, with the messages in their order.
            results: The values of the results with which the request ends.
            declared: The tools' schemas, as JSON.
        """
        self.prompts.append(text_of(prompt))
        self.results += map(decoded, results)
        self.declared = text_of(declared)
        reply = self.replies.pop(0) if self.replies else "Done."
        reply = reply() if callable(reply) else reply
        if isinstance(reply, str):
            return reply
        return [ToolCall(f"call-{next(self._ids)}", tool, args) for call in reply for tool, args in call.items()]

    def seen(self):
        return {"prompts": self.prompts, "results": self.results, "declared": self.declared, "thoughts": self.thoughts}
