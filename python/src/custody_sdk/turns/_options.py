from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from typing_extensions import NotRequired, TypedDict

Findings = str | Sequence[str] | None


class ToolCall(NamedTuple):
    """A call that a model made."""

    id: str | None
    tool: str
    args: Any


class Conversation(TypedDict):
    """Where an agent writes and reads, and for whom."""

    scope: str
    id: NotRequired[str]
    """Default: the framework's own id of the session or thread."""
    user: NotRequired[str | Literal[False]]
    """`False` for an agent that serves nobody. `None` is refused: it would make a person's memories everyone's."""
    reads: NotRequired[Sequence[str]]
    agent: NotRequired[str]
    shared: NotRequired[bool]
    partial: NotRequired[bool]
    learn: NotRequired[bool]
    user_tags: NotRequired[Sequence[str]]


class Document(TypedDict):
    """Retrieved text that you put in the request."""

    text: str
    source: str
    url: NotRequired[str]


class Guard(TypedDict, total=False):
    """Checks for a tool that the agent already has. The functions run here, and the server decides the rest."""

    check: Callable[[Any], Findings | Awaitable[Findings]]
    """Gets the arguments, and says what is wrong with them, if anything."""
    preview: Callable[[Any], str | Awaitable[str]]
    """Gets the arguments, and gives one line for a reviewer."""
    description: str
    review: Literal["untrusted", "unwitnessed", "always", "never"]
    approver: Literal["user"]
    witnessed: Mapping[str, Sequence[str]]
    timeout: float
    """Seconds after which a call that has not ended counts as lost. Default: 30."""


class Recall(TypedDict, total=False):
    limit: int
    budget: int


class AdapterOptions(TypedDict, total=False):
    """What every adapter takes, besides its conversation and its documents."""

    recall: Literal[False] | Recall
    """Automatic recall: the most memories, and the most characters of them, to show with the user's message."""
    memory_tools: bool
    """`False` leaves out the `remember` and `recall` tools."""
    examples: Sequence[Any]
    """The example dialogue with which you open the history, as the framework's messages."""
    operations: Sequence[str]
    """The server's typed operations to offer as tools. Default: all."""
    guards: Mapping[str, Guard]
    run: str
    """Names the request, within which equal actions have one effect. Default: the user's turn."""
    subagents: Sequence[str]
    """Tools that only pass the model's words to another agent under custody, and return its answer."""
    revisions: Mapping[str, str]
    """A digest of a tool's code, by its name. Default: a hash of its description and schema."""
    final_url: Callable[[ToolCall, Any], str | None]
    """Gets a call and what its tool returned, and says where the fetch ended, after redirects."""


def _guard_json(guard: Guard) -> dict[str, Any]:
    sent: dict[str, Any] = {key: value for key, value in guard.items() if key not in ("check", "preview")}
    if isinstance(sent.get("timeout"), int | float):
        sent["timeout"] = round(sent["timeout"] * 1000)
    return sent


def options_json(options: AdapterOptions, dump: Callable[[Any], Any]) -> dict[str, Any]:
    """A key that this package does not know is sent too, so that the server names it."""
    sent: dict[str, Any] = {key: value for key, value in options.items() if key not in ("final_url", "memory_tools")}
    if "memory_tools" in options:
        sent["memoryTools"] = options["memory_tools"]
    if "examples" in options:
        sent["examples"] = [dump(message) for message in options["examples"]]
    if "guards" in options:
        sent["guards"] = {tool: _guard_json(guard) for tool, guard in options["guards"].items()}
    return sent
