import * as z from "zod";
import type { Draft } from "../api/drafts.js";
import type { IncidentReport } from "../api/incidents.js";
import { decode } from "../core/decode.js";
import { name } from "../core/fields.js";
import { clipped, counted } from "../core/wording.js";
import { compose, listed } from "./draft.js";
import { type DraftModel, proseFor } from "./model.js";
import type { DraftReader } from "./reader.js";

export interface NoticeRequest {
  incident: string;
  model?: DraftModel;
}

const NAMED = 10;

const some = (names: readonly string[]): string =>
  listed(names.length > NAMED ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names);

const sourceOf = ({ selector }: IncidentReport): string =>
  Object.entries(selector)
    .map(([field, value]) => `${field} ${some([value].flat())}`)
    .join(", ");

const plansIn = ({ scopes }: IncidentReport): number => scopes.reduce((sum, { actions }) => sum + actions, 0);

function template(report: IncidentReport, scopes: string[]): string {
  const { revoked, exposed, preserved, reason } = report;
  const memories = `${counted(revoked, "memory", "memories")}${scopes.length > 0 ? ` in ${some(scopes)}` : ""}`;
  if (report.status === "lifted") {
    return `The incident on ${sourceOf(report)} ("${reason}") has been lifted: "${report.history.at(-1)?.reason}". It no longer withholds the ${memories} that it reached.`;
  }
  const plans = plansIn(report);
  return [
    `We have stopped relying on ${sourceOf(report)}. The reason given: "${reason}".`,
    `Agents can no longer recall the ${memories} that came from it or derive from it, and ${counted(preserved, "other memory is", "other memories are")} untouched.`,
    plans > 0 && `${counted(plans, "plan")} relied on what was cut: please check the effects in your own records.`,
    exposed > 0 && `${counted(exposed, "clean quote")}, chosen after the source had been read, can still be recalled.`,
    "Nothing was destroyed, and the revocation can be narrowed or lifted.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Escalation: drafts the notice after an incident, of what was cut and why. */
export async function draftNotice(reader: DraftReader, { model, ...request }: NoticeRequest): Promise<Draft> {
  const { incident } = decode(z.strictObject({ incident: name }), request, "draftNotice");
  const report = await reader.incidents.show(incident, { limit: NAMED });
  const scopes = report.scopes.flatMap(({ scope, revoked }) => (scope !== null && revoked > 0 ? scope : []));
  // Private memories stay out, as a notice is sent round.
  const examples = report.records.revoked.filter(({ user, shared }) => user === null || shared);
  const prose = await proseFor(
    {
      task: "A source that AI agents relied on was found to be bad, and what they remembered from it was withdrawn. Write the opening of the notice to the teams affected: what was cut, why, and what they should check.",
      // No count or time is shown, so none can be repeated against the wrong noun.
      material: {
        id: report.id,
        status: report.status,
        source: sourceOf(report),
        reasons: report.history.map(({ change, reason }) => ({ change, reason })),
        scopes: scopes.slice(0, NAMED),
        actionsReliedOnIt: plansIn(report) > 0,
        examples: examples.map(({ content }) => clipped(content, 300)),
      },
      ids: [report.id],
      template: template(report, scopes),
    },
    model,
  );
  const figure = (count: number): string => count.toLocaleString("en");
  const facts = {
    Incident: `${report.id} (${report.status}), opened by ${report.by} at ${report.openedAt}`,
    Source: sourceOf(report),
    Window: `${report.since ?? "always"} to ${report.until ?? "no end"}`,
    Reason: report.reason,
    [report.status === "lifted" ? "Reached" : "Revoked"]: figure(report.revoked),
    Exposed: figure(report.exposed),
    Preserved: figure(report.preserved),
    Scopes: some(report.scopes.map(({ scope, revoked }) => `${scope ?? "other scopes"} (${figure(revoked)})`)),
    "Plans reached": some(report.actions),
  };
  const untraced = `${counted(report.unresolved, "retrieval")} came back with no id, so what followed could not be traced.`;
  const warnings = [...report.warnings, ...(report.unresolved > 0 ? [untraced] : [])];
  return compose(`Notice of incident ${report.id}`, prose, facts, warnings);
}
