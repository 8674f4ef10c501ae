import { classesOf } from "../core/basis.js";
import type { Ancestor, SeenEvent } from "../core/context.js";
import { type Mark, placeEvent } from "../core/lineage.js";
import { ERASURE } from "../core/selector.js";
import type { Classification } from "../core/sources.js";
import { Evidence } from "../core/text/quote.js";
import { type EventKind, UNWITNESSED } from "../core/vocabulary.js";
import type { Loaded } from "../store/conversations.js";
import { eventContent } from "../store/statements.js";
import { evidence, taint } from "../store/tables.js";
import type { Transaction } from "../store/transaction.js";
import { type Chat, touchConversation } from "./chat.js";
import { addNode, type NodeDraft, placeNode } from "./nodes.js";

export interface EventDraft
  extends Partial<Pick<NodeDraft, "at" | "agent" | "tool" | "revision" | "url" | "landed" | "ident">> {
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

export function addEvent(tx: Transaction, loaded: Loaded, draft: EventDraft, found: Findings = {}): SeenEvent {
  const { kind, text = "", args = null, at = tx.now, agent = null } = draft;
  const { marks = draft.marks ?? [], parents = [], rule } = found;
  const { tool, revision, url, landed, ident } = draft;
  const { context } = loaded;
  const placement = placeEvent(kind, marks, rule);
  const placed = placeNode(tx, loaded, {
    kind,
    at,
    agent,
    parents,
    tool,
    revision,
    url,
    landed,
    ident,
    class: placement.class,
    contextual: placement.contextual,
    marks: marks.join(","),
  });
  const { row, hits } = placed;
  addNode(tx, loaded, placed, eventContent(text, args));

  // A result that depends on something erased may repeat it.
  const keepsText = placement.quotable && !hits.includes(ERASURE);
  if (keepsText) tx.insert(evidence, { id: row.id, body: text, args });
  for (const incident of hits)
    if (!context.hits.includes(incident)) tx.insert(taint, { conv: row.conv, incident, node: row.id });
  const event: SeenEvent = {
    id: row.id,
    kind,
    at,
    class: row.class,
    basis: row.basis,
    hits,
    tool: row.tool,
    url: row.url,
    landed: row.landed,
    turn: context.turn,
    quotable: placement.quotable,
    evidence: keepsText ? new Evidence(text, args) : undefined,
  };
  context.addEvent(event, row.ident);
  return event;
}

/** An event that stands for all that another conversation has seen so far, if it has seen anything. */
export function handOff(tx: Transaction, digest: string): Ancestor | undefined {
  const other = tx.conversation(digest);
  return other && other.context.eventCount > 0 ? addEvent(tx, other, { kind: "handoff" }) : undefined;
}

function markGap(tx: Transaction, loaded: Loaded): void {
  if (!classesOf(loaded.context.basis).includes(UNWITNESSED)) addEvent(tx, loaded, { kind: "gap" });
}

/** Makes a sub-agent's context depend on its caller's, as that stands now. */
export function linkToCaller(tx: Transaction, loaded: Loaded, caller: string): void {
  const parent = handOff(tx, caller);
  if (parent) addEvent(tx, loaded, { kind: "handoff" }, { parents: [parent] });
  else markGap(tx, loaded);
}

/** Readies a conversation for a write. The caller must go on to append a ledger entry. */
export function enter(tx: Transaction, chat: Chat): Loaded {
  const loaded = touchConversation(tx, chat);
  const isNew = loaded.context.eventCount === 0;
  if (chat.caller && isNew) linkToCaller(tx, loaded, chat.caller);
  if (chat.partial || (chat.resumed && isNew)) markGap(tx, loaded);
  return loaded;
}
