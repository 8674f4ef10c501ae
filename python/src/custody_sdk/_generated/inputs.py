# Code generated from the OpenAPI document by "npm run generate:python". DO NOT EDIT.

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any, Literal, TypeAlias

from typing_extensions import NotRequired, TypedDict

__all__ = [
    "ActionsOutcomeEffectsItem",
    "ActionsOutcomeProblemsItem",
    "ActionsPlanProblemsItem",
    "ActionsPlanStepsItem",
    "ActionsPlanStepsItemWitnessedItem",
    "ConversationImportConversation",
    "ConversationImportConversationParent",
    "ConversationImportKeepWith",
    "ConversationOptions",
    "ConversationOptionsParent",
    "ConversationPlanProblemsItem",
    "ConversationPlanStepsItem",
    "ConversationPlanStepsItemWitnessedItem",
    "ConversationRecallBlock",
    "EventInput",
    "LearningCheckFactsItem",
    "LearningCheckForgetItem",
    "LearningSubmitFactsItem",
    "LearningSubmitForgetItem",
    "MirrorsRecallBlock",
    "MirrorsSettleOutcomesItem",
    "MirrorsSettleOutcomesItemError",
    "ModelConversationImportStepsItem",
    "ModelConversationImportStepsItemCallsItem",
    "ModelEventInput",
    "ModelEventInputCallsItem",
    "OperationsActStep",
    "OperationsDirectStepsItem",
    "OperationsPlanStepsItem",
    "Policy",
    "PolicyAuthoritiesValue",
    "PolicySourcesItem",
    "Proposal",
    "RecallConversationImportStepsItem",
    "RecallConversationImportStepsItemHitsItem",
    "RecallEventInput",
    "RecallEventInputHitsItem",
    "RememberConversationImportStepsItem",
    "SystemConversationImportStepsItem",
    "SystemEventInput",
    "ToolConversationImportStepsItem",
    "ToolConversationImportStepsItemDocumentsItem",
    "ToolConversationImportStepsItemSubagent",
    "ToolEventInput",
    "ToolEventInputDocumentsItem",
    "ToolEventInputSubagent",
    "TrustPinToolsItem",
    "TurnsBeginCall",
    "TurnsBeginHistory",
    "TurnsBeginOptions",
    "TurnsBeginOptionsGuardsValue",
    "TurnsBeginOptionsRecall",
    "TurnsPrepareContents",
    "TurnsPrepareDocumentsItem",
    "TurnsPrepareHistory",
    "TurnsPrepareOptions",
    "TurnsPrepareOptionsGuardsValue",
    "TurnsPrepareOptionsRecall",
    "TurnsReplyHistory",
    "TurnsReplyOptions",
    "TurnsReplyOptionsGuardsValue",
    "TurnsReplyOptionsRecall",
    "TurnsResultCall",
    "TurnsResultHistory",
    "TurnsResultOptions",
    "TurnsResultOptionsGuardsValue",
    "TurnsResultOptionsRecall",
    "TurnsToolsOptions",
    "TurnsToolsOptionsGuardsValue",
    "TurnsToolsOptionsRecall",
    "UserConversationImportStepsItem",
    "UserConversationImportStepsItemDocumentsItem",
    "UserEventInput",
    "UserEventInputDocumentsItem",
]


class SystemEventInput(TypedDict):
    kind: Literal["system"]
    text: str
    id: NotRequired[str]
    """The host's own id. The same id with the same content is witnessed once."""
    at: NotRequired[str | float | date | timedelta | None]
    """When it happened, if in the past. `null` means unknown, which falls in every incident's window."""
    agent: NotRequired[str]
    """Overrides the conversation's agent."""
    shown: NotRequired[bool]
    """`false` for stored history that the model will not see. Repeating it then does not undo a reset."""


class UserEventInputDocumentsItem(TypedDict):
    start: int
    end: int
    source: str
    url: NotRequired[str]


