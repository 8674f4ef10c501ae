import { addToGroup } from "../../core/groups.js";
import type { Status } from "../../core/vocabulary.js";
import { column, count, inBatches, type Reader } from "../database.js";
import { sql } from "../sql.js";
import { IS_ADMITTED, isHidden, isReplaced, STATUS } from "./memories.js";
import { readReached } from "./revocations.js";

/** The memories that an erasure, or any incident but this one, reaches. */
export const readOtherwiseReached = (reader: Reader, incident: number): Promise<number[]> =>
  column(
    reader,
    sql`SELECT h.node FROM #revocation h JOIN #memory m ON m.id = h.node WHERE h.incident <> ${incident}
      UNION SELECT id FROM #memory WHERE erased = 1`,
  );

export const countMemoriesAfter = (reader: Reader, node: number): Promise<number> =>
  count(reader, sql`SELECT COUNT(*) FROM #memory WHERE id > ${node}`);

/** Newest first. */
export const readMemoryIdsThrough = (reader: Reader, node: number): Promise<number[]> =>
  column(reader, sql`SELECT id FROM #memory WHERE id <= ${node} ORDER BY id DESC`);

export interface Particular {
  id: number;
  key_digest: string | null;
  fact: number | null;
  erased: number;
}

/** Of these memories, the few that are keyed, facts or erased. */
export const readParticulars = (reader: Reader, ids: readonly number[]): Promise<Particular[]> =>
  inBatches(ids, (batch) =>
    reader.all(
      sql`SELECT id, key_digest, fact, erased FROM #memory WHERE id IN ${batch} AND (key_digest IS NOT NULL OR fact IS NOT NULL OR erased = 1)`,
    ),
  );

/** Older values and facts that are hidden without this incident, and are not once `disarmed` can hide nothing. */
export async function readRestored(
  reader: Reader,
  incident: number,
  disarmed: readonly Particular[],
): Promise<number[]> {
  const otherwiseLive = sql`${IS_ADMITTED} AND m.erased = 0
    AND NOT EXISTS (SELECT 1 FROM #revocation o WHERE o.node = m.id AND o.incident <> ${incident})`;
  const facts = disarmed.filter(({ fact }) => fact !== null);
  const replaced = await column<number>(
    reader,
    sql`
    SELECT m.id FROM #memory m
    WHERE m.id IN (SELECT memory FROM #hiding WHERE cause IN ${facts.map(({ fact }) => fact as number)}) AND ${otherwiseLive}
      AND ${isReplaced({ without: incident, disarmed: [] })}
      AND NOT ${isReplaced({ without: incident, disarmed: facts.map(({ id }) => id) })}`,
  );
  const byKey = new Map<string, number[]>();
  for (const { id, key_digest } of disarmed) if (key_digest !== null) addToGroup(byKey, key_digest, id);
  const values = await inBatches(
    [...byKey],
    (batch) =>
      column<number>(
        reader,
        sql`
      SELECT m.id FROM #memory m
      WHERE m.key_digest IN ${batch.map(([key_digest]) => key_digest)} AND ${otherwiseLive}
        AND ${isHidden({ without: incident, disarmed: [] })}
        AND NOT ${isHidden({ without: incident, disarmed: batch.flatMap(([, ids]) => ids) })}`,
      ),
    1000,
  );
  return [...new Set([...replaced, ...values])];
}

export const readStatuses = async (reader: Reader, ids: readonly number[]): Promise<Map<number, Status>> =>
  new Map(
    await inBatches(ids, (batch) =>
      reader.tuples<[number, Status]>(sql`SELECT m.id, ${STATUS} FROM #memory m WHERE m.id IN ${batch}`),
    ),
  );

/** The memories that this incident reaches, in all, and those of them that something else reaches too. */
export async function countOverlap(reader: Reader, incident: number): Promise<{ all: number; shared: number }> {
  const counts = await inBatches(await readReached(reader, incident), (batch) =>
    reader.tuples<[number, number]>(sql`
      SELECT COUNT(*), COUNT((SELECT 1 FROM #revocation o WHERE o.node = m.id AND o.incident <> ${incident} LIMIT 1))
      FROM #memory m WHERE m.id IN ${batch} AND m.erased = 0`),
  );
  return {
    all: counts.reduce((sum, [all]) => sum + all, 0),
    shared: counts.reduce((sum, [, shared]) => sum + shared, 0),
  };
}
