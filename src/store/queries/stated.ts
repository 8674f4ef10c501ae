import { inBatches, type Reader } from "../database.js";
import { sql } from "../sql.js";
import type { MemoryTextRow, NodeRow } from "../tables.js";

export type StatedNode = NodeRow & Pick<MemoryTextRow, "committed_terms"> & { entry_body: string | null };

/** The nodes of these memories, each with the ledger entry that it names. */
export const readStatedNodes = (reader: Reader, ids: readonly number[]): Promise<StatedNode[]> =>
  inBatches(ids, (batch) =>
    reader.all(sql`
      SELECT n.*, t.committed_terms, l.body AS entry_body
      FROM #node n LEFT JOIN #memory_text t ON t.id = n.id LEFT JOIN #ledger l ON l.id = n.entry
      WHERE n.id IN ${batch}`),
  );
