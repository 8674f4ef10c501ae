import type { ConversationOptions, Relative } from "../../api/conversation.js";
import { permit } from "../../core/caller.js";
import { Context } from "../../core/context.js";
import { CustodyError } from "../../core/errors.js";
import { patternRoot } from "../../core/scope.js";
import { withServedUser } from "../../core/served-user.js";
import { newSalt } from "../../ledger/digests.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import type { Session } from "../../store/session.js";
import type { Store } from "../../store/store.js";
import { type ConversationRow, conversation } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";

/** A conversation as the host names it, with its lookup keys worked out before the lock is taken. */
export interface ConversationRef extends Omit<ConversationOptions, "reads" | "parent"> {
  actor: string;
  digest: string;
  /** A digest of the user, or "" if there is none. */
  owner: string;
  /** The digest of the calling conversation. */
  caller: string | undefined;
  /** The scope patterns that it may read. */
  readable: string[];
  /** The conversations that a write to it touches. */
  involved: string[];
}

export const ownerOf = (store: Store, user: string | null | undefined): string =>
  user ? store.digest(`user\n${user}`) : "";

const digestOf = (store: Store, scope: string, user: string | null | undefined, id: string): string =>
  store.digest(`conversation\n${scope}\n${user ?? ""}\n${id}`);

export function relativeDigest({ store, caller }: Session, from: ConversationOptions, relative: Relative): string {
  const { id, scope = from.scope, user = from.user } = typeof relative === "string" ? { id: relative } : relative;
  permit(caller, scope);
  if (id === from.id && scope === from.scope && (user ?? undefined) === from.user) {
    throw new CustodyError(
      "invalid-input",
      `The conversation ${id} cannot be its own sub-agent. Give the sub-agent another id.`,
    );
  }
  return digestOf(store, scope, user, id);
}

export function readableScopes({ caller }: Session, view: { scope: string; reads?: string[] }): string[] {
  const patterns = [view.scope, ...(view.reads ?? [])];
  for (const pattern of patterns) permit(caller, patternRoot(pattern));
  return patterns;
}

export function conversationRef(session: Session, given: ConversationOptions): ConversationRef {
  const options = withServedUser(given);
  const readable = readableScopes(session, options);
  const digest = digestOf(session.store, options.scope, options.user, options.id);
  const caller = options.parent && relativeDigest(session, options, options.parent);
  const owner = ownerOf(session.store, options.user);
  // Spelled out, because spreading the options costs more than both digests.
  return {
    id: options.id,
    scope: options.scope,
    agent: options.agent,
    user: options.user,
    shared: options.shared,
    partial: options.partial,
    resumed: options.resumed,
    learn: options.learn,
    userTags: options.userTags,
    reply: options.reply,
    parentReply: options.parentReply,
    actor: session.caller.actor,
    digest,
    owner,
    caller,
    readable,
    involved: caller ? [digest, caller] : [digest],
  };
}

/**
 * Whether a user's conversation has been erased, and they have not come back to it. What reaches it meanwhile was under
 * way before the erasure, so none of its text is kept, and nor is the user's id.
 */
export const isClosed = ({ name, name_digest, owner }: ConversationRow): boolean =>
  name === null && name_digest !== null && owner !== "";

/** The conversation's row and context, created if need be. `byUser` says that its user is speaking or acting. */
export function touchConversation(tx: Transaction, chat: ConversationRef, byUser: boolean): ConversationState {
  const names = { name: chat.id, person: chat.user ?? null };
  const known = tx.conversation(chat.digest);
  if (!known) {
    const { digest, scope, owner } = chat;
    const id = ++tx.head.conversations;
    const row = { id, digest, scope, owner, salt: newSalt(), evidence_version: 0, name_digest: null, ...names };
    const state = { row, context: new Context() };
    tx.addConversation(state);
    return state;
  }
  const { row } = known;
  if (row.name !== null) return known;
  const caller = chat.caller === undefined ? undefined : tx.conversation(chat.caller);
  const reopens = chat.caller === undefined ? byUser : caller !== undefined && !isClosed(caller.row);
  if (reopens || !isClosed(row)) tx.put(conversation, row.id, Object.assign(row, names));
  return known;
}
