"""Runs `custody serve` as a child of this process."""

import contextlib
import json
import logging
import os
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from ._command import find_command, node_hint
from ._generated import spellings
from ._generated.errors import InvalidInputError, StoreUnavailableError
from ._local import StrPath
from ._request import encode, respelt

# Longer than the server gives its requests and its learner to finish.
STOP_TIMEOUT = 30
LINES_KEPT = 30

logger = logging.getLogger("custody_sdk.server")


def _fields_of(line: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if isinstance(fields := json.loads(line), dict):
            return fields
    return {}


@contextlib.contextmanager
def _policy_option(policy: StrPath | Mapping[str, Any] | None) -> Iterator[list[str]]:
    if not isinstance(policy, Mapping):
        yield [] if policy is None else [f"--policy={os.fspath(policy)}"]
        return
    with tempfile.TemporaryDirectory(prefix="custody-policy-") as folder:
        path = os.path.join(folder, "policy.json")
        with open(path, "wb") as file:
            file.write(encode("policy.apply", respelt(policy, spellings.Policy)))
        yield [f"--policy={path}"]


class ServerProcess:
    """The server stops when its standard input closes, which the system sees to even if this process is killed."""

    def __init__(
        self,
        command: StrPath | Sequence[StrPath] | None,
        store: StrPath | None,
        policy: StrPath | Mapping[str, Any] | None,
        args: Sequence[StrPath],
        timeout: float,
    ) -> None:
        if isinstance(args, str):
            raise InvalidInputError('args must be a list, such as ["--embedder", "local"].')
        if store == "":
            raise InvalidInputError("store must be a folder or a postgres:// URL. Leave it out for a temporary one.")
        self.is_temporary = store is None
        self._command = find_command(command)
        # Not an argument, since any user of the machine could read a URL's password there.
        self._env = {**os.environ, "CUSTODY_STORE": "" if store is None else os.fspath(store)}
        self._parent: int | None = os.getpid()
        self._output: deque[str] = deque(maxlen=LINES_KEPT)
        self._greeting: dict[str, Any] = {}
        self._settled = threading.Event()
        options = ["--port=0", "--json", "--quiet", "--stop-with-stdin", *(["--temporary"] if store is None else [])]
        with _policy_option(policy) as policy_option:
            self._process = self._spawn(["serve", *options, *policy_option, *(os.fspath(word) for word in args)])
            try:
                self.url = self._await_url(timeout)
                self.token: str = self._greeting.get("adminToken") or self._create_token()
            except BaseException:
                self.stop()
                raise

    @property
    def is_ours(self) -> bool:
        """False once it is stopped, and in a forked process, whose parent still needs it."""
        return self._parent == os.getpid()

    def _spawn(self, words: list[str]) -> subprocess.Popen[bytes]:
        try:
            # In a session of its own, so that it outlives a Ctrl-C that Python catches, as a notebook does.
            process = subprocess.Popen(
                [*self._command, *words],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=self._env,
                start_new_session=True,
            )
        except OSError as cause:
            raise StoreUnavailableError(f"Cannot run {self._command[0]}: {cause}.{node_hint()}") from cause
        threading.Thread(target=self._read, args=[process.stdout], name="custody serve", daemon=True).start()
        return process

    def _read(self, output: IO[bytes]) -> None:
        """Runs for as long as the server does, which would otherwise stall on a full pipe."""
        with output:
            for raw in output:
                line = raw.decode(errors="replace").rstrip()
                fields = _fields_of(line)
                if not self._greeting and "url" in fields and fields.keys() <= {"url", "adminToken"}:
                    self._greeting = fields
                    self._settled.set()
                else:
                    self._output.append(line)
                    logger.log(logging.ERROR if fields.get("level") == "error" else logging.INFO, "%s", line)
        self._settled.set()

    def _await_url(self, timeout: float) -> str:
        in_time = self._settled.wait(timeout)
        if self._greeting:
            return str(self._greeting["url"])
        failure = "did not start" if in_time else f"did not start within {timeout} s, which start_timeout sets"
        raise StoreUnavailableError("\n".join([f'"custody serve" {failure}.{node_hint()}', *list(self._output)]))

    def _create_token(self) -> str:
        """A server shows a token only on its store's first start."""
        words = ["token", "create", "local", "--role=admin", "--json"]
        made = subprocess.run([*self._command, *words], env=self._env, capture_output=True, encoding="utf-8")
        if made.returncode != 0:
            raise StoreUnavailableError(f'"custody token create" failed.\n{made.stderr.strip()}')
        return str(json.loads(made.stdout)["token"])

    def stop(self) -> None:
        if not self.is_ours:
            return
        self._parent = None
        if self._process.stdin:
            self._process.stdin.close()
        # A forked process may still hold the pipe open. Windows has no fork, and no gentle way to terminate.
        if os.name == "posix":
            self._process.terminate()
        try:
            self._process.wait(STOP_TIMEOUT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
