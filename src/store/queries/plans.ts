import type { PlanStatus } from "../../api/actions.js";
import { commitment } from "../../ledger/digests.js";
import { column, inBatches, type Reader } from "../database.js";
import { allOf, anyOf, equals, limitTo, type Query, sql, underScopes } from "../sql.js";
import { type PlanRow, plan } from "../tables.js";
import type { Transaction } from "../transaction.js";
import type { UserRef } from "./users.js";

/** A plan's row, with what its node and conversation say of it. */
export interface FullPlan extends PlanRow {
  salt: string | null;
  basis: string;
  agent: string | null;
  seen: number;
  contextual: number;
  scope: string;
  owner: string;
  name: string | null;
  person: string | null;
  /** The incidents that reach it, joined by commas. */
  revokedBy: string | null;
}

/** What the ledger says of a plan at each change of its state. */
export interface PlanStatement {
  id: number;
  /** A salted commitment to its row. Absent once it is erased. */
  seal?: string;
  state: PlanStatus;
}

/** The states in which a plan can still lapse, or be stopped by an incident. */
export const UNSTARTED: readonly PlanStatus[] = ["ready", "needs_review", "approved"];

const SEALED = Object.keys(plan.columns).filter((name) => name !== "body") as (keyof PlanRow)[];

export const statePlan = (row: PlanRow, salt: string | null): PlanStatement => ({
  id: row.id,
  seal: salt === null ? undefined : commitment(salt, JSON.stringify(SEALED.map((name) => row[name]))),
  state: row.state,
});

const PLANS = sql`#plan p JOIN #node n ON n.id = p.id JOIN #conversation c ON c.id = p.conv`;
const IS_REVOKED = sql`EXISTS (SELECT 1 FROM #revocation h WHERE h.node = p.id)`;

const selectPlans = (reader: Reader, where: Query): Promise<FullPlan[]> =>
  reader.all(sql`
    SELECT p.*, n.salt, n.basis, n.agent, n.seen, n.contextual, c.scope, c.owner, c.name, c.person,
      (SELECT string_agg(CAST(h.incident AS TEXT), ',') FROM #revocation h WHERE h.node = p.id) AS "revokedBy"
    FROM ${PLANS} WHERE ${where}`);

export const readPlan = async (reader: Reader, id: number): Promise<FullPlan | undefined> =>
  (await selectPlans(reader, sql`p.id = ${id}`))[0];

/** Of each batch of ids, the newest first. */
export const readPlans = (reader: Reader, ids: readonly number[]): Promise<FullPlan[]> =>
  inBatches(ids, (batch) => selectPlans(reader, sql`p.id IN ${batch} ORDER BY p.id DESC`));

/** The plans of one request that were asked for in this run, are still open, or were held. Newest first. */
export const readAttempts = (reader: Reader, conv: number, request: string, run: string): Promise<FullPlan[]> =>
  selectPlans(
    reader,
    sql`p.conv = ${conv} AND p.request = ${request}
      AND (p.expires IS NOT NULL OR p.source IS NOT NULL OR p.runs LIKE ${`%${run}%`})
      ORDER BY p.id + 0 DESC`,
  );

/** The plans that one tool call has asked for. */
export const readPlansOfCall = (reader: Reader, conv: number, call: string): Promise<FullPlan[]> =>
  selectPlans(reader, sql`p.conv = ${conv} AND p.runs LIKE ${`%${call}%`}`);

/** The rejected plans of the same user and scope that have the same operations. */
export const readRejectedPlans = (
  reader: Reader,
  { owner, scope }: UserRef,
  ops: readonly string[],
): Promise<FullPlan[]> =>
  selectPlans(
    reader,
    sql`c.owner = ${owner} AND c.scope = ${scope} AND p.state = 'rejected' AND p.ops = ${JSON.stringify(ops)}`,
  );

interface PlanFilter {
  scopes?: readonly string[];
  status?: PlanStatus;
  source?: string;
  owner?: string;
  conversation?: string;
  op?: string;
  incident?: number;
  failedAfterApproval?: boolean;
  ids?: readonly number[];
  through?: number;
  before?: number;
  offeredToUser?: boolean;
}

