import os

from scenarios.shared_store import store, unreachable

__all__ = ["store", "unreachable"]

os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"
