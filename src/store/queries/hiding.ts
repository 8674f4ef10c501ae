import type { HidingKind } from "../../core/vocabulary.js";
import { column, inBatches, type Reader } from "../database.js";
import type { HidingRow } from "../learning-tables.js";
import { limitTo, sql } from "../sql.js";
import type { Transaction } from "../transaction.js";

/** These memories, and every other witness of the same facts. */
export async function withRepeats(reader: Reader, ids: readonly number[]): Promise<number[]> {
  const repeats = await inBatches(ids, (batch) =>
    column<number>(reader, sql`SELECT r.id FROM #memory m JOIN #memory r ON r.fact = m.fact WHERE m.id IN ${batch}`),
  );
  return [...new Set([...ids, ...repeats])];
}

/** The latest facts that these facts replaced, other than the witnesses of `except`. */
export const readPredecessors = (
  reader: Reader,
  ids: readonly number[],
  except: number,
  limit: number,
): Promise<number[]> =>
  column(
    reader,
    sql`
    SELECT DISTINCT m.id FROM #hiding x JOIN #memory m ON m.id = x.memory
    WHERE x.kind = 'replaced' AND x.cause IN (SELECT fact FROM #memory WHERE id IN ${ids}) AND m.fact <> ${except}
    ORDER BY m.id DESC ${limitTo(limit)}`,
  );

export const readHidings = (reader: Reader, ids: readonly number[], kind: HidingKind): Promise<HidingRow[]> =>
  reader.all(sql`SELECT * FROM #hiding WHERE memory IN ${ids} AND kind = ${kind}`);

export const deleteHidings = (tx: Transaction, ids: readonly number[], kind: HidingKind): Promise<void> =>
  tx.run(sql`DELETE FROM #hiding WHERE memory IN ${ids} AND kind = ${kind}`);

export const readAllHidings = (reader: Reader): Promise<HidingRow[]> => reader.all(sql`SELECT * FROM #hiding`);

/** The memories that a fact replaced, and the facts that replaced this memory. */
export const readReplacements = (reader: Reader, id: number, fact: number | null): Promise<number[]> =>
  column(
    reader,
    sql`
    SELECT memory FROM #hiding WHERE cause = ${fact ?? 0} AND kind = 'replaced'
    UNION SELECT s.id FROM #hiding x JOIN #memory s ON s.fact = x.cause WHERE x.memory = ${id} AND x.kind = 'replaced'`,
  );
