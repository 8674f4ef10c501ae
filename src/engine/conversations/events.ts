import type { Ancestor, RecalledMemory, SeenEvent } from "../../core/context.js";
import { idNumber, notFound } from "../../core/ids.js";
import type { Items } from "../../core/items.js";
import { isQuotable, layoutRule, type Mark, placeEvent } from "../../core/lineage.js";
import { remnantOfUrls } from "../../core/remnant.js";
import { ERASURE } from "../../core/selector.js";
import type { Classification } from "../../core/sources.js";
import { Evidence } from "../../core/text/quote.js";
import { type EventKind, isNamedToHost } from "../../core/vocabulary.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { eventContent } from "../../store/statements.js";
import { evidence, type NodeRow, taint } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, isClosed, touchConversation } from "./conversation-ref.js";
import { readLayout } from "./layout.js";
import { keepForLearner } from "./learning-queue.js";
import { addNode, type NodeDraft, placeNode } from "./nodes.js";

export interface EventDraft
  extends Partial<
    Pick<NodeDraft, "at" | "agent" | "tool" | "revision" | "url" | "final_url" | "event_digest" | "prefix">
  > {
  kind: EventKind;
  marks?: readonly Mark[];
  text?: string;
  args?: string | null;
  /** Whether its conversation is learnt from. */
  learn?: boolean;
}

/** What is learnt of an event only under the lock. */
interface Findings {
  marks?: readonly Mark[];
  parents?: readonly Ancestor[];
  rule?: Classification;
  /** It depends on its parents alone, whatever its kind. */
  standalone?: boolean;
  answers?: number;
  /** For a shortened result. */
  items?: Items;
  recalled?: readonly RecalledMemory[];
}

function asErased(row: NodeRow, tx: Transaction): NodeRow {
  const remnant = JSON.stringify(remnantOfUrls(row, tx.rules.incidents));
  return { ...row, salt: null, url: null, final_url: null, remnant };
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
  const { layout, items = found.items } = readLayout(tx, text, layoutRule(marks, rule));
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
    answers: found.answers,
    prefix: draft.prefix,
    class: placement.class,
    holds: layout?.classes,
    layout: layout && JSON.stringify(layout),
    items,
    contextual: placement.contextual && !found.standalone,
    marks: marks.join(","),
  });
  const erased = isClosed(state.row);
  const row = erased ? asErased(placed.row, tx) : placed.row;
  const { revokedBy } = placed;
  addNode(tx, state, { ...placed, row }, erased ? "" : eventContent(text, args));

  // A result that depends on something erased may repeat it.
  const quotable = isQuotable(row);
  const keepsText = quotable && !erased && !revokedBy.includes(ERASURE);
  if (keepsText) tx.insert(evidence, { id: row.id, body: text, args, kept_since: tx.now });
  const entered = kind === "reset" ? [] : context.revokedBy;
  for (const incident of revokedBy)
    if (!entered.includes(incident)) tx.insert(taint, { conv: row.conv, incident, node: row.id });
  const event: SeenEvent = {
    id: row.id,
    kind,
    at,
    class: row.class,
    layout,
    basis: row.basis,
    revokedBy,
    tool: row.tool,
    url: row.url,
    final_url: row.final_url,
    turn: context.turn,
    quotable,
    evidence: keepsText ? new Evidence(text, args) : undefined,
    lost: erased ? "erased" : undefined,
    recalled: found.recalled?.map(({ id, digest, excerpt_digest }) => ({ id, digest, excerpt_digest })),
    answers: row.answers,
    prefix: row.prefix,
  };
  context.addEvent(event, {
    event_digest: row.event_digest,
    contextual: row.contextual,
    marks: row.marks,
    items: row.items,
    parents: parents.map(({ id }) => id),
  });
  // A reply may say private text again in words that no fingerprint would catch.
  const mayBePrivate = kind === "model" && context.privateWords.size > 0;
  if (draft.learn && !mayBePrivate) keepForLearner(tx, state.row, event, text, args);
  return event;
}

/** One of the events that a host witnessed in this conversation. */
export function requireEvent(state: ConversationState | undefined, id: string): SeenEvent {
  const event = state?.context.events.get(idNumber(id, "evt") ?? 0);
  if (event && isNamedToHost(event.kind)) return event;
  throw notFound(id, "Give an id that witness returned for this conversation.");
}

/** Brings those of these events that a reset dropped back into the context. */
export function reshow(tx: Transaction, state: ConversationState, events: readonly SeenEvent[]): void {
  const dropped = new Set(state.context.withParts(events).filter(({ id }) => !state.context.holds(id)));
  if (dropped.size > 0) addEvent(tx, state, { kind: "reshown" }, { parents: [...dropped] });
}

/** A call depends on the reply that made it, even if a reset has come between them. */
export function reshowCaller(tx: Transaction, state: ConversationState, reply: string | undefined): void {
  const caller = reply === undefined ? state.context.caller : requireEvent(state, reply);
  if (caller) reshow(tx, state, [caller]);
}

function markGap(tx: Transaction, state: ConversationState): void {
  if (!state.context.gap) addEvent(tx, state, { kind: "gap" });
}

function loaded(tx: Transaction, digest: string): ConversationState | undefined {
  const state = tx.conversation(digest);
  return state?.context.eventCount ? state : undefined;
}

/** An event that stands for the context in which a sub-agent answered, if it has seen anything. */
export function handOffAnswer(tx: Transaction, digest: string): Ancestor | undefined {
  const subagent = loaded(tx, digest);
  if (!subagent) return undefined;
  // With no reply since its reset, it may have answered before that.
  const { history, replied } = subagent.context;
  return addEvent(tx, subagent, { kind: "handoff" }, { parents: history && !replied ? [history] : [] });
}

/** Makes a sub-agent's context depend on its caller's, as that stands now. Returns the link, if there is a caller. */
export function linkToCaller(tx: Transaction, state: ConversationState, chat: ConversationRef): Ancestor | undefined {
  const caller = loaded(tx, chat.caller as string);
  if (!caller) {
    markGap(tx, state);
    return undefined;
  }
  reshowCaller(tx, caller, chat.parentReply);
  const parents = [addEvent(tx, caller, { kind: "handoff" })];
  return addEvent(tx, state, { kind: "handoff" }, { parents, standalone: true });
}

/** Readies a conversation for a write. The caller must go on to append a ledger entry. */
export function enter(tx: Transaction, chat: ConversationRef, byUser = false): ConversationState {
  const state = touchConversation(tx, chat, byUser);
  const isNew = state.context.eventCount === 0;
  if (chat.caller && isNew) linkToCaller(tx, state, chat);
  if (chat.partial || (chat.resumed && isNew)) markGap(tx, state);
  return state;
}

/** The same, for a write that the model asked for. */
export function enterForCall(tx: Transaction, chat: ConversationRef, byUser = false): ConversationState {
  const state = enter(tx, chat, byUser);
  reshowCaller(tx, state, chat.reply);
  return state;
}
