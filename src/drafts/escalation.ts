import * as z from "zod";
import type { PlanStatus } from "../api/actions.js";
import type { Draft } from "../api/drafts.js";
import type { IncidentReport, ReachedPlan } from "../api/incidents.js";
import { plansIn, scopesTouched, whereRevoked } from "../core/damage.js";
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

/** The plans that have changed the host's data, or may have, and have not been undone. */
const IN_EFFECT: readonly PlanStatus[] = ["applied", "applying", "unknown"];

const plansWith = ({ actionStatuses }: IncidentReport, statuses: readonly PlanStatus[]): number =>
  actionStatuses.reduce((sum, { status, count }) => sum + (statuses.includes(status) ? count : 0), 0);

function aboutPlans(report: IncidentReport): (string | false)[] {
  const inEffect = plansWith(report, IN_EFFECT);
  const undone = plansWith(report, ["undone"]);
  const unapplied = report.actions.length - inEffect - undone;
  const elsewhere = plansIn(report) - report.actions.length;
  return [
    inEffect > 0 &&
      `${counted(inEffect, "plan")} relied on what was withdrawn and may still be in effect: please check your own records.`,
    undone > 0 && `${counted(undone, "plan that relied on it has", "plans that relied on it have")} been undone.`,
    unapplied > 0 &&
      `${counted(unapplied, "plan that relied on it was", "plans that relied on it were")} never applied.`,
    elsewhere > 0 && `${counted(elsewhere, "plan")} in other scopes relied on it.`,
  ];
}

/** Without its values, as a notice is sent round. */
const planText = ({ id, steps, status, scope, at }: ReachedPlan): string =>
  `${id} (${[...new Set(steps.map(({ op }) => op)), status, scope, at].join(", ")})`;

function template(report: IncidentReport, scopes: string[]): string {
  const { revoked, exposed, preserved, releasable, reason } = report;
  const where = revoked > 0 ? ` ${whereRevoked(report, some(scopes))}` : "";
  const memories = `${counted(revoked, "memory", "memories")}${where}`;
  const sentences =
    report.status === "lifted"
      ? [
          `The incident on ${sourceOf(report)} ("${reason}") has been lifted: "${report.history.at(-1)?.reason}".`,
          `Until then it withheld ${memories}.`,
          releasable < revoked && `Another incident, or an erasure, also withheld ${revoked - releasable} of them.`,
          plansWith(report, ["undone"]) > 0 && "Lifting it does not redo the plans that were undone.",
        ]
      : [
          `We have stopped relying on ${sourceOf(report)}. The reason given: "${reason}".`,
          `Agents can no longer recall the ${memories} that came from it or derive from it, and ${counted(preserved, "other memory is", "other memories are")} untouched.`,
          ...aboutPlans(report),
          exposed > 0 &&
            `${counted(exposed, "clean quote")}, chosen after the source had been read, can still be recalled.`,
          "Nothing was destroyed, and the revocation can be narrowed or lifted.",
        ];
  return sentences.filter(Boolean).join(" ");
}

/** Escalation: drafts the notice after an incident, of what was cut and why. */
export async function draftNotice(reader: DraftReader, { model, ...request }: NoticeRequest): Promise<Draft> {
  const { incident } = decode(z.strictObject({ incident: name }), request, "draftNotice");
  const report = await reader.incidents.show(incident, { limit: NAMED });
  const scopes = scopesTouched(report);
  // Private memories stay out, as a notice is sent round.
  const examples = report.records.revoked.filter(({ user, shared }) => user === null || shared);
  const prose = await proseFor(
    {
      task: "A source that AI agents relied on was found to be bad, and what they remembered from it was withdrawn. Write the opening of the notice to the teams affected: what was withdrawn, why, and what they should check.",
      // No count or time is shown, so none can be repeated against the wrong noun.
      material: {
        id: report.id,
        status: report.status,
        source: sourceOf(report),
        reasons: report.history.map(({ change, reason }) => ({ change, reason })),
        scopes: scopes.slice(0, NAMED),
        actionsLeftToCheck: plansWith(report, IN_EFFECT) > 0,
        actionsUndone: plansWith(report, ["undone"]) > 0,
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
    [report.status === "lifted" ? "Withheld until the lift" : "Revoked"]: figure(report.revoked),
    Exposed: figure(report.exposed),
    Preserved: figure(report.preserved),
    Scopes: some(report.scopes.map(({ scope, revoked }) => `${scope ?? "other scopes"} (${figure(revoked)})`)),
    "Plans reached": some([...report.records.actions.map(planText), ...report.actions.slice(NAMED)]),
  };
  const untraced = `${counted(report.unresolved, "retrieval")} came back with no id, so what followed could not be traced.`;
  const warnings = [...report.warnings, ...(report.unresolved > 0 ? [untraced] : [])];
  return compose(`Notice of incident ${report.id}`, prose, facts, warnings);
}
