import { column, count, one, type Reader } from "../database.js";
import { type LearningLeaseRow, type LearningTaskRow, learningTask } from "../learning-tables.js";
import { allOf, equals, limitTo, type Query, sql, underScopes } from "../sql.js";
import type { ConversationRow } from "../tables.js";
import type { Transaction } from "../transaction.js";
import { readEvidence } from "./evidence.js";
import { IS_LIVE, readMemories } from "./memories.js";

/** A backlog of old transcripts never holds up a live chat, and a second pass never holds up a first. */
export const PRIORITY = { live: 0, backlog: 1, secondPass: 2 } as const;

/** A user, in one scope. */
export interface Person {
  owner: string;
  scope: string;
}

export interface TaskFilter {
  scopes?: readonly string[];
  owner?: string;
  /** This conversation's tasks, and its user's others but for their backlog. */
  around?: Person & { id: number };
  witnessedBy?: number;
  skip?: readonly number[];
}

const of = ({ owner, scope }: Person): Query => sql`t.owner = ${owner} AND t.scope = ${scope}`;

const open = ({ scopes, owner, around, witnessedBy, skip }: TaskFilter): Query =>
  allOf(
    sql`t.due IS NOT NULL`,
    underScopes(sql`t.scope`, scopes),
    equals(sql`t.owner`, owner),
    around && sql`${of(around)} AND (t.conv = ${around.id} OR t.priority <> ${PRIORITY.backlog})`,
    witnessedBy !== undefined && sql`t.witnessed <= ${witnessedBy}`,
    skip && skip.length > 0 && sql`NOT (t.id IN ${skip})`,
  );

export const putTask = (tx: Transaction, task: LearningTaskRow): void => tx.put(learningTask, task.id, task);

export const readTasks = (reader: Reader, ids: readonly number[]): Promise<LearningTaskRow[]> =>
  reader.all(sql`SELECT * FROM #learning_task WHERE id IN ${ids} ORDER BY id`);

/** The user's messages of a conversation that were never queued, and still have their text. */
export const readUnqueued = (
  reader: Reader,
  conv: number,
): Promise<{ id: number; at: number | null; seen: number }[]> =>
  reader.all(sql`
    SELECT n.id, n.at, e.kept_since AS seen FROM #node n JOIN #evidence e ON e.id = n.id
    WHERE n.conv = ${conv} AND n.kind = 'user' AND NOT EXISTS (SELECT 1 FROM #learning_task t WHERE t.id = n.id)`);

/** Whether `m` is a fact that was meant for a learner, so that comparing it sends nothing that the host kept from one. */
export const WAS_QUEUED = sql`m.fact IS NOT NULL AND EXISTS (SELECT 1 FROM #learning_task t WHERE t.id IN (m.id, m.event))`;

/** The text of each task: a message's, or that of a fact to compare for as long as it is live. */
export async function readTaskTexts(
  reader: Reader,
  step: LearningTaskRow["step"],
  ids: readonly number[],
): Promise<Map<number, string>> {
  if (step !== "compare") return new Map([...(await readEvidence(reader, ids))].map(([id, { body }]) => [id, body]));
  return new Map((await readMemories(reader, ids, IS_LIVE)).map(({ id, content }) => [id, content as string]));
}

/** Someone with a task that is due, and about whom no other worker is learning. */
export const nextPerson = (reader: Reader, filter: TaskFilter, now: number): Promise<Person | undefined> =>
  one(
    reader,
    sql`
    SELECT t.owner, t.scope FROM #learning_task t WHERE ${open(filter)} AND t.due <= ${now}
      AND NOT EXISTS (SELECT 1 FROM #learning_lease l WHERE l.owner = t.owner AND l.scope = t.scope AND l.expires > ${now})
    ORDER BY t.priority, t.due LIMIT 1`,
  );

/** In the order in which they were said. */
export const readDueTasks = (
  reader: Reader,
  person: Person,
  filter: TaskFilter,
  now: number,
  limit: number,
): Promise<LearningTaskRow[]> =>
  reader.all(sql`
    SELECT t.* FROM #learning_task t WHERE ${of(person)} AND ${open(filter)} AND t.due <= ${now}
    ORDER BY t.priority, t.said, t.id ${limitTo(limit)}`);

/** The tasks of a conversation just before this one, newest first. */
export const readTasksBefore = (
  reader: Reader,
  { conv, id }: LearningTaskRow,
  limit: number,
): Promise<LearningTaskRow[]> =>
  reader.all(sql`SELECT * FROM #learning_task WHERE conv = ${conv} AND id < ${id} AND step <> 'compare'
    ORDER BY id DESC ${limitTo(limit)}`);

