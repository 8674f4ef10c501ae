from __future__ import annotations

import atexit
import contextlib
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._client import Custody
from ._error import CustodyError

if TYPE_CHECKING:
    from ._generated.inputs import Policy
    from ._server import ServerProcess

StrPath = str | os.PathLike[str]


class LocalCustody(Custody):
    """An admin's client of a server that this process started. Closing it stops the server."""

    def __init__(self, server: ServerProcess) -> None:
        super().__init__(server.url, server.token)
        self.url = server.url
        self.token = server.token
        self._server = server
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._server.is_ours and not self._server.is_temporary:
            self._revoke_token()
        super().close()
        self._server.stop()

    def _revoke_token(self) -> None:
        """Or a store that is kept would gain an admin's token at every run."""
        # A client of its own, since this one may have been closed through `aio`.
        with Custody(self.url, self.token, timeout=10, retry_for=0) as custody, contextlib.suppress(CustodyError):
            custody.tokens.revoke(custody.me().id)


def local(
    *,
    store: StrPath | None = None,
    policy: StrPath | Policy | Mapping[str, Any] | None = None,
    args: Sequence[StrPath] = (),
    command: StrPath | Sequence[StrPath] | None = None,
    start_timeout: float = 120,
) -> LocalCustody:
    """Starts `custody serve` on a free port of loopback, and returns an admin's client of it.

    The server stops when the client is closed, or when this process ends in any way.

    Args:
        store: A folder or a `postgres://` URL. Default: a new store, which is deleted when the server stops.
        policy: A file, or a policy as a dictionary. Default: the store's, or for a new store `./custody.yaml` if any.
        args: More options of `custody serve`, such as `["--embedder", "local"]`.
        command: Default: `CUSTODY_COMMAND`, `./node_modules/.bin/custody`, or `custody` on the path.
        start_timeout: How many seconds the server may take to start.
    """
    # Here, since most programs start no server, and need not import what it takes.
    from ._server import ServerProcess

    return LocalCustody(ServerProcess(command, store, policy, args, start_timeout))
