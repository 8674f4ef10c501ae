import os
import uuid
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# For the programs that the tests start too.
os.environ["CUSTODY_COMMAND"] = str(ROOT / "dist/cli/main.js")
os.environ["PYTHONPATH"] = str(ROOT / "python/src")


@pytest.fixture
def scope():
    """A scope of the test's own, so that tests can share a server."""
    return f"acme/{uuid.uuid4().hex}"
