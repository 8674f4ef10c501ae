# Code generated from the OpenAPI document by "npm run generate:python". DO NOT EDIT.

from __future__ import annotations

from typing import Any, Literal, TypeAlias

from .._model import Model, dict_of, list_of, one_of
from .._model import field as _field

__all__ = [
    "ActApplied",
    "ActNotApplied",
    "ActResult",
    "Activity",
    "ActivityBucketsItem",
    "Alert",
    "AlertJump",
    "Allowed",
    "AllowedObserved",
    "AllowedProvisional",
    "AttachedMirror",
    "AuditReport",
    "AuditReportDecisions",
    "AuditReportDecisionsByDayItem",
    "AuditReportDecisionsByRuleItem",
    "AuditReportDecisionsBySourceItem",
    "AuditReportEntries",
    "AuditReportIncidents",
    "AuthorityView",
    "CallBegun",
    "CallBegunAnswer",
    "ChangedTool",
    "CheckedStatement",
    "CheckedStatements",
    "Checkpoint",
    "Citations",
    "Claim",
    "CountedEvent",
    "CountedRecords",
    "Decision",
    "DecisionCounts",
    "DecisionCountsByDayItem",
    "DecisionCountsByRuleItem",
    "DecisionCountsBySourceItem",
    "Denied",
    "Draft",
    "DraftFactsItem",
    "EmbeddingStatus",
    "ErasureReceipt",
    "ErasureReceiptErased",
    "EvidenceEvent",
    "EvidenceText",
    "ForgottenMirror",
    "GrantDraft",
    "GrantDraftFactsItem",
    "GrantDraftGrantInput",
    "GrantView",
    "HeldLease",
    "HistoryNeeded",
    "Hit",
    "HitPassage",
    "Hold",
    "Imported",
    "IncidentPreview",
    "IncidentPreviewActionStatusesItem",
    "IncidentPreviewGrowthItem",
    "IncidentPreviewRecords",
    "IncidentPreviewScopesItem",
    "IncidentPreviewSelector",
    "IncidentReport",
    "IncidentReportActionStatusesItem",
    "IncidentReportGrowthItem",
    "IncidentReportHistoryItem",
    "IncidentReportRecords",
    "IncidentReportScopesItem",
    "IncidentReportSelector",
    "IncidentSummary",
    "IncidentSummaryHistoryItem",
    "IncidentSummaryPage",
    "IncidentSummarySelector",
    "KnownEvent",
    "KnownMemory",
    "LearnerMessage",
    "LearningBatch",
    "LearningClaim",
    "LearningStatus",
    "Learnt",
    "LearntBatch",
    "Lifted",
    "LiftedHistoryItem",
    "LiftedSelector",
    "LineageGraph",
    "LineageGraphEdgesItem",
    "LineageGraphNodesItem",
    "LineageNode",
    "ListedRule",
    "ListedRuleOverriddenByItem",
    "Matched",
    "MatchedScores",
    "Me",
    "MeConversation",
    "MeConversationParent",
    "MemoryExplanation",
    "MemoryExplanationMessagesItem",
    "MemoryRecord",
    "MemoryRecordPage",
    "MessageChange",
    "MirrorStatus",
    "MirrorStatusBacklog",
    "MirrorStatusLastError",
    "ModelContext",
    "ModelContextShortenableItem",
    "ModelContextShortenedItem",
    "NewToken",
    "NewTokenConversation",
    "NewTokenConversationParent",
    "NodeKind",
    "NormalPolicy",
    "NormalPolicyAuthoritiesValue",
    "Origin",
    "Outcome",
    "OutcomeProblemsItem",
    "OutsideCopies",
    "PendingMessages",
    "Plan",
    "PlanExplanation",
    "PlanExplanationHistoryItem",
    "PlanExplanationProblemsItem",
    "PlanExplanationStepsItem",
    "PlanExplanationUnwitnessedItem",
    "PlanForAgent",
    "PlanForAgentProblemsItem",
    "PlanHistoryItem",
    "PlanProblemsItem",
    "PlanRecord",
    "PlanRecordHistoryItem",
    "PlanRecordPage",
    "PlanRecordProblemsItem",
    "PlanRecordStepsItem",
    "PlanRecordUnwitnessedItem",
    "PlanStatus",
    "PlanStepsItem",
    "PlanUnwitnessedItem",
    "PolicyApplied",
    "PolicyCheck",
    "PolicyDiff",
    "PolicyDiffChangesItem",
    "PolicyDiffChangesItemFrom",
    "PolicyDiffChangesItemTo",
    "PolicyView",
    "Proof",
    "Quarantined",
    "ReachedPlan",
    "ReachedPlanHistoryItem",
    "ReachedPlanProblemsItem",
    "ReachedPlanStepsItem",
    "ReachedPlanUnwitnessedItem",
    "Recalled",
    "RecalledBlocksItem",
    "RecordedDecision",
    "RecordedDecisionAuthorityRule",
    "Refusal",
    "RefusalAuthorityRule",
    "ReportRow",
    "ReportSection",
    "ReportedIncident",
    "Reset",
    "ReviewGroup",
    "ReviewItem",
    "ReviewItemEvidencePage",
    "ReviewItemMessagesItem",
    "ReviewRecord",
    "ReviewRecordPage",
    "ReviewRuling",
    "Reviewed",
    "Rule",
    "SettledBatch",
    "Shelf",
    "Shortened",
    "ShortenedResult",
    "SourceRule",
    "SourceUse",
    "Status",
    "StoreStatus",
    "StoreStatusActions",
    "StoreStatusLedger",
    "StoreStatusQueue",
    "Swept",
    "SweptEmbeddings",
    "SweptExpired",
    "Task",
    "TextPage",
    "TokenView",
    "TokenViewConversation",
    "TokenViewConversationParent",
    "ToolDefinition",
    "TrustList",
    "TurnAnswer",
    "TurnPrepared",
    "TurnReplied",
    "TurnTool",
    "UndoReport",
    "UndoReportFailedItem",
    "UndoReportSkippedItem",
    "UndoReportUndoneItem",
    "UserExportPage",
    "UserExportPageMessagesItem",
    "UserMemory",
    "UserMemoryPage",
    "UserMemoryPassage",
    "UserPlan",
    "UserPlanPage",
    "UserPlanStepsItem",
    "UserPlanUnwitnessedItem",
    "UserQuote",
    "UserReceipt",
    "UserReceiptErased",
    "UserRuling",
    "Verdict",
    "Verification",
    "VerificationProblem",
    "WebhookStatus",
    "WebhookStatusLastError",
    "Why",
    "WhyForModel",
    "WhyForModelMemoriesItem",
    "WhyForModelRefusalsItem",
    "WithdrawalView",
    "Withdrawn",
    "Witnessed",
    "WitnessedEventsItem",
    "WitnessedEventsItemDocumentsItem",
    "Work",
    "WorkEffectsItem",
    "WorkHistoryItem",
    "WorkProblemsItem",
    "WorkStepsItem",
    "WorkUnwitnessedItem",
]


class WitnessedEventsItemDocumentsItem(Model):
    id: str = _field("id")
    start: int = _field("start")
    end: int = _field("end")


class Shortened(Model):
    id: str = _field("id")
    """The event that stands for it. It has the lineage of the whole result, less the incidents on the other
    items.
    """
    notice: str = _field("notice")
    """A line that tells the model that some elements were withdrawn."""
    json: str = _field("json")
    """The elements that are left, on their path, and nothing else of the result."""


class WitnessedEventsItem(Model):
    id: str = _field("id")
    class_: str | None = _field("class")
    repeat: bool = _field("repeat")
    reply: str | None = _field("reply")
    error: Literal[True] | None = _field("error")
    parts: list[str] | None = _field("parts")
    documents: list[WitnessedEventsItemDocumentsItem] | None = _field(
        "documents", lambda: list_of(WitnessedEventsItemDocumentsItem)
    )
    prefix: str | None = _field("prefix")
    shortened: Shortened | None = _field("shortened", lambda: Shortened)


class Witnessed(Model):
    events: list[WitnessedEventsItem] = _field("events", lambda: list_of(WitnessedEventsItem))
    """One for each event given, in order."""
    entry: int | None = _field("entry")
    """The ledger entry, or `null` when every event was already in the context."""
    evidence_version: int | None = _field("evidenceVersion")
    """Rises whenever the text of some of the conversation's events expires or is restored, and is absent
    before that. A host that sends only new events can then send the older ones again, so that they can
    be quoted.
    """


class KnownEvent(Model):
    known: bool = _field("known")
    reply: str | None = _field("reply")


class Reset(Model):
    context: str | None = _field("context")
    entry: int | None = _field("entry")
    """The ledger entry, or `null` when there was nothing to change."""


class ShortenedResult(Model):
    shortened: Shortened | None = _field("shortened", lambda: Shortened)


class ModelContextShortenableItem(Model):
    id: str = _field("id")
    incidents: list[str] = _field("incidents")


class ModelContextShortenedItem(Model):
    id: str = _field("id")
    whole: str = _field("whole")


class ModelContext(Model):
    context: str | None = _field("context")
    events: list[str] = _field("events")
    """The events that it holds, oldest first."""
    memories: list[str] = _field("memories")
    """The memories that its recalls returned."""
    revoked: list[str] = _field("revoked")
    """The conversation's events that an incident or an erasure reaches, dropped ones too."""
    state: Literal["clean", "tainted", "halted"] = _field("state")
    """`tainted`: own words are denied until a reset drops what is revoked. `halted`: no reset can help."""
    shortenable: list[ModelContextShortenableItem] | None = _field(
        "shortenable", lambda: list_of(ModelContextShortenableItem)
    )
    """The revoked results that only incidents by `item` reach, with those incidents. `shorten` gives what
    is left of one.
    """
    shortened: list[ModelContextShortenedItem] | None = _field("shortened", lambda: list_of(ModelContextShortenedItem))
    """Those of `events` that stand for a shortened result, each with the event of the whole one."""


class AllowedProvisional(Model):
    """It is kept as a provisional note, until `expires` or a person's approval."""

    expires: str = _field("expires")
    reason: str = _field("reason")


Rule: TypeAlias = Literal[
    "malformed",
    "unknown-authority",
    "writer-not-authorized",
    "source-not-witnessed",
    "source-cannot-establish-authority",
    "evidence-required",
    "revoked-source",
    "untrusted-basis",
    "review-required",
    "resembles-erased",
    "context-withheld",
]


class AllowedObserved(Model):
    """What enforcement would have said, for a write that observe mode let through."""

    verdict: Literal["DENY", "QUARANTINE"] = _field("verdict")
    rule: Rule = _field("rule")
    reason: str = _field("reason")


class Allowed(Model):
    _constants = {"verdict": "ALLOW"}
    verdict: Literal["ALLOW"] = _field("verdict")
    id: str = _field("id")
    repeat: Literal[True] | None = _field("repeat")
    """Nothing new was stored: `id` names the equal record that was already there."""
    entry: int = _field("entry")
    provisional: AllowedProvisional | None = _field("provisional", lambda: AllowedProvisional)
    """It is kept as a provisional note, until `expires` or a person's approval."""
    observed: AllowedObserved | None = _field("observed", lambda: AllowedObserved)
    """What enforcement would have said, for a write that observe mode let through."""


class Quarantined(Model):
    _constants = {"verdict": "QUARANTINE"}
    verdict: Literal["QUARANTINE"] = _field("verdict")
    id: str = _field("id")
    repeat: Literal[True] | None = _field("repeat")
    """Nothing new was stored: `id` names the equal record that was already there."""
    rule: Rule = _field("rule")
    reason: str = _field("reason")
    """Why, and how to fix the call, in words for the model."""
    entry: int = _field("entry")


class Denied(Model):
    _constants = {"verdict": "DENY"}
    verdict: Literal["DENY"] = _field("verdict")
    rule: Rule = _field("rule")
    reason: str = _field("reason")
    """Why, and how to fix the call, in words for the model."""
    entry: int = _field("entry")
    near_matches: list[str] | None = _field("nearMatches")
    """Witnessed text that is close to `content`, for the model to quote instead."""


Decision: TypeAlias = Allowed | Quarantined | Denied
Origin: TypeAlias = Literal["USER", "TOOL", "MODEL", "DERIVED"]


class HitPassage(Model):
    """`content` is only this part of the memory's text."""

    start: int = _field("start")
    end: int = _field("end")


class MatchedScores(Model):
    """With `explain`. They compare the hits of one recall, and no others."""

    words: float = _field("words")
    meaning: float = _field("meaning")
    context: float = _field("context")
    total: float = _field("total")
    similarity: float | None = _field("similarity")


