import { addToGroup } from "../../core/groups.js";
import type { Remnant } from "../../core/remnant.js";
import { ERASURE } from "../../core/selector.js";
import type { NodeKind } from "../../core/vocabulary.js";
import { sha256 } from "../../ledger/digests.js";
import { column, inBatches, type Reader, type SearchDocument } from "../database.js";
import { allOf, equals, limitTo, type Query, sql, underScopes } from "../sql.js";
import { type ConversationRow, conversation, type NodeRow, unindexing } from "../tables.js";
import type { Transaction } from "../transaction.js";
import { firstTaints, type Taint } from "./resets.js";
import { readTaints, writeReach } from "./revocations.js";
import { type Partitioned, SELECT_PARTITIONED, searchDocument } from "./search.js";
import { destroyVectors } from "./vectors.js";

export interface Located {
  id: number;
  conv: number;
  kind: NodeKind;
}

export interface ConversationFilter {
  owner?: string;
  name?: string;
  /** Finds the conversations that had this name before they were erased. */
  nameDigest?: string;
  scope?: string;
}

const matchingConversations = ({ owner, name, nameDigest = "", scope }: ConversationFilter): Query =>
  allOf(
    equals(sql`c.owner`, owner),
    name !== undefined && sql`c.name = ${name} OR c.name_digest = ${nameDigest}`,
    underScopes(sql`c.scope`, scope === undefined ? undefined : [scope]),
  );

export const readNamedConversations = (reader: Reader, filter: ConversationFilter): Promise<number[]> =>
  column(reader, sql`SELECT c.id FROM #conversation c WHERE c.name IS NOT NULL AND ${matchingConversations(filter)}`);

export const readNodesOf = (reader: Reader, filter: ConversationFilter, through: number): Promise<Located[]> =>
  reader.all(sql`
    SELECT n.id, n.conv, n.kind FROM #node n
    WHERE n.conv IN (SELECT c.id FROM #conversation c WHERE ${matchingConversations(filter)}) AND n.id + 0 <= ${through}`);

export const readIntact = (reader: Reader, ids: readonly number[]): Promise<number[]> =>
  inBatches(ids, (batch) => column(reader, sql`SELECT id FROM #node WHERE id IN ${batch} AND salt IS NOT NULL`));

export const readLocated = (reader: Reader, ids: readonly number[]): Promise<Located[]> =>
  inBatches(ids, (batch) => reader.all(sql`SELECT id, conv, kind FROM #node WHERE id IN ${batch}`));

/** The tool results, and the memories with a key or a self-report, that came after the first taint of their conversation. */
export async function readWrittenInView(reader: Reader, taints: readonly Taint[]): Promise<Located[]> {
  const after = new Map(taints.toSorted((a, b) => b[1] - a[1]));
  const rows = await inBatches([...after.keys()], (batch) =>
    reader.all<Located>(sql`
      SELECT n.id, n.conv, n.kind FROM #node n LEFT JOIN #memory_text t ON t.id = n.id
      WHERE n.conv IN ${batch} AND n.salt IS NOT NULL AND (n.kind = 'tool' OR t.key IS NOT NULL OR t.report IS NOT NULL)`),
  );
  return rows.filter(({ id, conv }) => id > (after.get(conv) as number));
}

export const readUrls = (
  reader: Reader,
  ids: readonly number[],
): Promise<Pick<NodeRow, "id" | "url" | "final_url">[]> =>
  inBatches(ids, (batch) =>
    reader.all(sql`SELECT id, url, final_url FROM #node WHERE id IN ${batch} AND COALESCE(url, final_url) IS NOT NULL`),
  );

async function eachBatch(ids: readonly number[], change: (batch: number[]) => Promise<void>): Promise<void> {
  await inBatches(ids, (batch) => change(batch).then(() => []), 2000);
}

/** Adds these nodes, which no erasure has withdrawn yet, to what earlier ones reach. */
export async function markErased(tx: Transaction, nodes: readonly number[], taints: readonly Taint[]): Promise<void> {
  const conversations = new Set(taints.map(([conv]) => conv));
  const earlier = (await readTaints(tx, ERASURE)).filter(([conv]) => conversations.has(conv));
  await tx.run(sql`DELETE FROM #taint WHERE incident = ${ERASURE} AND conv IN ${[...conversations]}`);
  await writeReach(tx, ERASURE, nodes, await firstTaints(tx, [...earlier, ...taints]));
}

