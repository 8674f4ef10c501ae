import { QUOTE_ORIGINS } from "../../core/vocabulary.js";
import { column, inBatches, type Reader } from "../database.js";
import { sql } from "../sql.js";
import {
  type FullMemory,
  IS_FORGOTTEN,
  IS_PROVISIONAL,
  isReplaced,
  keyIsTrusted,
  readMemories,
  STATUS,
  taintsOf,
} from "./memories.js";

const QUOTES = sql`#edge g JOIN #memory m ON m.id = g.child`;

/**
 * Whether the words of `m` are cut from the other quotes of its event: in every status but `live`. One that only waits
 * is left in if an untrusted context proposed it, or a steered model could take out a sentence by having it held.
 * So is a provisional one, until a person withdraws it: its key and its expiry are that model's doing too.
 */
const IS_WITHDRAWN = sql`(CASE WHEN ${IS_PROVISIONAL} THEN ${STATUS} IN ('revoked', 'erased') OR ${IS_FORGOTTEN} OR ${isReplaced()}
  ELSE CASE ${STATUS}
  WHEN 'live' THEN FALSE WHEN 'quarantined' THEN m.trusted_context = 1 OR m.hold IN ('rejected', 'declined') ELSE TRUE END END)`;

export interface EventQuote {
  id: number;
  event: number;
  excerpt: string;
  /** For a learnt fact, whose words in the event are those that it cites. */
  evidence: string | null;
  withdrawn: number;
  trusted: number;
}

/** Those of the events that several records depend on. A lone quote has no neighbour, which is cheap to find out. */
export const readQuotedTwice = (reader: Reader, events: readonly number[]): Promise<number[]> =>
  inBatches(events, (batch) =>
    column(reader, sql`SELECT parent FROM #edge WHERE parent IN ${batch} GROUP BY parent HAVING COUNT(*) > 1`),
  );

/** The withdrawn quotes and learnt facts of these events, and all the quotes of those that are also among `whole`. */
export const readWithdrawnQuotes = (
  reader: Reader,
  events: readonly number[],
  whole: readonly number[],
): Promise<EventQuote[]> =>
  inBatches(events, (batch) =>
    reader.all(sql`
      SELECT m.id, g.parent AS event, COALESCE(t.excerpt, t.content) AS excerpt, t.evidence,
        CASE WHEN ${IS_WITHDRAWN} THEN 1 ELSE 0 END AS withdrawn,
        CASE WHEN ${keyIsTrusted(sql`m`)} AND NOT EXISTS (${taintsOf(sql`m`)}) THEN 1 ELSE 0 END AS trusted
      FROM ${QUOTES} JOIN #memory_text t ON t.id = m.id
      WHERE g.parent IN ${batch} AND (m.origin IN ${QUOTE_ORIGINS} OR t.evidence IS NOT NULL)
        AND (m.event IN ${whole} AND t.evidence IS NULL OR ${IS_WITHDRAWN})`),
  );

/** The quotes of an event that have this content, oldest first. */
export async function readQuotesWithDigest(reader: Reader, event: number, digest: string): Promise<FullMemory[]> {
  const ids = sql`SELECT m.id FROM ${QUOTES} WHERE g.parent = ${event} AND m.digest = ${digest} ORDER BY m.id`;
  return readMemories(reader, await column(reader, ids));
}