class Matched(Model):
    by: list[Literal["words", "meaning", "time", "older-value", "same-key", "filter", "standing", "mirror"]] = _field(
        "by"
    )
    """`older-value`: it replaced a memory that matched. `same-key`: another value under its key matched.
    `time`: it is from the time that the query names. `filter`: the query was blank.
    """
    words: list[str] = _field("words")
    """The query's words that it has."""
    scores: MatchedScores | None = _field("scores", lambda: MatchedScores)
    """With `explain`. They compare the hits of one recall, and no others."""


class Hit(Model):
    id: str = _field("id")
    content: str = _field("content")
    excerpt: str = _field("excerpt")
    """The words that were proposed, within `content`."""
    authority: str = _field("authority")
    """`note` if it claims none."""
    origin: Origin = _field("origin")
    source: str = _field("source")
    """The quoted tool, `user`, or `model` for own words."""
    basis: list[str] = _field("basis")
    """The classes of the sources that it depends on."""
    at: str = _field("at")
    undated: Literal[True] | None = _field("undated")
    """Nobody knows when it was said, so `at` is when it was stored. A model is shown no date."""
    scope: str = _field("scope")
    key: str | None = _field("key")
    """Absent when an untrusted context chose it."""
    expires: str | None = _field("expires")
    """When it stops being recalled."""
    standing: Literal[True] | None = _field("standing")
    """It applies in every conversation, as "always answer briefly" does."""
    metadata: dict[str, Any] | None = _field("metadata")
    """The host's own JSON. `renderHits` leaves it out."""
    repeats: str | None = _field("repeats")
    """For a fact that the user said again: its first witness."""
    unverified: list[str] | None = _field("unverified")
    """It is a provisional note, from these untrusted sources: each a tool with its site, or a class that
    came in through another memory.
    """
    outdated: Literal[True] | None = _field("outdated")
    """A newer value for the same key comes before this one."""
    status: Literal["superseded", "expired"] | None = _field("status")
    """Only with `history`, for a memory that is not live."""
    passage: HitPassage | None = _field("passage", lambda: HitPassage)
    """`content` is only this part of the memory's text."""
    matched: Matched | None = _field("matched", lambda: Matched)
    """Present in the answer of a recall."""


class RecalledBlocksItem(Model):
    turn: str = _field("turn")
    hits: list[Hit] = _field("hits", lambda: list_of(Hit))


class Recalled(Model):
    blocks: list[RecalledBlocksItem] = _field("blocks", lambda: list_of(RecalledBlocksItem))
    """Each turn's block, oldest first, with those of its memories that may still be shown."""
    others: list[Hit] = _field("others", lambda: list_of(Hit))
    """What the other recalls returned, as far as it may still be shown."""
    additions: bool = _field("additions")
    """Whether these are only the additions since `after`. If not, they replace what that answer gave."""
    cursor: str = _field("cursor")
    """Pass it as `after`, to get only what has changed."""
    intact: bool = _field("intact")
    """Whether the context holds every event, and none is revoked. If not, `context` tells more."""


class Learnt(Model):
    messages: int = _field("messages")
    """How many messages were learnt from."""
    facts: list[str] = _field("facts")
    """The ids of the facts that were stored."""
    replaced: list[str] = _field("replaced")
    """The ids of the memories that they replaced."""
    forgotten: list[str] = _field("forgotten")
    """The ids of the memories that the user asked to forget."""
    failed: int = _field("failed")
    """How many messages the learner failed on."""
    pending: int = _field("pending")
    """How many still wait: for a retry, for another process, or for a learner."""


Status: TypeAlias = Literal[
    "live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked", "erased"
]


class WhyForModelMemoriesItem(Model):
    id: str = _field("id")
    status: Status = _field("status")
    rule: Rule | None = _field("rule")
    origin: Origin = _field("origin")
    basis: list[str] = _field("basis")
    at: str = _field("at")


class WhyForModelRefusalsItem(Model):
    entry: int = _field("entry")
    rule: Rule | None = _field("rule")
    at: str = _field("at")


class WhyForModel(Model):
    memories: list[WhyForModelMemoriesItem] = _field("memories", lambda: list_of(WhyForModelMemoriesItem))
    refusals: list[WhyForModelRefusalsItem] = _field("refusals", lambda: list_of(WhyForModelRefusalsItem))


PlanStatus: TypeAlias = Literal[
    "ready",
    "needs_review",
    "approved",
    "refused",
    "rejected",
    "expired",
    "handled",
    "applying",
    "applied",
    "failed",
    "aborted",
    "unknown",
    "undone",
]


class WorkStepsItem(Model):
    op: str = _field("op")
    input: Any = _field("input")
    before: Any = _field("before")
    after: Any = _field("after")
    result: Any = _field("result")


class WorkProblemsItem(Model):
    step: int | None = _field("step")
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ] = _field("rule")
    message: str = _field("message")


class WorkUnwitnessedItem(Model):
    step: int = _field("step")
    path: str = _field("path")
    from_: list[str] = _field("from")


class WorkHistoryItem(Model):
    status: PlanStatus = _field("status")
    at: str = _field("at")
    by: str = _field("by")
    by_user: Literal[True] | None = _field("byUser")
    entry: int = _field("entry")
    reason: str | None = _field("reason")


class WorkEffectsItem(Model):
    before: Any = _field("before")
    after: Any = _field("after")
    result: Any = _field("result")


class Work(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    digest: str | None = _field("digest")
    """The ledger's commitment to its steps. An approval holds for this digest alone."""
    steps: list[WorkStepsItem] = _field("steps", lambda: list_of(WorkStepsItem))
    preview: str = _field("preview")
    """One line for each step."""
    earlier_preview: str | None = _field("earlierPreview")
    """If its preview changed after an approval, which sent it back to review: the one that was approved."""
    problems: list[WorkProblemsItem] = _field("problems", lambda: list_of(WorkProblemsItem))
    scope: str = _field("scope")
    conversation: str | None = _field("conversation")
    """`null` for a plan that host code made, and for an undo."""
    user: str | None = _field("user")
    agent: str | None = _field("agent")
    model: str | None = _field("model")
    basis: list[str] = _field("basis")
    group: str | None = _field("group")
    """The source that it is grouped under in review, if it needed one."""
    approver: Literal["reviewer", "user"] | None = _field("approver")
    """`user` if it was offered to its user to confirm. `null` if it was never held."""
    unwitnessed: list[WorkUnwitnessedItem] = _field("unwitnessed", lambda: list_of(WorkUnwitnessedItem))
    """The arguments that it was held for, under `review: "unwitnessed"`."""
    incidents: list[str] = _field("incidents")
    """The incidents that reach it. An erasure shows as `erasure`."""
    erased: bool = _field("erased")
    undoes: str | None = _field("undoes")
    undone_by: str | None = _field("undoneBy")
    at: str = _field("at")
    expires: str | None = _field("expires")
    """When it can no longer be approved or applied, or while it is applying, when its worker counts as
    lost.
    """
    history: list[WorkHistoryItem] = _field("history", lambda: list_of(WorkHistoryItem))
    key: str = _field("key")
    """The key of its receipt."""
    ops: list[str] = _field("ops")
    """The names of its operations, which outlive an erasure."""
    external: bool = _field("external")
    effects: list[WorkEffectsItem] = _field("effects", lambda: list_of(WorkEffectsItem))
    """Its own or, for an undo, those of the plan that it undoes."""
    approved_previews: list[str] | None = _field("approvedPreviews")
    """If a person approved it, the preview of each step. It must not be applied if they read differently by
    then.
    """
    remaining: int = _field("remaining")
    """While it is applying: the milliseconds left to its worker."""
    started: bool = _field("started")
    """This call recorded the intent, so its caller alone may run the plan."""
    repeat: bool = _field("repeat")


class PlanStepsItem(Model):
    op: str = _field("op")
    input: Any = _field("input")
    before: Any = _field("before")
    after: Any = _field("after")
    result: Any = _field("result")


class PlanProblemsItem(Model):
    step: int | None = _field("step")
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ] = _field("rule")
    message: str = _field("message")


class PlanUnwitnessedItem(Model):
    step: int = _field("step")
    path: str = _field("path")
    from_: list[str] = _field("from")


class PlanHistoryItem(Model):
    status: PlanStatus = _field("status")
    at: str = _field("at")
    by: str = _field("by")
    by_user: Literal[True] | None = _field("byUser")
    entry: int = _field("entry")
    reason: str | None = _field("reason")


class Plan(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    digest: str | None = _field("digest")
    """The ledger's commitment to its steps. An approval holds for this digest alone."""
    steps: list[PlanStepsItem] = _field("steps", lambda: list_of(PlanStepsItem))
    preview: str = _field("preview")
    """One line for each step."""
    earlier_preview: str | None = _field("earlierPreview")
    """If its preview changed after an approval, which sent it back to review: the one that was approved."""
    problems: list[PlanProblemsItem] = _field("problems", lambda: list_of(PlanProblemsItem))
    scope: str = _field("scope")
    conversation: str | None = _field("conversation")
    """`null` for a plan that host code made, and for an undo."""
    user: str | None = _field("user")
    agent: str | None = _field("agent")
    model: str | None = _field("model")
    basis: list[str] = _field("basis")
    group: str | None = _field("group")
    """The source that it is grouped under in review, if it needed one."""
    approver: Literal["reviewer", "user"] | None = _field("approver")
    """`user` if it was offered to its user to confirm. `null` if it was never held."""
    unwitnessed: list[PlanUnwitnessedItem] = _field("unwitnessed", lambda: list_of(PlanUnwitnessedItem))
    """The arguments that it was held for, under `review: "unwitnessed"`."""
    incidents: list[str] = _field("incidents")
    """The incidents that reach it. An erasure shows as `erasure`."""
    erased: bool = _field("erased")
    undoes: str | None = _field("undoes")
    undone_by: str | None = _field("undoneBy")
    at: str = _field("at")
    expires: str | None = _field("expires")
    """When it can no longer be approved or applied, or while it is applying, when its worker counts as
    lost.
    """
    history: list[PlanHistoryItem] = _field("history", lambda: list_of(PlanHistoryItem))
    repeat: bool = _field("repeat")


class PlanForAgentProblemsItem(Model):
    step: int | None = _field("step")
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ] = _field("rule")
    message: str = _field("message")


class PlanForAgent(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    problems: list[PlanForAgentProblemsItem] = _field("problems", lambda: list_of(PlanForAgentProblemsItem))
    approver: Literal["reviewer", "user"] | None = _field("approver")
    """`user` if it was offered to its user to confirm. `null` if it was never held."""
    repeat: bool = _field("repeat")


class ActApplied(Model):
    _constants = {"ok": True, "status": "applied"}
    ok: Literal[True] = _field("ok")
    status: Literal["applied"] = _field("status")
    plan: str = _field("plan")
    result: Any = _field("result")
    message: str | None = _field("message")


class ActNotApplied(Model):
    _constants = {"ok": False}
    ok: Literal[False] = _field("ok")
    status: Literal[
        "ready",
        "needs_review",
        "approved",
        "refused",
        "rejected",
        "expired",
        "handled",
        "applying",
        "failed",
        "aborted",
        "unknown",
        "undone",
    ] = _field("status")
    plan: str = _field("plan")
    message: str = _field("message")
    problems: list[str] = _field("problems")
    approver: Literal["user"] | None = _field("approver")


ActResult: TypeAlias = ActApplied | ActNotApplied


class Citations(Model):
    ok: bool = _field("ok")
    refused: list[str] = _field("refused")
    """The ids that this conversation never retrieved, or whose source is revoked."""
    reason: str | None = _field("reason")
    """Worded for the model. `null` when all is well."""


class PlanRecordStepsItem(Model):
    op: str = _field("op")
    input: Any = _field("input")
    before: Any = _field("before")
    after: Any = _field("after")
    result: Any = _field("result")


class PlanRecordProblemsItem(Model):
    step: int | None = _field("step")
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ] = _field("rule")
    message: str = _field("message")


class PlanRecordUnwitnessedItem(Model):
    step: int = _field("step")
    path: str = _field("path")
    from_: list[str] = _field("from")


class PlanRecordHistoryItem(Model):
    status: PlanStatus = _field("status")
    at: str = _field("at")
    by: str = _field("by")
    by_user: Literal[True] | None = _field("byUser")
    entry: int = _field("entry")
    reason: str | None = _field("reason")


