import * as z from "zod";
import { checkpoint, decisionCounts, ledgerFilter } from "./audit.js";
import { named } from "./define.js";

export const REPORT_LIMITS = {
  /** The rows of each list, by default. */
  rows: 100,
  /** The rows of each list, with `limit`. */
  mostRows: 1000,
  /** The incidents that are described, since each takes a walk through the lineage. */
  incidents: 50,
  /** The records that one row names. */
  recordsNamed: 10,
} as const;

export const reportInput = z.strictObject({
  ...ledgerFilter,
  /** How many rows each list keeps. Default: 100. The counts always cover the whole period. */
  limit: z.int().min(1).max(REPORT_LIMITS.mostRows).optional(),
});
export type ReportInput = z.input<typeof reportInput>;

const counts = z.record(z.string(), z.int());

const reportRow = named("ReportRow", () =>
  z.strictObject({
    entry: z.int(),
    at: z.string(),
    type: z.string(),
    actor: z.string(),
    scope: z.string().nullable(),
    what: z.string(),
    /** The first ten memories, events or plans that it concerns. */
    records: z.array(z.string()),
    /** How many more it concerns. */
    moreRecords: z.int(),
    reason: z.string().nullable(),
  }),
);
/** One ledger entry, in words. */
export type ReportRow = z.output<typeof reportRow>;

const reportSection = named("ReportSection", () =>
  z.strictObject({
    counts,
    /** How many rows there would be with no limit. */
    total: z.int(),
    /** Newest first. */
    items: z.array(reportRow),
  }),
);
export type ReportSection = z.output<typeof reportSection>;

const reportedIncident = named("ReportedIncident", () =>
  z.strictObject({
    id: z.string(),
    /** When the report was made. */
    status: z.enum(["standing", "lifted"]),
    source: z.string(),
    scope: z.string().nullable(),
    since: z.string().nullable(),
    until: z.string().nullable(),
    openedAt: z.string(),
    by: z.string(),
    reason: z.string(),
    liftedAt: z.string().nullable(),
    /** The memories in the report's scopes that it withholds or, if it is lifted, withheld just before. */
    withheld: z.int(),
    /** The plans that it reaches, counted the same way. */
    actions: z.int(),
  }),
);
export type ReportedIncident = z.output<typeof reportedIncident>;

export const auditReport = named("AuditReport", () =>
  z.strictObject({
    madeAt: z.string(),
    since: z.string().nullable(),
    until: z.string(),
    /** Null for the whole store. */
    scopes: z.array(z.string()).nullable(),
    /** The entries that the report counts, with the indexes of the first and last. */
    entries: z.strictObject({ total: z.int(), first: z.int().nullable(), last: z.int().nullable(), byType: counts }),
    /** `bySource` keeps the most refused of `refusedSources`. */
    decisions: decisionCounts.unwrap().extend({ repeats: z.int(), refusedSources: z.int() }),
    /** Changes of policy and trust. Counts entries by type. */
    trust: reportSection,
    /** Changes of tokens, keys and mirrors, and dismissed alerts. Counts entries by type. */
    access: reportSection,
    /** Reviewers' decisions. Counts memories and plans by outcome, with those that expired or were suspended. */
    reviews: reportSection,
    /** What users confirmed or declined themselves. Counts memories and plans by outcome. */
    confirmations: reportSection,
    /** Reviewers' looks at users' text. */
    looks: reportSection,
    /** Openings, amendments and lifts. Counts entries by type. */
    incidentChanges: reportSection,
    /** Those that were open at any time in the period, newest first. */
    incidents: z.strictObject({ total: z.int(), items: z.array(reportedIncident) }),
    /** Counts `erasures`, those `byUsers`, and the `records` destroyed. */
    erasures: reportSection,
    /** Counts the plans `proposed`, and how many were held, refused or came to each outcome. */
    actions: reportSection,
    checkpoint,
    /** Entries of the period that come after the checkpoint. Only a handle that cannot write leaves any. */
    unsigned: z.int(),
    /** Whether the ledger is known to have failed a check. The report does not run one. */
    ledgerFailed: z.boolean(),
  }),
);
export type AuditReport = z.output<typeof auditReport>;