class UserEventInput(TypedDict):
    kind: Literal["user"]
    text: str
    """The message as the model gets it. Tagged blocks become events of their own. Witness an attachment as
    a `tool` event with `attached`.
    """
    documents: NotRequired[Sequence[UserEventInputDocumentsItem]]
    """Where retrieved text is in the message, in order and in UTF-16 code units. Each span becomes a result
    of its `source`.
    """
    unverified: NotRequired[bool]
    """The message has retrieved text that cannot be told from the user's words, so all of it gets the class
    `unknown`.
    """
    earlier: NotRequired[bool]
    """The message is from an earlier turn. Unless a new reply follows it in this call, it counts as the
    host's rewording of a witnessed message, and cannot be learnt from or quoted.
    """
    id: NotRequired[str]
    """The host's own id. The same id with the same content is witnessed once."""
    at: NotRequired[str | float | date | timedelta | None]
    """When it happened, if in the past. `null` means unknown, which falls in every incident's window."""
    agent: NotRequired[str]
    """Overrides the conversation's agent."""
    shown: NotRequired[bool]
    """`false` for stored history that the model will not see. Repeating it then does not undo a reset."""


class ModelEventInputCallsItem(TypedDict):
    tool: str
    args: NotRequired[Any]


class ModelEventInput(TypedDict):
    kind: Literal["model"]
    text: NotRequired[str]
    calls: NotRequired[Sequence[ModelEventInputCallsItem]]
    context: NotRequired[str | None]
    """The context of the request that produced it, as `reset` or `context` gave it."""
    unverified: NotRequired[bool]
    """A summary, or other text that the host did not see produced. It depends on every earlier event."""
    prefix: NotRequired[str]
    """A digest of what the host changed in that request. Witnessing the reply again returns it."""
    id: NotRequired[str]
    """The host's own id. The same id with the same content is witnessed once."""
    at: NotRequired[str | float | date | timedelta | None]
    """When it happened, if in the past. `null` means unknown, which falls in every incident's window."""
    agent: NotRequired[str]
    """Overrides the conversation's agent."""
    shown: NotRequired[bool]
    """`false` for stored history that the model will not see. Repeating it then does not undo a reset."""


class ToolEventInputSubagent(TypedDict):
    id: str
    scope: NotRequired[str]
    user: NotRequired[str | None]


class ToolEventInputDocumentsItem(TypedDict):
    start: int
    end: int
    source: str
    url: NotRequired[str]


class ToolEventInput(TypedDict):
    kind: Literal["tool"]
    tool: str
    args: NotRequired[Any]
    result: NotRequired[Any]
    final_url: NotRequired[str]
    """Where a fetch ended, after redirects. Default: the result's `finalUrl` or `url`, which can only lower
    its class.
    """
    revision: NotRequired[str]
    """A digest of the tool's definition or code."""
    error: NotRequired[bool]
    """The call failed. Its text counts as seen by the model, but cannot be quoted."""
    unverified: NotRequired[bool]
    """The host did not see this result produced, so its class is `unknown` whatever the policy says."""
    relay: NotRequired[bool]
    """The result only repeats what the model put in, as with `remember` or a refused call."""
    stateless: NotRequired[bool]
    """With `relay`: it holds nothing that an earlier call put in, as with a refusal."""
    attached: NotRequired[bool]
    """A file that the user sent: of class `unknown`, and dependent on nothing before it."""
    operation: NotRequired[bool]
    """A typed operation: marked `writes`, and of class `application` unless a rule says otherwise."""
    shorten: NotRequired[bool]
    """The model has not seen the result yet, and you will show it the answer's `shortened` instead, if
    there is one.
    """
    subagent: NotRequired[str | ToolEventInputSubagent]
    """The sub-agent whose answer this is, written like `parent`."""
    documents: NotRequired[Sequence[ToolEventInputDocumentsItem]]
    """The same as for a user's message, where `result` is text that the host put beside the user's words."""
    id: NotRequired[str]
    """The host's own id. The same id with the same content is witnessed once."""
    at: NotRequired[str | float | date | timedelta | None]
    """When it happened, if in the past. `null` means unknown, which falls in every incident's window."""
    agent: NotRequired[str]
    """Overrides the conversation's agent."""
    shown: NotRequired[bool]
    """`false` for stored history that the model will not see. Repeating it then does not undo a reset."""


class RecallEventInputHitsItem(TypedDict):
    id: NotRequired[str | None]


class RecallEventInput(TypedDict):
    kind: Literal["recall"]
    hits: Sequence[RecallEventInputHitsItem]
    """What an outside store returned. A hit without one of our ids is `unresolved`."""
    id: NotRequired[str]
    """The host's own id. The same id with the same content is witnessed once."""
    at: NotRequired[str | float | date | timedelta | None]
    """When it happened, if in the past. `null` means unknown, which falls in every incident's window."""
    agent: NotRequired[str]
    """Overrides the conversation's agent."""
    shown: NotRequired[bool]
    """`false` for stored history that the model will not see. Repeating it then does not undo a reset."""


