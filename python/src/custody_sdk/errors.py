"""`CustodyError`, and a subclass for each of its codes."""

from ._error import CustodyError as CustodyError
from ._generated.errors import *  # noqa: F403
