import type { Damage, IncidentReport, SourceSelector } from "../../api/incidents.js";
import type { MemoryRecord } from "../../api/memories.js";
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

/** What was written after an unresolved retrieval cannot be traced, so the one figure never goes without the other. */
export const preservedText = ({ preserved, unresolved }: Damage): string =>
  `${memories(preserved)}, with ${count(unresolved, "unresolved retrieval")}`;

function sample(title: string, records: MemoryRecord[], total: number): string[] {
  const rows = records.map(({ id, scope, source, content }) => [id, scope, source, content]);
  return section(
    records.length < total ? `${title} (newest ${records.length} of ${figure(total)})` : title,
    table([], rows),
  );
}

/** `standing` is false for a preview and for a lifted incident, whose figures are what would happen. */
export function damageLines(damage: Damage, standing: boolean): string[] {
  const { revoked, exposed, restored, actions, scopes, records, growth = [] } = damage;
  const withdrawn = standing ? "Revoked" : "Would revoke";
  const touched = scopes.filter((row) => row.revoked > 0).length;
  const byScope = scopes.map((row) => [row.scope ?? "(other scopes)", row.revoked, row.exposed, row.actions]);
  const earlier = growth.map((row) => [when(row.since, "always"), row.revoked, `+${figure(row.revoked - revoked)}`]);
  return [
    ...facts([
      ["Source", selectorText(damage.selector)],
      ["Window", windowText(damage) + (damage.strict ? ", strict" : "")],
      ["Matched", count(damage.roots, "record")],
      [withdrawn, `${memories(revoked)} in ${count(touched, "scope")}`],
      ["Preserved", preservedText(damage)],
      [
        "Exposed",
        exposed > 0 &&
          `${count(exposed, "clean quote")} chosen after the source was seen; ${damage.strict ? "revoked too" : "kept unless --strict"}`,
      ],
      ["Restored", restored > 0 && `${count(restored, "older value")} current again`],
      [
        "Actions",
        actions.length > 0 && `${count(actions.length, "plan")} relied on it: ${actions.slice(0, 10).join(" ")}`,
      ],
    ]),
    ...section("By scope", table(["SCOPE", "REVOKED", "EXPOSED", "ACTIONS"], byScope)),
    ...sample(withdrawn, records.revoked, revoked),
    ...sample("Exposed", records.exposed, exposed),
    ...sample("Restored", records.restored, restored),
    ...section("If it went bad earlier", table(["SINCE", "REVOKED", "MORE"], earlier)),
    ...warnings(damage.warnings),
  ];
}

export function incidentLines(flags: Common, report: IncidentReport): string[] {
  const { id, history } = report;
  const standing = report.status === "standing";
  const changes = history.map((each) => [when(each.at), each.change, each.by, windowText(each), each.reason]);
  return [
    `Incident ${id} ${standing ? "stands: what it reaches is not recalled, now or when written later." : "has been lifted."}`,
    ...damageLines(report, standing),
    ...section("History", table([], changes)),
    ...nextSteps(
      flags,
      standing && [`list --incident ${id}`, "every memory that it reaches"],
      standing && [`incident amend ${id} --since TIME`, "move its window"],
      standing && [`incident lift ${id} --reason TEXT`, "undo it"],
    ),
  ];
}