EventInput: TypeAlias = SystemEventInput | UserEventInput | ModelEventInput | ToolEventInput | RecallEventInput


class Proposal(TypedDict):
    content: str | Mapping[str, Any]
    """What to remember. Copy the exact words of the user or of a tool result wherever you can. For several
    fields of one record, write them as a JSON object.
    """
    claimed_authority: NotRequired[str | None]
    """The kind of claim this is. It needs exact words from a source that may make it. Leave it out to save
    a note.
    """
    key: NotRequired[str | None]
    """A short slug, such as home-city, for a fact that has one current value."""
    source: NotRequired[str | None]
    """The tool name or URL that the words came from."""
    expires: NotRequired[str | float | date | timedelta | None]
    """For something that stops being true: when it does, as 2026-08-14 or a span such as 3d."""
    self_report: NotRequired[Any]
    """Your confidence, alternatives or unknowns. It decides nothing."""


class ConversationRecallBlock(TypedDict):
    turn: str
    shown: Sequence[str]


ConversationPlanStepsItemWitnessedItem = TypedDict(
    "ConversationPlanStepsItemWitnessedItem",
    {"path": str, "value": str, "is_number": NotRequired[bool], "from": Sequence[str]},
)


class ConversationPlanStepsItem(TypedDict):
    op: str
    input: Any
    preview: str
    review: Literal["untrusted", "unwitnessed", "always", "never"]
    approver: NotRequired[Literal["reviewer", "user"]]
    witnessed: Sequence[ConversationPlanStepsItemWitnessedItem]


class ConversationPlanProblemsItem(TypedDict):
    step: int | None
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ]
    message: str


class OperationsPlanStepsItem(TypedDict):
    op: str
    input: NotRequired[Any]


class OperationsActStep(TypedDict):
    op: str
    input: NotRequired[Any]


class ConversationOptionsParent(TypedDict):
    id: str
    scope: NotRequired[str]
    user: NotRequired[str | None]


ActionsPlanStepsItemWitnessedItem = TypedDict(
    "ActionsPlanStepsItemWitnessedItem",
    {"path": str, "value": str, "is_number": NotRequired[bool], "from": Sequence[str]},
)


class ActionsPlanStepsItem(TypedDict):
    op: str
    input: Any
    preview: str
    review: Literal["untrusted", "unwitnessed", "always", "never"]
    approver: NotRequired[Literal["reviewer", "user"]]
    witnessed: Sequence[ActionsPlanStepsItemWitnessedItem]


class ActionsPlanProblemsItem(TypedDict):
    step: int | None
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ]
    message: str


class ActionsOutcomeEffectsItem(TypedDict):
    before: Any
    after: Any
    result: Any


class ActionsOutcomeProblemsItem(TypedDict):
    step: int | None
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ]
    message: str


class TrustPinToolsItem(TypedDict):
    tool: str
    revision: str


PolicyAuthoritiesValue = TypedDict(
    "PolicyAuthoritiesValue",
    {"from": Sequence[str], "by": NotRequired[Sequence[str]], "review": NotRequired[Literal["denied", "always"]]},
)
PolicySourcesItem = TypedDict(
    "PolicySourcesItem",
    {
        "tool": str,
        "class": NotRequired[str],
        "fields": NotRequired[Mapping[str, str]],
        "item": NotRequired[str],
        "url": NotRequired[str],
        "scope": NotRequired[str],
        "revision": NotRequired[str],
        "writes": NotRequired[bool],
        "relay": NotRequired[bool],
        "context": NotRequired[Sequence[str]],
        "withdrawn": NotRequired[str | float | date | timedelta],
    },
)


class Policy(TypedDict):
    authorities: NotRequired[Mapping[str, PolicyAuthoritiesValue] | None]
    """The kinds of claim that a write may make."""
    trusted: NotRequired[Sequence[str] | None]
    """Classes trusted besides user, application, runtime and reviewed."""
    provisional: NotRequired[Sequence[str] | None]
    """Untrusted classes whose notes are kept for 30 days, marked unverified, instead of waiting for review."""
    sources: NotRequired[Sequence[PolicySourcesItem] | None]
    """Gives tools their classes. Any other tool is unknown."""
    notes: NotRequired[bool]
    """Whether a write may claim no authority. Default: true."""
    evidence_days: NotRequired[float]
    """How long event text is kept. Default: 7."""
    mode: NotRequired[Literal["enforce", "observe"]]
    """observe keeps and marks what the policy would refuse."""


