import type { GraphInput, IncidentPreview, IncidentReport, ReachedPlan } from "../../api/incidents.js";
import { plansIn } from "../../core/damage.js";
import { figure, sourceText } from "../format.js";

export type Report = IncidentReport | IncidentPreview;

export const KINDS = ["revoked", "exposed", "restored"] as const;
const FIELDS = ["id", "status", "scope", "source", "authority", "agent", "user", "at", "content", "note"] as const;

const isLifted = (report: Report): boolean => !report.preview && report.status === "lifted";

const effectOf = (report: Report, kind: (typeof KINDS)[number]): string =>
  kind === "revoked" && isLifted(report) ? "withheld" : kind;

export const revokedLabel = (report: Report): string =>
  report.preview ? "Would be revoked" : isLifted(report) ? "Withheld until the lift" : "Revoked";

/** A source or an incident, in one window. */
export const subjectOf = (
  source: GraphInput,
  { since, until, strict }: Pick<Report, "since" | "until" | "strict">,
): GraphInput => ({ ...source, since, until, strict });

const undoText = ({ undoneBy, undoFailure }: ReachedPlan): string =>
  undoneBy ? `Undone by ${undoneBy}.` : undoFailure ? `Not undone: ${undoFailure}` : "";

/** A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first. */
const csvCell = (text: string): string =>
  `"${(/^[\t\r\n]|^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;

function omissions(report: Report): string[] {
  const totals = { ...report, actions: plansIn(report) };
  return [...KINDS, "actions" as const].flatMap((kind) => {
    const missing = totals[kind] - report.records[kind].length;
    return missing > 0
      ? `${figure(missing)} more ${kind === "actions" ? kind : `${kind} records`} are not listed.`
      : [];
  });
}

/** One row for each record and action. The byte order mark makes Excel read it as UTF-8. */
export function toCsv(report: Report): string {
  const row = (effect: string, record: { [Field in (typeof FIELDS)[number]]?: string | null }): string[] => [
    effect,
    ...FIELDS.map((field) => record[field] ?? ""),
  ];
  const rows = [
    ["effect", ...FIELDS],
    ...KINDS.flatMap((kind) => report.records[kind].map((record) => row(effectOf(report, kind), record))),
    ...report.records.actions.map((plan) => row("action", { ...plan, content: plan.preview, note: undoText(plan) })),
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
      [revokedLabel(report), "Exposed", "Preserved", "Restored", "Actions reached", "Unresolved retrievals"],
      [[report.revoked, report.exposed, report.preserved, report.restored, plansIn(report), report.unresolved]],
    ),
    ...report.warnings.map((warning) => `Warning: ${plain(warning)}`),
    ...section(
      "History",
      ["Time", "Change", "By", "Since", "Until", "Reason"],
      report.preview
        ? []
        : report.history.map(({ at, change, by, since, until, reason }) => [
            at,
            change,
            by,
            since ?? "always",
            until ?? "no end",
            reason,
          ]),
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
      ["Plan", "Status", "Scope", "Planned", "Steps", "Undo"],
      report.records.actions.map((plan) => [plan.id, plan.status, plan.scope, plan.at, plan.preview, undoText(plan)]),
    ),
    ...KINDS.flatMap((kind) =>
      section(
        `Records ${effectOf(report, kind)}`,
        ["Id", "Status", "Scope", "Source", "Written", "Text"],
        report.records[kind].map(({ id, status, scope, source, at, content }) => [
          id,
          status,
          scope,
          source,
          at,
          content,
        ]),
      ),
    ),
    ...omissions(report),
  ];
  return `${parts.join("\n\n")}\n`;
}
