import { addToGroup } from "../core/groups.js";
import type { Status } from "../core/vocabulary.js";
import { column, inPieces, type Reader } from "./database.js";
import { readReached } from "./hits.js";
import { IS_ADMITTED, isHidden, STATUS } from "./memories.js";
import { sql } from "./sql.js";

/** The memories that an erasure, or any incident but this one, reaches. */
export const readOtherwiseReached = (reader: Reader, incident: number): Promise<number[]> =>
  column(
    reader,
    sql`SELECT DISTINCT h.node FROM #hit h JOIN #memory m ON m.id = h.node WHERE h.incident <> ${incident}`,
  );

export interface Particular {
  id: number;
  slot: string | null;
  erased: number;
}

/** Of these memories, the few that are keyed or erased. */
export const readParticulars = (reader: Reader, ids: readonly number[]): Promise<Particular[]> =>
  inPieces(ids, (piece) =>
    reader.all(sql`SELECT id, slot, erased FROM #memory WHERE id IN ${piece} AND (slot IS NOT NULL OR erased = 1)`),
  );

/** Older values that are hidden without this incident, and are not once `disarmed` can hide nothing. */
export async function readRestored(
  reader: Reader,
  incident: number,
  disarmed: readonly Particular[],
): Promise<number[]> {
  const bySlot = new Map<string, number[]>();
  for (const { id, slot } of disarmed) if (slot !== null) addToGroup(bySlot, slot, id);
  return inPieces(
    [...bySlot],
    (piece) =>
      column<number>(
        reader,
        sql`
      SELECT m.id FROM #memory m
      WHERE m.slot IN ${piece.map(([slot]) => slot)} AND ${IS_ADMITTED}
        AND NOT EXISTS (SELECT 1 FROM #hit o WHERE o.node = m.id AND o.incident <> ${incident})
        AND ${isHidden({ without: incident, disarmed: [] })}
        AND NOT ${isHidden({ without: incident, disarmed: piece.flatMap(([, ids]) => ids) })}`,
      ),
    1000,
  );
}

export const readStatuses = async (reader: Reader, ids: readonly number[]): Promise<Map<number, Status>> =>
  new Map(
    await inPieces(ids, (piece) =>
      reader.tuples<[number, Status]>(sql`SELECT m.id, ${STATUS} FROM #memory m WHERE m.id IN ${piece}`),
    ),
  );

/** The memories that this incident reaches, in all, and those of them that something else reaches too. */
export async function countOverlap(reader: Reader, incident: number): Promise<{ all: number; shared: number }> {
  const counts = await inPieces(await readReached(reader, incident), (piece) =>
    reader.tuples<[number, number]>(sql`
      SELECT COUNT(*), COUNT((SELECT 1 FROM #hit o WHERE o.node = m.id AND o.incident <> ${incident} LIMIT 1))
      FROM #memory m WHERE m.id IN ${piece} AND m.erased = 0`),
  );
  return {
    all: counts.reduce((sum, [all]) => sum + all, 0),
    shared: counts.reduce((sum, [, shared]) => sum + shared, 0),
  };
}
