"""Finds the `custody` command."""

import os
import shutil
from collections.abc import Sequence

from ._generated.errors import NotFoundError
from ._local import StrPath

HOW_TO_GET_NODE = "Install Node.js 20.16 or later, from https://nodejs.org or your package manager."
HOW_TO_GET_COMMAND = (
    "Run Python in the folder where npm installed agent-custody, or set CUSTODY_COMMAND to that folder's "
    'node_modules/.bin/custody. To have the command everywhere, run "npm ci && npm link" in a clone. '
    "To use a server that runs elsewhere, make a Custody(url, token) instead."
)


def node_hint() -> str:
    return "" if shutil.which("node") else f" The command needs Node.js, which is not on the path. {HOW_TO_GET_NODE}"


def find_command(command: StrPath | Sequence[StrPath] | None) -> list[str]:
    in_project = shutil.which("custody", path=os.path.join("node_modules", ".bin"))
    command = command or os.environ.get("CUSTODY_COMMAND") or in_project or "custody"
    words = [command] if isinstance(command, str | os.PathLike) else command
    program, *args = [os.fspath(word) for word in words]
    if program.endswith(".js") and os.path.isfile(program):
        if node := shutil.which("node"):
            return [node, program, *args]
        raise NotFoundError(f"Cannot run {program}.{node_hint()}")
    if found := shutil.which(program):
        return [found, *args]
    raise NotFoundError(f'The command "{program}" was not found. {HOW_TO_GET_COMMAND}{node_hint()}')
