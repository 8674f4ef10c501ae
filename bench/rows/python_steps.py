"""The Python side of python.mjs. Each line describes a turn, and is answered with the milliseconds added."""

import asyncio
import json
import statistics
import sys
import time
import uuid
from itertools import pairwise

from custody_sdk import AsyncCustody

STEPS = 4


def sentence(label):
    return f"Message {label}: " + "the renewal for Globex covers forty seats and priority support. " * 6


def lookup() -> str:
    """Look up."""
    return sentence("result")


async def step_time(turn, custody, length, message=None, documents=None):
    """The first step, which witnesses the whole history once, is left out."""
    history = [{"role": "assistant" if i % 2 else "user", "content": sentence(i)} for i in range(length + 1)]
    history[-1]["content"] = message or history[-1]["content"]
    times = []

    def next_call():
        times.append(1000 * time.perf_counter())
        return f"call-{len(times)}" if len(times) <= STEPS + 1 else None

    conversation = {"scope": "acme/sales", "user": "u-1", "id": uuid.uuid4().hex}
    await turn(custody, {"conversation": conversation, "documents": documents}, history, next_call)
    assert len(times) == STEPS + 2
    return statistics.median_high(after - before for before, after in pairwise(times[1:]))


def measure(turn):
    """`turn` runs one turn after a history. At each model call, `next_call` gives the id of a call to make, or None."""

    async def main():
        async with AsyncCustody() as custody:
            for line in sys.stdin:
                bare = await step_time(turn, None, **json.loads(line))
                print(await step_time(turn, custody, **json.loads(line)) - bare, flush=True)

    asyncio.run(main())
