import { ERASURE } from "../../core/selector.js";
import type { NodeKind } from "../../core/vocabulary.js";
import { column, inBatches, type Reader, type SearchDocument } from "../database.js";
import { allOf, equals, type Query, sql, underScopes } from "../sql.js";
import { unindexing } from "../tables.js";
import type { Transaction } from "../transaction.js";
import { firstTaints, type Taint } from "./resets.js";
import { readRevokedBy, readTaints, writeReach } from "./revocations.js";
import { type Partitioned, SELECT_PARTITIONED, searchDocument } from "./search.js";

export interface ConversationFilter {
  owner?: string;
  name?: string;
  scope?: string;
}

const matchingConversations = ({ owner, name, scope }: ConversationFilter): Query =>
  allOf(
    equals(sql`c.owner`, owner),
    equals(sql`c.name`, name),
    underScopes(sql`c.scope`, scope === undefined ? undefined : [scope]),
  );

export const readNamedConversations = (reader: Reader, filter: ConversationFilter): Promise<number[]> =>
  column(reader, sql`SELECT c.id FROM #conversation c WHERE c.name IS NOT NULL AND ${matchingConversations(filter)}`);

export const readNodesOf = (
  reader: Reader,
  filter: ConversationFilter,
  through: number,
): Promise<{ id: number; conv: number; kind: NodeKind }[]> =>
  reader.all(sql`
    SELECT n.id, n.conv, n.kind FROM #node n
    WHERE n.conv IN (SELECT c.id FROM #conversation c WHERE ${matchingConversations(filter)}) AND n.id + 0 <= ${through}`);

export const readIntact = (reader: Reader, ids: readonly number[]): Promise<number[]> =>
  inBatches(ids, (batch) => column(reader, sql`SELECT id FROM #node WHERE id IN ${batch} AND salt IS NOT NULL`));

export const readErased = (reader: Reader): Promise<{ id: number; conv: number; kind: NodeKind }[]> =>
  reader.all(sql`SELECT id, conv, kind FROM #node WHERE salt IS NULL`);

async function eachBatch(ids: readonly number[], change: (batch: number[]) => Promise<void>): Promise<void> {
  await inBatches(ids, (batch) => change(batch).then(() => []), 2000);
}

/** Adds to what earlier erasures reach. */
export async function markErased(tx: Transaction, nodes: readonly number[], taints: readonly Taint[]): Promise<void> {
  const revokedBy = await readRevokedBy(tx, nodes);
  const conversations = new Set(taints.map(([conv]) => conv));
  const earlier = (await readTaints(tx, ERASURE)).filter(([conv]) => conversations.has(conv));
  await tx.run(sql`DELETE FROM #taint WHERE incident = ${ERASURE} AND conv IN ${[...conversations]}`);
  await writeReach(
    tx,
    ERASURE,
    nodes.filter((id) => !revokedBy.get(id)?.includes(ERASURE)),
    await firstTaints(tx, [...earlier, ...taints]),
  );
}

/** Destroys the text, arguments, URLs and salts of these nodes, and queues their index rows. Ids and edges stay. */
export function destroyNodes(tx: Transaction, ids: readonly number[]): Promise<void> {
  return eachBatch(ids, async (batch) => {
    const indexed = await tx.all<Partitioned>(
      sql`${SELECT_PARTITIONED} WHERE m.id IN ${batch} AND m.id + 0 <= ${tx.head.searchable} ORDER BY m.id`,
    );
    for (const row of indexed) if (row.terms !== "") tx.insert(unindexing, searchDocument(row));
    await tx.run(sql`DELETE FROM #memory_text WHERE id IN ${batch}`);
    await tx.run(sql`DELETE FROM #evidence WHERE id IN ${batch}`);
    await tx.run(sql`UPDATE #memory SET erased = 1, digest = NULL, excerpt_digest = NULL WHERE id IN ${batch}`);
    await tx.run(sql`UPDATE #node SET salt = NULL, url = NULL, final_url = NULL WHERE id IN ${batch}`);
  });
}

/** Takes some erased memories out of the search index. False when none was left. */
export async function unindexSome(tx: Transaction, most: number): Promise<boolean> {
  const documents = await tx.all<SearchDocument>(sql`SELECT id, tokens FROM #unindexing ORDER BY id LIMIT ${most}`);
  if (documents.length === 0) return false;
  await (await tx.writer()).unindex(documents);
  await tx.run(sql`DELETE FROM #unindexing WHERE id IN ${documents.map(({ id }) => id)}`);
  return true;
}

/** Destroys what else in these conversations may repeat an erased text: later calls' arguments, and denials' digests. */
export function destroyEchoes(tx: Transaction, conversations: readonly number[]): Promise<void> {
  return eachBatch(conversations, async (batch) => {
    await tx.run(sql`
      DELETE FROM #evidence WHERE args IS NOT NULL AND id IN (
        SELECT n.id FROM #taint x JOIN #node n ON n.conv = x.conv AND n.id > x.node WHERE x.incident = ${ERASURE} AND x.conv IN ${batch})`);
    await tx.run(sql`UPDATE #refusal SET digest = NULL WHERE digest IS NOT NULL AND conv IN ${batch}`);
  });
}

export function destroyNames(tx: Transaction, conversations: readonly number[]): Promise<void> {
  return eachBatch(conversations, (batch) =>
    tx.run(sql`UPDATE #conversation SET name = NULL, person = NULL, salt = NULL WHERE id IN ${batch}`),
  );
}
