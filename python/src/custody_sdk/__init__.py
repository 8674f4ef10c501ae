"""The Python client of agent-custody. It holds no rule: `custody serve` decides, and this package translates."""

from . import errors, models
from ._client import AsyncCustody, Custody
from ._generated.async_client import AsyncConversation, AsyncUser
from ._generated.protocol import VERSION as __version__
from ._generated.sync_client import Conversation, User
from ._local import LocalCustody, local
from ._transport import Transport
from .errors import CustodyError

__all__ = [
    "AsyncConversation",
    "AsyncCustody",
    "AsyncUser",
    "Conversation",
    "Custody",
    "CustodyError",
    "LocalCustody",
    "Transport",
    "User",
    "__version__",
    "errors",
    "local",
    "models",
]