class PlanRecord(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    digest: str | None = _field("digest")
    """The ledger's commitment to its steps. An approval holds for this digest alone."""
    steps: list[PlanRecordStepsItem] = _field("steps", lambda: list_of(PlanRecordStepsItem))
    preview: str = _field("preview")
    """One line for each step."""
    earlier_preview: str | None = _field("earlierPreview")
    """If its preview changed after an approval, which sent it back to review: the one that was approved."""
    problems: list[PlanRecordProblemsItem] = _field("problems", lambda: list_of(PlanRecordProblemsItem))
    scope: str = _field("scope")
    conversation: str | None = _field("conversation")
    """`null` for a plan that host code made, and for an undo."""
    user: str | None = _field("user")
    agent: str | None = _field("agent")
    model: str | None = _field("model")
    basis: list[str] = _field("basis")
    group: str | None = _field("group")
    """The source that it is grouped under in review, if it needed one."""
    approver: Literal["reviewer", "user"] | None = _field("approver")
    """`user` if it was offered to its user to confirm. `null` if it was never held."""
    unwitnessed: list[PlanRecordUnwitnessedItem] = _field("unwitnessed", lambda: list_of(PlanRecordUnwitnessedItem))
    """The arguments that it was held for, under `review: "unwitnessed"`."""
    incidents: list[str] = _field("incidents")
    """The incidents that reach it. An erasure shows as `erasure`."""
    erased: bool = _field("erased")
    undoes: str | None = _field("undoes")
    undone_by: str | None = _field("undoneBy")
    at: str = _field("at")
    expires: str | None = _field("expires")
    """When it can no longer be approved or applied, or while it is applying, when its worker counts as
    lost.
    """
    history: list[PlanRecordHistoryItem] = _field("history", lambda: list_of(PlanRecordHistoryItem))


class PlanRecordPage(Model):
    items: list[PlanRecord] = _field("items", lambda: list_of(PlanRecord))
    next: str | None = _field("next")


class PlanExplanationStepsItem(Model):
    op: str = _field("op")
    input: Any = _field("input")
    before: Any = _field("before")
    after: Any = _field("after")
    result: Any = _field("result")


class PlanExplanationProblemsItem(Model):
    step: int | None = _field("step")
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ] = _field("rule")
    message: str = _field("message")


class PlanExplanationUnwitnessedItem(Model):
    step: int = _field("step")
    path: str = _field("path")
    from_: list[str] = _field("from")


class PlanExplanationHistoryItem(Model):
    status: PlanStatus = _field("status")
    at: str = _field("at")
    by: str = _field("by")
    by_user: Literal[True] | None = _field("byUser")
    entry: int = _field("entry")
    reason: str | None = _field("reason")


NodeKind: TypeAlias = Literal[
    "system",
    "user",
    "tool",
    "model",
    "recall",
    "handoff",
    "gap",
    "history",
    "reset",
    "reshown",
    "shortened",
    "memory",
    "plan",
]


class LineageNode(Model):
    id: str = _field("id")
    kind: NodeKind = _field("kind")
    at: str | None = _field("at")
    """`null` for an event imported with no time, and for a record outside the caller's scopes."""
    scope: str | None = _field("scope")
    tool: str | None = _field("tool")
    url: str | None = _field("url")
    agent: str | None = _field("agent")
    class_: str | None = _field("class")
    """For a result with `fields`, the class of all else. For a quote of one, the classes of its fields."""
    fields: dict[str, str] | None = _field("fields")
    """For a result: the `fields` and the `item` path of the rule that it was witnessed under."""
    item: str | None = _field("item")
    basis: list[str] = _field("basis")
    content: str | None = _field("content")
    """For a memory."""
    folded: Literal[True] | None = _field("folded")
    """In `review.show`: it is from a user's conversation, so it has no `content`, and its `url` is only the
    site.
    """
    incidents: list[str] = _field("incidents")
    """The incidents that reach it. An erasure shows as `erasure`."""
    more: Literal[True] | None = _field("more")
    """It depends on more than is shown."""
    from_: list[LineageNode] = _field("from", lambda: list_of(LineageNode))
    """What it depends on. Model text in between is left out, as it brings nothing in."""


class PlanExplanation(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    digest: str | None = _field("digest")
    """The ledger's commitment to its steps. An approval holds for this digest alone."""
    steps: list[PlanExplanationStepsItem] = _field("steps", lambda: list_of(PlanExplanationStepsItem))
    preview: str = _field("preview")
    """One line for each step."""
    earlier_preview: str | None = _field("earlierPreview")
    """If its preview changed after an approval, which sent it back to review: the one that was approved."""
    problems: list[PlanExplanationProblemsItem] = _field("problems", lambda: list_of(PlanExplanationProblemsItem))
    scope: str = _field("scope")
    conversation: str | None = _field("conversation")
    """`null` for a plan that host code made, and for an undo."""
    user: str | None = _field("user")
    agent: str | None = _field("agent")
    model: str | None = _field("model")
    basis: list[str] = _field("basis")
    group: str | None = _field("group")
    """The source that it is grouped under in review, if it needed one."""
    approver: Literal["reviewer", "user"] | None = _field("approver")
    """`user` if it was offered to its user to confirm. `null` if it was never held."""
    unwitnessed: list[PlanExplanationUnwitnessedItem] = _field(
        "unwitnessed", lambda: list_of(PlanExplanationUnwitnessedItem)
    )
    """The arguments that it was held for, under `review: "unwitnessed"`."""
    incidents: list[str] = _field("incidents")
    """The incidents that reach it. An erasure shows as `erasure`."""
    erased: bool = _field("erased")
    undoes: str | None = _field("undoes")
    undone_by: str | None = _field("undoneBy")
    at: str = _field("at")
    expires: str | None = _field("expires")
    """When it can no longer be approved or applied, or while it is applying, when its worker counts as
    lost.
    """
    history: list[PlanExplanationHistoryItem] = _field("history", lambda: list_of(PlanExplanationHistoryItem))
    summary: str = _field("summary")
    """One sentence on what became of it."""
    lineage: LineageNode = _field("lineage", lambda: LineageNode)


Hold: TypeAlias = Literal[
    "pending", "observed", "approved", "rejected", "expired", "confirmed", "declined", "provisional", "suspended"
]


class MemoryRecord(Model):
    id: str = _field("id")
    content: str = _field("content")
    excerpt: str = _field("excerpt")
    """The words that were proposed, within `content`."""
    authority: str = _field("authority")
    """`note` if it claims none."""
    origin: Origin = _field("origin")
    source: str = _field("source")
    """The quoted tool, `user`, or `model` for own words."""
    basis: list[str] = _field("basis")
    """The classes of the sources that it depends on."""
    at: str = _field("at")
    undated: Literal[True] | None = _field("undated")
    """Nobody knows when it was said, so `at` is when it was stored. A model is shown no date."""
    scope: str = _field("scope")
    key: str | None = _field("key")
    """Absent when an untrusted context chose it."""
    expires: str | None = _field("expires")
    """When it stops being recalled."""
    standing: Literal[True] | None = _field("standing")
    """It applies in every conversation, as "always answer briefly" does."""
    metadata: dict[str, Any] | None = _field("metadata")
    """The host's own JSON. `renderHits` leaves it out."""
    repeats: str | None = _field("repeats")
    """For a fact that the user said again: its first witness."""
    status: Status = _field("status")
    group: str = _field("group")
    """The source that it is grouped under in review: the one quoted, or the one that made its basis
    untrusted.
    """
    source_class: str | None = _field("sourceClass")
    """The class of what it quotes. Fields of several classes give them all, joined by commas."""
    url: str | None = _field("url")
    user: str | None = _field("user")
    shared: bool = _field("shared")
    agent: str | None = _field("agent")
    conversation: str | None = _field("conversation")
    review: Hold | None = _field("review")
    """Its state in review, if the policy did not simply allow it."""
    rule: Rule | None = _field("rule")
    entry: int = _field("entry")
    recalled_as: str | None = _field("recalledAs")
    """What recall gives of a quote, where that is less than `content`."""
    untrusted_key: Literal[True] | None = _field("untrustedKey")
    """An untrusted context chose its key, which therefore hides nothing and is shown to no model."""
    evidence: list[str] | None = _field("evidence")
    """For a learnt fact: the quotes that it rests on."""


class MemoryRecordPage(Model):
    items: list[MemoryRecord] = _field("items", lambda: list_of(MemoryRecord))
    next: str | None = _field("next")


Verdict: TypeAlias = Literal["ALLOW", "QUARANTINE", "DENY"]


class RecordedDecisionAuthorityRule(Model):
    from_: list[str] = _field("from")
    by: list[str] | None = _field("by")
    review: str | None = _field("review")


class RecordedDecision(Model):
    entry: int = _field("entry")
    at: str = _field("at")
    actor: str = _field("actor")
    scope: str = _field("scope")
    verdict: Verdict = _field("verdict")
    rule: Rule | None = _field("rule")
    reason: str = _field("reason")
    claimed_authority: str | None = _field("claimedAuthority")
    source: str = _field("source")
    basis: list[str] = _field("basis")
    policy: str = _field("policy")
    """The digest of the policy that applied."""
    authority_rule: RecordedDecisionAuthorityRule | None = _field(
        "authorityRule", lambda: RecordedDecisionAuthorityRule
    )
    """That policy's rule for the claimed authority."""


class ReviewRuling(Model):
    id: str = _field("id")
    did: str = _field("did")
    """Such as `approved` or `rejected`."""
    by: str = _field("by")
    at: str = _field("at")
    reason: str | None = _field("reason")
    entry: int = _field("entry")


class MemoryExplanationMessagesItem(Model):
    id: str = _field("id")
    at: str | None = _field("at")
    quotes: list[str] = _field("quotes")


class MemoryExplanation(Model):
    memory: MemoryRecord = _field("memory", lambda: MemoryRecord)
    item: str | None = _field("item")
    """For a quote of one element of a result: its item, while the text of that result is kept."""
    summary: str = _field("summary")
    """One sentence on why it has its status."""
    decision: RecordedDecision = _field("decision", lambda: RecordedDecision)
    ruling: ReviewRuling | None = _field("ruling", lambda: ReviewRuling)
    """The latest decision on it in review, if it has had one."""
    self_report: Any = _field("selfReport")
    lineage: LineageNode = _field("lineage", lambda: LineageNode)
    messages: list[MemoryExplanationMessagesItem] | None = _field(
        "messages", lambda: list_of(MemoryExplanationMessagesItem)
    )
    """For a learnt fact: the messages that it quotes. `lineage` has all that the learner was shown."""
    history: list[MemoryRecord] = _field("history", lambda: list_of(MemoryRecord))
    """The values under its key, or its repeats and what it replaced or was replaced by. The newest come
    first.
    """


class RefusalAuthorityRule(Model):
    from_: list[str] = _field("from")
    by: list[str] | None = _field("by")
    review: str | None = _field("review")


class Refusal(Model):
    entry: int = _field("entry")
    at: str = _field("at")
    actor: str = _field("actor")
    scope: str = _field("scope")
    verdict: Verdict = _field("verdict")
    rule: Rule | None = _field("rule")
    reason: str = _field("reason")
    claimed_authority: str | None = _field("claimedAuthority")
    source: str = _field("source")
    basis: list[str] = _field("basis")
    policy: str = _field("policy")
    """The digest of the policy that applied."""
    authority_rule: RefusalAuthorityRule | None = _field("authorityRule", lambda: RefusalAuthorityRule)
    """That policy's rule for the claimed authority."""
    summary: str = _field("summary")
    """Why it was denied, for a person. `reason` is what the model was told."""
    url: str | None = _field("url")
    """Of the result that it quoted or named."""
    lineage: LineageNode | None = _field("lineage", lambda: LineageNode)


class Why(Model):
    summary: str = _field("summary")
    memories: list[MemoryExplanation] = _field("memories", lambda: list_of(MemoryExplanation))
    refusals: list[Refusal] = _field("refusals", lambda: list_of(Refusal))
    """Proposals that were denied and not stored, newest first."""
    lineage: LineageNode | None = _field("lineage", lambda: LineageNode)
    """For the id of an event or a plan."""


class ErasureReceiptErased(Model):
    memories: int = _field("memories")
    events: int = _field("events")
    plans: int = _field("plans")
    conversations: int = _field("conversations")


class OutsideCopies(Model):
    mirror: str = _field("mirror")
    owed: int = _field("owed")
    """Deletes that it has not confirmed."""
    kept: int = _field("kept")
    """Texts that it may keep even after their delete, for the reason in `retains`."""
    retains: str | None = _field("retains")


class ErasureReceipt(Model):
    preview: bool = _field("preview")
    entry: int | None = _field("entry")
    """The ledger entry that proves it, and its time. `null` in a preview, and when nothing was left to
    erase.
    """
    at: str | None = _field("at")
    erased: ErasureReceiptErased = _field("erased", lambda: ErasureReceiptErased)
    erased_ids: list[str] | None = _field("erasedIds")
    """In a preview: the memories that would be destroyed, within the caller's scopes."""
    version: str | None = _field("version")
    """In a preview: give it to the erasure, so that it destroys exactly what is counted here."""
    survivors: int = _field("survivors")
    """The memories that derive from an erased memory or conversation, and keep their text."""
    survivor_ids: list[str] = _field("survivorIds")
    """Their ids. Like the other lists of memories, it has only those within the caller's scopes."""
    rewritten_ids: list[str] = _field("rewrittenIds")
    """The memories that had erased words cut out, or lost their key and self-report."""
    held_ids: list[str] = _field("heldIds")
    """The survivors that share words with an erased memory, and wait for review."""
    revoked: int = _field("revoked")
    """Other users' memories that derive from an erased user or scope. They are withdrawn for good."""
    revoked_ids: list[str] = _field("revokedIds")
    """Their ids, within the caller's scopes."""
    scrubbed: bool = _field("scrubbed")
    """Whether the database's files have been cleared of what was deleted. If not, a warning says why."""
    outside: list[OutsideCopies] = _field("outside", lambda: list_of(OutsideCopies))
    """The mirrors that still have, or may keep, some of the erased text."""
    host_receipts: list[str] = _field("hostReceipts")
    """The keys of the rows, in the host's own table of receipts, that hold the values of erased plans."""
    warnings: list[str] = _field("warnings")


class IncidentPreviewSelector(Model):
    tool: str | None = _field("tool")
    revision: str | None = _field("revision")
    url: str | None = _field("url")
    item: str | None = _field("item")
    agent: str | None = _field("agent")
    conversation: str | None = _field("conversation")
    id: str | list[str] | None = _field("id")
    scope: str | None = _field("scope")


class IncidentPreviewScopesItem(Model):
    scope: str | None = _field("scope")
    revoked: int = _field("revoked")
    exposed: int = _field("exposed")
    actions: int = _field("actions")


class IncidentPreviewActionStatusesItem(Model):
    status: PlanStatus = _field("status")
    count: int = _field("count")


class ReachedPlanStepsItem(Model):
    op: str = _field("op")
    input: Any = _field("input")
    before: Any = _field("before")
    after: Any = _field("after")
    result: Any = _field("result")


class ReachedPlanProblemsItem(Model):
    step: int | None = _field("step")
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ] = _field("rule")
    message: str = _field("message")