class ConversationOptions(TypedDict):
    id: str
    """Your own id for it. Keep one id for one history."""
    scope: str
    """The one scope that this conversation writes to."""
    reads: NotRequired[Sequence[str]]
    """Other scopes that it may read. `path/*` includes the scopes below `path`."""
    agent: NotRequired[str]
    """The name that a policy lists in `by`, and that an incident can select."""
    user: NotRequired[str]
    """The person it serves. Its memories are private to them unless `shared` is set."""
    shared: NotRequired[bool]
    """Lets everyone who reads the scope recall its memories."""
    partial: NotRequired[bool]
    """Set when the host cannot see the model's whole context. It stays set."""
    resumed: NotRequired[bool]
    """Set when the host shows earlier history. If the store holds none of the conversation, it is then
    partial.
    """
    learn: NotRequired[bool]
    """Whether the user's messages are queued for a learner. Default: true if the handle or its server has
    one.
    """
    parent: NotRequired[str | ConversationOptionsParent]
    """The conversation that called this one as a sub-agent. Its `user` is this one's by default. If several
    users have a conversation with that id, or it was erased, name the user, or the call is refused.
    """
    reply: NotRequired[str]
    """For overlapping requests: the reply whose tool calls this handle carries out. Default: the newest
    reply, while it has calls with no result. A reset does not break this link.
    """
    parent_reply: NotRequired[str]
    """In a sub-agent: the reply in `parent` whose tool call started it."""
    user_tags: NotRequired[Sequence[str]]
    """Your own tags around what the user typed, such as `["question"]`. Text in other tags is not counted
    as theirs.
    """


class MirrorsSettleOutcomesItemError(TypedDict):
    kind: str
    message: str


class MirrorsSettleOutcomesItem(TypedDict):
    id: str
    result: Literal["put", "deleted", "failed", "running"]
    ref: NotRequired[str]
    error: NotRequired[MirrorsSettleOutcomesItemError]


class MirrorsRecallBlock(TypedDict):
    turn: str
    shown: Sequence[str]


class LearningCheckFactsItem(TypedDict):
    content: str
    quotes: Sequence[str]
    expires: NotRequired[str | None]
    standing: NotRequired[bool | None]


class LearningCheckForgetItem(TypedDict):
    content: str
    quotes: Sequence[str]


class LearningSubmitFactsItem(TypedDict):
    content: str
    quotes: Sequence[str]
    expires: NotRequired[str | None]
    standing: NotRequired[bool | None]
    repeats: NotRequired[str | None]
    replaces: NotRequired[Sequence[str] | None]
    duplicates: NotRequired[str | None]


class LearningSubmitForgetItem(TypedDict):
    content: str
    quotes: Sequence[str]
    ids: Sequence[str]


class TurnsToolsOptionsRecall(TypedDict):
    limit: NotRequired[int]
    budget: NotRequired[int]


class TurnsToolsOptionsGuardsValue(TypedDict):
    description: NotRequired[str]
    review: NotRequired[str]
    approver: NotRequired[str]
    witnessed: NotRequired[Mapping[str, Sequence[str]]]
    timeout: NotRequired[int]


class TurnsToolsOptions(TypedDict):
    recall: NotRequired[Literal[False] | TurnsToolsOptionsRecall]
    memory_tools: NotRequired[bool]
    examples: NotRequired[Sequence[Any]]
    operations: NotRequired[Sequence[str]]
    run: NotRequired[str]
    subagents: NotRequired[Sequence[str]]
    revisions: NotRequired[Mapping[str, str]]
    guards: NotRequired[Mapping[str, TurnsToolsOptionsGuardsValue]]


class TurnsPrepareOptionsRecall(TypedDict):
    limit: NotRequired[int]
    budget: NotRequired[int]


class TurnsPrepareOptionsGuardsValue(TypedDict):
    description: NotRequired[str]
    review: NotRequired[str]
    approver: NotRequired[str]
    witnessed: NotRequired[Mapping[str, Sequence[str]]]
    timeout: NotRequired[int]


