import type { Request } from "../../api/calls.js";
import type { ModelContext, Reset } from "../../api/conversation.js";
import type { Context, SeenEvent } from "../../core/context.js";
import { formatId } from "../../core/ids.js";
import { isNamedToHost, isResetMarker } from "../../core/vocabulary.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef } from "./conversation-ref.js";
import { addEvent, enter, requireEvent } from "./events.js";
import { describeShortenings } from "./shorten.js";

export const contextId = (context: Context | undefined): string | null =>
  context?.resetId ? formatId("evt", context.resetId) : null;

const isRevoked = ({ revokedBy }: SeenEvent): boolean => revokedBy.length > 0;

/** The latest reset stands for all that it kept, so that a thread that is reset often does not store them each time. */
function fewestParents(context: Context, keep: ReadonlyMap<number, SeenEvent>): SeenEvent[] {
  const latest = context.events.get(context.resetId);
  const all = [...keep.values()].sort((a, b) => a.id - b.id);
  // An erasure can reach a reset by itself, and not through what it kept.
  if (!latest || isRevoked(latest) || context.kept.size < 2) return all;
  if (![...context.kept].every((id) => keep.has(id))) return all;
  return [latest, ...all.filter(({ id }) => !context.kept.has(id))];
}

function isAlready(context: Context, keep: ReadonlyMap<number, SeenEvent>): boolean {
  const latest = context.events.get(context.resetId);
  if (!latest || context.lastNode !== latest.id || isRevoked(latest) !== [...keep.values()].some(isRevoked))
    return false;
  return keep.size === context.kept.size && [...keep.keys()].every((id) => context.kept.has(id));
}

function addReset(tx: Transaction, state: ConversationState, keep: ReadonlyMap<number, SeenEvent>): void {
  const { context } = state;
  addEvent(tx, state, { kind: "history" }, { parents: context.history ? [context.history] : [] });
  addEvent(tx, state, { kind: "reset" }, { parents: fewestParents(context, keep) });
}

/** Takes one event out of the context, and nothing else. */
export function dropEvent(tx: Transaction, state: ConversationState, dropped: SeenEvent): void {
  const { context } = state;
  if (!context.holds(dropped.id)) return;
  const stays = ({ id, kind }: SeenEvent): boolean =>
    id !== dropped.id && context.holds(id) && (isNamedToHost(kind) || !isResetMarker(kind));
  addReset(tx, state, new Map([...context.events].filter(([, event]) => stays(event))));
}

export function reset(session: Session, request: Request<"conversation.reset">): Promise<Reset> {
  const chat = conversationRef(session, request.conversation);
  return session.store.commit({
    conversations: chat.involved,
    run(tx) {
      const known = tx.conversation(chat.digest);
      const named = (request.keep ?? []).map((id) => requireEvent(known, id));
      const cut = new Set((request.cut ?? []).map((id) => requireEvent(known, id)));
      if (!known?.context.eventCount) return { context: null, entry: null };
      const state = enter(tx, chat);
      const { context } = state;
      const kept = context.withParts(named).filter((event) => !cut.has(event));
      const keep = new Map([...kept, ...context.fixed].map((event) => [event.id, event]));
      if (isAlready(context, keep)) return { context: contextId(context), entry: null };
      addReset(tx, state, keep);
      return { context: contextId(context), entry: tx.append({ actor: chat.actor, scope: chat.scope, type: "reset" }) };
    },
  });
}

function stateOf(tx: Transaction, chat: ConversationRef, { row, context }: ConversationState): ModelContext["state"] {
  const nextReply = {
    id: tx.head.nodes + 1,
    kind: "model" as const,
    at: tx.now,
    agent: chat.agent ?? null,
    tool: null,
    revision: null,
    url: null,
    final_url: null,
    remnant: null,
    items: null,
  };
  if (context.fixed.some(isRevoked) || tx.rules.standing.some(({ selects }) => selects(nextReply, row)))
    return "halted";
  return context.revokedBy.length > 0 ? "tainted" : "clean";
}

export function describeContext(session: Session, request: Request<"conversation.context">): Promise<ModelContext> {
  const chat = conversationRef(session, request.conversation);
  const idOf = ({ id }: SeenEvent): string => formatId("evt", id);
  return session.store.commit({
    conversations: [chat.digest],
    run(tx): ModelContext {
      const state = tx.conversation(chat.digest);
      if (!state) return { context: null, events: [], memories: [], revoked: [], state: "clean" };
      const { context } = state;
      const witnessed = [...context.events.values()].filter(({ kind }) => isNamedToHost(kind));
      return {
        context: contextId(context),
        events: witnessed.filter(({ id }) => context.holds(id)).map(idOf),
        memories: [...context.recalledIds].map((id) => formatId("mem", id)),
        revoked: witnessed.filter(isRevoked).map(idOf),
        state: stateOf(tx, chat, state),
        ...describeShortenings(tx, context),
      };
    },
  });
}
