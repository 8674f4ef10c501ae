import type { LineageNode, MemoryExplanation, RecordedDecision, Refusal } from "../../api/memories.js";
import { classesOf } from "../../core/basis.js";
import { parseCitations, quotesOf } from "../../core/citations.js";
import { denialSummary } from "../../core/denials.js";
import { decide, type GateFacts } from "../../core/gate.js";
import { groupBy } from "../../core/groups.js";
import { formatId } from "../../core/ids.js";
import { compilePolicy, type NormalPolicy, type Policy } from "../../core/policy.js";
import { expiryOf } from "../../core/provisional.js";
import { malformedReason, provisionalReason, reasonFor } from "../../core/reasons.js";
import { isoTime } from "../../core/time.js";
import { NOTE } from "../../core/vocabulary.js";
import type { DecisionStatement, Entry } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { readReplacements, withRepeats } from "../../store/queries/hiding.js";
import { readNodes } from "../../store/queries/lineage.js";
import { type FullMemory, readMemories, readValues } from "../../store/queries/memories.js";
import { readRecord } from "../../store/queries/records.js";
import { readEntries } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import { toRecord } from "../memories/views.js";
import { lineageTree } from "./lineage-tree.js";
import { quotedItem } from "./quoted-item.js";
import { readRulings } from "./rulings.js";

const HISTORY_SHOWN = 50;

function admissionReason({ claimedAuthority, quote, learnt, speakers, basis }: GateFacts): string {
  if (learnt) return `A learner's words, whose quotes are in the messages that it was shown (basis: ${basis}).`;
  if (claimedAuthority !== NOTE)
    return `A quote of a source of class ${speakers}, which may establish ${claimedAuthority}.`;
  return `${quote ? "A quote" : "The model's own words"}, with no untrusted class in the basis (${basis || "empty"}).`;
}

function reasonOf({ facts, rule, observed }: DecisionStatement, policy: Policy): string {
  if (!facts) return malformedReason("the proposal is malformed");
  if (observed)
    return `Let through by observe mode. Enforcement would have said: ${reasonFor(observed.rule, facts, policy)}`;
  if (rule) return reasonFor(rule, facts, policy);
  return decide(facts, policy).hold === "provisional" ? provisionalReason(facts.basis, policy) : admissionReason(facts);
}

const policyOf = async (reader: Reader, { policy }: DecisionStatement): Promise<Policy> =>
  compilePolicy((await readRecord<NormalPolicy>(reader, "policy-version", policy)) as NormalPolicy);

/** A decision as the ledger has it, in the words of the policy that applied then. */
export async function explainDecision(reader: Reader, entry: Entry): Promise<RecordedDecision> {
  const decision = entry.decision as DecisionStatement;
  const policy = await policyOf(reader, decision);
  const claimedAuthority = decision.facts?.claimedAuthority ?? null;
  return {
    entry: entry.index,
    at: entry.time,
    actor: entry.actor,
    scope: entry.scope as string,
    verdict: decision.verdict,
    rule: decision.rule ?? null,
    reason: reasonOf(decision, policy),
    claimedAuthority,
    source: decision.source,
    basis: classesOf(decision.facts?.basis ?? ""),
    policy: decision.policy,
    authorityRule: policy.authorities.get(claimedAuthority ?? "") ?? null,
  };
}

export async function explainRefusal({ store: { reader }, caller }: Session, entry: Entry): Promise<Refusal> {
  const decision = entry.decision as DecisionStatement;
  const { rule, facts, quoted, named = [] } = decision;
  const lineage = quoted === undefined ? undefined : await lineageTree(reader, caller, quoted);
  const url = lineage ? lineage.url : (await readNodes(reader, named.slice(0, 1)))[0]?.url;
  return {
    ...(await explainDecision(reader, entry)),
    summary: denialSummary(rule, facts, await policyOf(reader, decision)),
    ...(url && { url }),
    ...(lineage && { lineage }),
  };
}

function summarize(memory: FullMemory, decision: RecordedDecision, incidents: string[]): string {
  switch (memory.status) {
    case "erased":
      return "Erased: its text has been destroyed.";
    case "revoked":
      return `Not recalled: withdrawn by ${incidents.join(", ")}.`;
    case "quarantined":
      if (memory.hold === "rejected") return "Not recalled: a reviewer rejected it.";
      if (memory.hold === "declined") return "Not recalled: its user rejected it.";
      if (memory.hold === "suspended")
        return "Not recalled: the policy has stopped listing its classes as provisional.";
      return `Not recalled: held under the rule ${memory.rule}${memory.hold === "expired" ? ", and nobody reviewed it in time" : ", until a person approves it"}.`;
    case "superseded":
      return memory.key === null
        ? "Not recalled: a newer fact has replaced it."
        : `Not recalled: a newer value has the key ${memory.key}, or a newer fact has replaced it.`;
    case "forgotten":
      return "Not recalled: its user asked to forget it.";
    case "expired":
      return `Not recalled: it expired at ${isoTime(expiryOf(memory) as number)}.`;
    case "provisional":
      return `Provisional: recalled in ${memory.scope} only, marked unverified, until ${isoTime(expiryOf(memory) as number)} unless a person approves it.`;
    case "live":
      if (memory.hold === "approved") return "Remembered: a person approved it.";
      if (memory.hold === "confirmed") return "Remembered: its user confirmed it. Its basis is still untrusted.";
      return decision.verdict === "DENY"
        ? "Remembered: the incident that withheld it no longer reaches it."
        : `Remembered. ${decision.reason}`;
  }
}

async function historyOf(reader: Reader, { id, key_digest, fact }: FullMemory): Promise<FullMemory[]> {
  if (key_digest !== null) return readValues(reader, key_digest, HISTORY_SHOWN);
  const ids = [...(await withRepeats(reader, [id])), ...(await readReplacements(reader, id, fact))];
  if (ids.length === 1) return [];
  const related = await readMemories(reader, ids.sort((a, b) => b - a).slice(0, HISTORY_SHOWN));
  return related.sort((a, b) => b.at - a.at);
}

function messagesOf(evidence: string, lineage: LineageNode): MemoryExplanation["messages"] {
  return [...groupBy(parseCitations(evidence), ({ message }) => formatId("evt", message))].map(([id, citations]) => ({
    id,
    at: lineage.from.find((shown) => shown.id === id)?.at ?? null,
    quotes: quotesOf(citations),
  }));
}

export async function explainMemory({ store, caller }: Session, memory: FullMemory): Promise<MemoryExplanation> {
  const { reader } = store;
  const decision = await explainDecision(
    reader,
    (await readEntries(reader, [memory.entry])).get(memory.entry) as Entry,
  );
  const lineage = (await lineageTree(reader, caller, memory.id)) as MemoryExplanation["lineage"];
  const history = await historyOf(reader, memory);
  const item = await quotedItem(store, memory);
  const record = toRecord(memory);
  const [ruling] = await readRulings(reader, [record]);
  return {
    memory: record,
    ...(item !== undefined && { item }),
    summary: summarize(memory, decision, lineage.incidents),
    decision,
    ...(ruling && { ruling }),
    ...(memory.report !== null && { selfReport: JSON.parse(memory.report) as unknown }),
    lineage,
    ...(memory.evidence !== null && { messages: messagesOf(memory.evidence, lineage) }),
    history: history.map(toRecord),
  };
}
