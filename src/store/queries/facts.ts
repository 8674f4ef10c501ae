import { CLOCK_TOLERANCE } from "../../core/time.js";
import type { Origin } from "../../core/vocabulary.js";
import { NOW } from "../clock.js";
import { column, count, type Reader } from "../database.js";
import { limitTo, type Query, sql } from "../sql.js";
import type { Person } from "./learning.js";
import { IS_FORGOTTEN, IS_LIVE } from "./memories.js";

/** One of a user's private memories, with what decides whether a learner may hide it. */
export interface PrivateMemory {
  id: number;
  conv: number;
  fact: number | null;
  origin: Origin;
  source: string;
  authority: string;
  key_digest: string | null;
  digest: string;
  /** The message that it rests on or, for the model's own words, the turn. */
  quote_or_turn: number;
  /** `null` if its message has no time, or one still to come, which only a wrong clock gives. */
  at: number | null;
  expires: number | null;
  length: number;
  terms: string;
}

/** The last condition is the one that the index is partial on. */
const privateTo = ({ owner, scope }: Person): Query => sql`m.owner = ${owner} AND m.scope = ${scope} AND m.owner <> ''`;

/** Those that are live and meet the condition, newest first. */
export const readPrivateMemories = (
  reader: Reader,
  person: Person,
  condition: Query,
  limit: number,
): Promise<PrivateMemory[]> =>
  reader.all(sql`
    SELECT m.id, m.conv, m.fact, m.origin, m.source, m.authority, m.key_digest, m.digest, m.quote_or_turn, m.expires,
      CASE WHEN n.at - ${CLOCK_TOLERANCE} <= ${NOW} THEN n.at END AS at,
      length(t.content) AS length, t.terms
    FROM #memory m JOIN #node n ON n.id = m.id JOIN #memory_text t ON t.id = m.id
    WHERE ${privateTo(person)} AND ${condition} AND ${IS_LIVE} ORDER BY m.id DESC ${limitTo(limit)}`);

export const IS_FACT = sql`m.fact IS NOT NULL`;
export const IS_NO_FACT = sql`m.fact IS NULL`;
export const among = (ids: readonly number[]): Query => sql`m.id IN ${ids}`;
export const witnessesOf = (facts: readonly number[]): Query => sql`m.fact IN ${facts}`;
export const factWithDigest = (digest: string): Query => sql`${IS_FACT} AND m.digest = ${digest}`;

/** The newest live fact with this text. Most texts are new, and finding none costs less than planning a status. */
export async function readEqualFact(
  reader: Reader,
  person: Person,
  digest: string,
): Promise<PrivateMemory | undefined> {
  const equal = factWithDigest(digest);
  const stored = await count(reader, sql`SELECT COUNT(*) FROM #memory m WHERE ${privateTo(person)} AND ${equal}`);
  return stored === 0 ? undefined : (await readPrivateMemories(reader, person, equal, 1))[0];
}

/** The evidence of a conversation's facts, learnt after this node, that have been forgotten or revoked. */
export const readWithdrawnEvidence = (reader: Reader, conv: number, after: number): Promise<string[]> =>
  column(
    reader,
    sql`
    SELECT t.evidence FROM #node n JOIN #memory m ON m.id = n.id JOIN #memory_text t ON t.id = n.id
    WHERE n.conv = ${conv} AND n.id > ${after} AND ${IS_FACT} AND t.evidence IS NOT NULL
      AND (${IS_FORGOTTEN} OR EXISTS (SELECT 1 FROM #revocation r WHERE r.node = m.id))`,
  );

/** The facts that an incident reaches, if their user has a newer one, which cannot have been compared with them. */
export const readOvertakenFacts = (reader: Reader, incident: number): Promise<number[]> =>
  column(
    reader,
    sql`
    SELECT m.id FROM #revocation r JOIN #memory m ON m.id = r.node
    WHERE r.incident = ${incident} AND ${IS_FACT} AND EXISTS (
      SELECT 1 FROM #memory newer
      WHERE newer.owner = m.owner AND newer.scope = m.scope AND newer.owner <> '' AND newer.id > m.id AND newer.fact <> m.fact)`,
  );

export const hasFactsAfter = async (reader: Reader, node: number): Promise<boolean> =>
  (await count(reader, sql`SELECT 1 FROM #memory m WHERE m.id > ${node} AND m.fact + 0 > 0 LIMIT 1`)) > 0;
