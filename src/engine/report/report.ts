import type { Request } from "../../api/calls.js";
import { type AuditReport, REPORT_LIMITS, type ReportRow } from "../../api/report.js";
import { scopesFor } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { requireId } from "../../core/ids.js";
import { isoTime, isoTimeOrNull, requireBegun } from "../../core/time.js";
import { readableEntry } from "../../ledger/entries.js";
import { parseTreeHead } from "../../ledger/notes.js";
import type { Reader } from "../../store/database.js";
import { readOperations } from "../../store/queries/report.js";
import { leafPages } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import { readLedgerFailure } from "../alerts/ledger-check.js";
import type { CheckpointSigner } from "../checkpoints/checkpoint-signer.js";
import { concerns, findPeriod, type Period, recordsIn } from "../checkpoints/selection.js";
import { maskErasedUsers } from "./erased-users.js";
import { Figures } from "./figures.js";
import { incidentsDuring } from "./incidents.js";

/** Figures that left an entry out would look complete. */
const damaged = (index: number): CustodyError =>
  new CustodyError(
    "ledger-mismatch",
    `Entry ${index} of the ledger is missing or unreadable, so this period cannot be counted. Run \`custody verify\`.`,
  );

/** One pass, in memory that does not grow with the number of entries. */
async function countPeriod(
  reader: Reader,
  { start, end }: Period,
  scopes: readonly string[] | undefined,
  figures: Figures,
): Promise<void> {
  let index = start;
  for await (const page of leafPages(reader, start, end)) {
    for (const leaf of page) {
      const entry = readableEntry(leaf);
      if (entry?.index !== index) throw damaged(index);
      index++;
      if (scopes && !(await concerns(reader, entry, scopes))) continue;
      figures.add(entry, entry.change ? await recordsIn(reader, entry, scopes) : []);
    }
  }
  if (index < end) throw damaged(index);
}

/** Only the entry that proposes a plan names its operations. */
async function nameOperations(reader: Reader, rows: ReportRow[]): Promise<void> {
  const planOf = ({ records }: ReportRow): number => requireId(records[0] as string, "plan");
  const operations = await readOperations(reader, rows.map(planOf));
  for (const row of rows) {
    const names = new Set(JSON.parse(operations.get(planOf(row)) ?? "[]") as string[]);
    if (names.size > 0) row.what += `: ${[...names].join(", ")}`;
  }
}

export async function report(
  session: Session,
  request: Request<"ledger.report">,
  checkpoints: CheckpointSigner,
): Promise<AuditReport> {
  const { store, caller } = session;
  const { limit = REPORT_LIMITS.rows } = request;
  const now = store.clock();
  const scopes = scopesFor(caller, request.scope);
  const period = await findPeriod(store, request);
  if (period.since !== null) requireBegun(period.since, "since", now);
  // Taken after the period's end is fixed, so that it signs every entry that is counted.
  const checkpoint = await checkpoints.checkpoint();
  const figures = new Figures(limit, parseTreeHead(checkpoint.note)?.size ?? 0);
  await countPeriod(store.reader, period, scopes, figures);

  const sections = figures.sections();
  await nameOperations(store.reader, sections.actions.items);
  const incidents = await incidentsDuring({ store, caller: { ...caller, scopes } }, period, limit);
  await maskErasedUsers(store, [...Object.values(sections).flatMap(({ items }) => items), ...incidents.items]);
  return {
    madeAt: isoTime(now),
    since: isoTimeOrNull(period.since),
    // A period that has not ended would select more entries each time that it is counted again.
    until: isoTime(Math.min(period.until ?? Infinity, Math.max(now, period.latest, period.since ?? 0) + 1)),
    scopes: scopes ? [...scopes] : null,
    entries: figures.entries,
    decisions: figures.decisions(),
    ...sections,
    incidents,
    checkpoint,
    unsigned: figures.unsigned,
    ledgerFailed: (await readLedgerFailure(store)) !== undefined,
  };
}
