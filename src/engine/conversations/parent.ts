import type { Relative } from "../../api/conversation.js";
import { CustodyError } from "../../core/errors.js";
import { isUsersConversation } from "../../store/queries/parents.js";
import type { Transaction } from "../../store/transaction.js";
import type { ConversationRef } from "./conversation-ref.js";

/** A new sub-agent that names a user's conversation without that user would give their data to the whole scope. */
export async function requireParentsUser(tx: Transaction, chat: ConversationRef, parent: Relative): Promise<void> {
  if (chat.user !== undefined || !chat.caller || tx.conversation(chat.caller) || tx.conversation(chat.digest)) return;
  const { id, scope = chat.scope } = typeof parent === "string" ? { id: parent } : parent;
  if (!(await isUsersConversation(tx, scope, id))) return;
  throw new CustodyError(
    "invalid-input",
    `The parent ${id} belongs to a user, and its sub-agent names none. Give the sub-agent the same user.`,
  );
}
