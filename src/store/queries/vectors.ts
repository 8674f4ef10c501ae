import { EMBEDDING_LIMITS } from "../../api/embeddings.js";
import type { Noise } from "../../core/vectors.js";
import { column, count, one, type Reader } from "../database.js";
import { limitTo, type Query, sql } from "../sql.js";
import type { Transaction } from "../transaction.js";
import type { EmbedderRow } from "../vector-tables.js";
import { IS_RECALLED, partitionsUnder, selectPartitions } from "./memories.js";

export const readEmbedder = (reader: Reader): Promise<EmbedderRow | undefined> =>
  one(reader, sql`SELECT * FROM #embedder`);

export const readNewestMemoryId = (reader: Reader): Promise<number> =>
  count(reader, sql`SELECT MAX(id) FROM #memory_text`);

export interface Embeddable {
  id: number;
  scope: string;
  owner: string;
  key: string | null;
  /** Null unless it can be recalled. */
  text: string | null;
}

/** Of a quote only the excerpt is embedded, because law 10 may cut any of the words around it, and never these. */
const selectEmbeddable = (where: Query): Query => sql`
  SELECT m.id, m.scope, m.owner, t.key,
    CASE WHEN ${IS_RECALLED} THEN substr(COALESCE(t.excerpt, t.content), 1, ${EMBEDDING_LIMITS.textLength}) END AS text
  FROM #memory m JOIN #memory_text t ON t.id = m.id WHERE ${where}`;

export const readEmbeddableAfter = (reader: Reader, after: number, limit: number): Promise<Embeddable[]> =>
  reader.all(selectEmbeddable(sql`m.id > ${after} AND t.id > ${after} ORDER BY m.id ${limitTo(limit)}`));

export const readEmbeddable = (reader: Reader, ids: readonly number[]): Promise<Embeddable[]> =>
  reader.all(selectEmbeddable(sql`m.id IN ${ids} ORDER BY m.id`));

/** The memories that were passed over. */
export const readSkippedAfter = (reader: Reader, after: number, limit: number): Promise<number[]> =>
  column(reader, sql`SELECT id FROM #vector WHERE serial IS NULL AND id > ${after} ORDER BY id ${limitTo(limit)}`);

export const readRecalledAmong = (reader: Reader, ids: readonly number[]): Promise<number[]> =>
  column(reader, sql`SELECT m.id FROM #memory m WHERE m.id IN ${ids} AND ${IS_RECALLED} ORDER BY m.id`);

/** How many memories that can be recalled have no vector, given how far the embedder has come. */
export function countUnembedded(reader: Reader, through: number, scopes?: readonly string[]): Promise<number> {
  const counted = sql`${partitionsUnder(scopes)} AND ${IS_RECALLED}`;
  return count(
    reader,
    sql`SELECT (SELECT COUNT(*) FROM #memory m WHERE m.id > ${through} AND ${counted})
      + (SELECT COUNT(*) FROM #memory m
         WHERE m.id IN (SELECT id FROM #vector WHERE serial IS NULL AND id <= ${through}) AND ${counted})`,
  );
}

export interface VectorPartition {
  scope: string;
  owner: string;
  /** That of its newest vector. */
  serial: number | null;
}

export const readVectorPartitions = (reader: Reader, partitions: Query): Promise<VectorPartition[]> =>
  reader.all(sql`
    SELECT p.scope, p.owner, (
      SELECT MAX(v.serial) FROM #vector v WHERE v.scope = p.scope AND v.owner = p.owner AND v.serial IS NOT NULL) AS serial
    FROM (${selectPartitions(partitions)}) p`);

/** A partition's next vectors, unless the store has meanwhile gone over to another embedder. */
export const readVectorsAfter = (
  reader: Reader,
  { scope, owner }: VectorPartition,
  { base_serial }: EmbedderRow,
  after: number,
  limit: number,
): Promise<[id: number, serial: number, data: string][]> =>
  reader.tuples(sql`
    SELECT id, serial, data FROM #vector
    WHERE scope = ${scope} AND owner = ${owner} AND serial > ${after} AND (SELECT base_serial FROM #embedder) = ${base_serial}
    ORDER BY serial ${limitTo(limit)}`);

const noteRemoval = (tx: Transaction, ids: readonly number[]): Promise<void> =>
  tx.run(sql`
    UPDATE #embedder SET removals = removals + 1
    WHERE EXISTS (SELECT 1 FROM #vector WHERE id IN ${ids} AND serial IS NOT NULL)`);

export async function destroyVectors(tx: Transaction, ids: readonly number[]): Promise<void> {
  await noteRemoval(tx, ids);
  await tx.run(sql`DELETE FROM #vector WHERE id IN ${ids}`);
}

/** For a memory whose text has changed. It is embedded again like one that was passed over. */
export async function resetVector(tx: Transaction, id: number): Promise<void> {
  await noteRemoval(tx, [id]);
  await tx.run(sql`UPDATE #vector SET serial = NULL, data = NULL WHERE id = ${id}`);
}

export const writeNoise = (tx: Transaction, name: string, noise: Noise): Promise<void> =>
  tx.run(sql`UPDATE #embedder SET noise = ${JSON.stringify(noise)} WHERE name = ${name}`);
