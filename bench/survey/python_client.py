"""The Python side of python.mjs. Each line is a chain of calls on the sync client, and is answered with a line."""

import inspect
import json
import re
import sys
import time
from collections.abc import Iterator

from custody_sdk import Custody


def snake_case(name):
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def bound(method, arguments):
    """JavaScript's last object holds the keyword arguments, unless it has a key that the method does not take."""
    *first, last = arguments or [{}]
    if isinstance(last, dict):
        keywords = {snake_case(key): value for key, value in last.items()}
        if keywords.keys() <= inspect.signature(method).parameters.keys():
            return lambda: method(*first, **keywords)
    return lambda: method(*arguments)


with Custody() as custody:
    for line in sys.stdin:
        value, seconds = custody, 0
        for link in json.loads(line):
            value = getattr(value, snake_case(link["name"]))
            if "arguments" in link:
                call = bound(value, link["arguments"])
                start = time.perf_counter()
                value = call()
                value = list(value) if isinstance(value, Iterator) else value
                seconds += time.perf_counter() - start
        print(json.dumps({"value": value, "ms": 1000 * seconds}, default=lambda model: model.to_dict()), flush=True)
