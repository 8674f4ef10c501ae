import type { Request } from "../../api/calls.js";
import type { ConversationOptions } from "../../api/conversation.js";
import type { LearnInput, LearningStatus } from "../../api/learning.js";
import { scopesFor } from "../../core/caller.js";
import { isoTimeOrNull } from "../../core/time.js";
import {
  countExpired,
  readBacklog,
  readConversation,
  readLearningTallies,
  readUnqueued,
  type TaskFilter,
} from "../../store/queries/learning.js";
import type { Session } from "../../store/session.js";
import type { ConversationRow } from "../../store/tables.js";
import { conversationRef, ownerOf } from "../conversations/conversation-ref.js";
import { queueEarlierMessages } from "../conversations/learning-queue.js";
import { textExpiredBy } from "./tasks.js";

/** The conversation's row, if it is one that can be learnt from. */
export async function findConversation(
  session: Session,
  options: ConversationOptions,
): Promise<ConversationRow | undefined> {
  const { digest, owner, learn } = conversationRef(session, options);
  return owner === "" || learn === false ? undefined : readConversation(session.store.reader, { digest });
}

const expiredByNow = async ({ store }: Session): Promise<number> =>
  textExpiredBy((await store.rules()).policy, store.clock());

export const filterOf = ({ store, caller }: Session, { scope, user, olderThan }: LearnInput): TaskFilter => ({
  scopes: scopesFor(caller, scope),
  owner: user && ownerOf(store, user),
  witnessedBy: olderThan === undefined ? undefined : store.clock() - olderThan,
});

export async function countPending(session: Session, filter: TaskFilter): Promise<{ pending: number }> {
  const { pending } = await readBacklog(session.store.reader, filter, await expiredByNow(session));
  return { pending };
}

export async function queue(session: Session, request: Request<"learning.queue">): Promise<{ pending: number }> {
  const { store } = session;
  const row = await findConversation(session, request.conversation);
  if (!row) return { pending: 0 };
  if ((await readUnqueued(store.reader, row.id)).length > 0)
    await store.commit({ run: (tx) => queueEarlierMessages(tx, row) });
  return countPending(session, { around: row });
}

export async function learningStatus(session: Session, scopes: readonly string[] | undefined): Promise<LearningStatus> {
  const { reader } = session.store;
  const expiredBy = await expiredByNow(session);
  const { pending, failing, oldest } = await readBacklog(reader, { scopes }, expiredBy);
  const tallies = await readLearningTallies(reader, scopes);
  const total = (wanted: string): number => tallies.find(([what]) => what === wanted)?.[2] ?? 0;
  const failures = tallies.filter(([what]) => what === "failure").map(([, cause, times]) => [cause, times]);
  return {
    pending,
    oldest: isoTimeOrNull(oldest),
    failing,
    learnt: total("learnt"),
    missed: total("missed") + (await countExpired(reader, { scopes }, expiredBy)),
    failures: Object.fromEntries(failures),
    refused: total("refused"),
  };
}