class TurnsPrepareOptions(TypedDict):
    recall: NotRequired[Literal[False] | TurnsPrepareOptionsRecall]
    memory_tools: NotRequired[bool]
    examples: NotRequired[Sequence[Any]]
    operations: NotRequired[Sequence[str]]
    run: NotRequired[str]
    subagents: NotRequired[Sequence[str]]
    revisions: NotRequired[Mapping[str, str]]
    guards: NotRequired[Mapping[str, TurnsPrepareOptionsGuardsValue]]


class TurnsPrepareHistory(TypedDict):
    after: NotRequired[str]
    """The cursor of an earlier answer. The list is that one's, and then these messages."""
    messages: Sequence[Mapping[str, Any]]


class TurnsPrepareDocumentsItem(TypedDict):
    text: str
    source: str
    url: NotRequired[str]


class TurnsPrepareContents(TypedDict):
    after: NotRequired[str]
    """The cursor of an earlier answer. The list is that one's, and then these messages."""
    messages: Sequence[Mapping[str, Any]]


class TurnsReplyOptionsRecall(TypedDict):
    limit: NotRequired[int]
    budget: NotRequired[int]


class TurnsReplyOptionsGuardsValue(TypedDict):
    description: NotRequired[str]
    review: NotRequired[str]
    approver: NotRequired[str]
    witnessed: NotRequired[Mapping[str, Sequence[str]]]
    timeout: NotRequired[int]


class TurnsReplyOptions(TypedDict):
    recall: NotRequired[Literal[False] | TurnsReplyOptionsRecall]
    memory_tools: NotRequired[bool]
    examples: NotRequired[Sequence[Any]]
    operations: NotRequired[Sequence[str]]
    run: NotRequired[str]
    subagents: NotRequired[Sequence[str]]
    revisions: NotRequired[Mapping[str, str]]
    guards: NotRequired[Mapping[str, TurnsReplyOptionsGuardsValue]]


class TurnsReplyHistory(TypedDict):
    after: NotRequired[str]
    """The cursor of an earlier answer. The list is that one's, and then these messages."""
    messages: Sequence[Mapping[str, Any]]


class TurnsBeginOptionsRecall(TypedDict):
    limit: NotRequired[int]
    budget: NotRequired[int]


class TurnsBeginOptionsGuardsValue(TypedDict):
    description: NotRequired[str]
    review: NotRequired[str]
    approver: NotRequired[str]
    witnessed: NotRequired[Mapping[str, Sequence[str]]]
    timeout: NotRequired[int]


class TurnsBeginOptions(TypedDict):
    recall: NotRequired[Literal[False] | TurnsBeginOptionsRecall]
    memory_tools: NotRequired[bool]
    examples: NotRequired[Sequence[Any]]
    operations: NotRequired[Sequence[str]]
    run: NotRequired[str]
    subagents: NotRequired[Sequence[str]]
    revisions: NotRequired[Mapping[str, str]]
    guards: NotRequired[Mapping[str, TurnsBeginOptionsGuardsValue]]


class TurnsBeginHistory(TypedDict):
    after: NotRequired[str]
    """The cursor of an earlier answer. The list is that one's, and then these messages."""
    messages: Sequence[Mapping[str, Any]]


class TurnsBeginCall(TypedDict):
    id: NotRequired[str]
    tool: str
    args: NotRequired[Any]


class TurnsResultOptionsRecall(TypedDict):
    limit: NotRequired[int]
    budget: NotRequired[int]


class TurnsResultOptionsGuardsValue(TypedDict):
    description: NotRequired[str]
    review: NotRequired[str]
    approver: NotRequired[str]
    witnessed: NotRequired[Mapping[str, Sequence[str]]]
    timeout: NotRequired[int]


class TurnsResultOptions(TypedDict):
    recall: NotRequired[Literal[False] | TurnsResultOptionsRecall]
    memory_tools: NotRequired[bool]
    examples: NotRequired[Sequence[Any]]
    operations: NotRequired[Sequence[str]]
    run: NotRequired[str]
    subagents: NotRequired[Sequence[str]]
    revisions: NotRequired[Mapping[str, str]]
    guards: NotRequired[Mapping[str, TurnsResultOptionsGuardsValue]]


