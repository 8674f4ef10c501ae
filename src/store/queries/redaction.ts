import type { Rule } from "../../core/vocabulary.js";
import { inBatches, type Reader, type SearchDocument } from "../database.js";
import { sql } from "../sql.js";
import { type MemoryRow, type MemoryTextRow, memoryText, type NodeRow } from "../tables.js";
import type { Transaction } from "../transaction.js";
import { setHold } from "./queue.js";
import { searchDocument } from "./search.js";
import { resetVector } from "./vectors.js";

export interface StoredMemory {
  node: NodeRow;
  memory: MemoryRow;
  text: MemoryTextRow;
}

/** The rows of memories that are not erased. */
export const readStoredMemories = (reader: Reader, ids: readonly number[]): Promise<StoredMemory[]> =>
  inBatches(ids, async (batch) => {
    const nodes = await reader.all<NodeRow>(sql`SELECT * FROM #node WHERE id IN ${batch} ORDER BY id`);
    const memories = await reader.all<MemoryRow>(sql`SELECT * FROM #memory WHERE id IN ${batch} ORDER BY id`);
    const texts = await reader.all<MemoryTextRow>(sql`SELECT * FROM #memory_text WHERE id IN ${batch} ORDER BY id`);
    return nodes.map((node, i) => ({ node, memory: memories[i] as MemoryRow, text: texts[i] as MemoryTextRow }));
  });

export async function holdAfterErasure(tx: Transaction, ids: readonly number[], rule: Rule): Promise<void> {
  await setHold(tx, ids, "pending");
  await tx.run(sql`UPDATE #memory SET rule = ${rule} WHERE id IN ${ids}`);
  await tx.run(sql`UPDATE #node SET held_at = ${tx.now} WHERE id IN ${ids}`);
}

/** Replaces a memory's text, digests, salt and entry in the search index, and drops its vector. */
export async function rewriteMemory(tx: Transaction, before: StoredMemory, after: StoredMemory): Promise<void> {
  const { id, digest, excerpt_digest } = after.memory;
  await tx.run(sql`UPDATE #node SET salt = ${after.node.salt} WHERE id = ${id}`);
  await tx.run(sql`UPDATE #memory SET digest = ${digest}, excerpt_digest = ${excerpt_digest} WHERE id = ${id}`);
  await tx.run(sql`DELETE FROM #memory_text WHERE id = ${id}`);
  tx.insert(memoryText, after.text);
  await resetVector(tx, id);
  if (id > tx.head.searchable) return;
  const documents = ({ memory, text: { terms } }: StoredMemory): SearchDocument[] =>
    terms === "" ? [] : [searchDocument({ ...memory, terms })];
  const writer = await tx.writer();
  await writer.unindex(documents(before));
  await writer.index(documents(after));
}
