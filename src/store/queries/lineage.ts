import { basisAfterReview } from "../../core/basis.js";
import type { Ancestor, RecalledMemory } from "../../core/context.js";
import type { Place, Selectable, Selector } from "../../core/selector.js";
import { parseUrl } from "../../core/urls.js";
import type { Hold, NodeKind } from "../../core/vocabulary.js";
import { column, count, inBatches, type Reader } from "../database.js";
import { allOf, equals, limitTo, type Query, sql, underScopes } from "../sql.js";
import type { ConversationRow, NodeRow } from "../tables.js";
import { contextStart } from "./resets.js";
import { readRevokedBy } from "./revocations.js";

export type PlacedNode = NodeRow & Place & { owner: string };

function selectNodes(reader: Reader, where: Query): Promise<PlacedNode[]> {
  return reader.all(
    sql`SELECT n.*, c.scope, c.name, c.name_digest, c.owner FROM #node n JOIN #conversation c ON c.id = n.conv WHERE ${where}`,
  );
}

export const readNodes = (reader: Reader, ids: readonly number[]): Promise<PlacedNode[]> =>
  inBatches(ids, (batch) => selectNodes(reader, sql`n.id IN ${batch}`));

export const readNodesAfter = (reader: Reader, after: number, limit: number): Promise<PlacedNode[]> =>
  selectNodes(reader, sql`n.id > ${after} ORDER BY n.id ${limitTo(limit)}`);

/** The newest events that bring something into a node's context, newest first. */
export const readInflows = (reader: Reader, conv: number, before: number, limit: number): Promise<PlacedNode[]> =>
  selectNodes(
    reader,
    sql`n.conv = ${conv} AND n.id < ${before} AND n.kind NOT IN ('memory', 'plan')
    AND n.id >= ${contextStart(sql`${conv}`, sql`${before}`)} AND (n.class IS NOT NULL OR n.parents <> '') ORDER BY n.id DESC ${limitTo(limit)}`,
  );

export type Root = Selectable & Place & { conv: number; salt: string | null };

/** The nodes that a selector may match, whatever their time. The core has the last word on each. */
export async function readPossibleRoots(reader: Reader, selector: Selector, through: number): Promise<Root[]> {
  const site = parseUrl(selector.url ?? null)?.origin;
  const onSite = (url: Query): Query => sql`substr(${url}, 1, length(${site ?? ""})) = ${site ?? ""}`;
  const where = allOf(
    equals(sql`n.tool`, selector.tool),
    equals(sql`n.revision`, selector.revision),
    equals(sql`n.agent`, selector.agent),
    selector.conversation !== undefined &&
      sql`n.conv IN (SELECT id FROM #conversation WHERE name = ${selector.conversation} OR name IS NULL)`,
    selector.ids && sql`n.id IN ${selector.ids}`,
    site !== undefined &&
      sql`n.tool IS NOT NULL AND (${onSite(sql`n.url`)} OR ${onSite(sql`n.final_url`)} OR n.salt IS NULL)`,
  );
  const ids = await column<number>(reader, sql`SELECT n.id FROM #node n WHERE ${where} AND n.id + 0 <= ${through}`);
  const inScope = underScopes(sql`c.scope`, selector.scope === undefined ? undefined : [selector.scope]);
  return inBatches(ids, (batch) =>
    reader.all(sql`
      SELECT n.id, n.kind, n.conv, n.at, n.tool, n.revision, n.url, n.final_url, n.agent, n.salt, n.remnant, n.items,
        c.scope, c.name, c.name_digest
      FROM #node n JOIN #conversation c ON c.id = n.conv WHERE n.id IN ${batch} AND ${inScope}`),
  );
}

export type Link = [id: number, conv: number, kind: NodeKind, parent: number];

export const readChildren = (reader: Reader, parents: readonly number[]): Promise<Link[]> =>
  inBatches(parents, (batch) =>
    reader.tuples(
      sql`SELECT n.id, n.conv, n.kind, e.parent FROM #edge e JOIN #node n ON n.id = e.child WHERE e.parent IN ${batch}`,
    ),
  );

/** Those of these quotes and shortened results whose elements have known items, each with its `Items`. */
export const readQuotedItems = async (reader: Reader, ids: readonly number[]): Promise<Map<number, string>> =>
  new Map(
    await inBatches(ids, (batch) =>
      reader.tuples<[number, string]>(sql`SELECT id, items FROM #node WHERE id IN ${batch} AND items IS NOT NULL`),
    ),
  );

export type Follower = [id: number, conv: number, kind: NodeKind, contextual: number];

/** The memories that are not isolated, and whatever depends on its context, of these conversations between two ids. */
export const readFollowers = (
  reader: Reader,
  conversations: readonly number[],
  after: number,
  before: number,
): Promise<Follower[]> =>
  reader.tuples(sql`
    SELECT id, conv, kind, contextual FROM #node
    WHERE conv IN ${conversations} AND id > ${after} AND id < ${before} AND (contextual = 1 OR (kind = 'memory' AND marks <> 'isolated'))`);

export const readConversations = (
  reader: Reader,
  ids: readonly number[],
): Promise<Pick<ConversationRow, "id" | "scope" | "owner">[]> =>
  inBatches(ids, (batch) => reader.all(sql`SELECT id, scope, owner FROM #conversation WHERE id IN ${batch}`));

export type RecalledAncestor = Ancestor & RecalledMemory & { scope: string; owner: string };

/** What memories pass on to an event that recalls them. */
export async function readRecalled(reader: Reader, ids: readonly number[]): Promise<RecalledAncestor[]> {
  const rows = await reader.all<Omit<RecalledAncestor, "revokedBy"> & { hold: Hold | null }>(sql`
    SELECT m.id, m.scope, m.owner, m.digest, m.excerpt_digest, m.hold, n.basis
    FROM #memory m JOIN #node n ON n.id = m.id WHERE m.id IN ${ids}`);
  const revokedBy = await readRevokedBy(reader, ids);
  return rows.map((row) => ({
    ...row,
    basis: basisAfterReview(row.basis, row.hold),
    revokedBy: revokedBy.get(row.id) ?? [],
  }));
}

export const lastNode = (reader: Reader): Promise<number> => count(reader, sql`SELECT nodes FROM #ledger_head`);
