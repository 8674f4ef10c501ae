from scenarios.shared_store import store, unreachable

__all__ = ["store", "unreachable"]
