import type { Damage, IncidentPreview, IncidentReport } from "../../api/incidents.js";
import type { MemoryRecord } from "../../api/memories.js";
import { figure, sourceText } from "../format.js";

export type Report = IncidentReport | IncidentPreview;

const KINDS = ["revoked", "exposed", "restored"] as const;
const FIELDS = ["id", "status", "scope", "source", "authority", "agent", "user", "at", "content"] as const;

export const plansIn = ({ scopes }: Damage): number => scopes.reduce((sum, { actions }) => sum + actions, 0);

/** A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first. */
const csvCell = (text: string): string =>
  `"${(/^[\t\r\n]|^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;

function omissions(report: Report): string[] {
  return KINDS.flatMap((kind) => {
    const missing = report[kind] - report.records[kind].length;
    return missing > 0 ? `${figure(missing)} more ${kind} records are not listed.` : [];
  });
}

/** One row for each record and action. The byte order mark makes Excel read it as UTF-8. */
export function toCsv(report: Report): string {
  const row = (effect: string, record: Partial<MemoryRecord>): string[] => [
    effect,
    ...FIELDS.map((field) => record[field] ?? ""),
  ];
  const rows = [
    ["effect", ...FIELDS],
    ...KINDS.flatMap((kind) => report.records[kind].map((record) => row(kind, record))),
    ...report.actions.map((id) => row("action", { id })),
    ...omissions(report).map((content) => row("note", { content })),
  ];
  return `\ufeff${rows.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("")}`;
}

/** Text on one line that no renderer takes for markup, or turns into a link. */
const plain = (text: string): string =>
  text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>#!|~&$@]|:(?=\/\/)|(?<=www)\./gi, "\\$&");

function table(headings: string[], rows: (string | number)[][]): string {
  const line = (cells: (string | number)[]): string => `| ${cells.map((cell) => plain(String(cell))).join(" | ")} |`;
  return [line(headings), line(headings.map(() => "---")), ...rows.map(line)].join("\n");
}

export function toMarkdown(report: Report): string {
  const section = (title: string, headings: string[], rows: (string | number)[][]): string[] =>
    rows.length > 0 ? [`## ${title}`, table(headings, rows)] : [];
  const parts = [
    report.preview
      ? "# Incident preview (nothing has been changed)"
      : `# Incident ${plain(report.id)} (${report.status})`,
    table(
      ["Source", "Since", "Until", "Strict"],
      [[sourceText(report.selector), report.since ?? "always", report.until ?? "no end", report.strict ? "yes" : "no"]],
    ),
    table(
      ["Revoked", "Exposed", "Preserved", "Restored", "Actions reached", "Unresolved retrievals"],
      [[report.revoked, report.exposed, report.preserved, report.restored, plansIn(report), report.unresolved]],
    ),
    ...report.warnings.map((warning) => `Warning: ${plain(warning)}`),
    ...section(
      "History",
      ["Time", "Change", "By", "Reason"],
      report.preview ? [] : report.history.map(({ at, change, by, reason }) => [at, change, by, reason]),
    ),
    ...section(
      "By scope",
      ["Scope", "Revoked", "Exposed", "Actions"],
      report.scopes.map(({ scope, revoked, exposed, actions }) => [
        scope ?? "(other scopes)",
        revoked,
        exposed,
        actions,
      ]),
    ),
    ...section(
      "Actions reached",
      ["Plan"],
      report.actions.map((id) => [id]),
    ),
    ...KINDS.flatMap((kind) =>
      section(
        `Records ${kind}`,
        ["Id", "Scope", "Source", "Written", "Text"],
        report.records[kind].map(({ id, scope, source, at, content }) => [id, scope, source, at, content]),
      ),
    ),
    ...omissions(report),
  ];
  return `${parts.join("\n\n")}\n`;
}
