import type { Damage, IncidentPreview, IncidentReport, ReachedPlan, SourceSelector } from "../../api/incidents.js";
import type { MemoryRecord } from "../../api/memories.js";
import { plansIn, whereRevoked } from "../../core/damage.js";
import type { Common } from "../command.js";
import { count, facts, figure, memories, nextSteps, section, table, warnings, when } from "../format.js";

export const selectorText = (selector: SourceSelector): string =>
  Object.entries(selector)
    .filter(([, value]) => value !== undefined)
    .map(([field, value]) => `${field} ${[value].flat().join(" ")}`)
    .join(", ");

export function windowText({ since, until }: Pick<Damage, "since" | "until">): string {
  if (until === null) return since === null ? "all time" : `since ${when(since)}`;
  return since === null ? `until ${when(until)}` : `${when(since)} to ${when(until)}`;
}

const strictWindowText = (window: Pick<Damage, "since" | "until"> & { strict?: boolean }): string =>
  windowText(window) + (window.strict ? ", strict" : "");

/** What was written after an unresolved retrieval cannot be traced, so the one figure never goes without the other. */
export const preservedText = ({ preserved, unresolved }: Damage): string =>
  `${memories(preserved)}, with ${count(unresolved, "unresolved retrieval")}`;

const newest = (title: string, shown: number, total: number): string =>
  shown < total ? `${title} (newest ${shown} of ${figure(total)})` : title;

function sample(title: string, records: MemoryRecord[], total: number): string[] {
  const rows = records.map(({ id, scope, source, content }) => [id, scope, source, content]);
  return section(newest(title, records.length, total), table([], rows));
}

function planLines(plans: ReachedPlan[], total: number): string[] {
  const rows = plans.map(({ id, status, scope, at, preview }) => [id, status, when(at), scope, preview]);
  const failures = plans.flatMap(({ id, undoFailure }) => (undoFailure === null ? [] : [[id, undoFailure]]));
  return [
    ...section(newest("Actions", plans.length, total), table([], rows)),
    ...section("Not undone", table([], failures)),
  ];
}

const WITHDRAWN = { preview: "Would revoke", standing: "Revoked", lifted: "Withheld" };

export function damageLines(damage: Damage, state: keyof typeof WITHDRAWN): string[] {
  const { revoked, exposed, restored, actions, scopes, records, growth = [] } = damage;
  const withdrawn = WITHDRAWN[state];
  const statuses = damage.actionStatuses.map((each) => `${figure(each.count)} ${each.status}`);
  const elsewhere = plansIn(damage) - actions.length;
  if (elsewhere > 0) statuses.push(`${figure(elsewhere)} elsewhere`);
  const byScope = scopes.map((row) => [row.scope ?? "(other scopes)", row.revoked, row.exposed, row.actions]);
  const earlier = growth.map((row) => [when(row.since, "always"), row.revoked, `+${figure(row.revoked - revoked)}`]);
  return [
    ...facts([
      ["Source", selectorText(damage.selector)],
      ["Window", strictWindowText(damage)],
      ["Matched", count(damage.roots, "record")],
      [withdrawn, `${memories(revoked)} ${whereRevoked(damage)}`],
      ["Preserved", preservedText(damage)],
      [
        "Exposed",
        exposed > 0 &&
          `${count(exposed, "clean quote")} chosen after the source was seen; ${damage.strict ? "revoked too" : "kept unless --strict"}`,
      ],
      ["Restored", restored > 0 && `${count(restored, "older value")} current again`],
      ["Actions", statuses.length > 0 && `${count(plansIn(damage), "plan")} relied on it: ${statuses.join(", ")}`],
    ]),
    ...section("By scope", table(["SCOPE", "REVOKED", "EXPOSED", "ACTIONS"], byScope)),
    ...sample(withdrawn, records.revoked, revoked),
    ...sample("Exposed", records.exposed, exposed),
    ...sample("Restored", records.restored, restored),
    ...planLines(records.actions, actions.length),
    ...section("If it went bad earlier", table(["SINCE", "REVOKED", "MORE"], earlier)),
    ...warnings(damage.warnings),
  ];
}

export function previewLines(preview: IncidentPreview): string[] {
  const { amends, released = 0, standing } = preview;
  const amendment = amends && [
    ["Window now", strictWindowText(amends)],
    ["New window", strictWindowText(preview)],
    ["Would release", memories(released)],
    ["Version", `${amends.version}; add --if-version ${amends.version} to fail if someone else changes it first`],
  ];
  const others = standing.map((each) => [each.id, selectorText(each.selector), strictWindowText(each), each.reason]);
  return [
    "Preview",
    ...damageLines(preview, "preview"),
    ...section("Already standing against this source", table([], others)),
    ...section("Amendment", table([], amendment ?? [])),
  ];
}

export function incidentLines(flags: Common, report: IncidentReport): string[] {
  const { id, history, version } = report;
  const standing = report.status === "standing";
  const changes = history.map((each) => [when(each.at), each.change, each.by, strictWindowText(each), each.reason]);
  return [
    `Incident ${id} ${standing ? "stands: what it reaches is not recalled, now or when written later." : "has been lifted. These are its figures just before that."}`,
    ...damageLines(report, report.status),
    ...section("History", table([], changes)),
    ...nextSteps(
      flags,
      standing && [`list --incident ${id}`, "every memory that it reaches"],
      standing && [`incident amend ${id} --since TIME --if-version ${version}`, "move its window"],
      standing && [`incident lift ${id} --reason TEXT --if-version ${version}`, "undo it"],
    ),
  ];
}