class ReachedPlanUnwitnessedItem(Model):
    step: int = _field("step")
    path: str = _field("path")
    from_: list[str] = _field("from")


class ReachedPlanHistoryItem(Model):
    status: PlanStatus = _field("status")
    at: str = _field("at")
    by: str = _field("by")
    by_user: Literal[True] | None = _field("byUser")
    entry: int = _field("entry")
    reason: str | None = _field("reason")


class ReachedPlan(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    digest: str | None = _field("digest")
    """The ledger's commitment to its steps. An approval holds for this digest alone."""
    steps: list[ReachedPlanStepsItem] = _field("steps", lambda: list_of(ReachedPlanStepsItem))
    preview: str = _field("preview")
    """One line for each step."""
    earlier_preview: str | None = _field("earlierPreview")
    """If its preview changed after an approval, which sent it back to review: the one that was approved."""
    problems: list[ReachedPlanProblemsItem] = _field("problems", lambda: list_of(ReachedPlanProblemsItem))
    scope: str = _field("scope")
    conversation: str | None = _field("conversation")
    """`null` for a plan that host code made, and for an undo."""
    user: str | None = _field("user")
    agent: str | None = _field("agent")
    model: str | None = _field("model")
    basis: list[str] = _field("basis")
    group: str | None = _field("group")
    """The source that it is grouped under in review, if it needed one."""
    approver: Literal["reviewer", "user"] | None = _field("approver")
    """`user` if it was offered to its user to confirm. `null` if it was never held."""
    unwitnessed: list[ReachedPlanUnwitnessedItem] = _field("unwitnessed", lambda: list_of(ReachedPlanUnwitnessedItem))
    """The arguments that it was held for, under `review: "unwitnessed"`."""
    incidents: list[str] = _field("incidents")
    """The incidents that reach it. An erasure shows as `erasure`."""
    erased: bool = _field("erased")
    undoes: str | None = _field("undoes")
    undone_by: str | None = _field("undoneBy")
    at: str = _field("at")
    expires: str | None = _field("expires")
    """When it can no longer be approved or applied, or while it is applying, when its worker counts as
    lost.
    """
    history: list[ReachedPlanHistoryItem] = _field("history", lambda: list_of(ReachedPlanHistoryItem))
    undo_failure: str | None = _field("undoFailure")
    """For an applied plan: why its latest undo failed, or why none can be tried."""


class IncidentPreviewRecords(Model):
    """The newest of each kind, with their current status."""

    revoked: list[MemoryRecord] = _field("revoked", lambda: list_of(MemoryRecord))
    exposed: list[MemoryRecord] = _field("exposed", lambda: list_of(MemoryRecord))
    restored: list[MemoryRecord] = _field("restored", lambda: list_of(MemoryRecord))
    actions: list[ReachedPlan] = _field("actions", lambda: list_of(ReachedPlan))


class IncidentPreviewGrowthItem(Model):
    since: str | None = _field("since")
    revoked: int = _field("revoked")


class IncidentSummarySelector(Model):
    tool: str | None = _field("tool")
    revision: str | None = _field("revision")
    url: str | None = _field("url")
    item: str | None = _field("item")
    agent: str | None = _field("agent")
    conversation: str | None = _field("conversation")
    id: str | list[str] | None = _field("id")
    scope: str | None = _field("scope")


class IncidentSummaryHistoryItem(Model):
    change: Literal["opened", "amended", "lifted"] = _field("change")
    at: str = _field("at")
    by: str = _field("by")
    reason: str = _field("reason")
    since: str | None = _field("since")
    until: str | None = _field("until")
    strict: bool | None = _field("strict")


class IncidentSummary(Model):
    id: str = _field("id")
    status: Literal["standing", "lifted"] = _field("status")
    version: str = _field("version")
    """Changes with each amendment. Pass it to `amend` and `lift`."""
    selector: IncidentSummarySelector = _field("selector", lambda: IncidentSummarySelector)
    since: str | None = _field("since")
    until: str | None = _field("until")
    strict: bool = _field("strict")
    reason: str = _field("reason")
    by: str = _field("by")
    opened_at: str = _field("openedAt")
    history: list[IncidentSummaryHistoryItem] = _field("history", lambda: list_of(IncidentSummaryHistoryItem))


class IncidentPreview(Model):
    _constants = {"preview": True}
    selector: IncidentPreviewSelector = _field("selector", lambda: IncidentPreviewSelector)
    since: str | None = _field("since")
    until: str | None = _field("until")
    strict: bool = _field("strict")
    roots: int = _field("roots")
    """How many records the selector itself matched."""
    revoked: int = _field("revoked")
    """Memories that it withdraws."""
    preserved: int = _field("preserved")
    """Memories of the whole store that no incident or erasure reaches."""
    unresolved: int = _field("unresolved")
    """Retrievals that came back without an id. What was written after them could not be traced."""
    exposed: int = _field("exposed")
    """Clean quotes chosen after the bad source entered their conversation. They are kept unless `strict`."""
    restored: int = _field("restored")
    """Older values that are current again."""
    scopes: list[IncidentPreviewScopesItem] = _field("scopes", lambda: list_of(IncidentPreviewScopesItem))
    """The scopes touched. Those outside the caller's are summed under a `scope` of `null`."""
    actions: list[str] = _field("actions")
    """The plans that relied on a revoked record, newest first."""
    action_statuses: list[IncidentPreviewActionStatusesItem] = _field(
        "actionStatuses", lambda: list_of(IncidentPreviewActionStatusesItem)
    )
    """How many of those have each status now."""
    records: IncidentPreviewRecords = _field("records", lambda: IncidentPreviewRecords)
    """The newest of each kind, with their current status."""
    growth: list[IncidentPreviewGrowthItem] | None = _field("growth", lambda: list_of(IncidentPreviewGrowthItem))
    """In a preview: what an earlier `since` would withdraw."""
    warnings: list[str] = _field("warnings")
    standing: list[IncidentSummary] = _field("standing", lambda: list_of(IncidentSummary))
    """The other open incidents on this source, or some of its records, in any window."""
    amends: IncidentSummary | None = _field("amends", lambda: IncidentSummary)
    """For an amendment: the incident as it is now."""
    released: int | None = _field("released")
    """For an amendment: the memories that nothing would withhold any longer."""
    preview: Literal[True] = _field("preview")


class IncidentReportSelector(Model):
    tool: str | None = _field("tool")
    revision: str | None = _field("revision")
    url: str | None = _field("url")
    item: str | None = _field("item")
    agent: str | None = _field("agent")
    conversation: str | None = _field("conversation")
    id: str | list[str] | None = _field("id")
    scope: str | None = _field("scope")


class IncidentReportHistoryItem(Model):
    change: Literal["opened", "amended", "lifted"] = _field("change")
    at: str = _field("at")
    by: str = _field("by")
    reason: str = _field("reason")
    since: str | None = _field("since")
    until: str | None = _field("until")
    strict: bool | None = _field("strict")


class IncidentReportScopesItem(Model):
    scope: str | None = _field("scope")
    revoked: int = _field("revoked")
    exposed: int = _field("exposed")
    actions: int = _field("actions")


class IncidentReportActionStatusesItem(Model):
    status: PlanStatus = _field("status")
    count: int = _field("count")


class IncidentReportRecords(Model):
    """The newest of each kind, with their current status."""

    revoked: list[MemoryRecord] = _field("revoked", lambda: list_of(MemoryRecord))
    exposed: list[MemoryRecord] = _field("exposed", lambda: list_of(MemoryRecord))
    restored: list[MemoryRecord] = _field("restored", lambda: list_of(MemoryRecord))
    actions: list[ReachedPlan] = _field("actions", lambda: list_of(ReachedPlan))


class IncidentReportGrowthItem(Model):
    since: str | None = _field("since")
    revoked: int = _field("revoked")


class IncidentReport(Model):
    _constants = {"preview": False}
    id: str = _field("id")
    status: Literal["standing", "lifted"] = _field("status")
    version: str = _field("version")
    """Changes with each amendment. Pass it to `amend` and `lift`."""
    selector: IncidentReportSelector = _field("selector", lambda: IncidentReportSelector)
    since: str | None = _field("since")
    until: str | None = _field("until")
    strict: bool = _field("strict")
    reason: str = _field("reason")
    by: str = _field("by")
    opened_at: str = _field("openedAt")
    history: list[IncidentReportHistoryItem] = _field("history", lambda: list_of(IncidentReportHistoryItem))
    roots: int = _field("roots")
    """How many records the selector itself matched."""
    revoked: int = _field("revoked")
    """Memories that it withdraws."""
    preserved: int = _field("preserved")
    """Memories of the whole store that no incident or erasure reaches."""
    unresolved: int = _field("unresolved")
    """Retrievals that came back without an id. What was written after them could not be traced."""
    exposed: int = _field("exposed")
    """Clean quotes chosen after the bad source entered their conversation. They are kept unless `strict`."""
    restored: int = _field("restored")
    """Older values that are current again."""
    scopes: list[IncidentReportScopesItem] = _field("scopes", lambda: list_of(IncidentReportScopesItem))
    """The scopes touched. Those outside the caller's are summed under a `scope` of `null`."""
    actions: list[str] = _field("actions")
    """The plans that relied on a revoked record, newest first."""
    action_statuses: list[IncidentReportActionStatusesItem] = _field(
        "actionStatuses", lambda: list_of(IncidentReportActionStatusesItem)
    )
    """How many of those have each status now."""
    records: IncidentReportRecords = _field("records", lambda: IncidentReportRecords)
    """The newest of each kind, with their current status."""
    growth: list[IncidentReportGrowthItem] | None = _field("growth", lambda: list_of(IncidentReportGrowthItem))
    """In a preview: what an earlier `since` would withdraw."""
    warnings: list[str] = _field("warnings")
    releasable: int = _field("releasable")
    """Of `revoked`, the memories that no other incident or erasure reaches. A lift releases them."""
    preview: Literal[False] = _field("preview")


class IncidentSummaryPage(Model):
    items: list[IncidentSummary] = _field("items", lambda: list_of(IncidentSummary))
    next: str | None = _field("next")


class LiftedSelector(Model):
    tool: str | None = _field("tool")
    revision: str | None = _field("revision")
    url: str | None = _field("url")
    item: str | None = _field("item")
    agent: str | None = _field("agent")
    conversation: str | None = _field("conversation")
    id: str | list[str] | None = _field("id")
    scope: str | None = _field("scope")


class LiftedHistoryItem(Model):
    change: Literal["opened", "amended", "lifted"] = _field("change")
    at: str = _field("at")
    by: str = _field("by")
    reason: str = _field("reason")
    since: str | None = _field("since")
    until: str | None = _field("until")
    strict: bool | None = _field("strict")


class Lifted(Model):
    id: str = _field("id")
    status: Literal["standing", "lifted"] = _field("status")
    version: str = _field("version")
    """Changes with each amendment. Pass it to `amend` and `lift`."""
    selector: LiftedSelector = _field("selector", lambda: LiftedSelector)
    since: str | None = _field("since")
    until: str | None = _field("until")
    strict: bool = _field("strict")
    reason: str = _field("reason")
    by: str = _field("by")
    opened_at: str = _field("openedAt")
    history: list[LiftedHistoryItem] = _field("history", lambda: list_of(LiftedHistoryItem))
    released: int = _field("released")
    """Memories that no incident reaches any longer."""
    still_revoked: int = _field("stillRevoked")
    """Memories that another incident, or an erasure, still reaches."""


class ActivityBucketsItem(Model):
    start: str = _field("start")
    end: str = _field("end")
    events: int = _field("events")


class Activity(Model):
    buckets: list[ActivityBucketsItem] = _field("buckets", lambda: list_of(ActivityBucketsItem))
    """Equal spans from the source's first use to its last."""
    undated: int = _field("undated")
    """Events imported with no time, which fall in every window."""


class LineageGraphNodesItem(Model):
    id: str = _field("id")
    kind: Literal["source", "memory", "plan"] = _field("kind")
    scope: str | None = _field("scope")
    label: str = _field("label")
    status: str | None = _field("status")
    count: int = _field("count")


class LineageGraphEdgesItem(Model):
    from_: str = _field("from")
    to: str = _field("to")
    count: int = _field("count")


class LineageGraph(Model):
    nodes: list[LineageGraphNodesItem] = _field("nodes", lambda: list_of(LineageGraphNodesItem))
    edges: list[LineageGraphEdgesItem] = _field("edges", lambda: list_of(LineageGraphEdgesItem))
    folded: bool = _field("folded")


class CountedEvent(Model):
    id: str = _field("id")
    source: str = _field("source")
    """Its tool, or else its kind."""
    url: str | None = _field("url")
    scope: str = _field("scope")
    agent: str | None = _field("agent")
    conversation: str | None = _field("conversation")
    at: str | None = _field("at")


class CountedRecords(Model):
    total: int = _field("total")
    """How many there are on all pages."""
    elsewhere: int = _field("elsewhere")
    """How many more are counted, outside the caller's scopes."""
    memories: list[MemoryRecord] = _field("memories", lambda: list_of(MemoryRecord))
    actions: list[ReachedPlan] = _field("actions", lambda: list_of(ReachedPlan))
    events: list[CountedEvent] = _field("events", lambda: list_of(CountedEvent))
    next: str | None = _field("next")
    """Pass it as `after` for the next page. `null` on the last."""


class ListedRuleOverriddenByItem(Model):
    grant: str = _field("grant")
    scope: str = _field("scope")


class ListedRule(Model):
    tool: str = _field("tool")
    class_: str | None = _field("class")
    """What this tool's results are."""
    fields: dict[str, str] | None = _field("fields")
    """Gives single values of a JSON result their own class, by path, such as tickets.*.status."""
    item: str | None = _field("item")
    """The path of who or what each element came from, such as *.from."""
    url: str | None = _field("url")
    """Only calls whose args.url lies under this origin and path."""
    scope: str | None = _field("scope")
    """Only conversations in this scope or below it."""
    revision: str | None = _field("revision")
    """Only this revision of the tool. Any other is unknown."""
    writes: bool | None = _field("writes")
    """The result may repeat what the model put in."""
    relay: bool | None = _field("relay")
    """The result only repeats what the model put in. It takes no class."""
    context: list[str] | None = _field("context")
    """The fields that a quote of a JSON result shows beside its value. Default: id and status."""
    withdrawn: str | None = _field("withdrawn")
    overridden_by: list[ListedRuleOverriddenByItem] | None = _field(
        "overriddenBy", lambda: list_of(ListedRuleOverriddenByItem)
    )
    """The active grants that take its place in their scopes. Absent if there are none."""


class GrantView(Model):
    id: str = _field("id")
    tool: str = _field("tool")
    scope: str = _field("scope")
    url: str | None = _field("url")
    by: str = _field("by")
    reason: str = _field("reason")
    at: str = _field("at")
    until: str | None = _field("until")
    class_: str = _field("class")
    fields: dict[str, str] | None = _field("fields")
    item: str | None = _field("item")
    revision: str | None = _field("revision")
    writes: bool | None = _field("writes")
    status: Literal["active", "expired", "replaced", "withdrawn", "preview"] = _field("status")
    warnings: list[str] | None = _field("warnings")
    """In the answer of `grant`: one for each URL whose class, by the policy or a wider grant, it overrides."""


class WithdrawalView(Model):
    id: str = _field("id")
    tool: str = _field("tool")
    scope: str = _field("scope")
    url: str | None = _field("url")
    by: str = _field("by")
    reason: str = _field("reason")
    at: str = _field("at")
    until: str | None = _field("until")
    incident: str = _field("incident")
    status: Literal["active", "ended"] = _field("status")


class ChangedTool(Model):
    tool: str = _field("tool")
    scope: str = _field("scope")
    pinned: str = _field("pinned")
    latest: str = _field("latest")


class SourceUse(Model):
    tool: str = _field("tool")
    class_: str = _field("class")
    scopes: list[str] = _field("scopes")
    results: int = _field("results")
    first_day: str = _field("firstDay")
    last_day: str = _field("lastDay")


class TrustList(Model):
    rules: list[ListedRule] = _field("rules", lambda: list_of(ListedRule))
    """The policy's rules, and the classes that it trusts."""
    trusted: list[str] = _field("trusted")
    grants: list[GrantView] = _field("grants", lambda: list_of(GrantView))
    withdrawals: list[WithdrawalView] = _field("withdrawals", lambda: list_of(WithdrawalView))
    changed: list[ChangedTool] = _field("changed", lambda: list_of(ChangedTool))
    """Tools whose definition is no longer the pinned one."""
    seen: list[SourceUse] = _field("seen", lambda: list_of(SourceUse))
    """Every tool that has been witnessed, by class, most used first."""


class Withdrawn(Model):
    id: str = _field("id")
    tool: str = _field("tool")
    scope: str = _field("scope")
    url: str | None = _field("url")
    by: str = _field("by")
    reason: str = _field("reason")
    at: str = _field("at")
    until: str | None = _field("until")
    incident: str = _field("incident")
    status: Literal["active", "ended"] = _field("status")
    report: IncidentReport = _field("report", lambda: IncidentReport)


class NormalPolicyAuthoritiesValue(Model):
    from_: list[str] = _field("from")
    """The source classes that may establish this authority."""
    by: list[str] | None = _field("by")
    """The only agents that may claim it."""
    review: Literal["denied", "always"] | None = _field("review")
    """denied: quarantine what the classes would deny. always: also quarantine what they would allow."""


class SourceRule(Model):
    tool: str = _field("tool")
    class_: str | None = _field("class")
    """What this tool's results are."""
    fields: dict[str, str] | None = _field("fields")
    """Gives single values of a JSON result their own class, by path, such as tickets.*.status."""
    item: str | None = _field("item")
    """The path of who or what each element came from, such as *.from."""
    url: str | None = _field("url")
    """Only calls whose args.url lies under this origin and path."""
    scope: str | None = _field("scope")
    """Only conversations in this scope or below it."""
    revision: str | None = _field("revision")
    """Only this revision of the tool. Any other is unknown."""
    writes: bool | None = _field("writes")
    """The result may repeat what the model put in."""
    relay: bool | None = _field("relay")
    """The result only repeats what the model put in. It takes no class."""
    context: list[str] | None = _field("context")
    """The fields that a quote of a JSON result shows beside its value. Default: id and status."""
    withdrawn: str | None = _field("withdrawn")


class NormalPolicy(Model):
    authorities: dict[str, NormalPolicyAuthoritiesValue] = _field(
        "authorities", lambda: dict_of(NormalPolicyAuthoritiesValue)
    )
    trusted: list[str] = _field("trusted")
    sources: list[SourceRule] = _field("sources", lambda: list_of(SourceRule))
    provisional: list[str] | None = _field("provisional")
    """Absent when empty, so that a policy without it keeps its digest."""
    notes: bool = _field("notes")
    evidence_days: float = _field("evidenceDays")
    mode: Literal["enforce", "observe"] = _field("mode")


class PolicyView(Model):
    digest: str = _field("digest")
    policy: NormalPolicy = _field("policy", lambda: NormalPolicy)


class AuthorityView(Model):
    name: str = _field("name")
    from_: list[str] = _field("from")
    """The classes that can establish it."""


class PolicyApplied(Model):
    digest: str = _field("digest")
    policy: NormalPolicy = _field("policy", lambda: NormalPolicy)
    changed: bool = _field("changed")
    suspended: int | None = _field("suspended")
    """The provisional notes that it suspends, because it does not list their classes. Absent if there are
    none.
    """
    restored: int | None = _field("restored")
    """The suspended notes whose classes it lists again."""
    incidents: list[str] = _field("incidents")
    """Incidents opened for rules that say `withdrawn`."""


class PolicyCheck(Model):
    warnings: list[str] = _field("warnings")
    """One for each path in `fields` or `item` that the newest recorded results of its tool do not have."""


class PolicyDiffChangesItemFrom(Model):
    verdict: Verdict = _field("verdict")
    rule: Rule | None = _field("rule")
    provisional: bool | None = _field("provisional")


class PolicyDiffChangesItemTo(Model):
    verdict: Verdict = _field("verdict")
    rule: Rule | None = _field("rule")
    provisional: bool | None = _field("provisional")


class PolicyDiffChangesItem(Model):
    source: str = _field("source")
    claimed_authority: str = _field("claimedAuthority")
    from_: PolicyDiffChangesItemFrom = _field("from", lambda: PolicyDiffChangesItemFrom)
    to: PolicyDiffChangesItemTo = _field("to", lambda: PolicyDiffChangesItemTo)
    count: int = _field("count")
    examples: list[int] = _field("examples")


class PolicyDiff(Model):
    replayed: int = _field("replayed")
    suspended: int | None = _field("suspended")
    """The provisional notes that it suspends, because it does not list their classes. Absent if there are
    none.
    """
    restored: int | None = _field("restored")
    """The suspended notes whose classes it lists again."""
    changed: int = _field("changed")
    unread: int | None = _field("unread")
    """Results and quotes that other `fields` could not be tried on, as their text is gone. None gained
    trust.
    """
    changes: list[PolicyDiffChangesItem] = _field("changes", lambda: list_of(PolicyDiffChangesItem))
    """The changes by kind, most frequent first. `examples` are ledger entries, for `why`."""


class ReviewGroup(Model):
    source: str = _field("source")
    count: int = _field("count")
    plans: int | None = _field("plans")
    """How many of them are plans, if any are. Those are approved only by id."""
    copies: int | None = _field("copies")
    """How many more waiting memories are copies of its items, and are decided with them."""
    provisional: int | None = _field("provisional")
    """How many provisional notes rejecting them all would withdraw too, for having the same text."""
    newest: str = _field("newest")
    """The id of its newest item."""
    oldest: str = _field("oldest")
    expires: str = _field("expires")
    """When its oldest item leaves the queue undecided."""
    version: str = _field("version")
    """A decision that gives it decides exactly what is counted here, whatever arrives later."""


class ReviewRecord(Model):
    id: str = _field("id")
    content: str = _field("content")
    excerpt: str = _field("excerpt")
    """The words that were proposed, within `content`."""
    authority: str = _field("authority")
    """`note` if it claims none."""
    origin: Origin = _field("origin")
    source: str = _field("source")
    """The quoted tool, `user`, or `model` for own words."""
    basis: list[str] = _field("basis")
    """The classes of the sources that it depends on."""
    at: str = _field("at")
    undated: Literal[True] | None = _field("undated")
    """Nobody knows when it was said, so `at` is when it was stored. A model is shown no date."""
    scope: str = _field("scope")
    key: str | None = _field("key")
    """Absent when an untrusted context chose it."""
    expires: str | None = _field("expires")
    """When it stops being recalled."""
    standing: Literal[True] | None = _field("standing")
    """It applies in every conversation, as "always answer briefly" does."""
    metadata: dict[str, Any] | None = _field("metadata")
    """The host's own JSON. `renderHits` leaves it out."""
    repeats: str | None = _field("repeats")
    """For a fact that the user said again: its first witness."""
    status: Status = _field("status")
    group: str = _field("group")
    """The source that it is grouped under in review: the one quoted, or the one that made its basis
    untrusted.
    """
    source_class: str | None = _field("sourceClass")
    """The class of what it quotes. Fields of several classes give them all, joined by commas."""
    url: str | None = _field("url")
    user: str | None = _field("user")
    shared: bool = _field("shared")
    agent: str | None = _field("agent")
    conversation: str | None = _field("conversation")
    review: Hold | None = _field("review")
    """Its state in review, if the policy did not simply allow it."""
    rule: Rule | None = _field("rule")
    entry: int = _field("entry")
    recalled_as: str | None = _field("recalledAs")
    """What recall gives of a quote, where that is less than `content`."""
    untrusted_key: Literal[True] | None = _field("untrustedKey")
    """An untrusted context chose its key, which therefore hides nothing and is shown to no model."""
    evidence: list[str] | None = _field("evidence")
    """For a learnt fact: the quotes that it rests on."""
    copies: int | None = _field("copies")
    """How many earlier waiting memories are equal to it. A decision on it decides them too."""
    provisional: int | None = _field("provisional")
    """How many provisional notes a rejection would withdraw besides it and its copies, for having the same
    text.
    """
    plan: PlanRecord | None = _field("plan", lambda: PlanRecord)
    version: str = _field("version")
    """Give it to `approve` or `reject`, so that they decide only the item as it is here."""


class ReviewRecordPage(Model):
    items: list[ReviewRecord] = _field("items", lambda: list_of(ReviewRecord))
    next: str | None = _field("next")


class ReviewItemMessagesItem(Model):
    id: str = _field("id")
    at: str | None = _field("at")
    quotes: list[str] = _field("quotes")


class EvidenceEvent(Model):
    id: str = _field("id")
    tool: str | None = _field("tool")
    """`null` for a user's message."""
    class_: str | None = _field("class")
    blamed: bool = _field("blamed")
    """It is what the item quotes, or it came from the source that the item waits under."""
    folded: bool = _field("folded")
    """It is a user's message, or a result in a user's conversation. Only `review.read` gives its text."""
    text: str = _field("text")
    """Its first 4,000 characters, or none if it is folded."""
    length: int = _field("length")
    """Of the whole text."""


class ReviewItemEvidencePage(Model):
    total: int = _field("total")
    unavailable: int = _field("unavailable")
    next: str | None = _field("next")


class ReviewItem(Model):
    memory: MemoryRecord = _field("memory", lambda: MemoryRecord)
    item: str | None = _field("item")
    """For a quote of one element of a result: its item, while the text of that result is kept."""
    summary: str = _field("summary")
    """One sentence on why it has its status."""
    decision: RecordedDecision = _field("decision", lambda: RecordedDecision)
    ruling: ReviewRuling | None = _field("ruling", lambda: ReviewRuling)
    """The latest decision on it in review, if it has had one."""
    self_report: Any = _field("selfReport")
    lineage: LineageNode = _field("lineage", lambda: LineageNode)
    messages: list[ReviewItemMessagesItem] | None = _field("messages", lambda: list_of(ReviewItemMessagesItem))
    """For a learnt fact: the messages that it quotes. `lineage` has all that the learner was shown."""
    history: list[MemoryRecord] = _field("history", lambda: list_of(MemoryRecord))
    """The values under its key, or its repeats and what it replaced or was replaced by. The newest come
    first.
    """
    copies: int | None = _field("copies")
    """How many earlier waiting memories are equal to it. A decision on it decides them too."""
    provisional: int | None = _field("provisional")
    """How many provisional notes a rejection would withdraw besides it and its copies, for having the same
    text.
    """
    plan: PlanRecord | None = _field("plan", lambda: PlanRecord)
    version: str = _field("version")
    """Give it to `approve` or `reject`, so that they decide only the item as it is here."""
    evidence: list[EvidenceEvent] = _field("evidence", lambda: list_of(EvidenceEvent))
    """What is to blame, then the rest that is untrusted, then what is trusted. Within each, the oldest
    comes first.
    """
    evidence_page: ReviewItemEvidencePage = _field("evidencePage", lambda: ReviewItemEvidencePage)


class EvidenceText(Model):
    text: str = _field("text")
    entry: int | None = _field("entry")
    """The ledger entry that records the read, if the text was folded."""


class Reviewed(Model):
    decided: int = _field("decided")
    """Memories and plans, each copy of an item included."""
    entry: int | None = _field("entry")
    provisional: int | None = _field("provisional")
    """How many more a rejection took with it, if any: provisional notes with the same text, from any
    source.
    """
    overturned: list[ReviewRuling] | None = _field("overturned", lambda: list_of(ReviewRuling))
    """The earlier decisions that this one reversed, if any. Its ledger entry names them too."""


class NewTokenConversationParent(Model):
    id: str = _field("id")
    scope: str | None = _field("scope")
    user: str | None = _field("user")


class NewTokenConversation(Model):
    """The one conversation of an `agent` token."""

    id: str = _field("id")
    scope: str = _field("scope")
    reads: list[str] | None = _field("reads")
    agent: str | None = _field("agent")
    user: str | None = _field("user")
    shared: bool | None = _field("shared")
    partial: bool | None = _field("partial")
    resumed: bool | None = _field("resumed")
    learn: bool | None = _field("learn")
    parent: str | NewTokenConversationParent | None = _field("parent", lambda: one_of(NewTokenConversationParent))
    reply: str | None = _field("reply")
    parent_reply: str | None = _field("parentReply")
    user_tags: list[str] | None = _field("userTags")


class NewToken(Model):
    id: str = _field("id")
    name: str = _field("name")
    role: Literal["admin", "auditor", "reviewer", "runtime", "agent"] = _field("role")
    scopes: list[str] | None = _field("scopes")
    """`null` for every scope."""
    conversation: NewTokenConversation | None = _field("conversation", lambda: NewTokenConversation)
    """The one conversation of an `agent` token."""
    by: str = _field("by")
    created_at: str = _field("createdAt")
    expires: str | None = _field("expires")
    token: str = _field("token")


class TokenViewConversationParent(Model):
    id: str = _field("id")
    scope: str | None = _field("scope")
    user: str | None = _field("user")


class TokenViewConversation(Model):
    """The one conversation of an `agent` token."""

    id: str = _field("id")
    scope: str = _field("scope")
    reads: list[str] | None = _field("reads")
    agent: str | None = _field("agent")
    user: str | None = _field("user")
    shared: bool | None = _field("shared")
    partial: bool | None = _field("partial")
    resumed: bool | None = _field("resumed")
    learn: bool | None = _field("learn")
    parent: str | TokenViewConversationParent | None = _field("parent", lambda: one_of(TokenViewConversationParent))
    reply: str | None = _field("reply")
    parent_reply: str | None = _field("parentReply")
    user_tags: list[str] | None = _field("userTags")


class TokenView(Model):
    id: str = _field("id")
    name: str = _field("name")
    role: Literal["admin", "auditor", "reviewer", "runtime", "agent"] = _field("role")
    scopes: list[str] | None = _field("scopes")
    """`null` for every scope."""
    conversation: TokenViewConversation | None = _field("conversation", lambda: TokenViewConversation)
    """The one conversation of an `agent` token."""
    by: str = _field("by")
    created_at: str = _field("createdAt")
    expires: str | None = _field("expires")


class VerificationProblem(Model):
    entry: int | None = _field("entry")
    message: str = _field("message")


class Verification(Model):
    ok: bool = _field("ok")
    entries: int = _field("entries")
    unsigned: int = _field("unsigned")
    """Entries after the newest checkpoint, which could be cut without a trace."""
    records: int = _field("records")
    """How many events, memories and plans were compared with the ledger."""
    key_breaks: list[int] = _field("keyBreaks")
    """The entries at which a lost signing key was replaced."""
    problem: VerificationProblem | None = _field("problem", lambda: VerificationProblem)
    """The first thing that is wrong."""
    warnings: list[str] = _field("warnings")


class Checkpoint(Model):
    note: str = _field("note")
    verifier_key: str = _field("verifierKey")


class TextPage(Model):
    items: list[str] = _field("items")
    next: str | None = _field("next")


class AuditReportEntries(Model):
    """The entries that the report counts, with the indexes of the first and last."""

    total: int = _field("total")
    first: int | None = _field("first")
    last: int | None = _field("last")
    by_type: dict[str, int] = _field("byType")


class AuditReportDecisionsByRuleItem(Model):
    rule: str = _field("rule")
    refused: int = _field("refused")
    rate: float = _field("rate")


class AuditReportDecisionsBySourceItem(Model):
    source: str = _field("source")
    refused: int = _field("refused")
    total: int = _field("total")
    rate: float = _field("rate")


class AuditReportDecisionsByDayItem(Model):
    allowed: int = _field("allowed")
    quarantined: int = _field("quarantined")
    denied: int = _field("denied")
    observed: int = _field("observed")
    day: str = _field("day")


class AuditReportDecisions(Model):
    """`bySource` keeps the most refused of `refusedSources`."""

    allowed: int = _field("allowed")
    quarantined: int = _field("quarantined")
    denied: int = _field("denied")
    observed: int = _field("observed")
    refusal_rate: float = _field("refusalRate")
    by_rule: list[AuditReportDecisionsByRuleItem] = _field("byRule", lambda: list_of(AuditReportDecisionsByRuleItem))
    by_source: list[AuditReportDecisionsBySourceItem] = _field(
        "bySource", lambda: list_of(AuditReportDecisionsBySourceItem)
    )
    by_day: list[AuditReportDecisionsByDayItem] = _field("byDay", lambda: list_of(AuditReportDecisionsByDayItem))
    repeats: int = _field("repeats")
    refused_sources: int = _field("refusedSources")


class ReportRow(Model):
    entry: int = _field("entry")
    at: str = _field("at")
    type: str = _field("type")
    actor: str = _field("actor")
    scope: str | None = _field("scope")
    what: str = _field("what")
    records: list[str] = _field("records")
    """The first ten memories, events or plans that it concerns."""
    more_records: int = _field("moreRecords")
    """How many more it concerns."""
    reason: str | None = _field("reason")


class ReportSection(Model):
    counts: dict[str, int] = _field("counts")
    total: int = _field("total")
    """How many rows there would be with no limit."""
    items: list[ReportRow] = _field("items", lambda: list_of(ReportRow))
    """Newest first."""


class ReportedIncident(Model):
    id: str = _field("id")
    status: Literal["standing", "lifted"] = _field("status")
    """When the report was made."""
    source: str = _field("source")
    scope: str | None = _field("scope")
    since: str | None = _field("since")
    until: str | None = _field("until")
    opened_at: str = _field("openedAt")
    by: str = _field("by")
    reason: str = _field("reason")
    lifted_at: str | None = _field("liftedAt")
    withheld: int = _field("withheld")
    """The memories in the report's scopes that it withholds or, if it is lifted, withheld just before."""
    actions: int = _field("actions")
    """The plans that it reaches, counted the same way."""


class AuditReportIncidents(Model):
    """Those that were open at any time in the period, newest first."""

    total: int = _field("total")
    items: list[ReportedIncident] = _field("items", lambda: list_of(ReportedIncident))


class AuditReport(Model):
    made_at: str = _field("madeAt")
    since: str | None = _field("since")
    until: str = _field("until")
    scopes: list[str] | None = _field("scopes")
    """Null for the whole store."""
    entries: AuditReportEntries = _field("entries", lambda: AuditReportEntries)
    """The entries that the report counts, with the indexes of the first and last."""
    decisions: AuditReportDecisions = _field("decisions", lambda: AuditReportDecisions)
    """`bySource` keeps the most refused of `refusedSources`."""
    trust: ReportSection = _field("trust", lambda: ReportSection)
    """Changes of policy and trust. Counts entries by type."""
    access: ReportSection = _field("access", lambda: ReportSection)
    """Changes of tokens, keys and mirrors, and dismissed alerts. Counts entries by type."""
    reviews: ReportSection = _field("reviews", lambda: ReportSection)
    """Reviewers' decisions. Counts memories and plans by outcome, with those that expired or were
    suspended.
    """
    confirmations: ReportSection = _field("confirmations", lambda: ReportSection)
    """What users confirmed or declined themselves. Counts memories and plans by outcome."""
    looks: ReportSection = _field("looks", lambda: ReportSection)
    """Reviewers' looks at users' text."""
    incident_changes: ReportSection = _field("incidentChanges", lambda: ReportSection)
    """Openings, amendments and lifts. Counts entries by type."""
    incidents: AuditReportIncidents = _field("incidents", lambda: AuditReportIncidents)
    """Those that were open at any time in the period, newest first."""
    erasures: ReportSection = _field("erasures", lambda: ReportSection)
    """Counts `erasures`, those `byUsers`, and the `records` destroyed."""
    actions: ReportSection = _field("actions", lambda: ReportSection)
    """Counts the plans `proposed`, and how many were held, refused or came to each outcome."""
    checkpoint: Checkpoint = _field("checkpoint", lambda: Checkpoint)
    unsigned: int = _field("unsigned")
    """Entries of the period that come after the checkpoint. Only a handle that cannot write leaves any."""
    ledger_failed: bool = _field("ledgerFailed")
    """Whether the ledger is known to have failed a check. The report does not run one."""


class Proof(Model):
    size: int = _field("size")
    root: str = _field("root")
    proof: list[str] = _field("proof")
    leaf: str | None = _field("leaf")
    leaf_hash: str | None = _field("leafHash")
    old_root: str | None = _field("oldRoot")


class DecisionCountsByRuleItem(Model):
    rule: str = _field("rule")
    refused: int = _field("refused")
    rate: float = _field("rate")


class DecisionCountsBySourceItem(Model):
    source: str = _field("source")
    refused: int = _field("refused")
    total: int = _field("total")
    rate: float = _field("rate")


class DecisionCountsByDayItem(Model):
    allowed: int = _field("allowed")
    quarantined: int = _field("quarantined")
    denied: int = _field("denied")
    observed: int = _field("observed")
    day: str = _field("day")


class DecisionCounts(Model):
    allowed: int = _field("allowed")
    quarantined: int = _field("quarantined")
    denied: int = _field("denied")
    observed: int = _field("observed")
    """Of those allowed, the ones that only observe mode let through."""
    refusal_rate: float = _field("refusalRate")
    by_rule: list[DecisionCountsByRuleItem] = _field("byRule", lambda: list_of(DecisionCountsByRuleItem))
    by_source: list[DecisionCountsBySourceItem] = _field("bySource", lambda: list_of(DecisionCountsBySourceItem))
    by_day: list[DecisionCountsByDayItem] = _field("byDay", lambda: list_of(DecisionCountsByDayItem))


class StoreStatusQueue(Model):
    waiting: int = _field("waiting")
    groups: int = _field("groups")
    oldest: str | None = _field("oldest")
    age_seconds: float | None = _field("ageSeconds")


class StoreStatusActions(Model):
    """Plans with no outcome yet, and those whose outcome a person must find out."""

    applying: int = _field("applying")
    unknown: int = _field("unknown")


class AlertJump(Model):
    """For a jump: of how many writes `count` were refused, and the share that is usual for the source."""

    total: int = _field("total")
    usual_rate: float = _field("usualRate")
    is_tool: bool = _field("isTool")


class Alert(Model):
    id: str = _field("id")
    """The same for as long as the cause is, in every process."""
    version: str = _field("version")
    """Changes with what it covers. A dismissal that gives it fails if that has changed."""
    kind: Literal[
        "ledger-failed", "refusals-jumped", "incident", "outcome-unknown", "tool-changed", "plan-held", "queue-ageing"
    ] = _field("kind")
    summary: str = _field("summary")
    """One line, made of fixed words and figures."""
    count: int = _field("count")
    """How many refusals, plans, tools or waiting items it is about."""
    ids: list[str] = _field("ids")
    """The newest ten of its plans, or its incident."""
    since: str | None = _field("since")
    """When the cause began, if that is known. For a jump in refusals, where to start a preview."""
    scope: str | None = _field("scope")
    """Null unless an incident or a jump lies within one scope."""
    sources: list[str] = _field("sources")
    """Up to ten of its sources. An event names only those that the policy or a grant names."""
    jump: AlertJump | None = _field("jump", lambda: AlertJump)
    """For a jump: of how many writes `count` were refused, and the share that is usual for the source."""
    entry: int | None = _field("entry")
    """For a failed check: the first ledger entry at fault, if it is known."""


class WebhookStatusLastError(Model):
    at: str = _field("at")
    message: str = _field("message")


class WebhookStatus(Model):
    id: str = _field("id")
    """Stands for the URL, which may hold a secret."""
    pending: int = _field("pending")
    """Events that it has not taken yet, and when the oldest happened."""
    oldest: str | None = _field("oldest")
    dropped: int = _field("dropped")
    """Events that it will never get, because they waited too long or behind too many."""
    last_delivered: str | None = _field("lastDelivered")
    last_error: WebhookStatusLastError | None = _field("lastError", lambda: WebhookStatusLastError)
    """Null again once nothing is pending."""


class MirrorStatusBacklog(Model):
    """Its pending writes and deletes, and how many of those have failed before."""

    puts: int = _field("puts")
    deletes: int = _field("deletes")
    failing: int = _field("failing")
    oldest: str | None = _field("oldest")
    age_seconds: float | None = _field("ageSeconds")


class MirrorStatusLastError(Model):
    at: str = _field("at")
    message: str = _field("message")


class MirrorStatus(Model):
    name: str = _field("name")
    scopes: list[str] | None = _field("scopes")
    """`null` for all."""
    copies: int = _field("copies")
    backlog: MirrorStatusBacklog = _field("backlog", lambda: MirrorStatusBacklog)
    """Its pending writes and deletes, and how many of those have failed before."""
    last_error: MirrorStatusLastError | None = _field("lastError", lambda: MirrorStatusLastError)
    """`null` once nothing is failing."""
    retains: str | None = _field("retains")


class LearningStatus(Model):
    pending: int = _field("pending")
    """Messages that wait to be learnt from, and since when the oldest has."""
    oldest: str | None = _field("oldest")
    failing: int = _field("failing")
    """Of those, the ones that the learner has failed on."""
    learnt: int = _field("learnt")
    missed: int = _field("missed")
    """Messages that will never be learnt from: the learner failed too often, or their text expired first."""
    failures: dict[str, int] = _field("failures")
    """Failed attempts, by cause."""
    refused: int = _field("refused")
    """Facts that were dropped from an otherwise good answer, for a quote or an expiry that did not hold."""


class EmbeddingStatus(Model):
    embedder: str = _field("embedder")
    """The embedder's name."""
    pending: int = _field("pending")
    """Live memories that have no vector yet, and so are found only by their words."""


class StoreStatusLedger(Model):
    entries: int = _field("entries")
    unsigned: int = _field("unsigned")
    last_checkpoint: str | None = _field("lastCheckpoint")


class StoreStatus(Model):
    store: Literal["sqlite", "postgres"] = _field("store")
    mode: Literal["enforce", "observe"] = _field("mode")
    policy: str = _field("policy")
    memories: dict[str, int] = _field("memories")
    decisions: DecisionCounts = _field("decisions", lambda: DecisionCounts)
    queue: StoreStatusQueue = _field("queue", lambda: StoreStatusQueue)
    actions: StoreStatusActions = _field("actions", lambda: StoreStatusActions)
    """Plans with no outcome yet, and those whose outcome a person must find out."""
    alerts: list[Alert] = _field("alerts", lambda: list_of(Alert))
    """The open ones, the most serious first."""
    webhooks: list[WebhookStatus] = _field("webhooks", lambda: list_of(WebhookStatus))
    """Empty for a caller who is limited to some scopes, since a webhook serves them all."""
    mirrors: list[MirrorStatus] = _field("mirrors", lambda: list_of(MirrorStatus))
    learning: LearningStatus = _field("learning", lambda: LearningStatus)
    embeddings: EmbeddingStatus | None = _field("embeddings", lambda: EmbeddingStatus)
    """Null if the store has never had an embedder."""
    unresolved: int = _field("unresolved")
    standing_incidents: int = _field("standingIncidents")
    last_sweep: str | None = _field("lastSweep")
    ledger: StoreStatusLedger = _field("ledger", lambda: StoreStatusLedger)


class SweptExpired(Model):
    evidence: int = _field("evidence")
    quarantine: int = _field("quarantine")
    grants: int = _field("grants")
    tokens: int = _field("tokens")


class SweptEmbeddings(Model):
    """Present if there is an embedder. `embedded` counts the memories that got their vectors."""

    embedder: str = _field("embedder")
    pending: int = _field("pending")
    embedded: int = _field("embedded")


class Swept(Model):
    incidents: list[str] = _field("incidents")
    """Incidents opened for outstanding withdrawals."""
    expired: SweptExpired = _field("expired", lambda: SweptExpired)
    checkpoint: Checkpoint = _field("checkpoint", lambda: Checkpoint)
    mirrors: list[MirrorStatus] = _field("mirrors", lambda: list_of(MirrorStatus))
    embeddings: SweptEmbeddings | None = _field("embeddings", lambda: SweptEmbeddings)
    """Present if there is an embedder. `embedded` counts the memories that got their vectors."""
    learnt: Learnt | None = _field("learnt", lambda: Learnt)
    """Present if there is a learner."""
    warnings: list[str] = _field("warnings")
    """What it could not finish, and why."""


class AttachedMirror(Model):
    scopes: list[str] | None = _field("scopes")


class Task(Model):
    id: str = _field("id")
    """The memory's id."""
    shelf: str = _field("shelf")
    """Stands for one scope and one user of one store, in letters and digits."""
    ref: str | None = _field("ref")
    """What `put` last returned, if that was recorded."""
    clear: bool = _field("clear")
    """Whether a copy may be there, which must be deleted first."""
    text: str | None = _field("text")
    """The text to put there, if the memory is live."""


class Claim(Model):
    lease: str = _field("lease")
    tasks: list[Task] = _field("tasks", lambda: list_of(Task))
    more: bool = _field("more")
    """Whether more may be due."""


class SettledBatch(Model):
    recorded: int = _field("recorded")


class Shelf(Model):
    scope: str = _field("scope")
    shelf: str = _field("shelf")


class ForgottenMirror(Model):
    untracked: int = _field("untracked")


class PendingMessages(Model):
    pending: int = _field("pending")


class LearnerMessage(Model):
    id: str = _field("id")
    role: Literal["user", "assistant"] = _field("role")
    text: str = _field("text")
    at: str | None = _field("at")
    fresh: bool = _field("fresh")
    """False for a message that is shown only so that the others can be understood."""


class LearningBatch(Model):
    lease: str = _field("lease")
    step: Literal["facts", "unclear", "forget", "compare"] = _field("step")
    """`unclear` takes only the facts of an answer, and `forget` only its requests to forget. For `compare`,
    the message is a typed or restored fact, which is only compared.
    """
    failures: int = _field("failures")
    """How often these messages have failed before."""
    messages: list[LearnerMessage] = _field("messages", lambda: list_of(LearnerMessage))


class LearningClaim(Model):
    batch: LearningBatch | None = _field("batch", lambda: LearningBatch)
    more: bool = _field("more")
    waits_for: str | None = _field("waitsFor")


class HeldLease(Model):
    held: bool = _field("held")


class KnownMemory(Model):
    id: str = _field("id")
    content: str = _field("content")
    at: str | None = _field("at")


class CheckedStatement(Model):
    place: int = _field("place")
    """The place in the batch of the last new message that it quotes, and that message's time."""
    at: str | None = _field("at")
    first_place: int = _field("firstPlace")
    """The place of the first message that it quotes."""
    facts: list[KnownMemory] = _field("facts", lambda: list_of(KnownMemory))
    """The nearest of the user's facts, and of their other private memories."""
    others: list[KnownMemory] = _field("others", lambda: list_of(KnownMemory))


class CheckedStatements(Model):
    held: bool = _field("held")
    facts: list[CheckedStatement | Literal["refused", "stale"]] = _field(
        "facts", lambda: list_of(one_of(CheckedStatement))
    )
    forget: list[CheckedStatement | Literal["refused", "stale"]] = _field(
        "forget", lambda: list_of(one_of(CheckedStatement))
    )


class LearntBatch(Model):
    messages: int = _field("messages")
    facts: list[str] = _field("facts")
    replaced: list[str] = _field("replaced")
    forgotten: list[str] = _field("forgotten")


class UserMemoryPassage(Model):
    """`content` is only this part of the memory's text."""

    start: int = _field("start")
    end: int = _field("end")


class UserQuote(Model):
    text: str = _field("text")
    at: str | None = _field("at")
    """`null` for a message that was imported with no time."""
    conversation: str | None = _field("conversation")


class UserMemory(Model):
    id: str = _field("id")
    content: str = _field("content")
    excerpt: str = _field("excerpt")
    """The words that were proposed, within `content`."""
    authority: str = _field("authority")
    """`note` if it claims none."""
    origin: Origin = _field("origin")
    source: str = _field("source")
    """The quoted tool, `user`, or `model` for own words."""
    basis: list[str] = _field("basis")
    """The classes of the sources that it depends on."""
    at: str = _field("at")
    undated: Literal[True] | None = _field("undated")
    """Nobody knows when it was said, so `at` is when it was stored. A model is shown no date."""
    scope: str = _field("scope")
    key: str | None = _field("key")
    """Absent when an untrusted context chose it."""
    expires: str | None = _field("expires")
    """When it stops being recalled."""
    standing: Literal[True] | None = _field("standing")
    """It applies in every conversation, as "always answer briefly" does."""
    metadata: dict[str, Any] | None = _field("metadata")
    """The host's own JSON. `renderHits` leaves it out."""
    repeats: str | None = _field("repeats")
    """For a fact that the user said again: its first witness."""
    unverified: list[str] | None = _field("unverified")
    """It is a provisional note, from these untrusted sources: each a tool with its site, or a class that
    came in through another memory.
    """
    status: Status = _field("status")
    passage: UserMemoryPassage | None = _field("passage", lambda: UserMemoryPassage)
    """`content` is only this part of the memory's text."""
    matched: Matched | None = _field("matched", lambda: Matched)
    """Present in the answer of a recall."""
    shared: bool = _field("shared")
    """Whether other users can recall it."""
    confirmable: bool = _field("confirmable")
    """Whether `confirm` would admit or restore it."""
    quotes: list[UserQuote] = _field("quotes", lambda: list_of(UserQuote))
    """The user's own words that it rests on, newest first. None for a model's note, or a quote of a tool."""


class UserMemoryPage(Model):
    items: list[UserMemory] = _field("items", lambda: list_of(UserMemory))
    next: str | None = _field("next")


class UserReceiptErased(Model):
    memories: int = _field("memories")
    events: int = _field("events")
    plans: int = _field("plans")
    conversations: int = _field("conversations")


class UserReceipt(Model):
    preview: bool = _field("preview")
    entry: int | None = _field("entry")
    """The ledger entry that proves it, and its time. `null` in a preview, and when nothing was left to
    erase.
    """
    at: str | None = _field("at")
    erased: UserReceiptErased = _field("erased", lambda: UserReceiptErased)
    held_ids: list[str] = _field("heldIds")
    """The survivors that share words with an erased memory, and wait for review."""
    scrubbed: bool = _field("scrubbed")
    """Whether the database's files have been cleared of what was deleted. If not, a warning says why."""
    outside: list[OutsideCopies] = _field("outside", lambda: list_of(OutsideCopies))
    """The mirrors that still have, or may keep, some of the erased text."""
    host_receipts: list[str] = _field("hostReceipts")
    """The keys of the rows, in the host's own table of receipts, that hold the values of erased plans."""
    warnings: list[str] = _field("warnings")


class UserPlanUnwitnessedItem(Model):
    step: int = _field("step")
    path: str = _field("path")
    from_: list[str] = _field("from")


class UserPlanStepsItem(Model):
    op: str = _field("op")
    input: Any = _field("input")


class UserPlan(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    preview: str = _field("preview")
    """One line for each step."""
    earlier_preview: str | None = _field("earlierPreview")
    """If its preview changed after an approval, which sent it back to review: the one that was approved."""
    unwitnessed: list[UserPlanUnwitnessedItem] = _field("unwitnessed", lambda: list_of(UserPlanUnwitnessedItem))
    """The arguments that it was held for, under `review: "unwitnessed"`."""
    scope: str = _field("scope")
    conversation: str | None = _field("conversation")
    """`null` for a plan that host code made, and for an undo."""
    basis: list[str] = _field("basis")
    at: str = _field("at")
    expires: str | None = _field("expires")
    """When it can no longer be approved or applied, or while it is applying, when its worker counts as
    lost.
    """
    steps: list[UserPlanStepsItem] = _field("steps", lambda: list_of(UserPlanStepsItem))
    confirmable: bool = _field("confirmable")
    """Whether `confirm` would approve it."""
    version: str = _field("version")
    """Give it to `confirm`, so that it approves only the plan as it is here."""


class UserPlanPage(Model):
    items: list[UserPlan] = _field("items", lambda: list_of(UserPlan))
    next: str | None = _field("next")


class UserRuling(Model):
    id: str = _field("id")
    status: Status | PlanStatus = _field("status")
    """The status of the memory or plan afterwards."""
    entry: int | None = _field("entry")
    """The ledger entry, or `null` if nothing changed."""


class UserExportPageMessagesItem(Model):
    id: str = _field("id")
    scope: str = _field("scope")
    text: str = _field("text")
    at: str | None = _field("at")
    conversation: str | None = _field("conversation")


class UserExportPage(Model):
    _constants = {"format": "agent-custody-user-export", "version": 1}
    format: Literal["agent-custody-user-export"] = _field("format")
    version: Literal[1] = _field("version")
    scope: str = _field("scope")
    user: str = _field("user")
    at: str = _field("at")
    memories: list[UserMemory] = _field("memories", lambda: list_of(UserMemory))
    """Oldest first, in every status but `erased`. A fact has a record for each time that it was said."""
    messages: list[UserExportPageMessagesItem] = _field("messages", lambda: list_of(UserExportPageMessagesItem))
    """What the user wrote, as far as its text is still kept. Oldest first."""
    next: str | None = _field("next")
    """Pass it as `after` for the next page. `null` on the last."""


class DraftFactsItem(Model):
    label: str = _field("label")
    value: str = _field("value")


class Draft(Model):
    _constants = {"draft": True}
    draft: Literal[True] = _field("draft")
    title: str = _field("title")
    prose: str = _field("prose")
    """The only part that a model may write."""
    written_by: Literal["model", "template"] = _field("writtenBy")
    discarded: str | None = _field("discarded")
    """Why a model was given and its prose is not used."""
    facts: list[DraftFactsItem] = _field("facts", lambda: list_of(DraftFactsItem))
    """Counts, ids and times, from the code."""
    warnings: list[str] = _field("warnings")
    text: str = _field("text")
    """All of the above as plain text, headed DRAFT."""


class GrantDraftFactsItem(Model):
    label: str = _field("label")
    value: str = _field("value")


class GrantDraftGrantInput(Model):
    """What a person would pass to `trust.grant`."""

    tool: str = _field("tool")
    scope: str = _field("scope")
    class_: str = _field("class")
    fields: dict[str, str] | None = _field("fields")
    item: str | None = _field("item")
    url: str | None = _field("url")
    revision: str | None = _field("revision")
    writes: bool | None = _field("writes")
    expires: str | float | None = _field("expires")
    preview: bool | None = _field("preview")
    reason: str = _field("reason")


class GrantDraft(Model):
    _constants = {"draft": True}
    draft: Literal[True] = _field("draft")
    title: str = _field("title")
    prose: str = _field("prose")
    """The only part that a model may write."""
    written_by: Literal["model", "template"] = _field("writtenBy")
    discarded: str | None = _field("discarded")
    """Why a model was given and its prose is not used."""
    facts: list[GrantDraftFactsItem] = _field("facts", lambda: list_of(GrantDraftFactsItem))
    """Counts, ids and times, from the code."""
    warnings: list[str] = _field("warnings")
    text: str = _field("text")
    """All of the above as plain text, headed DRAFT."""
    grant_input: GrantDraftGrantInput = _field("grantInput", lambda: GrantDraftGrantInput)
    """What a person would pass to `trust.grant`."""
    alternatives: list[str] = _field("alternatives")
    """Other known tools that the request might mean."""


class TurnTool(Model):
    name: str = _field("name")
    description: str = _field("description")
    input_schema: dict[str, Any] = _field("inputSchema")


class MessageChange(Model):
    at: int = _field("at")
    """A place in the list as it was sent."""
    remove: int = _field("remove")
    """How many messages to leave out from there."""
    insert: list[dict[str, Any]] = _field("insert")
    """What to put in their place."""


class TurnPrepared(Model):
    history: str = _field("history")
    """Names the history, for the next call's `after`."""
    warnings: list[str] = _field("warnings")
    """Faults that did not stop the turn. Log them."""
    contents: str | None = _field("contents")
    """Names the contents, if there were any, for the next call's `after`."""
    changes: list[MessageChange] = _field("changes", lambda: list_of(MessageChange))
    """To the contents if there were any, or else to the history, in order. They are for this request only."""
    instructions: Any = _field("instructions")
    """What to send in place of `instructions`, in the same shape. Absent if they stay."""
    tools: list[TurnTool] = _field("tools", lambda: list_of(TurnTool))
    """To declare beside the host's own."""
    request: str = _field("request")
    """For `turns.reply`."""


class HistoryNeeded(Model):
    _constants = {"historyNeeded": True}
    history_needed: Literal[True] = _field("historyNeeded")
    """This server does not hold the list that `after` names, and did nothing. Send every list whole."""
    resent: bool = _field("resent")
    """Pass it on with that call."""


class TurnReplied(Model):
    history: str = _field("history")
    """Names the history, for the next call's `after`."""
    warnings: list[str] = _field("warnings")
    """Faults that did not stop the turn. Log them."""
    reply: str | None = _field("reply")
    """Names the reply, for the calls that it makes. Absent if it said nothing."""


class CallBegunAnswer(Model):
    """If it is here, the tool must not run, and `value` is its result."""

    value: Any = _field("value")


class CallBegun(Model):
    history: str = _field("history")
    """Names the history, for the next call's `after`."""
    warnings: list[str] = _field("warnings")
    """Faults that did not stop the turn. Log them."""
    ticket: str = _field("ticket")
    """For `turns.result`, and for the calls of a sub-agent."""
    answer: CallBegunAnswer | None = _field("answer", lambda: CallBegunAnswer)
    """If it is here, the tool must not run, and `value` is its result."""
    plan: str | None = _field("plan")
    """If it is here, call `turns.end` with it as soon as the tool has ended."""


class OutcomeProblemsItem(Model):
    step: int | None = _field("step")
    rule: Literal[
        "unknown-operation",
        "malformed",
        "invalid",
        "check-failed",
        "not-witnessed",
        "revoked-source",
        "changed-since",
        "error",
    ] = _field("rule")
    message: str = _field("message")


class Outcome(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")
    results: list[Any] = _field("results")
    """What each step returned. Empty unless the plan was applied."""
    problems: list[OutcomeProblemsItem] = _field("problems", lambda: list_of(OutcomeProblemsItem))
    approver: Literal["user"] | None = _field("approver")
    """While it needs review: set if its user can confirm it."""
    repeat: bool = _field("repeat")
    """An earlier call applied the plan, and this is its result."""


class TurnAnswer(Model):
    history: str = _field("history")
    """Names the history, for the next call's `after`."""
    warnings: list[str] = _field("warnings")
    """Faults that did not stop the turn. Log them."""


class ToolDefinition(Model):
    name: str = _field("name")
    """The operation's name in a form that every provider takes: `orders.refund` is `orders_refund`."""
    operation: str = _field("operation")
    """The name that plans, events and the policy know it by."""
    description: str = _field("description")
    input_schema: dict[str, Any] = _field("inputSchema")
    external: bool = _field("external")
    """It calls an outside API, so its result is not the application's own word."""


class UndoReportUndoneItem(Model):
    id: str = _field("id")
    by: str = _field("by")


class UndoReportFailedItem(Model):
    id: str = _field("id")
    reason: str = _field("reason")


class UndoReportSkippedItem(Model):
    id: str = _field("id")
    status: PlanStatus = _field("status")


class UndoReport(Model):
    undone: list[UndoReportUndoneItem] = _field("undone", lambda: list_of(UndoReportUndoneItem))
    """Newest first."""
    failed: list[UndoReportFailedItem] = _field("failed", lambda: list_of(UndoReportFailedItem))
    """Plans that changed data, or may have, and were not undone."""
    skipped: list[UndoReportSkippedItem] = _field("skipped", lambda: list_of(UndoReportSkippedItem))
    """Plans with nothing to undo."""


class MeConversationParent(Model):
    id: str = _field("id")
    scope: str | None = _field("scope")
    user: str | None = _field("user")


class MeConversation(Model):
    id: str = _field("id")
    scope: str = _field("scope")
    reads: list[str] | None = _field("reads")
    agent: str | None = _field("agent")
    user: str | None = _field("user")
    shared: bool | None = _field("shared")
    partial: bool | None = _field("partial")
    resumed: bool | None = _field("resumed")
    learn: bool | None = _field("learn")
    parent: str | MeConversationParent | None = _field("parent", lambda: one_of(MeConversationParent))
    reply: str | None = _field("reply")
    parent_reply: str | None = _field("parentReply")
    user_tags: list[str] | None = _field("userTags")


class Me(Model):
    id: str = _field("id")
    name: str = _field("name")
    role: Literal["admin", "auditor", "reviewer", "runtime", "agent"] = _field("role")
    scopes: list[str] | None = _field("scopes")
    conversation: MeConversation | None = _field("conversation", lambda: MeConversation)
    by: str = _field("by")
    created_at: str = _field("createdAt")
    expires: str | None = _field("expires")
    calls: list[str] = _field("calls")
    read_only: str | None = _field("readOnly")


class Imported(Model):
    conversation: str = _field("conversation")
    """Its id, which for a transcript without one is that of the conversation that it was recognized as."""
    events: int = _field("events")
    allowed: int = _field("allowed")
    quarantined: int = _field("quarantined")
    denied: int = _field("denied")
    unknown_tools: list[str] = _field("unknownTools")
    """Tools in the transcript that no rule covers."""
