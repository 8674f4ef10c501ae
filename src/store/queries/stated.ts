import { groupBy } from "../../core/groups.js";
import { inBatches, type Reader } from "../database.js";
import { leafIn, PACK_SIZE, packOf, unpackLeaves } from "../ledger-packs.js";
import { sql } from "../sql.js";
import type { MemoryTextRow, NodeRow } from "../tables.js";

export type StatedNode = NodeRow & Pick<MemoryTextRow, "committed_terms"> & { entry_body: string | null };

type Stored = StatedNode & { pack: Buffer | null };

/** The nodes of these memories, each with the ledger entry that it names. */
export async function readStatedNodes(reader: Reader, ids: readonly number[]): Promise<StatedNode[]> {
  const nodes = await inBatches(ids, (batch) =>
    reader.all<Stored>(sql`
      SELECT n.*, t.committed_terms, l.body AS entry_body, p.data AS pack
      FROM #node n LEFT JOIN #memory_text t ON t.id = n.id LEFT JOIN #ledger l ON l.id = n.entry
        LEFT JOIN #ledger_pack p ON p.id = n.entry / ${PACK_SIZE}
      WHERE n.id IN ${batch}`),
  );
  for (const inPack of groupBy(nodes, ({ entry }) => packOf(entry)).values()) {
    const data = inPack[0]?.pack;
    const leaves = data ? unpackLeaves(data) : undefined;
    for (const node of inPack) node.entry_body ??= leafIn(leaves, node.entry) ?? null;
  }
  return nodes;
}