/** The finished tasks that asked to forget something, and were said after this one. */
export const readLaterForgets = (reader: Reader, task: LearningTaskRow): Promise<LearningTaskRow[]> =>
  reader.all(sql`
    SELECT t.* FROM #learning_task t WHERE ${of(task)} AND t.forgot_through IS NOT NULL AND t.due IS NULL
      AND t.said >= ${task.said} AND (t.said > ${task.said} OR t.id > ${task.id})`);

export interface Backlog {
  pending: number;
  failing: number;
  oldest: number | null;
}

export const readBacklog = async (reader: Reader, filter: TaskFilter, expiredBy: number): Promise<Backlog> =>
  (await one(
    reader,
    sql`
    SELECT COUNT(*) AS pending, COUNT(NULLIF(t.attempts, 0)) AS failing, MIN(t.witnessed) AS oldest FROM #learning_task t
    WHERE ${open(filter)} AND t.witnessed > ${expiredBy}
      AND (t.step = 'compare' OR EXISTS (SELECT 1 FROM #evidence e WHERE e.id = t.id))`,
  )) as Backlog;

/** The messages whose text expired while they waited, and that no worker has come across since. */
export const countExpired = (reader: Reader, filter: TaskFilter, expiredBy: number): Promise<number> =>
  count(
    reader,
    sql`SELECT COUNT(*) FROM #learning_task t WHERE ${open(filter)} AND t.witnessed <= ${expiredBy} AND t.step = 'facts'`,
  );

export const readLearningTallies = (
  reader: Reader,
  scopes: readonly string[] | undefined,
): Promise<[what: string, detail: string, total: number][]> =>
  reader.tuples(sql`
    SELECT source, detail, SUM(total) FROM #tally WHERE kind = 'learning' AND ${underScopes(sql`scope`, scopes)}
    GROUP BY source, detail`);

export const readLease = (reader: Reader, id: string): Promise<LearningLeaseRow | undefined> =>
  one(reader, sql`SELECT * FROM #learning_lease WHERE id = ${id}`);

export const readLeaseOf = (reader: Reader, person: Person): Promise<LearningLeaseRow | undefined> =>
  one(reader, sql`SELECT * FROM #learning_lease t WHERE ${of(person)}`);

export const deleteLease = (tx: Transaction, id: string): Promise<void> =>
  tx.run(sql`DELETE FROM #learning_lease WHERE id = ${id}`);

/** The model's replies since the user's message before this one, as far as their text was kept, newest first. */
export const readRepliesBefore = (reader: Reader, { conv, id }: LearningTaskRow): Promise<number[]> =>
  column(
    reader,
    sql`
    SELECT n.id FROM #node n JOIN #evidence e ON e.id = n.id
    WHERE n.conv = ${conv} AND n.kind = 'model' AND n.id < ${id} AND n.id > COALESCE((
      SELECT u.id FROM #node u WHERE u.conv = ${conv} AND u.id < ${id} AND u.kind = 'user' ORDER BY u.id DESC LIMIT 1), 0)
    ORDER BY n.id DESC`,
  );

export const deleteReplies = (tx: Transaction, ids: readonly number[]): Promise<void> =>
  tx.run(sql`DELETE FROM #evidence WHERE id IN ${ids}`);

/**
 * For an erasure in these conversations. Their users' learners lose their leases, since they may hold the erased text,
 * and the replies that were kept for them go, since a reply may repeat it.
 */
export async function interruptLearning(tx: Transaction, conversations: readonly number[]): Promise<void> {
  if ((await count(tx, sql`SELECT 1 FROM #learning_task LIMIT 1`)) === 0) return;
  const owners = await column<string>(
    tx,
    sql`SELECT DISTINCT owner FROM #conversation WHERE id IN ${conversations} AND owner <> ''`,
  );
  if (owners.length === 0) return;
  await tx.run(sql`DELETE FROM #learning_lease WHERE owner IN ${owners}`);
  await tx.run(sql`
    DELETE FROM #evidence WHERE id IN (
      SELECT id FROM #node WHERE kind = 'model' AND conv IN (SELECT id FROM #conversation WHERE owner IN ${owners}))`);
}

export const readConversation = (
  reader: Reader,
  { id, digest }: { id?: number; digest?: string },
): Promise<ConversationRow | undefined> =>
  one(reader, sql`SELECT * FROM #conversation WHERE ${allOf(equals(sql`id`, id), equals(sql`digest`, digest))}`);
