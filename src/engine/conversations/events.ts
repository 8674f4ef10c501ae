import { classesOf } from "../../core/basis.js";
import type { Ancestor, SeenEvent } from "../../core/context.js";
import { isQuotable, type Mark, placeEvent } from "../../core/lineage.js";
import { ERASURE } from "../../core/selector.js";
import type { Classification } from "../../core/sources.js";
import { Evidence } from "../../core/text/quote.js";
import { type EventKind, UNWITNESSED } from "../../core/vocabulary.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { eventContent } from "../../store/statements.js";
import { evidence, taint } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, touchConversation } from "./conversation-ref.js";
import { addNode, type NodeDraft, placeNode } from "./nodes.js";

export interface EventDraft
  extends Partial<Pick<NodeDraft, "at" | "agent" | "tool" | "revision" | "url" | "final_url" | "event_digest">> {
  kind: EventKind;
  marks?: readonly Mark[];
  text?: string;
  args?: string | null;
}

/** What is learnt of an event only under the lock. */
interface Findings {
  marks?: readonly Mark[];
  parents?: readonly Ancestor[];
  rule?: Classification;
}

export function addEvent(
  tx: Transaction,
  state: ConversationState,
  draft: EventDraft,
  found: Findings = {},
): SeenEvent {
  const { kind, text = "", args = null, at = tx.now, agent = null } = draft;
  const { marks = draft.marks ?? [], parents = [], rule } = found;
  const { tool, revision, url, final_url, event_digest } = draft;
  const { context } = state;
  const placement = placeEvent(kind, marks, rule);
  const placed = placeNode(tx, state, {
    kind,
    at,
    agent,
    parents,
    tool,
    revision,
    url,
    final_url,
    event_digest,
    class: placement.class,
    contextual: placement.contextual,
    marks: marks.join(","),
  });
  const { row, revokedBy } = placed;
  addNode(tx, state, placed, eventContent(text, args));

  // A result that depends on something erased may repeat it.
  const quotable = isQuotable(row);
  const keepsText = quotable && !revokedBy.includes(ERASURE);
  if (keepsText) tx.insert(evidence, { id: row.id, body: text, args, kept_since: tx.now });
  for (const incident of revokedBy)
    if (!context.revokedBy.includes(incident)) tx.insert(taint, { conv: row.conv, incident, node: row.id });
  const event: SeenEvent = {
    id: row.id,
    kind,
    at,
    class: row.class,
    basis: row.basis,
    revokedBy,
    tool: row.tool,
    url: row.url,
    final_url: row.final_url,
    turn: context.turn,
    quotable,
    evidence: keepsText ? new Evidence(text, args) : undefined,
  };
  context.addEvent(event, row.event_digest);
  return event;
}

/** An event that stands for all that another conversation has seen so far, if it has seen anything. */
export function handOff(tx: Transaction, digest: string): Ancestor | undefined {
  const other = tx.conversation(digest);
  return other && other.context.eventCount > 0 ? addEvent(tx, other, { kind: "handoff" }) : undefined;
}

function markGap(tx: Transaction, state: ConversationState): void {
  if (!classesOf(state.context.basis).includes(UNWITNESSED)) addEvent(tx, state, { kind: "gap" });
}

/** Makes a sub-agent's context depend on its caller's, as that stands now. */
export function linkToCaller(tx: Transaction, state: ConversationState, caller: string): void {
  const parent = handOff(tx, caller);
  if (parent) addEvent(tx, state, { kind: "handoff" }, { parents: [parent] });
  else markGap(tx, state);
}

/** Readies a conversation for a write. The caller must go on to append a ledger entry. */
export function enter(tx: Transaction, chat: ConversationRef): ConversationState {
  const state = touchConversation(tx, chat);
  const isNew = state.context.eventCount === 0;
  if (chat.caller && isNew) linkToCaller(tx, state, chat.caller);
  if (chat.partial || (chat.resumed && isNew)) markGap(tx, state);
  return state;
}