/** Destroys the text, arguments, URLs, vectors and salts of these nodes, and queues their index rows. Ids and edges stay. */
export function destroyNodes(tx: Transaction, ids: readonly number[]): Promise<void> {
  return eachBatch(ids, async (batch) => {
    const indexed = await tx.all<Partitioned>(
      sql`${SELECT_PARTITIONED} WHERE m.id IN ${batch} AND m.id + 0 <= ${tx.head.searchable} ORDER BY m.id`,
    );
    for (const row of indexed) if (row.terms !== "") tx.insert(unindexing, searchDocument(row));
    await tx.run(sql`UPDATE #refusal SET digest = NULL WHERE digest IN (
      SELECT digest FROM #memory WHERE id IN ${batch} UNION SELECT excerpt_digest FROM #memory WHERE id IN ${batch})`);
    await tx.run(sql`DELETE FROM #memory_text WHERE id IN ${batch}`);
    await destroyVectors(tx, batch);
    await tx.run(sql`DELETE FROM #evidence WHERE id IN ${batch}`);
    await tx.run(sql`UPDATE #memory SET erased = 1, digest = NULL, excerpt_digest = NULL WHERE id IN ${batch}`);
    await tx.run(sql`UPDATE #node SET salt = NULL, url = NULL, final_url = NULL, remnant = '{}' WHERE id IN ${batch}`);
  });
}

/** Takes some erased memories out of the search index. False when none was left. */
export async function unindexSome(tx: Transaction, most: number): Promise<boolean> {
  const documents = await tx.all<SearchDocument>(sql`SELECT id, tokens FROM #unindexing ORDER BY id ${limitTo(most)}`);
  if (documents.length === 0) return false;
  await (await tx.writer()).unindex(documents);
  await tx.run(sql`DELETE FROM #unindexing WHERE id IN ${documents.map(({ id }) => id)}`);
  return true;
}

export async function writeRemnants(
  tx: Transaction,
  remnants: Iterable<[id: number, remnant: Remnant]>,
): Promise<void> {
  const alike = new Map<string, number[]>();
  for (const [id, remnant] of remnants) addToGroup(alike, JSON.stringify(remnant), id);
  for (const [remnant, ids] of alike)
    await eachBatch(ids, (batch) => tx.run(sql`UPDATE #node SET remnant = ${remnant} WHERE id IN ${batch}`));
}

/** A denial's digest would confirm a guess at what was proposed in these conversations. */
export function destroyRefusalDigests(tx: Transaction, conversations: readonly number[]): Promise<void> {
  return eachBatch(conversations, (batch) =>
    tx.run(sql`UPDATE #refusal SET digest = NULL WHERE digest IS NOT NULL AND conv IN ${batch}`),
  );
}

export function destroyNames(
  tx: Transaction,
  ids: readonly number[],
  digestOf: (name: string) => string,
): Promise<void> {
  return eachBatch(ids, async (batch) => {
    for (const row of await tx.all<ConversationRow>(sql`SELECT * FROM #conversation WHERE id IN ${batch}`)) {
      const name_digest = digestOf(row.name as string);
      tx.put(conversation, row.id, { ...row, name: null, person: null, salt: null, name_digest });
    }
  });
}

const ascending = (ids: readonly number[]): number[] => [...ids].sort((a, b) => a - b);

/** A digest of the remnants of these nodes, and of the name digests of these conversations. */
export async function digestRemains(
  reader: Reader,
  nodes: readonly number[],
  conversations: readonly number[],
): Promise<string> {
  const remnants = await inBatches(ascending(nodes), (batch) =>
    reader.tuples(
      sql`SELECT id, remnant FROM #node WHERE id IN ${batch} AND COALESCE(remnant, '') <> '{}' ORDER BY id`,
    ),
  );
  const names = await inBatches(ascending(conversations), (batch) =>
    reader.tuples(sql`SELECT id, name_digest FROM #conversation WHERE id IN ${batch} ORDER BY id`),
  );
  return sha256(JSON.stringify([remnants, names]));
}

export async function hasRemnant(reader: Reader, nodes: readonly number[]): Promise<boolean> {
  const found = await inBatches(nodes, (batch) =>
    column(reader, sql`SELECT id FROM #node WHERE id IN ${batch} AND remnant IS NOT NULL LIMIT 1`),
  );
  return found.length > 0;
}
