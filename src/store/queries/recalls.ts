import type { Status } from "../../core/vocabulary.js";
import { column, inBatches, type Reader } from "../database.js";
import { type Query, sql } from "../sql.js";
import type { MemoryRow, NodeRow } from "../tables.js";
import { HAS_EXPIRED, IS_LIVE, IS_RECALLED, STATUS } from "./memories.js";

export interface RecallSummary {
  conv: number;
  epoch: number;
  /** The newest recall. */
  last: number | null;
  /** 1 if it has been reset, or an incident or an erasure reaches it. */
  disturbed: number;
}

/** An adapter asks this at every step, so it is one query. */
export async function readRecallSummary(reader: Reader, digest: string): Promise<RecallSummary | undefined> {
  const [summary] = await reader.all<RecallSummary>(sql`
    SELECT c.id AS conv, (SELECT epoch FROM #ledger_head) AS epoch,
      (SELECT MAX(id) FROM #node WHERE kind = 'recall' AND conv = c.id) AS last,
      CASE WHEN EXISTS (SELECT 1 FROM #taint WHERE conv = c.id)
        OR EXISTS (SELECT 1 FROM #node WHERE kind = 'reset' AND conv = c.id) THEN 1 ELSE 0 END AS disturbed
    FROM #conversation c WHERE c.digest = ${digest}`);
  return summary;
}

export type RecallRow = Pick<NodeRow, "id" | "parents" | "answers" | "marks">;

export const readRecalls = (reader: Reader, conv: number, through: number): Promise<RecallRow[]> =>
  reader.all(sql`
    SELECT id, parents, answers, marks FROM #node WHERE kind = 'recall' AND conv = ${conv} AND id <= ${through} ORDER BY id`);

/** What can change how these memories are shown: those that are not recalled, among them and the other quotes of their events. */
export const readLapsed = (
  reader: Reader,
  ids: readonly number[],
): Promise<[id: number, status: Status, expired: number][]> =>
  inBatches(ids, (batch) =>
    reader.tuples(sql`
      SELECT m.id, ${STATUS}, CASE WHEN ${HAS_EXPIRED} THEN 1 ELSE 0 END FROM #memory m
      WHERE m.id IN (
        SELECT id FROM #memory WHERE id IN ${batch}
        UNION SELECT g.child FROM #memory q JOIN #edge g ON g.parent = q.event WHERE q.id IN ${batch}
      ) AND NOT (${IS_RECALLED}) ORDER BY m.id`),
  );

/** Newest first. */
export const readStanding = (reader: Reader, condition: Query): Promise<number[]> =>
  column(
    reader,
    sql`SELECT m.id FROM #memory m WHERE m.standing = 1 AND ${condition} AND ${IS_LIVE} ORDER BY m.id DESC`,
  );

export type MemoryState = Pick<MemoryRow, "id" | "fact" | "digest"> & { status: Status };

export const readStates = (reader: Reader, ids: readonly number[]): Promise<MemoryState[]> =>
  inBatches(ids, (batch) =>
    reader.all(sql`SELECT m.id, m.fact, m.digest, ${STATUS} AS status FROM #memory m WHERE m.id IN ${batch}`),
  );
