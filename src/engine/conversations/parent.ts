import type { ConversationOptions, Relative } from "../../api/conversation.js";
import { CustodyError } from "../../core/errors.js";
import { nameDigestOf } from "../../ledger/digests.js";
import type { Reader } from "../../store/database.js";
import { hasAnyConversation, readUsersOfConversation } from "../../store/queries/parents.js";
import type { Session } from "../../store/session.js";
import type { Store } from "../../store/store.js";
import { type ConversationRef, conversationRef } from "./conversation-ref.js";

// A sub-agent that ran for a user's conversation without that user would give their data to the whole scope.

const addressOf = (parent: Relative): Exclude<Relative, string> =>
  typeof parent === "string" ? { id: parent } : parent;

/** The users whose conversation the parent may be, where neither it nor its sub-agent is known without one. */
async function usersOf(
  store: Store,
  reader: Reader,
  chat: ConversationRef,
  parent: Relative,
): Promise<(string | null)[]> {
  const { id, scope = chat.scope, user } = addressOf(parent);
  if (chat.user !== undefined || user === null || (await hasAnyConversation(reader, chat.involved))) return [];
  return readUsersOfConversation(reader, scope, id, nameDigestOf(store.database.meta.secret, id));
}

const unknownUser = (parent: Relative): CustodyError =>
  new CustodyError(
    "invalid-input",
    `The parent ${addressOf(parent).id} belongs to a user, but its id does not say which. Give the sub-agent the same user.`,
  );

interface InSubagent {
  conversation: Omit<ConversationOptions, "id"> & { id?: string; parent: Relative };
}

export function mayLackParentsUser<Request extends object>(request: Request): request is Request & InSubagent {
  const { conversation } = request as { conversation?: Partial<ConversationOptions> };
  return (
    conversation?.parent !== undefined &&
    conversation.user === undefined &&
    addressOf(conversation.parent).user === undefined
  );
}

/** The request, with its parent's user given to a sub-agent that names none. */
export async function withParentsUser<Request extends InSubagent>(
  session: Session,
  request: Request,
): Promise<Request> {
  const { conversation } = request;
  // An import may leave its conversation's id to be worked out.
  const chat = conversationRef(session, { ...conversation, id: conversation.id ?? "" });
  const users = await usersOf(session.store, session.store.reader, chat, conversation.parent);
  if (users.length === 0) return request;
  const [user] = users;
  if (!user || users.length > 1) throw unknownUser(conversation.parent);
  return { ...request, conversation: { ...conversation, user } };
}

/** Under the lock, since the parent may have been witnessed only after `withParentsUser` looked. */
export async function requireParentsUser(
  store: Store,
  reader: Reader,
  chat: ConversationRef,
  parent: Relative,
): Promise<void> {
  if ((await usersOf(store, reader, chat, parent)).length > 0) throw unknownUser(parent);
}
