import type { AlertStateRow, WebhookRow } from "../alert-tables.js";
import { count, type Reader } from "../database.js";
import { type Query, sql, underScopes } from "../sql.js";
import type { TallyKind } from "../tables.js";
import type { Transaction } from "../transaction.js";

export const readAlertStates = (reader: Reader): Promise<AlertStateRow[]> =>
  reader.all(sql`SELECT * FROM #alert_state ORDER BY id`);

export const lastAlertEvent = (reader: Reader): Promise<number> => count(reader, sql`SELECT MAX(id) FROM #alert_event`);

export const readAlertEvents = (reader: Reader, after: number): Promise<[id: number, body: string][]> =>
  reader.tuples(sql`SELECT id, body FROM #alert_event WHERE id > ${after} ORDER BY id`);

export const readWebhooks = (reader: Reader): Promise<WebhookRow[]> =>
  reader.all(sql`SELECT * FROM #webhook ORDER BY added, id`);

export const readBacklogs = (reader: Reader): Promise<[webhook: string, pending: number, oldest: number][]> =>
  reader.tuples(sql`
    SELECT d.webhook, COUNT(*), MIN(e.at) FROM #delivery d JOIN #alert_event e ON e.id = d.event GROUP BY d.webhook`);

export interface DueDelivery {
  event: number;
  at: number;
  attempts: number;
  body: string;
}

/**
 * The events of one alert go in order. One that is due after `latest` was put off by a clock that was ahead.
 * The longest due goes first, so that an event which is always refused holds up no other.
 */
export async function readDueDelivery(
  reader: Reader,
  webhook: string,
  now: number,
  latest: number,
): Promise<DueDelivery | undefined> {
  const [due] = await reader.all<DueDelivery>(sql`
    SELECT d.event, e.at, d.attempts, e.body FROM #delivery d JOIN #alert_event e ON e.id = d.event
    WHERE d.webhook = ${webhook} AND (d.due <= ${now} OR d.due > ${latest}) AND d.event IN (
      SELECT MIN(o.event) FROM #delivery o JOIN #alert_event oe ON oe.id = o.event
      WHERE o.webhook = ${webhook} GROUP BY oe.alert)
    ORDER BY d.due, d.event LIMIT 1`);
  return due;
}

/** Drops the events up to this one, and counts each against the webhooks that had not taken it. */
export async function dropAlertEvents(tx: Transaction, through: number): Promise<void> {
  await tx.run(sql`
    UPDATE #webhook AS w SET dropped = dropped + (
      SELECT COUNT(*) FROM #delivery d WHERE d.webhook = w.id AND d.event <= ${through})`);
  await tx.run(sql`DELETE FROM #delivery WHERE event <= ${through}`);
  await tx.run(sql`DELETE FROM #alert_event WHERE id <= ${through}`);
}

export type SourceTally = [day: number, scope: string, kind: TallyKind, source: string, detail: string, total: number];

const REFUSALS = ["DENY", "QUARANTINE", "observed"];

/** The tallies that say how sources fare. With `refusedSince`, only those of the sources refused since that day. */
export function readSourceTallies(
  reader: Reader,
  scopes: readonly string[] | undefined,
  firstDay: number,
  refusedSince?: number,
): Promise<SourceTally[]> {
  const since = (day: number): Query => sql`day >= ${day} AND ${underScopes(sql`scope`, scopes)}`;
  const refused =
    refusedSince === undefined
      ? sql``
      : sql`AND source IN (SELECT source FROM #tally WHERE ${since(refusedSince)} AND kind IN ${REFUSALS})`;
  return reader.tuples(sql`
    SELECT day, scope, kind, source, detail, total FROM #tally
    WHERE ${since(firstDay)} AND kind IN ${[...REFUSALS, "ALLOW", "result", "imported"]} ${refused}`);
}
