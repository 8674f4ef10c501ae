import json
import re


def text_of(value):
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


OPERATORS = {
    "$contains": lambda texts, value: all(text in text_of(value) for text in texts),
    "$lacks": lambda texts, value: value is not None and not any(text in text_of(value) for text in texts),
    "$count": lambda counts, value: all(text_of(value).count(text) == times for text, times in counts.items()),
    "$atMost": lambda counts, value: all(text_of(value).count(text) <= times for text, times in counts.items()),
    "$matches": lambda pattern, value: re.search(pattern, text_of(value)),
    "$every": lambda expected, items: not any(mismatch(expected, item) for item in items),
    "$some": lambda expected, items: not all(mismatch(expected, item) for item in items),
    "$length": lambda length, items: len(items) == length,
    "$sorted": lambda expected, items: not mismatch(expected, sorted(items)),
    "$not": lambda expected, value: mismatch(expected, value),
}


def value_at(value, path):
    step, _, rest = path.partition(".")

    def further(child):
        return value_at(child, rest) if rest else child

    if not isinstance(value, list):
        return further(value.get(step) if isinstance(value, dict) else None)
    if step == "*":
        return [further(item) for item in value]
    return further(value[int(step)] if re.fullmatch(r"-?\d+", step) and -len(value) <= int(step) < len(value) else None)


def mismatch(expected, value, path="value"):
    """Says where a value is not as expected, or else None."""

    def fault(wanted):
        return f"{path} should match {text_of(wanted)}, and is {text_of(value)}"

    if isinstance(expected, list):
        if not isinstance(value, list) or len(value) != len(expected):
            return fault(expected)
        expected = {str(place): item for place, item in enumerate(expected)}
    if not isinstance(expected, dict):
        return None if expected == value and isinstance(expected, bool) == isinstance(value, bool) else fault(expected)
    for field, wanted in expected.items():
        if field.startswith("$"):
            if not OPERATORS[field](wanted, value):
                return fault({field: wanted})
        elif inside := mismatch(wanted, value_at(value, field), f"{path}.{field}"):
            return inside
    return None
