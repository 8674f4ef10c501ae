import type { Decision } from "../../api/conversation.js";
import type { Attribution } from "../../core/attribution.js";
import { listedAs, UNLISTED } from "../../core/gate.js";
import { formatId } from "../../core/ids.js";
import { expiryOf } from "../../core/provisional.js";
import { malformedReason, provisionalReason, reasonFor } from "../../core/reasons.js";
import { isoTime } from "../../core/time.js";
import type { Rule, Verdict } from "../../core/vocabulary.js";
import { authorityDigestOf } from "../../ledger/digests.js";
import type { DecisionStatement } from "../../ledger/entries.js";
import type { FullMemory } from "../../store/queries/memories.js";
import { type MemoryRow, refusal } from "../../store/tables.js";
import type { Malformed } from "./proposal.js";
import { addMemory, sourceOf, type Text, textDigest, type WriteContext } from "./writes.js";

interface Outcome {
  verdict: Verdict;
  rule: Rule | undefined;
  observed?: DecisionStatement["observed"];
  repeats?: number;
}

function appendDecision(
  { store, tx, chat, row, imported }: WriteContext,
  source: string,
  outcome: Outcome,
  attribution?: Attribution,
): number {
  const { verdict, rule, observed, repeats } = outcome;
  if (repeats === undefined) {
    const refusedBy = observed?.rule ?? rule ?? "";
    tx.count(chat.scope, observed ? "observed" : verdict, source, refusedBy);
    if (imported) tx.count(chat.scope, "imported", source, refusedBy);
  }
  const facts = attribution?.facts;
  const isUnlisted = facts !== undefined && listedAs(facts.claimedAuthority, tx.rules.policy) === UNLISTED;
  const decision: DecisionStatement = {
    conversation: row.id,
    facts: isUnlisted ? { ...facts, claimedAuthority: UNLISTED } : facts,
    named: attribution?.named.length ? attribution.named.map(({ id }) => id) : undefined,
    observed,
    policy: tx.rules.policy.digest,
    quoted: attribution?.event?.id,
    repeats,
    rule,
    source,
    unlisted: isUnlisted ? authorityDigestOf(store.database.meta.secret, facts.claimedAuthority) : undefined,
    verdict,
  };
  return tx.append({ actor: chat.actor, decision, scope: chat.scope, type: "decision" });
}

function appendDenial(
  writing: WriteContext,
  rule: Rule,
  folded: string | undefined,
  attribution?: Attribution,
): number {
  const source = attribution ? sourceOf(writing, attribution) : "model";
  const entry = appendDecision(writing, source, { verdict: "DENY", rule }, attribution);
  // Even a digest would let an erased text be confirmed.
  const digest =
    folded === undefined || attribution?.facts.taint === "erased" ? null : textDigest(writing.store, folded);
  writing.tx.insert(refusal, { entry, conv: writing.row.id, source, digest });
  return entry;
}

export function recordMalformed(writing: WriteContext, { faults, folded }: Malformed): Decision {
  return {
    verdict: "DENY",
    rule: "malformed",
    reason: malformedReason(faults),
    entry: appendDenial(writing, "malformed", folded),
  };
}

export function recordDenial(
  writing: WriteContext,
  attribution: Attribution,
  folded: string,
): Decision & { verdict: "DENY" } {
  const rule = attribution.ruling.rule as Rule;
  const reason = reasonFor(rule, attribution.facts, writing.tx.rules.policy);
  return { verdict: "DENY", rule, reason, entry: appendDenial(writing, rule, folded, attribution) };
}

/** What an allowed write's answer adds if it is a provisional note. */
function provisionalTerms(
  { tx }: WriteContext,
  note: Pick<FullMemory, "hold" | "seen" | "expires" | "basis">,
): Pick<Decision & { verdict: "ALLOW" }, "provisional"> {
  if (note.hold !== "provisional") return {};
  const reason = provisionalReason(note.basis, tx.rules.policy);
  return { provisional: { expires: isoTime(expiryOf(note) as number), reason } };
}

export function recordWrite(writing: WriteContext, attribution: Attribution, row: MemoryRow, text: Text): Decision {
  const { verdict, rule, evaluation } = attribution.ruling;
  const explain = (which: Rule): string => reasonFor(which, attribution.facts, writing.tx.rules.policy);
  const observed =
    verdict === "ALLOW" && row.hold === "observed" && evaluation.rule
      ? { rule: evaluation.rule, verdict: evaluation.verdict }
      : undefined;
  addMemory(writing, attribution, row, text);
  const entry = appendDecision(writing, row.source, { verdict, rule, observed }, attribution);
  const id = formatId("mem", row.id);
  if (verdict === "DENY") return { verdict, rule: "revoked-source", reason: explain("revoked-source"), entry };
  if (rule) return { verdict: "QUARANTINE", id, rule, reason: explain(rule), entry };
  if (observed) return { verdict: "ALLOW", id, entry, observed: { ...observed, reason: explain(observed.rule) } };
  const note = { hold: row.hold, expires: row.expires, seen: writing.tx.now, basis: attribution.facts.basis };
  return { verdict: "ALLOW", id, entry, ...provisionalTerms(writing, note) };
}

const REPEAT_REASONS = {
  QUARANTINE: "This is already held for review, and is not recalled unless a person approves it. Do not send it again.",
  DECLINED: "Not saved: the user has rejected this. Do not send it again.",
  REJECTED: "Not saved: a reviewer has rejected this. Do not send it again.",
  DENY: "Not saved: this repeats a memory whose source has been revoked.",
};

/** Stores nothing, and answers with the equal record as it now stands. */
export function recordRepeat(writing: WriteContext, attribution: Attribution, existing: FullMemory): Decision {
  const id = formatId("mem", existing.id);
  const append = (verdict: Verdict, rule?: Rule): number =>
    appendDecision(writing, existing.source, { verdict, rule, repeats: existing.id }, attribution);
  if (existing.status === "revoked" || existing.status === "erased") {
    return {
      verdict: "DENY",
      rule: "revoked-source",
      reason: REPEAT_REASONS.DENY,
      entry: append("DENY", "revoked-source"),
    };
  }
  if (existing.status !== "quarantined")
    return { verdict: "ALLOW", id, repeat: true, entry: append("ALLOW"), ...provisionalTerms(writing, existing) };
  const rule = existing.rule as Rule;
  const held = existing.hold === "rejected" ? REPEAT_REASONS.REJECTED : REPEAT_REASONS.QUARANTINE;
  return {
    verdict: "QUARANTINE",
    id,
    repeat: true,
    rule,
    reason: existing.hold === "declined" ? REPEAT_REASONS.DECLINED : held,
    entry: append("QUARANTINE", rule),
  };
}
