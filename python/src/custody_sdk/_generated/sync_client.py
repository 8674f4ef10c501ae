# Code generated from the OpenAPI document by "npm run generate:python". DO NOT EDIT.

from __future__ import annotations

import builtins
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal, cast

from .._calls import BoundCalls, Calls, Client
from .._model import joined, list_of, one_of
from .._request import OMIT, Omit, given, or_omit, respelt
from . import models, spellings

if TYPE_CHECKING:
    from . import inputs


class Conversation(BoundCalls):
    """One agent's history with one context. It holds no state, so make one whenever you need it."""

    def witness(self, events: Sequence[inputs.EventInput]) -> models.Witnessed:
        """Record what the runtime saw, whole or not at all.

        Roles: admin, runtime.
        """
        return models.Witnessed(
            self.transport.call(
                "conversation.witness", {"events": respelt(events, spellings.EventInput), "conversation": self._options}
            )
        )

    def known(self, event: inputs.EventInput) -> models.KnownEvent:
        """Say whether an event with this id and content was witnessed, and record nothing.

        Roles: admin, runtime.
        """
        return models.KnownEvent(
            self.transport.call(
                "conversation.known", {"event": respelt(event, spellings.EventInput), "conversation": self._options}
            )
        )

    def reset(self, *, keep: Sequence[str] | None = None, cut: Sequence[str] | None = None) -> models.Reset:
        """State that the model's context holds only these events.

        Roles: admin, runtime.

        keep: The events that the model's context still holds, by the ids that `witness` gave. Default: none.

        cut: The `parts` of kept messages that the host has cut out of them. A message is otherwise kept with
        all its parts.
        """
        return models.Reset(
            self.transport.call(
                "conversation.reset", given({"keep": or_omit(keep), "cut": or_omit(cut), "conversation": self._options})
            )
        )

    def shorten(self, *, event: str, result: Any) -> models.ShortenedResult:
        """Get a witnessed result without its revoked items, to show to the model instead.

        Roles: admin, runtime.

        event: The result's id, from `shortenable` in `context`.

        result: Its value, as it was witnessed.
        """
        return models.ShortenedResult(
            self.transport.call(
                "conversation.shorten", {"event": event, "result": result, "conversation": self._options}
            )
        )

    def context(self) -> models.ModelContext:
        """List what the model's context holds, and which events are revoked.

        Roles: admin, runtime.
        """
        return models.ModelContext(self.transport.call("conversation.context", {"conversation": self._options}))

    def remember(
        self, proposal: inputs.Proposal, *, metadata: Mapping[str, Any] | None = None, standing: bool | None = None
    ) -> models.Decision:
        """Put a model's proposal through the gate; a refusal is a result.

        Roles: admin, runtime, agent.

        metadata: Your own JSON, which `where` filters by. It is stored as given, and never put in a prompt.
        An agent's token cannot set it.

        standing: It applies in every conversation, as "always answer briefly" does. An agent's token cannot
        set it.
        """
        return cast(
            "models.Decision",
            one_of(models.Allowed, models.Quarantined, models.Denied)(
                self.transport.call(
                    "conversation.remember",
                    given(
                        {
                            "metadata": or_omit(metadata),
                            "standing": or_omit(standing),
                            "proposal": respelt(proposal, spellings.Proposal),
                            "conversation": self._options,
                        }
                    ),
                )
            ),
        )

    def recall(
        self,
        query: str,
        *,
        limit: int | None = None,
        budget: int | None = None,
        quotes_only_elsewhere: bool | None = None,
        key: str | None = None,
        key_prefix: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        history: bool | None = None,
        provisional: bool | None = None,
        explain: bool | None = None,
        automatic: bool | None = None,
        block: inputs.ConversationRecallBlock | None = None,
    ) -> builtins.list[models.Hit]:
        """Search the live memories, and witness what is returned.

        Roles: admin, runtime, agent.

        limit: The most hits. Default: 10. Other values under the key of a hit do not count towards it.

        budget: The most characters of content to return. A long memory that does not fit is cut to the
        matching passage. Any other hit that does not fit is left out, and is not witnessed.

        quotes_only_elsewhere: Takes only quotes from other scopes, since a model's own words bring their
        lineage with them.

        key: Only memories with this key. A blank query then gives the newest first.

        key_prefix: Only memories whose key starts with this. A blank query then gives the newest first.

        where: Only memories with this metadata, such as `{ category: "travel" }`. It applies before `limit`.

        since: Only memories from this time on. With this, `until` or `where`, a blank query gives the newest
        first.

        until: Only memories from before this time.

        history: Adds superseded and expired memories, each with its `status`.

        provisional: `false` leaves out provisional notes, which make the conversation that reads them
        untrusted.

        explain: Adds `scores` to each hit's `matched`.

        automatic: The model did not ask, so it gets only provisional notes whose classes are already in its
        context. `block` implies this.

        block: Stores the hits as the block for the user's message `turn`, which `recalled` returns later.
        The memories in `shown` are left out. Their successors, and standing memories, are added whatever the
        query.
        """
        return cast(
            "builtins.list[models.Hit]",
            list_of(models.Hit)(
                self.transport.call(
                    "conversation.recall",
                    given(
                        {
                            "limit": or_omit(limit),
                            "budget": or_omit(budget),
                            "quotesOnlyElsewhere": or_omit(quotes_only_elsewhere),
                            "key": or_omit(key),
                            "keyPrefix": or_omit(key_prefix),
                            "where": or_omit(where),
                            "since": or_omit(since),
                            "until": or_omit(until),
                            "history": or_omit(history),
                            "provisional": or_omit(provisional),
                            "explain": or_omit(explain),
                            "automatic": or_omit(automatic),
                            "block": or_omit(block),
                            "query": query,
                            "conversation": self._options,
                        }
                    ),
                )
            ),
        )

    def recalled(self, *, after: str | None = None) -> models.Recalled:
        """List what this conversation recalled and may still be shown.

        Roles: admin, runtime.

        after: The `cursor` of an earlier answer.
        """
        return models.Recalled(
            self.transport.call(
                "conversation.recalled", given({"after": or_omit(after), "conversation": self._options})
            )
        )

    def learn(self) -> models.Learnt:
        """Run the learner over the user's new messages.

        Roles: admin, runtime.
        """
        return models.Learnt(self.transport.call("conversation.learn", {"conversation": self._options}))

    def why(
        self, id: str | None = None, *, text: str | None = None, source: str | None = None, entry: int | None = None
    ) -> models.WhyForModel:
        """Explain a decision to a model: ids, rules and times, never text.

        Roles: admin, runtime, agent.

        id: The id of a memory, event or plan.

        text: Words of a memory, or the whole text of a denied proposal, with or without its full stop.

        source: A tool, or `user`. With `text`, both must match.

        entry: The `entry` of a decision.
        """
        return models.WhyForModel(
            self.transport.call(
                "conversation.why",
                given(
                    {
                        "id": or_omit(id),
                        "text": or_omit(text),
                        "source": or_omit(source),
                        "entry": or_omit(entry),
                        "conversation": self._options,
                    }
                ),
            )
        )

    def record_plan(
        self,
        *,
        steps: Sequence[inputs.ConversationPlanStepsItem],
        problems: Sequence[inputs.ConversationPlanProblemsItem],
        external: bool,
        run: str | None = None,
        call: str | None = None,
        model: str | None = None,
        request: str | None = None,
        lease: int | None = None,
    ) -> models.Work:
        """Record a model's plan, as checked by the caller's own operations.

        Roles: admin, runtime.

        external: It runs outside the host's transaction, so no receipt can tell what happened.

        request: In place of steps: a request for a person to handle.

        lease: Records the intent in the same commit, if the plan may start.
        """
        return models.Work(
            self.transport.call(
                "conversation.plan",
                given(
                    {
                        "steps": respelt(steps, spellings.ConversationPlanSteps),
                        "problems": problems,
                        "external": external,
                        "run": or_omit(run),
                        "call": or_omit(call),
                        "model": or_omit(model),
                        "request": or_omit(request),
                        "lease": or_omit(lease),
                        "conversation": self._options,
                    }
                ),
            )
        )

    def plan(
        self,
        steps: Sequence[inputs.OperationsPlanStepsItem],
        *,
        run: str | None = None,
        call: str | None = None,
        model: str | None = None,
        witness: bool | None = None,
    ) -> models.Plan | models.PlanForAgent:
        """Check a model's steps and record them as a plan; nothing is applied.

        Roles: admin, runtime, agent.

        run: Your own id for the request. Equal actions within it have one effect. Default: the user's turn.

        call: Names the model's tool call. One call has one effect, even if it is sent again in another run.

        model: The model that proposed the steps, for the audit.

        witness: `false` if you witness the results yourself, as tool events with `operation: true`.
        """
        return cast(
            "models.Plan | models.PlanForAgent",
            one_of(models.Plan, models.PlanForAgent)(
                self.transport.call(
                    "operations.plan",
                    given(
                        {
                            "run": or_omit(run),
                            "call": or_omit(call),
                            "model": or_omit(model),
                            "witness": or_omit(witness),
                            "steps": steps,
                            "conversation": self._options,
                        }
                    ),
                )
            ),
        )

    def act(
        self,
        step: inputs.OperationsActStep,
        *,
        run: str | None = None,
        call: str | None = None,
        model: str | None = None,
        witness: bool | None = None,
    ) -> models.ActResult:
        """Run a model's tool call as a plan, and apply it if it is allowed.

        Roles: admin, runtime.

        run: Your own id for the request. Equal actions within it have one effect. Default: the user's turn.

        call: Names the model's tool call. One call has one effect, even if it is sent again in another run.

        model: The model that proposed the steps, for the audit.

        witness: `false` if you witness the results yourself, as tool events with `operation: true`.
        """
        return cast(
            "models.ActResult",
            one_of(models.ActApplied, models.ActNotApplied)(
                self.transport.call(
                    "operations.act",
                    given(
                        {
                            "run": or_omit(run),
                            "call": or_omit(call),
                            "model": or_omit(model),
                            "witness": or_omit(witness),
                            "step": step,
                            "conversation": self._options,
                        }
                    ),
                )
            ),
        )

    def check_citations(self, ids: Sequence[str]) -> models.Citations:
        """Check that the memories which an answer cites were recalled, and are still valid.

        Roles: admin, runtime, agent.
        """
        return models.Citations(
            self.transport.call("conversation.citations", {"ids": ids, "conversation": self._options})
        )