function hasStatus(status: PlanStatus, now: number): Query {
  // Only an open plan has an expiry, and only those are in its index.
  if (UNSTARTED.includes(status)) return sql`p.expires > ${now} AND p.state = ${status} AND NOT ${IS_REVOKED}`;
  if (status === "applying" || status === "unknown") return sql`p.expires > 0 AND p.state = ${status}`;
  if (status === "expired") return sql`p.state = 'expired' OR (p.state IN ${UNSTARTED} AND p.expires <= ${now})`;
  if (status === "refused")
    return sql`p.state = 'refused' OR (p.state IN ${UNSTARTED} AND p.expires > ${now} AND ${IS_REVOKED})`;
  return sql`p.state = ${status}`;
}

/** The quotes of a reason are escaped in the history, so no reason can match. */
const hasFailedAfterApproval = (now: number): Query =>
  allOf(
    sql`p.source IS NOT NULL AND p.history LIKE '%"status":"approved"%'`,
    anyOf(...(["failed", "aborted", "refused", "expired"] as const).map((status) => hasStatus(status, now))),
  );

const matching = (
  {
    scopes,
    status,
    source,
    owner,
    conversation,
    op,
    incident,
    failedAfterApproval,
    ids,
    through,
    before,
    offeredToUser,
  }: PlanFilter,
  now: number,
): Query =>
  allOf(
    underScopes(sql`c.scope`, scopes),
    status && hasStatus(status, now),
    equals(sql`p.source`, source),
    equals(sql`c.owner`, owner),
    equals(sql`c.name`, conversation),
    op !== undefined && sql`replace(p.ops, ${JSON.stringify(op)}, '') <> p.ops`,
    incident !== undefined &&
      sql`EXISTS (SELECT 1 FROM #revocation h WHERE h.node = p.id AND h.incident = ${incident})`,
    failedAfterApproval && hasFailedAfterApproval(now),
    ids && sql`p.id IN ${ids}`,
    through !== undefined && sql`p.id + 0 <= ${through}`,
    // In JSON a quotation mark inside a text is escaped, so no name or reason can match this.
    offeredToUser && sql`p.body IS NOT NULL AND p.history LIKE ${'%"approver":"user"%'}`,
    before !== undefined && sql`p.id < ${before}`,
  );

/** Newest first. */
export function listPlanIds(reader: Reader, filter: PlanFilter, now: number, limit = 2 ** 31): Promise<number[]> {
  const open = filter.status && [...UNSTARTED, "applying", "unknown"].includes(filter.status);
  const order = open ? sql`p.id + 0` : sql`p.id`;
  return column(
    reader,
    sql`SELECT p.id FROM ${PLANS} WHERE ${matching(filter, now)} ORDER BY ${order} DESC ${limitTo(limit)}`,
  );
}

export const readPlanGroups = (
  reader: Reader,
  filter: PlanFilter,
  now: number,
): Promise<[source: string, count: number, oldest: number, sumOfIds: number, newest: number][]> =>
  reader.tuples(sql`
    SELECT p.source, COUNT(*), MIN(n.seen), SUM(p.id), MAX(p.id) FROM ${PLANS}
    WHERE ${matching({ ...filter, status: "needs_review" }, now)} GROUP BY p.source`);

export const readLapsedPlans = (reader: Reader, now: number): Promise<FullPlan[]> =>
  selectPlans(reader, sql`p.expires <= ${now} AND p.state IN ${UNSTARTED}`);

/** Destroys these plans' inputs, values and digests. One that is applying keeps its key, which recovery needs. */
export async function destroyPlans(tx: Transaction, ids: readonly number[]): Promise<void> {
  await inBatches(ids, async (batch) => {
    await tx.run(sql`
      UPDATE #plan SET body = NULL, ending = NULL, request = NULL, runs = '',
        receipt = CASE WHEN state = 'applying' THEN receipt END
      WHERE id IN ${batch}`);
    return [];
  });
}

/** The keys under which the host's database holds what these plans, and their undos, did. */
export const readReceiptKeys = (reader: Reader, ids: readonly number[]): Promise<string[]> =>
  inBatches(ids, (batch) =>
    column(
      reader,
      sql`SELECT receipt FROM #plan WHERE id IN (SELECT id FROM #plan WHERE id IN ${batch} UNION SELECT undone FROM #plan WHERE id IN ${batch})
        AND receipt IS NOT NULL AND external = 0 AND state IN ('applying', 'applied', 'undone') ORDER BY id`,
    ),
  );
