import asyncio
import inspect
from pathlib import Path

import pytest

import custody_sdk
from custody_sdk._calls import Calls

POLICY = {"sources": [{"tool": "crm", "class": "application"}], "evidence_days": 20}


@pytest.fixture(scope="session")
def server():
    with custody_sdk.local(policy=POLICY, args=["--operations", Path(__file__).with_name("operations.mjs")]) as custody:
        yield custody


class Awaited:
    """Gives an async client the sync one's interface, so that each test runs on both."""

    def __init__(self, target):
        self._target = target

    def __call__(self, *args, **kwargs):
        return _settled(self._target(*args, **kwargs))

    def __getattr__(self, name):
        return _settled(getattr(self._target, name))


async def _listed(items):
    return [item async for item in items]


def _settled(value):
    if inspect.isasyncgen(value):
        return asyncio.run(_listed(value))
    if inspect.iscoroutine(value):
        return asyncio.run(value)
    return Awaited(value) if isinstance(value, Calls) or inspect.ismethod(value) else value


@pytest.fixture(params=["sync", "async"])
def connect(request):
    clients = []

    def make(*args, **options):
        is_sync = request.param == "sync"
        clients.append(
            custody_sdk.Custody(*args, **options) if is_sync else Awaited(custody_sdk.AsyncCustody(*args, **options))
        )
        return clients[-1]

    yield make
    for client in clients:
        client.close()


@pytest.fixture
def custody(connect, server):
    return connect(server.url, server.token)
