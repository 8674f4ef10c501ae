import { type AuditReport, REPORT_LIMITS, type ReportRow, type ReportSection } from "../../api/report.js";
import { formatId } from "../../core/ids.js";
import { DAY } from "../../core/time.js";
import type { DecisionStatement, Entry, EntryType } from "../../ledger/entries.js";
import { decidedIds, plansIn } from "../../ledger/records.js";
import type { DecisionTally } from "../../store/queries/tallies.js";
import { decisionsIn } from "../maintenance/decision-counts.js";
import { describeEntry } from "./describe.js";

type SectionName = {
  [Name in keyof AuditReport]: AuditReport[Name] extends ReportSection ? Name : never;
}[keyof AuditReport];

/** The sections that count their entries by type. */
const SECTION_OF: Partial<Record<EntryType, SectionName>> = {
  created: "trust",
  policy: "trust",
  "rule-withdrawn": "trust",
  "trust-granted": "trust",
  "trust-withdrawn": "trust",
  "tools-pinned": "trust",
  upgraded: "access",
  "key-rotated": "access",
  "key-replaced": "access",
  "token-created": "access",
  "token-revoked": "access",
  "mirror-attached": "access",
  "mirror-forgotten": "access",
  "alert-dismissed": "access",
  "incident-opened": "incidentChanges",
  "incident-amended": "incidentChanges",
  "incident-lifted": "incidentChanges",
};

/** Sweeps and changes of policy write the other outcomes, so often that they would bury these. */
const BY_PEOPLE = ["approved", "rejected", "confirmed", "declined"];

function increase(counts: Record<string, number>, name: string, by = 1): void {
  counts[name] = (counts[name] ?? 0) + by;
}

const emptySection = (): ReportSection => ({ counts: {}, total: 0, items: [] });

function rowOf(entry: Entry, what: string, records: string[]): ReportRow {
  return {
    entry: entry.index,
    at: entry.time,
    type: entry.type,
    actor: entry.actor,
    scope: entry.scope ?? null,
    what,
    records: records.slice(0, REPORT_LIMITS.recordsNamed),
    moreRecords: Math.max(0, records.length - REPORT_LIMITS.recordsNamed),
    reason: (entry.change?.reason as string | undefined) ?? null,
  };
}

/** A report's counts and lists, built from its entries in order. */
export class Figures {
  readonly entries: AuditReport["entries"] = { total: 0, first: null, last: null, byType: {} };
  unsigned = 0;
  private readonly limit: number;
  private readonly signedSize: number;
  private readonly tallies = new Map<string, DecisionTally>();
  private repeats = 0;
  private readonly lists: Record<SectionName, ReportSection> = {
    trust: emptySection(),
    access: emptySection(),
    reviews: emptySection(),
    confirmations: emptySection(),
    looks: emptySection(),
    incidentChanges: emptySection(),
    erasures: emptySection(),
    actions: emptySection(),
  };

  constructor(limit: number, signedSize: number) {
    this.limit = limit;
    this.signedSize = signedSize;
  }

  /** `records` are those of a review or an erasure that lie in the report's scopes. */
  add(entry: Entry, records: number[]): void {
    const { index, type, decision, change } = entry;
    this.entries.total++;
    this.entries.first ??= index;
    this.entries.last = index;
    increase(this.entries.byType, type);
    if (index >= this.signedSize) this.unsigned++;

    // A host may mint an agent's token for every conversation, which would bury the changes that people made.
    const section = change?.role === "agent" ? undefined : SECTION_OF[type];
    if (decision) this.addDecision(entry, decision);
    else if (type === "review") this.addReview(entry, records);
    else if (type === "erasure") this.addErasure(entry, records);
    else if (type === "plan" || type === "intent" || type === "outcome") this.addAction(entry);
    else if (type === "evidence-read") this.list("looks", entry, [String(change?.event), String(change?.item)]);
    else if (section) {
      increase(this.lists[section].counts, type);
      this.list(section, entry);
    }
  }

  decisions(): AuditReport["decisions"] {
    const counts = decisionsIn([...this.tallies.values()].sort(([a], [b]) => a - b));
    const { bySource } = counts;
    return {
      ...counts,
      bySource: bySource.slice(0, this.limit),
      repeats: this.repeats,
      refusedSources: bySource.length,
    };
  }

  sections(): Record<SectionName, ReportSection> {
    const newestFirst = Object.entries(this.lists).map(([name, section]) => [
      name,
      { ...section, items: section.items.toReversed() },
    ]);
    return Object.fromEntries(newestFirst);
  }

  private list(name: SectionName, entry: Entry, records: string[] = [], count = records.length): void {
    const section = this.lists[name];
    section.total++;
    section.items.push(rowOf(entry, describeEntry(entry, count), records));
    if (section.items.length > this.limit) section.items.shift();
  }

  private addDecision({ time }: Entry, { verdict, rule, source, observed, repeats }: DecisionStatement): void {
    if (repeats !== undefined) {
      this.repeats++;
      return;
    }
    const day = Math.floor(Date.parse(time) / DAY);
    const kind = observed ? "observed" : verdict;
    const refusedBy = observed?.rule ?? rule ?? "";
    const key = `${day} ${kind} ${refusedBy} ${source}`;
    const tally = this.tallies.get(key);
    if (tally) tally[4]++;
    else this.tallies.set(key, [day, kind, source, refusedBy, 1]);
  }

  private addReview(entry: Entry, records: number[]): void {
    const name = entry.change?.by === "user" ? "confirmations" : "reviews";
    const hold = String(entry.change?.hold);
    increase(this.lists[name].counts, hold, records.length);
    if (!BY_PEOPLE.includes(hold)) return;
    const inScope = new Set(records);
    this.list(name, entry, [...decidedIds(entry, (id) => inScope.has(id))]);
  }

  private addErasure(entry: Entry, records: number[]): void {
    const { counts } = this.lists.erasures;
    increase(counts, "erasures");
    if (entry.change?.by === "user") increase(counts, "byUsers");
    increase(counts, "records", records.length);
    this.list("erasures", entry, [], records.length);
  }

  private addAction(entry: Entry): void {
    const { counts } = this.lists.actions;
    const plans = plansIn(entry);
    const isNew = entry.nodes?.some(({ kind }) => kind === "plan") ?? false;
    if (isNew) increase(counts, "proposed");
    // Other entries state a plan again without settling anything, as when a second run asks for it.
    const stopped = isNew
      ? plans.slice(0, 1).filter(({ state }) => state === "refused" || state === "needs_review")
      : [];
    const settled = entry.type === "outcome" ? plans : stopped;
    for (const { state } of settled) increase(counts, state);
    const ids = settled.map(({ id }) => formatId("plan", id));
    if (ids.length > 0) this.list("actions", entry, ids);
  }
}