class Actions(Calls):
    def plan(
        self,
        *,
        steps: Sequence[inputs.ActionsPlanStepsItem],
        problems: Sequence[inputs.ActionsPlanProblemsItem],
        external: bool,
        run: str | None = None,
        call: str | None = None,
        model: str | None = None,
        request: str | None = None,
        lease: int | None = None,
        scope: str,
        user: str | Omit = OMIT,
    ) -> models.Work:
        """Record a person's plan, as checked by the caller's own operations.

        Roles: admin, runtime.

        external: It runs outside the host's transaction, so no receipt can tell what happened.

        request: In place of steps: a request for a person to handle.

        lease: Records the intent in the same commit, if the plan may start.
        """
        return models.Work(
            self.transport.call(
                "actions.plan",
                given(
                    {
                        "steps": respelt(steps, spellings.ActionsPlanSteps),
                        "problems": problems,
                        "external": external,
                        "run": or_omit(run),
                        "call": or_omit(call),
                        "model": or_omit(model),
                        "request": or_omit(request),
                        "lease": or_omit(lease),
                        "scope": scope,
                        "user": user,
                    }
                ),
            )
        )

    def load(self, id: str) -> models.Work:
        """Read a plan's exact values, to apply or undo it in the caller.

        Roles: admin, runtime.
        """
        return models.Work(self.transport.call("actions.load", {"id": id}))

    def intent(self, id: str, *, lease: int) -> models.Work:
        """Claim a plan before the caller applies it.

        Roles: admin, runtime.
        """
        return models.Work(self.transport.call("actions.intent", {"id": id, "lease": lease}))

    def outcome(
        self,
        id: str,
        *,
        status: Literal["applied", "refused", "failed", "aborted", "unknown", "needs_review"],
        previews: Sequence[str] | None = None,
        effects: Sequence[inputs.ActionsOutcomeEffectsItem] | None = None,
        problems: Sequence[inputs.ActionsOutcomeProblemsItem] | None = None,
    ) -> models.Work:
        """Record the outcome of applying a plan.

        Roles: admin, runtime.

        previews: With `needs_review`, which sends an approved plan back: each step's preview as it reads
        now.
        """
        return models.Work(
            self.transport.call(
                "actions.outcome",
                given(
                    {
                        "id": id,
                        "status": status,
                        "previews": or_omit(previews),
                        "effects": or_omit(effects),
                        "problems": or_omit(problems),
                    }
                ),
            )
        )

    def undo(
        self, id: str, *, reason: str, user: str | Omit = OMIT, lease: int, refusal: str | None = None
    ) -> models.Work:
        """Record the plan that undoes another.

        Roles: admin, runtime.

        refusal: Why the caller cannot run the undo. It is then recorded as refused, and not started.
        """
        return models.Work(
            self.transport.call(
                "actions.undo",
                given({"id": id, "reason": reason, "user": user, "lease": lease, "refusal": or_omit(refusal)}),
            )
        )

    def settle(self, id: str, *, status: Literal["applied", "failed"], reason: str) -> models.PlanRecord:
        """Record what a person found out about a plan that was left unknown.

        Roles: admin.
        """
        return models.PlanRecord(self.transport.call("actions.settle", {"status": status, "reason": reason, "id": id}))

    def list(
        self,
        *,
        scope: str | None = None,
        status: Literal[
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
        | None = None,
        user: str | Omit = OMIT,
        conversation: str | None = None,
        op: str | None = None,
        incident: str | None = None,
        failed_after_approval: bool | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> models.PlanRecordPage:
        """List plans, a page at a time.

        Roles: admin, auditor, reviewer, runtime.

        scope: This scope and those below it.

        incident: Only what this incident reaches.

        failed_after_approval: Only plans that a person approved, and that ended without being applied.

        after: The `next` of the previous page.
        """
        return models.PlanRecordPage(
            self.transport.call(
                "actions.list",
                given(
                    {
                        "scope": or_omit(scope),
                        "status": or_omit(status),
                        "user": user,
                        "conversation": or_omit(conversation),
                        "op": or_omit(op),
                        "incident": or_omit(incident),
                        "failedAfterApproval": or_omit(failed_after_approval),
                        "limit": or_omit(limit),
                        "after": or_omit(after),
                    }
                ),
            )
        )

    def list_all(
        self,
        *,
        scope: str | None = None,
        status: Literal[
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
        | None = None,
        user: str | Omit = OMIT,
        conversation: str | None = None,
        op: str | None = None,
        incident: str | None = None,
        failed_after_approval: bool | None = None,
    ) -> Iterator[models.PlanRecord]:
        """Every item of `list`, read a page at a time.

        scope: This scope and those below it.

        incident: Only what this incident reaches.

        failed_after_approval: Only plans that a person approved, and that ended without being applied.
        """
        for page in self.transport.pages(
            "actions.list",
            given(
                {
                    "scope": or_omit(scope),
                    "status": or_omit(status),
                    "user": user,
                    "conversation": or_omit(conversation),
                    "op": or_omit(op),
                    "incident": or_omit(incident),
                    "failedAfterApproval": or_omit(failed_after_approval),
                }
            ),
        ):
            yield from models.PlanRecordPage(page).items

    def show(self, id: str) -> models.PlanExplanation:
        """Explain a plan, with its lineage.

        Roles: admin, auditor, reviewer, runtime.
        """
        return models.PlanExplanation(self.transport.call("actions.show", {"id": id}))


class Memories(Calls):
    def recall(
        self,
        query: str,
        *,
        limit: int | None = None,
        budget: int | None = None,
        quotes_only_elsewhere: bool | None = None,
        key: str | None = None,
        key_prefix: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        history: bool | None = None,
        provisional: bool | None = None,
        explain: bool | None = None,
        scope: str,
        reads: Sequence[str] | None = None,
        user: str | Omit = OMIT,
    ) -> builtins.list[models.Hit]:
        """Show what an agent would recall; nothing is witnessed, so never give these hits to a model.

        Roles: admin, auditor, runtime.

        limit: The most hits. Default: 10. Other values under the key of a hit do not count towards it.

        budget: The most characters of content to return. A long memory that does not fit is cut to the
        matching passage. Any other hit that does not fit is left out, and is not witnessed.

        quotes_only_elsewhere: Takes only quotes from other scopes, since a model's own words bring their
        lineage with them.

        key: Only memories with this key. A blank query then gives the newest first.

        key_prefix: Only memories whose key starts with this. A blank query then gives the newest first.

        where: Only memories with this metadata, such as `{ category: "travel" }`. It applies before `limit`.

        since: Only memories from this time on. With this, `until` or `where`, a blank query gives the newest
        first.

        until: Only memories from before this time.

        history: Adds superseded and expired memories, each with its `status`.

        provisional: `false` leaves out provisional notes, which make the conversation that reads them
        untrusted.

        explain: Adds `scores` to each hit's `matched`.

        scope: The agent's scope.

        reads: Other scopes that it may read. `path/*` includes the scopes below `path`.

        user: The person it serves, whose private memories are included.
        """
        return cast(
            "builtins.list[models.Hit]",
            list_of(models.Hit)(
                self.transport.call(
                    "memories.recall",
                    given(
                        {
                            "limit": or_omit(limit),
                            "budget": or_omit(budget),
                            "quotesOnlyElsewhere": or_omit(quotes_only_elsewhere),
                            "key": or_omit(key),
                            "keyPrefix": or_omit(key_prefix),
                            "where": or_omit(where),
                            "since": or_omit(since),
                            "until": or_omit(until),
                            "history": or_omit(history),
                            "provisional": or_omit(provisional),
                            "explain": or_omit(explain),
                            "scope": scope,
                            "reads": or_omit(reads),
                            "user": user,
                            "query": query,
                        }
                    ),
                )
            ),
        )

    def list(
        self,
        *,
        scope: str | None = None,
        status: Literal[
            "live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked", "erased", "any"
        ]
        | None = None,
        user: str | Omit = OMIT,
        authority: str | None = None,
        source: str | None = None,
        ids: Sequence[str] | None = None,
        incident: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        query: str | None = None,
        as_of: str | float | date | timedelta | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> models.MemoryRecordPage:
        """List or search memories, a page at a time.

        Roles: admin, auditor.

        scope: This scope and those below it. Default: all.

        status: Default: `live`, or `any` with `incident`.

        user: Only this user's memories. Default: everyone's.

        authority: Only this authority, or `note`.

        source: Only from this source.

        ids: Only these memories.

        incident: Only what this incident reaches.

        where: Only memories with this metadata.

        query: Ranks by these words, in one page. Without it the newest come first.

        as_of: Answer for this time: only what had been stored by then, with its status then. Erased text
        stays erased.

        after: The `next` of the previous page.
        """
        return models.MemoryRecordPage(
            self.transport.call(
                "memories.list",
                given(
                    {
                        "scope": or_omit(scope),
                        "status": or_omit(status),
                        "user": user,
                        "authority": or_omit(authority),
                        "source": or_omit(source),
                        "ids": or_omit(ids),
                        "incident": or_omit(incident),
                        "where": or_omit(where),
                        "query": or_omit(query),
                        "asOf": or_omit(as_of),
                        "limit": or_omit(limit),
                        "after": or_omit(after),
                    }
                ),
            )
        )

    def list_all(
        self,
        *,
        scope: str | None = None,
        status: Literal[
            "live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked", "erased", "any"
        ]
        | None = None,
        user: str | Omit = OMIT,
        authority: str | None = None,
        source: str | None = None,
        ids: Sequence[str] | None = None,
        incident: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        query: str | None = None,
        as_of: str | float | date | timedelta | None = None,
    ) -> Iterator[models.MemoryRecord]:
        """Every item of `list`, read a page at a time.

        scope: This scope and those below it. Default: all.

        status: Default: `live`, or `any` with `incident`.

        user: Only this user's memories. Default: everyone's.

        authority: Only this authority, or `note`.

        source: Only from this source.

        ids: Only these memories.

        incident: Only what this incident reaches.

        where: Only memories with this metadata.

        query: Ranks by these words, in one page. Without it the newest come first.

        as_of: Answer for this time: only what had been stored by then, with its status then. Erased text
        stays erased.
        """
        for page in self.transport.pages(
            "memories.list",
            given(
                {
                    "scope": or_omit(scope),
                    "status": or_omit(status),
                    "user": user,
                    "authority": or_omit(authority),
                    "source": or_omit(source),
                    "ids": or_omit(ids),
                    "incident": or_omit(incident),
                    "where": or_omit(where),
                    "query": or_omit(query),
                    "asOf": or_omit(as_of),
                }
            ),
        ):
            yield from models.MemoryRecordPage(page).items

    def why(
        self,
        id: str | None = None,
        *,
        text: str | None = None,
        source: str | None = None,
        entry: int | None = None,
        scope: str | None = None,
        limit: int | None = None,
        as_of: str | float | date | timedelta | None = None,
    ) -> models.Why:
        """Explain why something is remembered, or why it is not.

        Roles: admin, auditor, reviewer.

        id: The id of a memory, event or plan.

        text: Words of a memory, or the whole text of a denied proposal, with or without its full stop.

        source: A tool, or `user`. With `text`, both must match.

        entry: The `entry` of a decision.

        scope: This scope and those below it. Default: all.

        limit: The most memories, and the most denials. Default: 10.

        as_of: Answer for this time: only what had been stored by then, with its status then. Erased text
        stays erased.
        """
        return models.Why(
            self.transport.call(
                "memories.why",
                given(
                    {
                        "id": or_omit(id),
                        "text": or_omit(text),
                        "source": or_omit(source),
                        "entry": or_omit(entry),
                        "scope": or_omit(scope),
                        "limit": or_omit(limit),
                        "asOf": or_omit(as_of),
                    }
                ),
            )
        )

    def erase(
        self,
        *,
        user: str | Omit = OMIT,
        conversation: str | Omit = OMIT,
        scope: str | Omit = OMIT,
        id: str | Sequence[str] | Omit = OMIT,
        deep: bool | Omit = OMIT,
        reason: str | Omit = OMIT,
        preview: bool | Omit = OMIT,
        version: str | Omit = OMIT,
    ) -> models.ErasureReceipt:
        """Destroy the text of a user, conversation, scope or record for good.

        Roles: admin.

        user: Everything of this user.

        conversation: Everything that was witnessed, written or learnt in this conversation.

        scope: Alone, erases the scope and those below it. With `user` or `conversation`, narrows them.

        id: These memories with their equal copies, or these events with their quotes.

        deep: Also destroy everything that derives from it, whoever it belongs to.

        reason: Why, for the ledger. Needed unless this is a preview.

        preview: Report what would happen, and change nothing.

        version: A preview's `version`. If the erasure would now reach other records, it fails with
        `conflict`.
        """
        return models.ErasureReceipt(
            self.transport.call(
                "memories.erase",
                given(
                    {
                        "user": user,
                        "conversation": conversation,
                        "scope": scope,
                        "id": id,
                        "deep": deep,
                        "reason": reason,
                        "preview": preview,
                        "version": version,
                    }
                ),
            )
        )


class Incidents(Calls):
    def preview(
        self,
        *,
        tool: str | None = None,
        revision: str | None = None,
        url: str | None = None,
        item: str | None = None,
        agent: str | None = None,
        conversation: str | None = None,
        id: str | Sequence[str] | None = None,
        scope: str | None = None,
        since: str | float | date | timedelta | None | Omit = OMIT,
        until: str | float | date | timedelta | None | Omit = OMIT,
        strict: bool | None = None,
        reason: str | None = None,
        growth: bool | None = None,
        limit: int | None = None,
    ) -> models.IncidentPreview:
        """Report what revoking a source would withdraw.

        Roles: admin, auditor.

        tool: Results of this tool. All the selecting fields that you give must match.

        revision: Only this revision of the tool.

        url: Calls to this origin and path, or below it.

        item: With `tool`: only the elements of its results that have this item, or lack one.

        agent: Events of this agent.

        conversation: Events of this conversation.

        id: The ids of memories or events.

        scope: Where the source was used: this scope and those below it. Descendants are withdrawn in every
        scope.

        since: When the source went bad. `null` or `always` for no start.

        until: When it was fixed (not included). `null` or `never` for no end.

        strict: Also withdraw exposed records: clean quotes chosen after the bad source entered their
        conversation.

        reason: Why, for the ledger. Needed unless this is a preview.

        growth: Whether a preview works out `growth`. Default: true.

        limit: How many records of each kind the report lists. Default: 20.
        """
        return models.IncidentPreview(
            self.transport.call(
                "incidents.preview",
                given(
                    {
                        "tool": or_omit(tool),
                        "revision": or_omit(revision),
                        "url": or_omit(url),
                        "item": or_omit(item),
                        "agent": or_omit(agent),
                        "conversation": or_omit(conversation),
                        "id": or_omit(id),
                        "scope": or_omit(scope),
                        "since": since,
                        "until": until,
                        "strict": or_omit(strict),
                        "reason": or_omit(reason),
                        "growth": or_omit(growth),
                        "limit": or_omit(limit),
                    }
                ),
            )
        )

    def open(
        self,
        *,
        tool: str | None = None,
        revision: str | None = None,
        url: str | None = None,
        item: str | None = None,
        agent: str | None = None,
        conversation: str | None = None,
        id: str | Sequence[str] | None = None,
        scope: str | None = None,
        since: str | float | date | timedelta | None | Omit = OMIT,
        until: str | float | date | timedelta | None | Omit = OMIT,
        strict: bool | None = None,
        reason: str,
        growth: bool | None = None,
        limit: int | None = None,
    ) -> models.IncidentReport:
        """Revoke a source, and withdraw all that derives from it.

        Roles: admin.

        tool: Results of this tool. All the selecting fields that you give must match.

        revision: Only this revision of the tool.

        url: Calls to this origin and path, or below it.

        item: With `tool`: only the elements of its results that have this item, or lack one.

        agent: Events of this agent.

        conversation: Events of this conversation.

        id: The ids of memories or events.

        scope: Where the source was used: this scope and those below it. Descendants are withdrawn in every
        scope.

        since: When the source went bad. `null` or `always` for no start.

        until: When it was fixed (not included). `null` or `never` for no end.

        strict: Also withdraw exposed records: clean quotes chosen after the bad source entered their
        conversation.

        growth: Whether a preview works out `growth`. Default: true.

        limit: How many records of each kind the report lists. Default: 20.
        """
        return models.IncidentReport(
            self.transport.call(
                "incidents.open",
                given(
                    {
                        "tool": or_omit(tool),
                        "revision": or_omit(revision),
                        "url": or_omit(url),
                        "item": or_omit(item),
                        "agent": or_omit(agent),
                        "conversation": or_omit(conversation),
                        "id": or_omit(id),
                        "scope": or_omit(scope),
                        "since": since,
                        "until": until,
                        "strict": or_omit(strict),
                        "reason": reason,
                        "growth": or_omit(growth),
                        "limit": or_omit(limit),
                    }
                ),
            )
        )

    def list(self, *, limit: int | None = None, after: str | None = None) -> models.IncidentSummaryPage:
        """List incidents, a page at a time.

        Roles: admin, auditor.

        after: The `next` of the previous page.
        """
        return models.IncidentSummaryPage(
            self.transport.call("incidents.list", given({"limit": or_omit(limit), "after": or_omit(after)}))
        )

    def list_all(self) -> Iterator[models.IncidentSummary]:
        """Every item of `list`, read a page at a time."""
        for page in self.transport.pages("incidents.list", {}):
            yield from models.IncidentSummaryPage(page).items

    def show(self, id: str, *, limit: int | None = None) -> models.IncidentReport:
        """Report what an incident reaches.

        Roles: admin, auditor.

        limit: How many records of each kind the report lists. Default: 20.
        """
        return models.IncidentReport(self.transport.call("incidents.show", given({"id": id, "limit": or_omit(limit)})))

    def amend(
        self,
        id: str,
        *,
        since: str | float | date | timedelta | None | Omit = OMIT,
        until: str | float | date | timedelta | None | Omit = OMIT,
        strict: bool | None = None,
        reason: str | None = None,
        preview: bool | None = None,
        growth: bool | None = None,
        limit: int | None = None,
        version: str | None = None,
    ) -> models.IncidentReport | models.IncidentPreview:
        """Move an incident's window.

        Roles: admin.

        since: When the source went bad. `null` or `always` for no start.

        until: When it was fixed (not included). `null` or `never` for no end.

        strict: Also withdraw exposed records: clean quotes chosen after the bad source entered their
        conversation.

        reason: Why, for the ledger. Needed unless this is a preview.

        preview: Report what would happen, and change nothing.

        growth: Whether a preview works out `growth`. Default: true.

        limit: How many records of each kind the report lists. Default: 20.

        version: The incident's `version` as you read it. If someone has changed it since, the call fails
        with `conflict`.
        """
        return cast(
            "models.IncidentReport | models.IncidentPreview",
            one_of(models.IncidentReport, models.IncidentPreview)(
                self.transport.call(
                    "incidents.amend",
                    given(
                        {
                            "since": since,
                            "until": until,
                            "strict": or_omit(strict),
                            "reason": or_omit(reason),
                            "preview": or_omit(preview),
                            "growth": or_omit(growth),
                            "limit": or_omit(limit),
                            "version": or_omit(version),
                            "id": id,
                        }
                    ),
                )
            ),
        )

    def lift(self, id: str, *, reason: str, version: str | None = None) -> models.Lifted:
        """End an incident, and bring back what only it withdrew.

        Roles: admin.

        version: The incident's `version` as you read it. If someone has changed it since, the call fails
        with `conflict`.
        """
        return models.Lifted(
            self.transport.call("incidents.lift", given({"id": id, "reason": reason, "version": or_omit(version)}))
        )

    def activity(
        self,
        *,
        tool: str | None = None,
        revision: str | None = None,
        url: str | None = None,
        item: str | None = None,
        agent: str | None = None,
        conversation: str | None = None,
        id: str | Sequence[str] | None = None,
        scope: str | None = None,
    ) -> models.Activity:
        """Count a source's events over time.

        Roles: admin, auditor.

        tool: Results of this tool. All the selecting fields that you give must match.

        revision: Only this revision of the tool.

        url: Calls to this origin and path, or below it.

        item: With `tool`: only the elements of its results that have this item, or lack one.

        agent: Events of this agent.

        conversation: Events of this conversation.

        id: The ids of memories or events.

        scope: Where the source was used: this scope and those below it. Descendants are withdrawn in every
        scope.
        """
        return models.Activity(
            self.transport.call(
                "incidents.activity",
                given(
                    {
                        "tool": or_omit(tool),
                        "revision": or_omit(revision),
                        "url": or_omit(url),
                        "item": or_omit(item),
                        "agent": or_omit(agent),
                        "conversation": or_omit(conversation),
                        "id": or_omit(id),
                        "scope": or_omit(scope),
                    }
                ),
            )
        )

    def graph(
        self,
        *,
        tool: str | None = None,
        revision: str | None = None,
        url: str | None = None,
        item: str | None = None,
        agent: str | None = None,
        conversation: str | None = None,
        id: str | Sequence[str] | None = None,
        scope: str | None = None,
        since: str | float | date | timedelta | None | Omit = OMIT,
        until: str | float | date | timedelta | None | Omit = OMIT,
        strict: bool | None = None,
        incident: str | None = None,
        fold_above: int | None = None,
    ) -> models.LineageGraph:
        """Trace a source to the memories and plans that derive from it.

        Roles: admin, auditor.

        tool: Results of this tool. All the selecting fields that you give must match.

        revision: Only this revision of the tool.

        url: Calls to this origin and path, or below it.

        item: With `tool`: only the elements of its results that have this item, or lack one.

        agent: Events of this agent.

        conversation: Events of this conversation.

        id: The ids of memories or events.

        scope: Where the source was used: this scope and those below it. Descendants are withdrawn in every
        scope.

        since: When the source went bad. `null` or `always` for no start.

        until: When it was fixed (not included). `null` or `never` for no end.

        strict: Also withdraw exposed records: clean quotes chosen after the bad source entered their
        conversation.

        incident: An incident, in place of a selector. `since` and `until` override its window.

        fold_above: Past this many records, those of one scope, status and generation are folded together.
        Default: 60.
        """
        return models.LineageGraph(
            self.transport.call(
                "incidents.graph",
                given(
                    {
                        "tool": or_omit(tool),
                        "revision": or_omit(revision),
                        "url": or_omit(url),
                        "item": or_omit(item),
                        "agent": or_omit(agent),
                        "conversation": or_omit(conversation),
                        "id": or_omit(id),
                        "scope": or_omit(scope),
                        "since": since,
                        "until": until,
                        "strict": or_omit(strict),
                        "incident": or_omit(incident),
                        "foldAbove": or_omit(fold_above),
                    }
                ),
            )
        )

    def records(
        self,
        *,
        tool: str | None = None,
        revision: str | None = None,
        url: str | None = None,
        item: str | None = None,
        agent: str | None = None,
        conversation: str | None = None,
        id: str | Sequence[str] | None = None,
        scope: str | None = None,
        since: str | float | date | timedelta | None | Omit = OMIT,
        until: str | float | date | timedelta | None | Omit = OMIT,
        strict: bool | None = None,
        incident: str | None = None,
        fold_above: int | None = None,
        count: Literal["roots", "revoked", "exposed", "restored", "preserved", "releasable", "released", "actions"]
        | None = None,
        nodes: Sequence[str] | None = None,
        in_scope: str | None = None,
    ) -> models.CountedRecords:
        """List the records that a figure of a report, or a node of a graph, counts.

        Roles: admin, auditor.

        It reads every page, and joins them.

        tool: Results of this tool. All the selecting fields that you give must match.

        revision: Only this revision of the tool.

        url: Calls to this origin and path, or below it.

        item: With `tool`: only the elements of its results that have this item, or lack one.

        agent: Events of this agent.

        conversation: Events of this conversation.

        id: The ids of memories or events.

        scope: Where the source was used: this scope and those below it. Descendants are withdrawn in every
        scope.

        since: When the source went bad. `null` or `always` for no start.

        until: When it was fixed (not included). `null` or `never` for no end.

        strict: Also withdraw exposed records: clean quotes chosen after the bad source entered their
        conversation.

        incident: An incident, in place of a selector. `since` and `until` override its window.

        fold_above: Past this many records, those of one scope, status and generation are folded together.
        Default: 60.

        count: The figure of a report or a preview whose records are wanted.

        nodes: In place of `count`: the ids of some nodes of the graph that the other fields draw.

        in_scope: Only those in exactly this scope, as a row of a report's `scopes` counts them.
        """
        return models.CountedRecords(
            joined(
                self.transport.pages(
                    "incidents.records",
                    given(
                        {
                            "tool": or_omit(tool),
                            "revision": or_omit(revision),
                            "url": or_omit(url),
                            "item": or_omit(item),
                            "agent": or_omit(agent),
                            "conversation": or_omit(conversation),
                            "id": or_omit(id),
                            "scope": or_omit(scope),
                            "since": since,
                            "until": until,
                            "strict": or_omit(strict),
                            "incident": or_omit(incident),
                            "foldAbove": or_omit(fold_above),
                            "count": or_omit(count),
                            "nodes": or_omit(nodes),
                            "inScope": or_omit(in_scope),
                        }
                    ),
                )
            )
        )


class Trust(Calls):
    def list(self, *, scope: str | None = None) -> models.TrustList:
        """List rules, grants, withdrawals and the tools seen.

        Roles: admin, auditor, reviewer.
        """
        return models.TrustList(self.transport.call("trust.list", given({"scope": or_omit(scope)})))

    def grant(
        self,
        *,
        tool: str,
        scope: str,
        class_: str,
        fields: Mapping[str, str] | None = None,
        item: str | None = None,
        url: str | None = None,
        revision: str | None = None,
        writes: bool | None = None,
        expires: str | float | date | timedelta | None = None,
        preview: bool | None = None,
        reason: str,
    ) -> models.GrantView:
        """Give a tool a class in a scope.

        Roles: admin.

        scope: The grant holds in this scope and those below it.

        class_: The class of its results.

        fields: Single values of a JSON result that have a class of their own, by path.

        item: The path of who or what each element came from. Default: that of the tool's rule.

        url: Only calls to this origin and path, or below it.

        revision: Only this revision of the tool. Any other is `unknown` until it is granted too.

        writes: Its results may repeat what the model put in.

        expires: A time, or a span from now such as `30d`.

        preview: Grants nothing, and answers with the grant as it would be, and its warnings.
        """
        return models.GrantView(
            self.transport.call(
                "trust.grant",
                given(
                    {
                        "tool": tool,
                        "scope": scope,
                        "class": class_,
                        "fields": or_omit(fields),
                        "item": or_omit(item),
                        "url": or_omit(url),
                        "revision": or_omit(revision),
                        "writes": or_omit(writes),
                        "expires": or_omit(expires),
                        "preview": or_omit(preview),
                        "reason": reason,
                    }
                ),
            )
        )

    def withdraw(
        self,
        *,
        tool: str,
        scope: str,
        url: str | None = None,
        since: str | float | date | timedelta,
        strict: bool | None = None,
        reason: str,
    ) -> models.Withdrawn:
        """Take a tool's class away, and open an incident for it.

        Roles: admin.

        url: Only calls to this origin and path, or below it.

        since: Since when the tool has been bad: a time, `now` or `always`.

        strict: Also withdraw clean quotes chosen after the tool entered their conversation.
        """
        return models.Withdrawn(
            self.transport.call(
                "trust.withdraw",
                given(
                    {
                        "tool": tool,
                        "scope": scope,
                        "url": or_omit(url),
                        "since": since,
                        "strict": or_omit(strict),
                        "reason": reason,
                    }
                ),
            )
        )

    def pin(self, *, scope: str, tools: Sequence[inputs.TrustPinToolsItem]) -> builtins.list[models.ChangedTool]:
        """Pin tool definitions, and list those that have changed.

        Roles: admin, runtime.
        """
        return cast(
            "builtins.list[models.ChangedTool]",
            list_of(models.ChangedTool)(self.transport.call("trust.pin", {"scope": scope, "tools": tools})),
        )


class Policy(Calls):
    def current(self) -> models.PolicyView:
        """Read the store's policy.

        Roles: admin, auditor, reviewer, runtime.
        """
        return models.PolicyView(self.transport.call("policy.current", {}))

    def authorities(self) -> builtins.list[models.AuthorityView]:
        """List the authorities that a proposal may claim, each with the classes that can establish it.

        Roles: admin, auditor, reviewer, runtime, agent.
        """
        return cast(
            "builtins.list[models.AuthorityView]",
            list_of(models.AuthorityView)(self.transport.call("policy.authorities", {})),
        )

    def apply(self, policy: inputs.Policy) -> models.PolicyApplied:
        """Install a policy.

        Roles: admin.
        """
        return models.PolicyApplied(self.transport.call("policy.apply", {"policy": respelt(policy, spellings.Policy)}))

    def check(self, policy: inputs.Policy) -> models.PolicyCheck:
        """Find the fields that a policy names and the recorded results lack.

        Roles: admin, auditor.
        """
        return models.PolicyCheck(self.transport.call("policy.check", {"policy": respelt(policy, spellings.Policy)}))

    def diff(self, policy: inputs.Policy) -> models.PolicyDiff:
        """Replay the recorded decisions under another policy.

        Roles: admin, auditor.
        """
        return models.PolicyDiff(self.transport.call("policy.diff", {"policy": respelt(policy, spellings.Policy)}))


class Review(Calls):
    def groups(
        self, *, scope: str | None = None, source: str | None = None, through: str | None = None
    ) -> builtins.list[models.ReviewGroup]:
        """Count the review queue by source.

        Roles: admin, auditor, reviewer.

        scope: This scope and those below it. Default: all.

        source: Only the items that wait under this source.

        through: Leaves out whatever arrived after the item with this id.
        """
        return cast(
            "builtins.list[models.ReviewGroup]",
            list_of(models.ReviewGroup)(
                self.transport.call(
                    "review.groups",
                    given({"scope": or_omit(scope), "source": or_omit(source), "through": or_omit(through)}),
                )
            ),
        )

    def list(
        self,
        *,
        scope: str | None = None,
        source: str | None = None,
        through: str | None = None,
        provisional: bool | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> models.ReviewRecordPage:
        """List what waits for review, a page at a time.

        Roles: admin, auditor, reviewer.

        scope: This scope and those below it. Default: all.

        source: Only the items that wait under this source.

        through: Leaves out whatever arrived after the item with this id.

        provisional: Lists the provisional notes instead, which are not in the queue. Approving one makes it
        live.

        after: The `next` of the previous page.
        """
        return models.ReviewRecordPage(
            self.transport.call(
                "review.list",
                given(
                    {
                        "scope": or_omit(scope),
                        "source": or_omit(source),
                        "through": or_omit(through),
                        "provisional": or_omit(provisional),
                        "limit": or_omit(limit),
                        "after": or_omit(after),
                    }
                ),
            )
        )

    def list_all(
        self,
        *,
        scope: str | None = None,
        source: str | None = None,
        through: str | None = None,
        provisional: bool | None = None,
    ) -> Iterator[models.ReviewRecord]:
        """Every item of `list`, read a page at a time.

        scope: This scope and those below it. Default: all.

        source: Only the items that wait under this source.

        through: Leaves out whatever arrived after the item with this id.

        provisional: Lists the provisional notes instead, which are not in the queue. Approving one makes it
        live.
        """
        for page in self.transport.pages(
            "review.list",
            given(
                {
                    "scope": or_omit(scope),
                    "source": or_omit(source),
                    "through": or_omit(through),
                    "provisional": or_omit(provisional),
                }
            ),
        ):
            yield from models.ReviewRecordPage(page).items

    def show(self, id: str, *, after: str | None = None) -> models.ReviewItem:
        """Show a waiting item with its evidence.

        Roles: admin, auditor, reviewer.

        after: The `evidencePage.next` of an earlier answer.
        """
        return models.ReviewItem(self.transport.call("review.show", given({"id": id, "after": or_omit(after)})))

    def read(self, id: str, *, event: str) -> models.EvidenceText:
        """Read one event of an item's evidence in full; reading a user's text is recorded.

        Roles: admin, auditor, reviewer.

        event: The id of an event in the item's evidence.
        """
        return models.EvidenceText(self.transport.call("review.read", {"id": id, "event": event}))

    def approve(
        self,
        *,
        ids: Sequence[str] | None = None,
        source: str | None = None,
        scope: str | None = None,
        through: str | None = None,
        version: str | None = None,
        versions: Sequence[str] | None = None,
        reason: str,
    ) -> models.Reviewed:
        """Approve waiting items.

        Roles: admin, reviewer.

        ids: The items to decide, all or none.

        source: In place of `ids`: every waiting memory of this source. A rejection takes its plans too.

        scope: With `source`: only this scope and those below it.

        through: With `source`: nothing that arrived after this item.

        version: The version that was read: that of the source's group, or of the item if there is one id.

        versions: For several ids, the version that was read of each, in the same order.
        """
        return models.Reviewed(
            self.transport.call(
                "review.approve",
                given(
                    {
                        "ids": or_omit(ids),
                        "source": or_omit(source),
                        "scope": or_omit(scope),
                        "through": or_omit(through),
                        "version": or_omit(version),
                        "versions": or_omit(versions),
                        "reason": reason,
                    }
                ),
            )
        )

    def reject(
        self,
        *,
        ids: Sequence[str] | None = None,
        source: str | None = None,
        scope: str | None = None,
        through: str | None = None,
        version: str | None = None,
        versions: Sequence[str] | None = None,
        reason: str,
    ) -> models.Reviewed:
        """Reject waiting items.

        Roles: admin, reviewer.

        ids: The items to decide, all or none.

        source: In place of `ids`: every waiting memory of this source. A rejection takes its plans too.

        scope: With `source`: only this scope and those below it.

        through: With `source`: nothing that arrived after this item.

        version: The version that was read: that of the source's group, or of the item if there is one id.

        versions: For several ids, the version that was read of each, in the same order.
        """
        return models.Reviewed(
            self.transport.call(
                "review.reject",
                given(
                    {
                        "ids": or_omit(ids),
                        "source": or_omit(source),
                        "scope": or_omit(scope),
                        "through": or_omit(through),
                        "version": or_omit(version),
                        "versions": or_omit(versions),
                        "reason": reason,
                    }
                ),
            )
        )


class Tokens(Calls):
    def create(
        self,
        name: str,
        *,
        role: Literal["admin", "auditor", "reviewer", "runtime"],
        scopes: Sequence[str] | None = None,
        expires: str | float | date | timedelta | None = None,
        first: bool | None = None,
    ) -> models.NewToken:
        """Create a token; its secret is shown only here.

        Roles: admin.

        name: Who holds it. The ledger names them as the actor.

        scopes: The scopes that it reaches, each with those below it. Default: all of the caller's.

        expires: A time, or a span from now such as `90d`.

        first: Fail with `conflict` if the store has ever had an admin's token. Of several racing callers,
        one succeeds.
        """
        return models.NewToken(
            self.transport.call(
                "tokens.create",
                given(
                    {
                        "name": name,
                        "role": role,
                        "scopes": or_omit(scopes),
                        "expires": or_omit(expires),
                        "first": or_omit(first),
                    }
                ),
            )
        )

    def mint(
        self,
        conversation: Conversation | inputs.ConversationOptions,
        *,
        expires: str | float | date | timedelta | None = None,
    ) -> models.NewToken:
        """Mint a short-lived agent token for one conversation.

        Roles: admin, runtime.

        expires: At most a day from now. Default: `1h`.
        """
        return models.NewToken(
            self.transport.call(
                "tokens.mint",
                given(
                    {"conversation": respelt(conversation, spellings.ConversationOptions), "expires": or_omit(expires)}
                ),
            )
        )

    def list(self) -> builtins.list[models.TokenView]:
        """List the valid tokens, without their secrets.

        Roles: admin, auditor.
        """
        return cast(
            "builtins.list[models.TokenView]", list_of(models.TokenView)(self.transport.call("tokens.list", {}))
        )

    def revoke(self, id: str) -> models.TokenView:
        """Revoke a token, and the agent tokens that it minted.

        Roles: admin.
        """
        return models.TokenView(self.transport.call("tokens.revoke", {"id": id}))


class Ledger(Calls):
    def verify(
        self,
        *,
        against: str | Sequence[str] | None = None,
        verifier_key: str | None = None,
        ledger_only: bool | None = None,
    ) -> models.Verification:
        """Check the ledger, its signatures and the stored records.

        Roles: admin, auditor.

        against: Checkpoints kept elsewhere, as signed notes. The ledger must extend each of them.

        verifier_key: A public key that must be one of the store's. Default: that of the signing key, if
        there is one.

        ledger_only: Check the hash chain, the tree and the signatures, but not the stored records.
        """
        return models.Verification(
            self.transport.call(
                "ledger.verify",
                given(
                    {
                        "against": or_omit(against),
                        "verifierKey": or_omit(verifier_key),
                        "ledgerOnly": or_omit(ledger_only),
                    }
                ),
            )
        )

    def checkpoint(self) -> models.Checkpoint:
        """Get a signed checkpoint of the ledger.

        Roles: admin, auditor.
        """
        return models.Checkpoint(self.transport.call("ledger.checkpoint", {}))

    def entries(
        self,
        *,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        scope: str | None = None,
        types: Sequence[
            Literal[
                "created",
                "upgraded",
                "key-rotated",
                "key-replaced",
                "witness",
                "reset",
                "decision",
                "policy",
                "rule-withdrawn",
                "trust-granted",
                "trust-withdrawn",
                "tools-pinned",
                "incident-opened",
                "incident-amended",
                "incident-lifted",
                "erasure",
                "redaction",
                "hiding",
                "review",
                "evidence-read",
                "expiry",
                "evidence-dropped",
                "evidence-restored",
                "token-created",
                "token-revoked",
                "alert-dismissed",
                "plan",
                "intent",
                "outcome",
                "mirror-attached",
                "mirror-forgotten",
            ]
        ]
        | None = None,
        order: Literal["oldest", "newest"] | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> models.TextPage:
        """Read the exact text of ledger entries, a page at a time.

        Roles: admin, auditor.

        since: Only entries that were written at this time or later.

        until: Only entries that were written before this time.

        scope: Only entries that concern this scope, or one below it.

        types: Only entries of these types.

        after: The `next` of the previous page.
        """
        return models.TextPage(
            self.transport.call(
                "ledger.entries",
                given(
                    {
                        "since": or_omit(since),
                        "until": or_omit(until),
                        "scope": or_omit(scope),
                        "types": or_omit(types),
                        "order": or_omit(order),
                        "limit": or_omit(limit),
                        "after": or_omit(after),
                    }
                ),
            )
        )

    def entries_all(
        self,
        *,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        scope: str | None = None,
        types: Sequence[
            Literal[
                "created",
                "upgraded",
                "key-rotated",
                "key-replaced",
                "witness",
                "reset",
                "decision",
                "policy",
                "rule-withdrawn",
                "trust-granted",
                "trust-withdrawn",
                "tools-pinned",
                "incident-opened",
                "incident-amended",
                "incident-lifted",
                "erasure",
                "redaction",
                "hiding",
                "review",
                "evidence-read",
                "expiry",
                "evidence-dropped",
                "evidence-restored",
                "token-created",
                "token-revoked",
                "alert-dismissed",
                "plan",
                "intent",
                "outcome",
                "mirror-attached",
                "mirror-forgotten",
            ]
        ]
        | None = None,
        order: Literal["oldest", "newest"] | None = None,
    ) -> Iterator[str]:
        """Every item of `entries`, read a page at a time.

        since: Only entries that were written at this time or later.

        until: Only entries that were written before this time.

        scope: Only entries that concern this scope, or one below it.

        types: Only entries of these types.
        """
        for page in self.transport.pages(
            "ledger.entries",
            given(
                {
                    "since": or_omit(since),
                    "until": or_omit(until),
                    "scope": or_omit(scope),
                    "types": or_omit(types),
                    "order": or_omit(order),
                }
            ),
        ):
            yield from models.TextPage(page).items

    def report(
        self,
        *,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        scope: str | None = None,
        limit: int | None = None,
    ) -> models.AuditReport:
        """Report on a period for an auditor, from the ledger.

        Roles: admin, auditor.

        since: Only entries that were written at this time or later.

        until: Only entries that were written before this time.

        scope: Only entries that concern this scope, or one below it.

        limit: How many rows each list keeps. Default: 100. The counts always cover the whole period.
        """
        return models.AuditReport(
            self.transport.call(
                "ledger.report",
                given(
                    {"since": or_omit(since), "until": or_omit(until), "scope": or_omit(scope), "limit": or_omit(limit)}
                ),
            )
        )

    def prove(self, *, entry: int | None = None, old_size: int | None = None, size: int | None = None) -> models.Proof:
        """Prove that an entry is in the ledger, or that the ledger only grew.

        Roles: admin, auditor.

        entry: Prove that this entry is in the tree.

        old_size: In place of `entry`: prove that the tree extends the one of this size.

        size: The size of the tree. Default: that of the newest checkpoint.
        """
        return models.Proof(
            self.transport.call(
                "ledger.prove", given({"entry": or_omit(entry), "oldSize": or_omit(old_size), "size": or_omit(size)})
            )
        )


class Store(Calls):
    def status(
        self,
        *,
        scope: str | None = None,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
    ) -> models.StoreStatus:
        """Report open alerts, counts, refusal rates and backlogs.

        Roles: admin, auditor, reviewer.

        since: Count decisions from this day on. Default: all.

        until: Count decisions before this time. Days are counted whole, so a time past midnight includes its
        day.
        """
        return models.StoreStatus(
            self.transport.call(
                "store.status", given({"scope": or_omit(scope), "since": or_omit(since), "until": or_omit(until)})
            )
        )

    def sweep(self) -> models.Swept:
        """Do the scheduled work now.

        Roles: admin.
        """
        return models.Swept(self.transport.call("store.sweep", {}))


class Mirrors(Calls):
    def attach(
        self, name: str, *, scopes: Sequence[str] | None = None, retains: str | None = None
    ) -> models.AttachedMirror:
        """Name an outside store that the caller keeps in step.

        Roles: admin, runtime.
        """
        return models.AttachedMirror(
            self.transport.call(
                "mirrors.attach", given({"name": name, "scopes": or_omit(scopes), "retains": or_omit(retains)})
            )
        )

    def claim(self, name: str, *, retry: bool | None = None, deletes_only: bool | None = None) -> models.Claim:
        """Claim a batch of the writes and deletes that are pending for a mirror.

        Roles: admin, runtime.

        retry: Makes what is backing off due now.
        """
        return models.Claim(
            self.transport.call(
                "mirrors.claim", given({"name": name, "retry": or_omit(retry), "deletesOnly": or_omit(deletes_only)})
            )
        )

    def settle(
        self, name: str, *, lease: str, outcomes: Sequence[inputs.MirrorsSettleOutcomesItem]
    ) -> models.SettledBatch:
        """Record the outcome of a claimed batch.

        Roles: admin, runtime.
        """
        return models.SettledBatch(
            self.transport.call("mirrors.settle", {"name": name, "lease": lease, "outcomes": outcomes})
        )

    def shelves(
        self, scope: str, *, reads: Sequence[str] | None = None, user: str | Omit = OMIT
    ) -> builtins.list[models.Shelf]:
        """List where in a mirror a conversation may search.

        Roles: admin, auditor, runtime.

        scope: The agent's scope.

        reads: Other scopes that it may read. `path/*` includes the scopes below `path`.

        user: The person it serves, whose private memories are included.
        """
        return cast(
            "builtins.list[models.Shelf]",
            list_of(models.Shelf)(
                self.transport.call("mirrors.shelves", given({"scope": scope, "reads": or_omit(reads), "user": user}))
            ),
        )

    def recall(
        self,
        query: str,
        *,
        limit: int | None = None,
        budget: int | None = None,
        quotes_only_elsewhere: bool | None = None,
        key: str | None = None,
        key_prefix: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        history: bool | None = None,
        provisional: bool | None = None,
        explain: bool | None = None,
        automatic: bool | None = None,
        block: inputs.MirrorsRecallBlock | None = None,
        found: Sequence[Sequence[str | None]],
        conversation: Conversation | inputs.ConversationOptions,
    ) -> builtins.list[models.Hit]:
        """Recall with the ids that mirrors found, and witness what is returned.

        Roles: admin, runtime.

        limit: The most hits. Default: 10. Other values under the key of a hit do not count towards it.

        budget: The most characters of content to return. A long memory that does not fit is cut to the
        matching passage. Any other hit that does not fit is left out, and is not witnessed.

        quotes_only_elsewhere: Takes only quotes from other scopes, since a model's own words bring their
        lineage with them.

        key: Only memories with this key. A blank query then gives the newest first.

        key_prefix: Only memories whose key starts with this. A blank query then gives the newest first.

        where: Only memories with this metadata, such as `{ category: "travel" }`. It applies before `limit`.

        since: Only memories from this time on. With this, `until` or `where`, a blank query gives the newest
        first.

        until: Only memories from before this time.

        history: Adds superseded and expired memories, each with its `status`.

        provisional: `false` leaves out provisional notes, which make the conversation that reads them
        untrusted.

        explain: Adds `scores` to each hit's `matched`.

        automatic: The model did not ask, so it gets only provisional notes whose classes are already in its
        context. `block` implies this.

        block: Stores the hits as the block for the user's message `turn`, which `recalled` returns later.
        The memories in `shown` are left out. Their successors, and standing memories, are added whatever the
        query.

        found: The ids that each mirror found, best first. `null` is a hit that came without one.
        """
        return cast(
            "builtins.list[models.Hit]",
            list_of(models.Hit)(
                self.transport.call(
                    "mirrors.recall",
                    given(
                        {
                            "limit": or_omit(limit),
                            "budget": or_omit(budget),
                            "quotesOnlyElsewhere": or_omit(quotes_only_elsewhere),
                            "key": or_omit(key),
                            "keyPrefix": or_omit(key_prefix),
                            "where": or_omit(where),
                            "since": or_omit(since),
                            "until": or_omit(until),
                            "history": or_omit(history),
                            "provisional": or_omit(provisional),
                            "explain": or_omit(explain),
                            "automatic": or_omit(automatic),
                            "block": or_omit(block),
                            "query": query,
                            "found": found,
                            "conversation": respelt(conversation, spellings.ConversationOptions),
                        }
                    ),
                )
            ),
        )

    def peek(
        self,
        query: str,
        *,
        limit: int | None = None,
        budget: int | None = None,
        quotes_only_elsewhere: bool | None = None,
        key: str | None = None,
        key_prefix: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        history: bool | None = None,
        provisional: bool | None = None,
        explain: bool | None = None,
        found: Sequence[Sequence[str | None]],
        scope: str,
        reads: Sequence[str] | None = None,
        user: str | Omit = OMIT,
    ) -> builtins.list[models.Hit]:
        """Show what an agent would recall with those ids, and witness nothing.

        Roles: admin, auditor, runtime.

        limit: The most hits. Default: 10. Other values under the key of a hit do not count towards it.

        budget: The most characters of content to return. A long memory that does not fit is cut to the
        matching passage. Any other hit that does not fit is left out, and is not witnessed.

        quotes_only_elsewhere: Takes only quotes from other scopes, since a model's own words bring their
        lineage with them.

        key: Only memories with this key. A blank query then gives the newest first.

        key_prefix: Only memories whose key starts with this. A blank query then gives the newest first.

        where: Only memories with this metadata, such as `{ category: "travel" }`. It applies before `limit`.

        since: Only memories from this time on. With this, `until` or `where`, a blank query gives the newest
        first.

        until: Only memories from before this time.

        history: Adds superseded and expired memories, each with its `status`.

        provisional: `false` leaves out provisional notes, which make the conversation that reads them
        untrusted.

        explain: Adds `scores` to each hit's `matched`.

        found: The ids that each mirror found, best first. `null` is a hit that came without one.

        scope: The agent's scope.

        reads: Other scopes that it may read. `path/*` includes the scopes below `path`.

        user: The person it serves, whose private memories are included.
        """
        return cast(
            "builtins.list[models.Hit]",
            list_of(models.Hit)(
                self.transport.call(
                    "mirrors.peek",
                    given(
                        {
                            "limit": or_omit(limit),
                            "budget": or_omit(budget),
                            "quotesOnlyElsewhere": or_omit(quotes_only_elsewhere),
                            "key": or_omit(key),
                            "keyPrefix": or_omit(key_prefix),
                            "where": or_omit(where),
                            "since": or_omit(since),
                            "until": or_omit(until),
                            "history": or_omit(history),
                            "provisional": or_omit(provisional),
                            "explain": or_omit(explain),
                            "query": query,
                            "found": found,
                            "scope": scope,
                            "reads": or_omit(reads),
                            "user": user,
                        }
                    ),
                )
            ),
        )

    def copies(self, entry: int) -> builtins.list[models.OutsideCopies]:
        """Count the outside copies that are left of an erasure.

        Roles: admin, auditor.
        """
        return cast(
            "builtins.list[models.OutsideCopies]",
            list_of(models.OutsideCopies)(self.transport.call("mirrors.copies", {"entry": entry})),
        )

    def sync(self) -> builtins.list[models.MirrorStatus]:
        """Bring the server's mirrors up to date, and report on every mirror.

        Roles: admin, runtime.
        """
        return cast(
            "builtins.list[models.MirrorStatus]", list_of(models.MirrorStatus)(self.transport.call("mirrors.sync", {}))
        )

    def forget(self, name: str, *, reason: str) -> models.ForgottenMirror:
        """Stop tracking an outside store.

        Roles: admin.
        """
        return models.ForgottenMirror(self.transport.call("mirrors.forget", {"name": name, "reason": reason}))


class Learning(Calls):
    def run(self, *, scope: str | None = None, user: str | Omit = OMIT, older_than: int | None = None) -> models.Learnt:
        """Run the learner over the queued messages.

        Roles: admin, runtime.

        scope: This scope and those below it. Default: all.

        older_than: Only messages that were witnessed at least this many milliseconds ago.
        """
        return models.Learnt(
            self.transport.call(
                "learning.run", given({"scope": or_omit(scope), "user": user, "olderThan": or_omit(older_than)})
            )
        )

    def pending(
        self, *, scope: str | None = None, user: str | Omit = OMIT, older_than: int | None = None
    ) -> models.PendingMessages:
        """Count the messages that wait for a learner.

        Roles: admin, runtime.

        scope: This scope and those below it. Default: all.

        older_than: Only messages that were witnessed at least this many milliseconds ago.
        """
        return models.PendingMessages(
            self.transport.call(
                "learning.pending", given({"scope": or_omit(scope), "user": user, "olderThan": or_omit(older_than)})
            )
        )

    def queue(self, conversation: Conversation | inputs.ConversationOptions) -> models.PendingMessages:
        """Queue a conversation's messages for a learner, and count those that wait.

        Roles: admin, runtime.
        """
        return models.PendingMessages(
            self.transport.call(
                "learning.queue", {"conversation": respelt(conversation, spellings.ConversationOptions)}
            )
        )

    def claim(
        self,
        timeout: int,
        *,
        scope: str | None = None,
        user: str | Omit = OMIT,
        older_than: int | None = None,
        conversation: Conversation | inputs.ConversationOptions | None = None,
        skip: Sequence[str] | None = None,
    ) -> models.LearningClaim:
        """Claim one user's next messages to learn from.

        Roles: admin, runtime.

        scope: This scope and those below it. Default: all.

        older_than: Only messages that were witnessed at least this many milliseconds ago.

        conversation: Its messages, and what its user said lately in others. Without it, those of `scope` and
        `user`.
        """
        return models.LearningClaim(
            self.transport.call(
                "learning.claim",
                given(
                    {
                        "scope": or_omit(scope),
                        "user": user,
                        "olderThan": or_omit(older_than),
                        "conversation": or_omit(respelt(conversation, spellings.ConversationOptions)),
                        "skip": or_omit(skip),
                        "timeout": timeout,
                    }
                ),
            )
        )

    def renew(self, *, lease: str, timeout: int) -> models.HeldLease:
        """Extend a lease, before each call of the learner.

        Roles: admin, runtime.
        """
        return models.HeldLease(self.transport.call("learning.renew", {"lease": lease, "timeout": timeout}))

    def check(
        self,
        *,
        lease: str,
        facts: Sequence[inputs.LearningCheckFactsItem],
        forget: Sequence[inputs.LearningCheckForgetItem],
    ) -> models.CheckedStatements:
        """Check a learner's quotes, and find the memories to compare each statement to.

        Roles: admin, runtime.
        """
        return models.CheckedStatements(
            self.transport.call("learning.check", {"lease": lease, "facts": facts, "forget": forget})
        )

    def submit(
        self,
        *,
        lease: str,
        facts: Sequence[inputs.LearningSubmitFactsItem],
        forget: Sequence[inputs.LearningSubmitForgetItem],
        unclear: Sequence[str],
        refused: int,
    ) -> models.LearntBatch:
        """Put a learner's facts through the gate, and end the lease.

        Roles: admin, runtime.

        refused: How many statements of the answer were left out, as they failed the checks.
        """
        return models.LearntBatch(
            self.transport.call(
                "learning.submit",
                {"lease": lease, "facts": facts, "forget": forget, "unclear": unclear, "refused": refused},
            )
        )

    def release(
        self, lease: str, *, failure: Literal["error", "timeout", "malformed", "unquoted", "abandoned"] | None = None
    ) -> models.HeldLease:
        """End a lease with nothing learnt.

        Roles: admin, runtime.
        """
        return models.HeldLease(
            self.transport.call("learning.release", given({"lease": lease, "failure": or_omit(failure)}))
        )


class User(BoundCalls):
    """One user's memories, for a host that has signed them in. It holds no state."""

    def list(
        self,
        *,
        status: Literal["live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked"]
        | Literal["any"]
        | Sequence[Literal["live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked"]]
        | None = None,
        query: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> models.UserMemoryPage:
        """List or search what is remembered about a user, a page at a time.

        Roles: admin, runtime.

        status: Default: `live` and `provisional`. What waits for the user to confirm it is `quarantined`.

        query: Ranks by these words, in one page. Without it the newest come first.

        where: Only memories with this metadata.

        after: The `next` of the previous page.
        """
        return models.UserMemoryPage(
            self.transport.call(
                "user.list",
                given(
                    {
                        "status": or_omit(status),
                        "query": or_omit(query),
                        "where": or_omit(where),
                        "limit": or_omit(limit),
                        "after": or_omit(after),
                        **self._options,
                    }
                ),
            )
        )

    def list_all(
        self,
        *,
        status: Literal["live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked"]
        | Literal["any"]
        | Sequence[Literal["live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked"]]
        | None = None,
        query: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
    ) -> Iterator[models.UserMemory]:
        """Every item of `list`, read a page at a time.

        status: Default: `live` and `provisional`. What waits for the user to confirm it is `quarantined`.

        query: Ranks by these words, in one page. Without it the newest come first.

        where: Only memories with this metadata.
        """
        for page in self.transport.pages(
            "user.list",
            given({"status": or_omit(status), "query": or_omit(query), "where": or_omit(where), **self._options}),
        ):
            yield from models.UserMemoryPage(page).items

    def add(
        self,
        content: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        standing: bool | None = None,
        expires: str | float | date | timedelta | None = None,
        learn: bool | None = None,
    ) -> models.Decision:
        """Remember what a user typed, as their own words.

        Roles: admin, runtime.

        metadata: Your own JSON, which `where` filters by. It is stored as given, and never put in a prompt.
        An agent's token cannot set it.

        standing: It applies in every conversation, as "always answer briefly" does. An agent's token cannot
        set it.

        content: What the user typed. Never pass a model's text here: it would count as theirs.

        expires: When it stops being recalled.

        learn: Whether a learner looks for older memories that this one replaces. Default: true if there is a
        learner.
        """
        return cast(
            "models.Decision",
            one_of(models.Allowed, models.Quarantined, models.Denied)(
                self.transport.call(
                    "user.add",
                    given(
                        {
                            "metadata": or_omit(metadata),
                            "standing": or_omit(standing),
                            "content": content,
                            "expires": or_omit(expires),
                            "learn": or_omit(learn),
                            **self._options,
                        }
                    ),
                )
            ),
        )

    def correct(
        self,
        id: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        standing: bool | None = None,
        content: str,
        expires: str | float | date | timedelta | None = None,
        learn: bool | None = None,
    ) -> models.Decision:
        """Replace a memory with what its user typed.

        Roles: admin, runtime.

        metadata: Your own JSON, which `where` filters by. It is stored as given, and never put in a prompt.
        An agent's token cannot set it.

        standing: It applies in every conversation, as "always answer briefly" does. An agent's token cannot
        set it.

        content: What the user typed. Never pass a model's text here: it would count as theirs.

        expires: When it stops being recalled.

        learn: Whether a learner looks for older memories that this one replaces. Default: true if there is a
        learner.
        """
        return cast(
            "models.Decision",
            one_of(models.Allowed, models.Quarantined, models.Denied)(
                self.transport.call(
                    "user.correct",
                    given(
                        {
                            "id": id,
                            "metadata": or_omit(metadata),
                            "standing": or_omit(standing),
                            "content": content,
                            "expires": or_omit(expires),
                            "learn": or_omit(learn),
                            **self._options,
                        }
                    ),
                )
            ),
        )

    def forget(self, id: str, *, reason: str | Omit = OMIT, preview: bool | Omit = OMIT) -> models.UserReceipt:
        """Destroy one of a user's memories for good.

        Roles: admin, runtime.

        reason: Why, for the ledger. Default: "The user asked for it."

        preview: Report what would happen, and change nothing.
        """
        return models.UserReceipt(
            self.transport.call("user.forget", given({"id": id, "reason": reason, "preview": preview, **self._options}))
        )

    def plans(
        self,
        *,
        status: Literal[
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
            "any",
        ]
        | None = None,
        conversation: str | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> models.UserPlanPage:
        """List the plans that were held for a user to confirm, a page at a time.

        Roles: admin, runtime.

        status: Default: `needs_review`.

        after: The `next` of the previous page.
        """
        return models.UserPlanPage(
            self.transport.call(
                "user.plans",
                given(
                    {
                        "status": or_omit(status),
                        "conversation": or_omit(conversation),
                        "limit": or_omit(limit),
                        "after": or_omit(after),
                        **self._options,
                    }
                ),
            )
        )

    def plans_all(
        self,
        *,
        status: Literal[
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
            "any",
        ]
        | None = None,
        conversation: str | None = None,
    ) -> Iterator[models.UserPlan]:
        """Every item of `plans`, read a page at a time.

        status: Default: `needs_review`.
        """
        for page in self.transport.pages(
            "user.plans", given({"status": or_omit(status), "conversation": or_omit(conversation), **self._options})
        ):
            yield from models.UserPlanPage(page).items

    def confirm(self, id: str, *, version: str | None = None) -> models.UserRuling:
        """Confirm a held note or plan for its user, or restore a forgotten memory.

        Roles: admin, runtime.

        version: For a plan: the version that the user was shown. Needed if its preview has changed after an
        approval.
        """
        return models.UserRuling(
            self.transport.call("user.confirm", given({"id": id, "version": or_omit(version), **self._options}))
        )

    def reject(self, id: str) -> models.UserRuling:
        """Reject a held note or plan for its user.

        Roles: admin, runtime.
        """
        return models.UserRuling(self.transport.call("user.reject", {"id": id, **self._options}))

    def export(self) -> models.UserExportPage:
        """Export a user's memories and own messages, a page at a time.

        Roles: admin, runtime.

        It reads every page, and joins them.
        """
        return models.UserExportPage(joined(self.transport.pages("user.export", {**self._options})))

    def erase(self, *, reason: str | Omit = OMIT, preview: bool | Omit = OMIT) -> models.UserReceipt:
        """Destroy everything of a user in a scope for good.

        Roles: admin, runtime.

        reason: Why, for the ledger. Default: "The user asked for it."

        preview: Report what would happen, and change nothing.
        """
        return models.UserReceipt(
            self.transport.call("user.erase", given({"reason": reason, "preview": preview, **self._options}))
        )


class Alerts(Calls):
    def list(self, *, scope: str | None = None) -> builtins.list[models.Alert]:
        """List the open alerts.

        Roles: admin, auditor, reviewer.
        """
        return cast(
            "builtins.list[models.Alert]",
            list_of(models.Alert)(self.transport.call("alerts.list", given({"scope": or_omit(scope)}))),
        )

    def dismiss(self, id: str, *, version: str | None = None, reason: str) -> models.Alert:
        """Dismiss an alert until it covers something new.

        Roles: admin.
        """
        return models.Alert(
            self.transport.call("alerts.dismiss", given({"id": id, "version": or_omit(version), "reason": reason}))
        )


class Drafts(Calls):
    def review(self, id: str) -> models.Draft:
        """Explain what a waiting item attempted.

        Roles: admin, auditor, reviewer.
        """
        return models.Draft(self.transport.call("drafts.review", {"id": id}))

    def grant(self, *, request: str, scope: str) -> models.GrantDraft:
        """Turn a request in words into a grant for an admin to submit.

        Roles: admin, auditor, reviewer.
        """
        return models.GrantDraft(self.transport.call("drafts.grant", {"request": request, "scope": scope}))

    def notice(self, incident: str) -> models.Draft:
        """Draft the notice of an incident.

        Roles: admin, auditor.
        """
        return models.Draft(self.transport.call("drafts.notice", {"incident": incident}))


class Turns(Calls):
    def tools(
        self, *, options: inputs.TurnsToolsOptions | None = None, strict: bool | None = None
    ) -> builtins.list[models.TurnTool]:
        """Check an adapter's options, and list the tools to offer the model.

        Roles: admin, runtime.

        strict: Give the schemas in the form that OpenAI's strict mode takes.
        """
        return cast(
            "builtins.list[models.TurnTool]",
            list_of(models.TurnTool)(
                self.transport.call(
                    "turns.tools",
                    given(
                        {"options": or_omit(respelt(options, spellings.TurnsToolsOptions)), "strict": or_omit(strict)}
                    ),
                )
            ),
        )

    def prepare(
        self,
        *,
        conversation: Conversation | inputs.ConversationOptions,
        format: Literal[
            "adk", "langchain", "openai-responses", "openai-chat", "anthropic", "bedrock", "pydantic-ai", "ai-sdk"
        ],
        options: inputs.TurnsPrepareOptions | None = None,
        history: inputs.TurnsPrepareHistory,
        continues: str | None = None,
        caller: str | None = None,
        agents: Mapping[str, bool] | None = None,
        resent: bool | None = None,
        seen: bool | None = None,
        instructions: Any | Omit = OMIT,
        documents: Sequence[inputs.TurnsPrepareDocumentsItem] | None = None,
        tools: Sequence[str] | None = None,
        strict: bool | None = None,
        instruction_in_contents: bool | None = None,
        contents: inputs.TurnsPrepareContents | None = None,
    ) -> models.TurnPrepared | models.HistoryNeeded:
        """Witness what is new, and say how to change the model's request.

        Roles: admin, runtime.

        continues: The id under which the provider holds earlier turns.

        caller: For a sub-agent: the ticket of the tool call that it runs in.

        agents: For ADK: each agent's name, and whether its model calls come through these calls.

        resent: As a HistoryNeeded answer gave it.

        seen: An earlier call has carried the newest message.

        instructions: The system prompt, where it is not among the messages.

        documents: Retrieved text that the host put in the request.

        tools: The names of the host's own tools in the request.

        strict: Give the schemas in the form that OpenAI's strict mode takes.

        instruction_in_contents: For ADK: the agent has a static instruction, so its other one is among the
        contents.

        contents: For ADK: the request's contents, where the history is a session's events.
        """
        return cast(
            "models.TurnPrepared | models.HistoryNeeded",
            one_of(models.TurnPrepared, models.HistoryNeeded)(
                self.transport.call(
                    "turns.prepare",
                    given(
                        {
                            "conversation": respelt(conversation, spellings.ConversationOptions),
                            "format": format,
                            "options": or_omit(respelt(options, spellings.TurnsPrepareOptions)),
                            "history": history,
                            "continues": or_omit(continues),
                            "caller": or_omit(caller),
                            "agents": or_omit(agents),
                            "resent": or_omit(resent),
                            "seen": or_omit(seen),
                            "instructions": instructions,
                            "documents": or_omit(documents),
                            "tools": or_omit(tools),
                            "strict": or_omit(strict),
                            "instructionInContents": or_omit(instruction_in_contents),
                            "contents": or_omit(contents),
                        }
                    ),
                )
            ),
        )

    def reply(
        self,
        *,
        conversation: Conversation | inputs.ConversationOptions,
        format: Literal[
            "adk", "langchain", "openai-responses", "openai-chat", "anthropic", "bedrock", "pydantic-ai", "ai-sdk"
        ],
        options: inputs.TurnsReplyOptions | None = None,
        history: inputs.TurnsReplyHistory,
        continues: str | None = None,
        caller: str | None = None,
        agents: Mapping[str, bool] | None = None,
        resent: bool | None = None,
        request: str | None = None,
        messages: Sequence[Mapping[str, Any]],
        instructions: Any | Omit = OMIT,
        added: Sequence[Mapping[str, Any]] | None = None,
    ) -> models.TurnReplied | models.HistoryNeeded:
        """Witness the model's reply, before any of its calls runs.

        Roles: admin, runtime.

        continues: The id under which the provider holds earlier turns.

        caller: For a sub-agent: the ticket of the tool call that it runs in.

        agents: For ADK: each agent's name, and whether its model calls come through these calls.

        resent: As a HistoryNeeded answer gave it.

        request: From prepare. Without it, the reply depends on every earlier event.

        messages: The reply, as the history will hold it.

        instructions: The system prompt, if other code changed it after prepare.

        added: What other code added to the request after prepare.
        """
        return cast(
            "models.TurnReplied | models.HistoryNeeded",
            one_of(models.TurnReplied, models.HistoryNeeded)(
                self.transport.call(
                    "turns.reply",
                    given(
                        {
                            "conversation": respelt(conversation, spellings.ConversationOptions),
                            "format": format,
                            "options": or_omit(respelt(options, spellings.TurnsReplyOptions)),
                            "history": history,
                            "continues": or_omit(continues),
                            "caller": or_omit(caller),
                            "agents": or_omit(agents),
                            "resent": or_omit(resent),
                            "request": or_omit(request),
                            "messages": messages,
                            "instructions": instructions,
                            "added": or_omit(added),
                        }
                    ),
                )
            ),
        )

    def begin(
        self,
        *,
        conversation: Conversation | inputs.ConversationOptions,
        format: Literal[
            "adk", "langchain", "openai-responses", "openai-chat", "anthropic", "bedrock", "pydantic-ai", "ai-sdk"
        ],
        options: inputs.TurnsBeginOptions | None = None,
        history: inputs.TurnsBeginHistory,
        continues: str | None = None,
        caller: str | None = None,
        agents: Mapping[str, bool] | None = None,
        resent: bool | None = None,
        call: inputs.TurnsBeginCall,
        reply: str | None = None,
        fresh: bool | None = None,
        definition: Any | Omit = OMIT,
        delegates: bool | None = None,
        problems: Sequence[str] | None = None,
        preview: str | None = None,
    ) -> models.CallBegun | models.HistoryNeeded:
        """Answer a model's tool call, or let the host run it.

        Roles: admin, runtime.

        continues: The id under which the provider holds earlier turns.

        caller: For a sub-agent: the ticket of the tool call that it runs in.

        agents: For ADK: each agent's name, and whether its model calls come through these calls.

        resent: As a HistoryNeeded answer gave it.

        reply: The reply that made the call, as turns.reply named it.

        fresh: The call was made in this run, so no client can have written it.

        definition: The tool's description and schema. Their digest is its revision.

        delegates: The tool only passes the model's words to a sub-agent.

        problems: What the host's own checks of a guarded call found.

        preview: For a guarded call: one line for a reviewer.
        """
        return cast(
            "models.CallBegun | models.HistoryNeeded",
            one_of(models.CallBegun, models.HistoryNeeded)(
                self.transport.call(
                    "turns.begin",
                    given(
                        {
                            "conversation": respelt(conversation, spellings.ConversationOptions),
                            "format": format,
                            "options": or_omit(respelt(options, spellings.TurnsBeginOptions)),
                            "history": history,
                            "continues": or_omit(continues),
                            "caller": or_omit(caller),
                            "agents": or_omit(agents),
                            "resent": or_omit(resent),
                            "call": call,
                            "reply": or_omit(reply),
                            "fresh": or_omit(fresh),
                            "definition": definition,
                            "delegates": or_omit(delegates),
                            "problems": or_omit(problems),
                            "preview": or_omit(preview),
                        }
                    ),
                )
            ),
        )

    def end(
        self, *, plan: str, outcome: Literal["returned", "failed", "not-done"], value: Any | Omit = OMIT
    ) -> models.Outcome:
        """Record how a guarded tool ended.

        Roles: admin, runtime.

        value: What the tool returned, or else the error or the reason as text.
        """
        return models.Outcome(
            self.transport.call("turns.end", given({"plan": plan, "outcome": outcome, "value": value}))
        )

    def result(
        self,
        *,
        conversation: Conversation | inputs.ConversationOptions,
        format: Literal[
            "adk", "langchain", "openai-responses", "openai-chat", "anthropic", "bedrock", "pydantic-ai", "ai-sdk"
        ],
        options: inputs.TurnsResultOptions | None = None,
        history: inputs.TurnsResultHistory,
        continues: str | None = None,
        caller: str | None = None,
        agents: Mapping[str, bool] | None = None,
        resent: bool | None = None,
        call: inputs.TurnsResultCall,
        reply: str | None = None,
        ticket: str | None = None,
        message: Mapping[str, Any],
        by: Literal["tool", "framework", "other"] | None = None,
        failed: bool | None = None,
        waits: bool | None = None,
        final_url: str | None = None,
        subagents: Sequence[inputs.ConversationOptions] | None = None,
    ) -> models.TurnAnswer | models.HistoryNeeded:
        """Witness a tool call's result, as the model will read it.

        Roles: admin, runtime.

        continues: The id under which the provider holds earlier turns.

        caller: For a sub-agent: the ticket of the tool call that it runs in.

        agents: For ADK: each agent's name, and whether its model calls come through these calls.

        resent: As a HistoryNeeded answer gave it.

        reply: The reply that made the call, as turns.reply named it.

        ticket: From begin. Without it, the result is of class unknown.

        message: The result, as the history will hold it.

        by: Who wrote it: the tool or begin, the framework with none of the tool's text, or other code.

        failed: The tool raised an error, whatever the message says.

        waits: A call made in this run waits for a person, and a later run may resume it.

        final_url: Where a fetch ended, after redirects.

        subagents: The conversations that ran inside the tool.
        """
        return cast(
            "models.TurnAnswer | models.HistoryNeeded",
            one_of(models.TurnAnswer, models.HistoryNeeded)(
                self.transport.call(
                    "turns.result",
                    given(
                        {
                            "conversation": respelt(conversation, spellings.ConversationOptions),
                            "format": format,
                            "options": or_omit(respelt(options, spellings.TurnsResultOptions)),
                            "history": history,
                            "continues": or_omit(continues),
                            "caller": or_omit(caller),
                            "agents": or_omit(agents),
                            "resent": or_omit(resent),
                            "call": call,
                            "reply": or_omit(reply),
                            "ticket": or_omit(ticket),
                            "message": message,
                            "by": or_omit(by),
                            "failed": or_omit(failed),
                            "waits": or_omit(waits),
                            "finalUrl": or_omit(final_url),
                            "subagents": or_omit(respelt(subagents, spellings.ConversationOptions)),
                        }
                    ),
                )
            ),
        )


class Operations(Calls):
    def tools(self) -> builtins.list[models.ToolDefinition]:
        """List the operations, as tool definitions for a model.

        Roles: admin, auditor, reviewer, runtime, agent.
        """
        return cast(
            "builtins.list[models.ToolDefinition]",
            list_of(models.ToolDefinition)(self.transport.call("operations.tools", {})),
        )

    def plan(
        self,
        steps: Sequence[inputs.OperationsPlanStepsItem],
        *,
        conversation: Conversation | inputs.ConversationOptions | None = None,
        run: str | None = None,
        call: str | None = None,
        model: str | None = None,
        witness: bool | None = None,
    ) -> models.Plan | models.PlanForAgent:
        """Check a model's steps and record them as a plan; nothing is applied.

        Roles: admin, runtime, agent.

        conversation: Required, unless the token is an agent's.

        run: Your own id for the request. Equal actions within it have one effect. Default: the user's turn.

        call: Names the model's tool call. One call has one effect, even if it is sent again in another run.

        model: The model that proposed the steps, for the audit.

        witness: `false` if you witness the results yourself, as tool events with `operation: true`.
        """
        return cast(
            "models.Plan | models.PlanForAgent",
            one_of(models.Plan, models.PlanForAgent)(
                self.transport.call(
                    "operations.plan",
                    given(
                        {
                            "conversation": or_omit(respelt(conversation, spellings.ConversationOptions)),
                            "run": or_omit(run),
                            "call": or_omit(call),
                            "model": or_omit(model),
                            "witness": or_omit(witness),
                            "steps": steps,
                        }
                    ),
                )
            ),
        )

    def act(
        self,
        *,
        conversation: Conversation | inputs.ConversationOptions,
        run: str | None = None,
        call: str | None = None,
        model: str | None = None,
        witness: bool | None = None,
        step: inputs.OperationsActStep,
    ) -> models.ActResult:
        """Run a model's tool call as a plan, and apply it if it is allowed.

        Roles: admin, runtime.

        run: Your own id for the request. Equal actions within it have one effect. Default: the user's turn.

        call: Names the model's tool call. One call has one effect, even if it is sent again in another run.

        model: The model that proposed the steps, for the audit.

        witness: `false` if you witness the results yourself, as tool events with `operation: true`.
        """
        return cast(
            "models.ActResult",
            one_of(models.ActApplied, models.ActNotApplied)(
                self.transport.call(
                    "operations.act",
                    given(
                        {
                            "conversation": respelt(conversation, spellings.ConversationOptions),
                            "run": or_omit(run),
                            "call": or_omit(call),
                            "model": or_omit(model),
                            "witness": or_omit(witness),
                            "step": step,
                        }
                    ),
                )
            ),
        )

    def direct(
        self,
        *,
        steps: Sequence[inputs.OperationsDirectStepsItem],
        scope: str,
        user: str | Omit = OMIT,
        run: str | None = None,
    ) -> models.Plan:
        """Check a person's steps and record them as a plan, with no conversation.

        Roles: admin, runtime.
        """
        return models.Plan(
            self.transport.call(
                "operations.direct", given({"steps": steps, "scope": scope, "user": user, "run": or_omit(run)})
            )
        )

    def resume(self, id: str, *, witness: bool | None = None) -> models.Outcome:
        """Apply a ready or approved plan, at most once.

        Roles: admin, reviewer, runtime.

        witness: Witness the results in the plan's conversation, for its model to read.
        """
        return models.Outcome(self.transport.call("operations.resume", given({"id": id, "witness": or_omit(witness)})))

    def undo(self, id: str, *, reason: str, user: str | Omit = OMIT) -> models.Outcome:
        """Put back what a plan changed.

        Roles: admin, runtime.
        """
        return models.Outcome(self.transport.call("operations.undo", given({"id": id, "reason": reason, "user": user})))

    def undo_incident(self, id: str, *, reason: str | None = None, user: str | Omit = OMIT) -> models.UndoReport:
        """Undo the applied plans that an incident reaches.

        Roles: admin.
        """
        return models.UndoReport(
            self.transport.call("operations.undoIncident", given({"id": id, "reason": or_omit(reason), "user": user}))
        )

    def recover(self, *, force: bool | None = None) -> builtins.list[models.Outcome]:
        """Settle the plans whose worker was lost.

        Roles: admin.

        force: Also the plans whose worker is not yet overdue.
        """
        return cast(
            "builtins.list[models.Outcome]",
            list_of(models.Outcome)(self.transport.call("operations.recover", given({"force": or_omit(force)}))),
        )


class RootCalls(Client):
    def conversation(
        self,
        id: str,
        *,
        scope: str,
        reads: Sequence[str] | None = None,
        agent: str | None = None,
        user: str | Omit = OMIT,
        shared: bool | None = None,
        partial: bool | None = None,
        resumed: bool | None = None,
        learn: bool | None = None,
        parent: str | inputs.ConversationOptionsParent | None = None,
        reply: str | None = None,
        parent_reply: str | None = None,
        user_tags: Sequence[str] | None = None,
    ) -> Conversation:
        """One agent's history with one context. It holds no state, so make one whenever you need it.

        id: Your own id for it. Keep one id for one history.

        scope: The one scope that this conversation writes to.

        reads: Other scopes that it may read. `path/*` includes the scopes below `path`.

        agent: The name that a policy lists in `by`, and that an incident can select.

        user: The person it serves. Its memories are private to them unless `shared` is set.

        shared: Lets everyone who reads the scope recall its memories.

        partial: Set when the host cannot see the model's whole context. It stays set.

        resumed: Set when the host shows earlier history. If the store holds none of the conversation, it is
        then partial.

        learn: Whether the user's messages are queued for a learner. Default: true if the handle or its
        server has one.

        parent: The conversation that called this one as a sub-agent. Its `user` is this one's by default. If
        several users have a conversation with that id, or it was erased, name the user, or the call is
        refused.

        reply: For overlapping requests: the reply whose tool calls this handle carries out. Default: the
        newest reply, while it has calls with no result. A reset does not break this link.

        parent_reply: In a sub-agent: the reply in `parent` whose tool call started it.

        user_tags: Your own tags around what the user typed, such as `["question"]`. Text in other tags is
        not counted as theirs.
        """
        return Conversation(
            self.transport,
            given(
                {
                    "id": id,
                    "scope": scope,
                    "reads": or_omit(reads),
                    "agent": or_omit(agent),
                    "user": user,
                    "shared": or_omit(shared),
                    "partial": or_omit(partial),
                    "resumed": or_omit(resumed),
                    "learn": or_omit(learn),
                    "parent": or_omit(parent),
                    "reply": or_omit(reply),
                    "parentReply": or_omit(parent_reply),
                    "userTags": or_omit(user_tags),
                }
            ),
        )

    @property
    def actions(self) -> Actions:
        return Actions(self.transport)

    @property
    def memories(self) -> Memories:
        return Memories(self.transport)

    @property
    def incidents(self) -> Incidents:
        return Incidents(self.transport)

    @property
    def trust(self) -> Trust:
        return Trust(self.transport)

    @property
    def policy(self) -> Policy:
        return Policy(self.transport)

    @property
    def review(self) -> Review:
        return Review(self.transport)

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.transport)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.transport)

    @property
    def store(self) -> Store:
        return Store(self.transport)

    @property
    def mirrors(self) -> Mirrors:
        return Mirrors(self.transport)

    @property
    def learning(self) -> Learning:
        return Learning(self.transport)

    def user(self, *, scope: str, user: str) -> User:
        """One user's memories, for a host that has signed them in. It holds no state.

        scope: Where `add` writes. Every other call covers this scope and those below it.
        """
        return User(self.transport, {"scope": scope, "user": user})

    @property
    def alerts(self) -> Alerts:
        return Alerts(self.transport)

    @property
    def drafts(self) -> Drafts:
        return Drafts(self.transport)

    @property
    def turns(self) -> Turns:
        return Turns(self.transport)

    @property
    def operations(self) -> Operations:
        return Operations(self.transport)

    def me(self) -> models.Me:
        """Read the token's name, role, scopes and calls."""
        return models.Me(self.transport.call("me", None))

    def recall(
        self,
        query: str,
        *,
        limit: int | None = None,
        budget: int | None = None,
        quotes_only_elsewhere: bool | None = None,
        key: str | None = None,
        key_prefix: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
        history: bool | None = None,
        provisional: bool | None = None,
        explain: bool | None = None,
        scope: str,
        reads: Sequence[str] | None = None,
        user: str | Omit = OMIT,
    ) -> builtins.list[models.Hit]:
        """Show what an agent would recall; nothing is witnessed, so never give these hits to a model.

        Roles: admin, auditor, runtime.

        limit: The most hits. Default: 10. Other values under the key of a hit do not count towards it.

        budget: The most characters of content to return. A long memory that does not fit is cut to the
        matching passage. Any other hit that does not fit is left out, and is not witnessed.

        quotes_only_elsewhere: Takes only quotes from other scopes, since a model's own words bring their
        lineage with them.

        key: Only memories with this key. A blank query then gives the newest first.

        key_prefix: Only memories whose key starts with this. A blank query then gives the newest first.

        where: Only memories with this metadata, such as `{ category: "travel" }`. It applies before `limit`.

        since: Only memories from this time on. With this, `until` or `where`, a blank query gives the newest
        first.

        until: Only memories from before this time.

        history: Adds superseded and expired memories, each with its `status`.

        provisional: `false` leaves out provisional notes, which make the conversation that reads them
        untrusted.

        explain: Adds `scores` to each hit's `matched`.

        scope: The agent's scope.

        reads: Other scopes that it may read. `path/*` includes the scopes below `path`.

        user: The person it serves, whose private memories are included.
        """
        return cast(
            "builtins.list[models.Hit]",
            list_of(models.Hit)(
                self.transport.call(
                    "memories.recall",
                    given(
                        {
                            "limit": or_omit(limit),
                            "budget": or_omit(budget),
                            "quotesOnlyElsewhere": or_omit(quotes_only_elsewhere),
                            "key": or_omit(key),
                            "keyPrefix": or_omit(key_prefix),
                            "where": or_omit(where),
                            "since": or_omit(since),
                            "until": or_omit(until),
                            "history": or_omit(history),
                            "provisional": or_omit(provisional),
                            "explain": or_omit(explain),
                            "scope": scope,
                            "reads": or_omit(reads),
                            "user": user,
                            "query": query,
                        }
                    ),
                )
            ),
        )

    def list(
        self,
        *,
        scope: str | None = None,
        status: Literal[
            "live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked", "erased", "any"
        ]
        | None = None,
        user: str | Omit = OMIT,
        authority: str | None = None,
        source: str | None = None,
        ids: Sequence[str] | None = None,
        incident: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        query: str | None = None,
        as_of: str | float | date | timedelta | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> models.MemoryRecordPage:
        """List or search memories, a page at a time.

        Roles: admin, auditor.

        scope: This scope and those below it. Default: all.

        status: Default: `live`, or `any` with `incident`.

        user: Only this user's memories. Default: everyone's.

        authority: Only this authority, or `note`.

        source: Only from this source.

        ids: Only these memories.

        incident: Only what this incident reaches.

        where: Only memories with this metadata.

        query: Ranks by these words, in one page. Without it the newest come first.

        as_of: Answer for this time: only what had been stored by then, with its status then. Erased text
        stays erased.

        after: The `next` of the previous page.
        """
        return models.MemoryRecordPage(
            self.transport.call(
                "memories.list",
                given(
                    {
                        "scope": or_omit(scope),
                        "status": or_omit(status),
                        "user": user,
                        "authority": or_omit(authority),
                        "source": or_omit(source),
                        "ids": or_omit(ids),
                        "incident": or_omit(incident),
                        "where": or_omit(where),
                        "query": or_omit(query),
                        "asOf": or_omit(as_of),
                        "limit": or_omit(limit),
                        "after": or_omit(after),
                    }
                ),
            )
        )

    def list_all(
        self,
        *,
        scope: str | None = None,
        status: Literal[
            "live", "provisional", "superseded", "expired", "forgotten", "quarantined", "revoked", "erased", "any"
        ]
        | None = None,
        user: str | Omit = OMIT,
        authority: str | None = None,
        source: str | None = None,
        ids: Sequence[str] | None = None,
        incident: str | None = None,
        where: Mapping[str, str | float | bool | None | Sequence[str | float | bool | None]] | None = None,
        query: str | None = None,
        as_of: str | float | date | timedelta | None = None,
    ) -> Iterator[models.MemoryRecord]:
        """Every item of `list`, read a page at a time.

        scope: This scope and those below it. Default: all.

        status: Default: `live`, or `any` with `incident`.

        user: Only this user's memories. Default: everyone's.

        authority: Only this authority, or `note`.

        source: Only from this source.

        ids: Only these memories.

        incident: Only what this incident reaches.

        where: Only memories with this metadata.

        query: Ranks by these words, in one page. Without it the newest come first.

        as_of: Answer for this time: only what had been stored by then, with its status then. Erased text
        stays erased.
        """
        for page in self.transport.pages(
            "memories.list",
            given(
                {
                    "scope": or_omit(scope),
                    "status": or_omit(status),
                    "user": user,
                    "authority": or_omit(authority),
                    "source": or_omit(source),
                    "ids": or_omit(ids),
                    "incident": or_omit(incident),
                    "where": or_omit(where),
                    "query": or_omit(query),
                    "asOf": or_omit(as_of),
                }
            ),
        ):
            yield from models.MemoryRecordPage(page).items

    def why(
        self,
        id: str | None = None,
        *,
        text: str | None = None,
        source: str | None = None,
        entry: int | None = None,
        scope: str | None = None,
        limit: int | None = None,
        as_of: str | float | date | timedelta | None = None,
    ) -> models.Why:
        """Explain why something is remembered, or why it is not.

        Roles: admin, auditor, reviewer.

        id: The id of a memory, event or plan.

        text: Words of a memory, or the whole text of a denied proposal, with or without its full stop.

        source: A tool, or `user`. With `text`, both must match.

        entry: The `entry` of a decision.

        scope: This scope and those below it. Default: all.

        limit: The most memories, and the most denials. Default: 10.

        as_of: Answer for this time: only what had been stored by then, with its status then. Erased text
        stays erased.
        """
        return models.Why(
            self.transport.call(
                "memories.why",
                given(
                    {
                        "id": or_omit(id),
                        "text": or_omit(text),
                        "source": or_omit(source),
                        "entry": or_omit(entry),
                        "scope": or_omit(scope),
                        "limit": or_omit(limit),
                        "asOf": or_omit(as_of),
                    }
                ),
            )
        )

    def erase(
        self,
        *,
        user: str | Omit = OMIT,
        conversation: str | Omit = OMIT,
        scope: str | Omit = OMIT,
        id: str | Sequence[str] | Omit = OMIT,
        deep: bool | Omit = OMIT,
        reason: str | Omit = OMIT,
        preview: bool | Omit = OMIT,
        version: str | Omit = OMIT,
    ) -> models.ErasureReceipt:
        """Destroy the text of a user, conversation, scope or record for good.

        Roles: admin.

        user: Everything of this user.

        conversation: Everything that was witnessed, written or learnt in this conversation.

        scope: Alone, erases the scope and those below it. With `user` or `conversation`, narrows them.

        id: These memories with their equal copies, or these events with their quotes.

        deep: Also destroy everything that derives from it, whoever it belongs to.

        reason: Why, for the ledger. Needed unless this is a preview.

        preview: Report what would happen, and change nothing.

        version: A preview's `version`. If the erasure would now reach other records, it fails with
        `conflict`.
        """
        return models.ErasureReceipt(
            self.transport.call(
                "memories.erase",
                given(
                    {
                        "user": user,
                        "conversation": conversation,
                        "scope": scope,
                        "id": id,
                        "deep": deep,
                        "reason": reason,
                        "preview": preview,
                        "version": version,
                    }
                ),
            )
        )

    def revoke(
        self,
        *,
        tool: str | None = None,
        revision: str | None = None,
        url: str | None = None,
        item: str | None = None,
        agent: str | None = None,
        conversation: str | None = None,
        id: str | Sequence[str] | None = None,
        scope: str | None = None,
        since: str | float | date | timedelta | None | Omit = OMIT,
        until: str | float | date | timedelta | None | Omit = OMIT,
        strict: bool | None = None,
        reason: str,
        growth: bool | None = None,
        limit: int | None = None,
    ) -> models.IncidentReport:
        """Revoke a source, and withdraw all that derives from it.

        Roles: admin.

        tool: Results of this tool. All the selecting fields that you give must match.

        revision: Only this revision of the tool.

        url: Calls to this origin and path, or below it.

        item: With `tool`: only the elements of its results that have this item, or lack one.

        agent: Events of this agent.

        conversation: Events of this conversation.

        id: The ids of memories or events.

        scope: Where the source was used: this scope and those below it. Descendants are withdrawn in every
        scope.

        since: When the source went bad. `null` or `always` for no start.

        until: When it was fixed (not included). `null` or `never` for no end.

        strict: Also withdraw exposed records: clean quotes chosen after the bad source entered their
        conversation.

        growth: Whether a preview works out `growth`. Default: true.

        limit: How many records of each kind the report lists. Default: 20.
        """
        return models.IncidentReport(
            self.transport.call(
                "incidents.open",
                given(
                    {
                        "tool": or_omit(tool),
                        "revision": or_omit(revision),
                        "url": or_omit(url),
                        "item": or_omit(item),
                        "agent": or_omit(agent),
                        "conversation": or_omit(conversation),
                        "id": or_omit(id),
                        "scope": or_omit(scope),
                        "since": since,
                        "until": until,
                        "strict": or_omit(strict),
                        "reason": reason,
                        "growth": or_omit(growth),
                        "limit": or_omit(limit),
                    }
                ),
            )
        )

    def learn(
        self, *, scope: str | None = None, user: str | Omit = OMIT, older_than: int | None = None
    ) -> models.Learnt:
        """Run the learner over the queued messages.

        Roles: admin, runtime.

        scope: This scope and those below it. Default: all.

        older_than: Only messages that were witnessed at least this many milliseconds ago.
        """
        return models.Learnt(
            self.transport.call(
                "learning.run", given({"scope": or_omit(scope), "user": user, "olderThan": or_omit(older_than)})
            )
        )

    def import_conversation(
        self,
        *,
        conversation: inputs.ConversationImportConversation,
        steps: Sequence[
            inputs.SystemConversationImportStepsItem
            | inputs.UserConversationImportStepsItem
            | inputs.ModelConversationImportStepsItem
            | inputs.ToolConversationImportStepsItem
            | inputs.RecallConversationImportStepsItem
            | inputs.RememberConversationImportStepsItem
        ],
        keep: Sequence[Literal["user", "tool", "model"]] | None = None,
        keep_with: inputs.ConversationImportKeepWith | None = None,
        dry_run: bool | None = None,
    ) -> models.Imported:
        """Witness a past conversation; a second import adds only what is new.

        Roles: admin, runtime.

        conversation: Without an `id`, it is recognized by its content. A transcript that extends a known one
        continues it, and a shorter one adds nothing. One that branches off is a new conversation, with its
        own copy of the opening.

        steps: Events, and `{ kind: "remember", proposal }` steps, which are replayed only if the event
        before them is new. A step with no `id` is known by its position, and one with no `at` has no time.

        keep: The kinds of event to propose whole, as notes. Default: none. Model text and a relay's result
        become own words, and the rest become quotes. A failed call is not kept.

        keep_with: What each kept note is given. An expiry that has passed makes it history.

        dry_run: Count what would happen, and write nothing.
        """
        return models.Imported(
            self.transport.call(
                "conversation.import",
                given(
                    {
                        "conversation": respelt(conversation, spellings.ConversationImportConversation),
                        "steps": respelt(steps, spellings.ConversationImportSteps),
                        "keep": or_omit(keep),
                        "keepWith": or_omit(keep_with),
                        "dryRun": or_omit(dry_run),
                    }
                ),
            )
        )

    def verify(
        self,
        *,
        against: str | Sequence[str] | None = None,
        verifier_key: str | None = None,
        ledger_only: bool | None = None,
    ) -> models.Verification:
        """Check the ledger, its signatures and the stored records.

        Roles: admin, auditor.

        against: Checkpoints kept elsewhere, as signed notes. The ledger must extend each of them.

        verifier_key: A public key that must be one of the store's. Default: that of the signing key, if
        there is one.

        ledger_only: Check the hash chain, the tree and the signatures, but not the stored records.
        """
        return models.Verification(
            self.transport.call(
                "ledger.verify",
                given(
                    {
                        "against": or_omit(against),
                        "verifierKey": or_omit(verifier_key),
                        "ledgerOnly": or_omit(ledger_only),
                    }
                ),
            )
        )

    def checkpoint(self) -> models.Checkpoint:
        """Get a signed checkpoint of the ledger.

        Roles: admin, auditor.
        """
        return models.Checkpoint(self.transport.call("ledger.checkpoint", {}))

    def status(
        self,
        *,
        scope: str | None = None,
        since: str | float | date | timedelta | None = None,
        until: str | float | date | timedelta | None = None,
    ) -> models.StoreStatus:
        """Report open alerts, counts, refusal rates and backlogs.

        Roles: admin, auditor, reviewer.

        since: Count decisions from this day on. Default: all.

        until: Count decisions before this time. Days are counted whole, so a time past midnight includes its
        day.
        """
        return models.StoreStatus(
            self.transport.call(
                "store.status", given({"scope": or_omit(scope), "since": or_omit(since), "until": or_omit(until)})
            )
        )

    def sweep(self) -> models.Swept:
        """Do the scheduled work now.

        Roles: admin.
        """
        return models.Swept(self.transport.call("store.sweep", {}))
