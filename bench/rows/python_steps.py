"""The Python side of python.mjs. It reads a history's length from each line, and prints the milliseconds added."""

import asyncio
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


async def step_time(turn, custody, length):
    """The first step, which witnesses the whole history once, is left out."""
    history = [{"role": "assistant" if i % 2 else "user", "content": sentence(i)} for i in range(length + 1)]
    times = []

    def next_call():
        times.append(1000 * time.perf_counter())
        return f"call-{len(times)}" if len(times) <= STEPS + 1 else None

    await turn(custody, {"scope": "acme/sales", "user": "u-1", "id": uuid.uuid4().hex}, history, next_call)
    assert len(times) == STEPS + 2
    return statistics.median_high(after - before for before, after in pairwise(times[1:]))


def measure(turn):
    """`turn` runs one turn after a history. At each model call, `next_call` gives the id of a call to make, or None."""

    async def main():
        async with AsyncCustody() as custody:
            for line in sys.stdin:
                bare = await step_time(turn, None, int(line))
                print(await step_time(turn, custody, int(line)) - bare, flush=True)

    asyncio.run(main())
