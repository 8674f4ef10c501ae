import atexit
import functools
import json
import random
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from custody_sdk import Custody, Transport

FOLDER = Path(__file__).resolve().parents[3] / "test/integrations/scenarios"


@functools.cache
def _host():
    host = subprocess.Popen(["node", FOLDER / "host.mjs"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(host.communicate)
    return host


def ask_host(command, **fields):
    print(json.dumps({"command": command, **fields}), file=_host().stdin, flush=True)
    return json.loads(_host().stdout.readline())


class Balanced(Transport):
    """Sends each call to any of the servers, as a load balancer does."""

    def __init__(self, urls, token):
        self._servers = [Transport(url, token, timeout=60, retry_for=0) for url in urls]
        self._dice = random.Random(1)

    def call(self, name, body):
        return self._dice.choice(self._servers).call(name, body)

    async def acall(self, name, body):
        return await self._dice.choice(self._servers).acall(name, body)

    def close(self):
        for server in self._servers:
            server.close()


class Store:
    """A new store behind some servers. `ask_host("close")` ends every one."""

    def __init__(self, policy, *, operation=False, servers=1):
        opened = ask_host("open", policy=policy, operation=operation, servers=servers)
        self.urls = opened["urls"]
        self._file = Path(opened["store"]) / "custody.db"
        self.admin = Custody(self.urls[0], opened["token"], retry_for=0)
        self._clients = [self.admin]

    def connect(self, scopes=None):
        """A client with a new token, of which the servers hold nothing, as after a restart."""
        token = self.admin.tokens.create(name=f"agent-{len(self._clients)}", role="runtime", scopes=scopes).token
        self._clients.append(Custody.over(Balanced(self.urls, token)))
        return self._clients[-1]

    def fail_writes(self, table):
        trigger = f"CREATE TRIGGER broken BEFORE INSERT ON {table} BEGIN SELECT RAISE(ABORT, 'disk trouble'); END"
        with closing(sqlite3.connect(self._file)) as database:
            database.execute(trigger if table else "DROP TRIGGER broken")

    def close(self):
        for client in self._clients:
            client.close()