class TurnsResultHistory(TypedDict):
    after: NotRequired[str]
    """The cursor of an earlier answer. The list is that one's, and then these messages."""
    messages: Sequence[Mapping[str, Any]]


class TurnsResultCall(TypedDict):
    id: NotRequired[str]
    tool: str
    args: NotRequired[Any]


class OperationsDirectStepsItem(TypedDict):
    op: str
    input: NotRequired[Any]


class ConversationImportConversationParent(TypedDict):
    id: str
    scope: NotRequired[str]
    user: NotRequired[str | None]


class ConversationImportConversation(TypedDict):
    id: NotRequired[str]
    scope: str
    reads: NotRequired[Sequence[str]]
    agent: NotRequired[str]
    user: NotRequired[str]
    shared: NotRequired[bool]
    partial: NotRequired[bool]
    resumed: NotRequired[bool]
    learn: NotRequired[bool]
    parent: NotRequired[str | ConversationImportConversationParent]
    reply: NotRequired[str]
    parent_reply: NotRequired[str]
    user_tags: NotRequired[Sequence[str]]


class SystemConversationImportStepsItem(TypedDict):
    kind: Literal["system"]
    text: str
    id: NotRequired[str]
    at: NotRequired[str | float | date | timedelta | None]
    agent: NotRequired[str]
    shown: NotRequired[bool]


class UserConversationImportStepsItemDocumentsItem(TypedDict):
    start: int
    end: int
    source: str
    url: NotRequired[str]


class UserConversationImportStepsItem(TypedDict):
    kind: Literal["user"]
    text: str
    documents: NotRequired[Sequence[UserConversationImportStepsItemDocumentsItem]]
    unverified: NotRequired[bool]
    earlier: NotRequired[bool]
    id: NotRequired[str]
    at: NotRequired[str | float | date | timedelta | None]
    agent: NotRequired[str]
    shown: NotRequired[bool]


class ModelConversationImportStepsItemCallsItem(TypedDict):
    tool: str
    args: NotRequired[Any]


class ModelConversationImportStepsItem(TypedDict):
    kind: Literal["model"]
    text: NotRequired[str]
    calls: NotRequired[Sequence[ModelConversationImportStepsItemCallsItem]]
    context: NotRequired[str | None]
    unverified: NotRequired[bool]
    prefix: NotRequired[str]
    id: NotRequired[str]
    at: NotRequired[str | float | date | timedelta | None]
    agent: NotRequired[str]
    shown: NotRequired[bool]


class ToolConversationImportStepsItemSubagent(TypedDict):
    id: str
    scope: NotRequired[str]
    user: NotRequired[str | None]


class ToolConversationImportStepsItemDocumentsItem(TypedDict):
    start: int
    end: int
    source: str
    url: NotRequired[str]


class ToolConversationImportStepsItem(TypedDict):
    kind: Literal["tool"]
    tool: str
    args: NotRequired[Any]
    result: NotRequired[Any]
    final_url: NotRequired[str]
    revision: NotRequired[str]
    error: NotRequired[bool]
    unverified: NotRequired[bool]
    relay: NotRequired[bool]
    stateless: NotRequired[bool]
    attached: NotRequired[bool]
    operation: NotRequired[bool]
    shorten: NotRequired[bool]
    subagent: NotRequired[str | ToolConversationImportStepsItemSubagent]
    documents: NotRequired[Sequence[ToolConversationImportStepsItemDocumentsItem]]
    id: NotRequired[str]
    at: NotRequired[str | float | date | timedelta | None]
    agent: NotRequired[str]
    shown: NotRequired[bool]


class RecallConversationImportStepsItemHitsItem(TypedDict):
    id: NotRequired[str | None]


class RecallConversationImportStepsItem(TypedDict):
    kind: Literal["recall"]
    hits: Sequence[RecallConversationImportStepsItemHitsItem]
    id: NotRequired[str]
    at: NotRequired[str | float | date | timedelta | None]
    agent: NotRequired[str]
    shown: NotRequired[bool]


class RememberConversationImportStepsItem(TypedDict):
    kind: Literal["remember"]
    proposal: Any


class ConversationImportKeepWith(TypedDict):
    metadata: NotRequired[Mapping[str, Any]]
    standing: NotRequired[bool]
    expires: NotRequired[str | float | date | timedelta]
    key: NotRequired[str]
