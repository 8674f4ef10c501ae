import type { Alert, AlertKind } from "../../api/alerts.js";
import { counted, figure } from "../../core/wording.js";
import type { AlertStateRow } from "../../store/alert-tables.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Store } from "../../store/store.js";

/** Something that a person should know of, as it stands. */
export interface Cause {
  alert: Alert;
  /** What it is made of, such as its plans. It is news again, even if dismissed, once it has a part that it lacked. */
  parts: string[];
  /** Set if it is over, but must be announced all the same. */
  isOver?: boolean;
}

type Facts = Omit<Alert, "id" | "version" | "summary">;

const LISTED = 10;

const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

const SUMMARIES: Record<AlertKind, (facts: Facts) => string> = {
  "ledger-failed": ({ entry }) =>
    `The store failed a check against its ledger${entry === undefined ? "" : `, at entry ${entry}`}.`,
  "refusals-jumped": ({ count, jump }) =>
    `A source had ${figure(count)} of ${counted(jump?.total ?? count, "write")} refused, where ${percent(jump?.usualRate ?? 0)} is usual.`,
  incident: ({ ids }) => `The incident ${ids[0]} was opened.`,
  "outcome-unknown": ({ count }) => `${counted(count, "plan has", "plans have")} an unknown outcome.`,
  "tool-changed": ({ count }) =>
    `${counted(count, "tool has changed its definition", "tools have changed their definitions")}.`,
  "plan-held": ({ count }) => `${counted(count, "plan waits", "plans wait")} for approval.`,
  "queue-ageing": ({ count }) => `${counted(count, "item has", "items have")} waited over three days for review.`,
};

/** Stands for a name in an id, or in a record that outlives it. */
export const shortDigest = (store: Store, ...names: unknown[]): string =>
  Buffer.from(store.digest(JSON.stringify(names)), "base64url")
    .toString("hex")
    .slice(0, 16);

/** `subject` tells apart the alerts of one kind. A kind without one has a single alert, however much it covers. */
export function causeOf(
  store: Store,
  given: Pick<Facts, "kind"> & Partial<Facts>,
  parts: string[],
  subject?: unknown,
): Cause {
  const { kind, count = 1, ids = [], since = null, scope = null, sources = [], ...details } = given;
  const facts = { count, ids: ids.slice(0, LISTED), since, scope, sources: sources.slice(0, LISTED), ...details };
  const id = `alert_${shortDigest(store, "alert", kind, subject)}`;
  const version = shortDigest(store, "version", parts.toSorted());
  return { alert: { id, version, kind, summary: SUMMARIES[kind]({ kind, ...facts }), ...facts }, parts };
}

export const lastCause = ({ cause }: AlertStateRow): Cause => JSON.parse(cause) as Cause;

export const hasNewPart = ({ parts }: Cause, known: readonly string[]): boolean =>
  parts.some((part) => !known.includes(part));

/** A model can make up a tool's name, and a message a tag's, so only names that an operator wrote leave the store. */
export function withoutOutsideNames(alert: Alert, { policy, grants }: Rules): Alert {
  const named = new Set([...policy.document.sources, ...grants].map(({ tool }) => tool));
  return { ...alert, sources: alert.sources.filter((source) => named.has(source)) };
}
