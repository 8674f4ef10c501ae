import { type Hold, NOTE, type Status } from "../../core/vocabulary.js";
import { column, inBatches, type Reader } from "../database.js";
import { allOf, limitTo, type Query, sql, underScopes } from "../sql.js";
import type { MemoryRow } from "../tables.js";
import { STATUS_IGNORING_KEYS, statusIn } from "./memories.js";
import { type QueueClock, waitsForReview } from "./queue.js";

/** A user, in a scope and those below it. */
export interface UserRef {
  owner: string;
  scope: string;
}

/** The last condition is the one that the indexes are partial on. */
const ownedBy = (row: Query, { owner, scope }: UserRef): Query =>
  sql`${row}.owner = ${owner} AND ${underScopes(sql`${row}.scope`, [scope])} AND ${row}.owner <> ''`;

const nodesOf = (user: UserRef): Query =>
  sql`#conversation c JOIN #node n ON n.conv = c.id AND ${ownedBy(sql`c`, user)}`;

const isSharedQuote = (row: Query): Query => sql`${row}.owner = '' AND ${row}.origin = 'USER'`;

/** The memories of which `belongsTo` holds, found through the indexes. */
const idsOf = (user: UserRef): Query => sql`
  SELECT p.id FROM #memory p WHERE ${ownedBy(sql`p`, user)}
  UNION ALL SELECT s.id FROM ${nodesOf(user)} JOIN #memory s ON s.id = n.id WHERE ${isSharedQuote(sql`s`)}`;

/**
 * Whether `m` is the user's: private to them, or a shared quote of their words. The rest of what their conversations
 * shared belongs to everyone.
 */
export const belongsTo = (user: UserRef): Query => sql`((${ownedBy(sql`m`, user)}) OR (${isSharedQuote(sql`m`)}
  AND EXISTS (SELECT 1 FROM #conversation own WHERE own.id = m.conv AND ${ownedBy(sql`own`, user)})))`;

/** Whether `m` waits for nothing but someone's word that it is right, and concerns no other user. */
export const waitsForUser = (clock: QueueClock): Query =>
  sql`m.owner <> '' AND m.authority = ${NOTE} AND m.rule = 'untrusted-basis' 
    AND (${waitsForReview(clock)} OR ${STATUS_IGNORING_KEYS} = 'provisional')`;

/**
 * Whether a user may be shown `m`. What an incident withdrew, or only a reviewer may release, could be a tool's text
 * or another user's, so of that they see only what rests on their own words. A note that they rejected was
 * offered to them before.
 */
export const isShownToUser = (clock: QueueClock): Query => sql`m.erased = 0 AND (
  m.origin = 'USER' OR m.fact IS NOT NULL OR ${STATUS_IGNORING_KEYS} NOT IN ('revoked', 'quarantined') OR (${waitsForUser(clock)})
  OR (m.hold = 'declined' AND ${STATUS_IGNORING_KEYS} = 'quarantined'))`;

/** A memory that was turned down in one of these ways, with the same text and readers as this one. */
export const readTurnedDown = async (
  reader: Reader,
  { digest, owner, scope }: MemoryRow,
  holds: readonly Hold[],
): Promise<number | undefined> =>
  (
    await column<number>(
      reader,
      sql`
    SELECT m.id FROM #memory m WHERE m.digest = ${digest} AND m.hold IS NOT NULL AND m.hold IN ${holds}
      AND m.owner = ${owner} AND m.scope = ${scope} ORDER BY m.id + 0 DESC LIMIT 1`,
    )
  )[0];

export const partitionsOf = ({ owner, scope }: UserRef): Query =>
  allOf(underScopes(sql`m.scope`, [scope]), sql`m.owner IN ('', ${owner})`);

/** A memory, with what tells whether another may say the same. */
export type Listed = Pick<MemoryRow, "id" | "scope" | "owner" | "fact" | "digest" | "excerpt_digest"> & {
  status: Status;
};

/** The user's memories that meet the condition, newest first. */
export const readListed = (reader: Reader, user: UserRef, condition: Query): Promise<Listed[]> =>
  reader.all(sql`
    SELECT m.id, m.scope, m.owner, m.fact, m.digest, m.excerpt_digest, ${statusIn((id) => sql`${id} IN (${idsOf(user)})`)} AS status
    FROM #memory m WHERE m.id IN (${idsOf(user)}) AND ${condition} ORDER BY m.id DESC`);

/** The user's messages and memories after this node that they may be shown, oldest first, with the length of each. */
export const readExportable = (
  reader: Reader,
  user: UserRef,
  clock: QueueClock,
  after: number,
  limit: number,
): Promise<{ id: number; kind: "user" | "memory"; length: number }[]> =>
  reader.all(sql`
    SELECT page.id, page.kind, length(COALESCE(e.body, t.content)) AS length FROM (
      SELECT n.id, n.kind FROM ${nodesOf(user)}
      WHERE n.id > ${after} AND CASE n.kind
        WHEN 'user' THEN EXISTS (SELECT 1 FROM #evidence k WHERE k.id = n.id)
        WHEN 'memory' THEN (
          SELECT (m.owner <> '' OR ${isSharedQuote(sql`m`)}) AND ${isShownToUser(clock)} FROM #memory m WHERE m.id = n.id)
        ELSE FALSE END
      ORDER BY n.id + 0 ${limitTo(limit)}) page
    LEFT JOIN #evidence e ON e.id = page.id LEFT JOIN #memory_text t ON t.id = page.id ORDER BY page.id`);

export interface UserMessage {
  id: number;
  at: number | null;
  scope: string;
  conversation: string | null;
}

/** Those of the events that are messages of this user. */
export const readMessages = (reader: Reader, { owner }: UserRef, ids: readonly number[]): Promise<UserMessage[]> =>
  inBatches(ids, (batch) =>
    reader.all(sql`
      SELECT n.id, n.at, c.scope, c.name AS conversation FROM #node n JOIN #conversation c ON c.id = n.conv
      WHERE n.id IN ${batch} AND n.kind = 'user' AND c.owner = ${owner} ORDER BY n.id`),
  );
