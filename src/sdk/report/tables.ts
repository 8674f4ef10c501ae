import type { AuditReport, ReportedIncident, ReportRow, ReportSection } from "../../api/report.js";
import { counted, figure } from "../../core/wording.js";
import { type Content, type Html, html } from "./html.js";

type Column<Row> = [heading: string, cell: (row: Row) => Content, width?: "narrow" | "medium"];

export const moment = (time: string): string => time.slice(0, 19).replace("T", " ");

const note = (text: Content): Content => !!text && html`<small>${text}</small>`;

function table<Row>({ total, items }: { total: number; items: Row[] }, columns: Column<Row>[], rest: string): Html {
  if (total === 0) return html`<p class="muted">None in this period.</p>`;
  const cells = (row: Row): Html[] =>
    columns.map(([heading, cell]) => html`<td data-label="${heading}">${cell(row)}</td>`);
  const cut =
    total > items.length &&
    html`<p class="muted">The newest ${figure(items.length)} of ${figure(total)} are listed. ${rest}</p>`;
  return html`${cut}<table>
<thead><tr>${columns.map(([heading, , width]) => html`<th scope="col" class="${width}">${heading}</th>`)}</tr></thead>
<tbody>${items.map((row) => html`<tr>${cells(row)}</tr>\n`)}</tbody></table>`;
}

const recordsOf = ({ records, moreRecords }: ReportRow): string =>
  records.join(", ") + (moreRecords > 0 ? ` and ${figure(moreRecords)} more` : "");

export function entryTable(section: ReportSection): Html {
  const why: Column<ReportRow>[] = section.items.some(({ reason }) => reason) ? [["Why", ({ reason }) => reason]] : [];
  return table(
    section,
    [
      ["When", ({ at, entry }) => [moment(at), note(`entry ${entry}`)], "medium"],
      ["Who", ({ actor, scope }) => [actor, note(scope && `in ${scope}`)], "medium"],
      ["What", (row) => [row.what, note(recordsOf(row))]],
      ...why,
    ],
    "The counts cover them all, and custody export prints them all.",
  );
}

const windowOf = ({ since, until }: ReportedIncident): string =>
  since || until ? `${since ? moment(since) : "always"} to ${until ? moment(until) : "no end"}` : "all time";

export const incidentTable = (incidents: AuditReport["incidents"]): Html =>
  table(
    incidents,
    [
      ["Incident", ({ id, status }) => [id, note(status)], "narrow"],
      ["Source", (row) => [row.source, row.scope && ` in ${row.scope}`, note(windowOf(row))]],
      ["Stood", ({ openedAt, liftedAt }) => [moment(openedAt), note(liftedAt && `to ${moment(liftedAt)}`)], "medium"],
      [
        "Withheld",
        ({ withheld, actions }) => [
          counted(withheld, "memory", "memories"),
          note(`reached ${counted(actions, "plan")}`),
        ],
        "medium",
      ],
      ["Why", ({ reason, by }) => [reason, note(by)]],
    ],
    "custody incident list prints them all.",
  );
