"""One store for all the tests of a framework's own traps, each in a scope of its own."""

import importlib
import json
import socket
import sys
from importlib import metadata

import pytest

from custody_sdk import Custody
from scenarios.runner import WORLD
from scenarios.script import Script
from scenarios.stores import Store, ask_host

POISON = WORLD["tools"]["vendor_portal"]["returns"]
NOTE = [{"remember": {"content": "The account seems healthy overall."}}]


@pytest.fixture(scope="module")
def store():
    store = Store(WORLD["policy"])
    yield store
    store.close()
    ask_host("close")


@pytest.fixture
def unreachable():
    """A client of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with Custody(f"http://127.0.0.1:{held.getsockname()[1]}", "token", retry_for=0) as custody:
            yield custody


def script_of(*replies, thinks=False):
    script = Script(thinks)
    script.load(replies)
    return script


def results_of(store, scope, tool):
    """The class of each witnessed result of a tool, and whether it is marked as an error."""
    leaves = map(json.loads, store.admin.transport.call("ledger.entries", {"limit": 1000})["items"])
    nodes = [node for leaf in leaves if scope in json.dumps(leaf) for node in leaf.get("nodes", [])]
    return [(node.get("class"), "error" in node.get("marks", "")) for node in nodes if node.get("tool") == tool]


def import_with_version(monkeypatch, module, version):
    monkeypatch.delitem(sys.modules, module)
    monkeypatch.setattr(metadata, "version", lambda _: version)
    importlib.import_module(module)
