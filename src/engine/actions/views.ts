import type { Work } from "../../api/action-calls.js";
import type { PlanRecord, Problem } from "../../api/actions.js";
import { classesOf } from "../../core/basis.js";
import { formatId } from "../../core/ids.js";
import { isoTime, isoTimeOrNull } from "../../core/time.js";
import type { Reader } from "../../store/database.js";
import { type FullPlan, readPlan } from "../../store/queries/plans.js";
import { incidentName } from "../explain/lineage-tree.js";
import { forDisplay, PREVIEW_CHANGED } from "./display.js";
import {
  bodyOf,
  digestOf,
  endingOf,
  historyOf,
  isOfferedToUser,
  previewsOf,
  statusOf,
  wasApproved,
} from "./standing.js";

export const REVOKED: Problem = {
  step: null,
  rule: "revoked-source",
  message: "It depends on a source that has been revoked or erased. Do not retry: start a new conversation.",
};

const planId = (id: number | null): string | null => (id === null ? null : formatId("plan", id));

/** A plan with its exact values. An undo keeps none of its own, so it needs the plan that it undoes. */
export function exactView(plan: FullPlan, now: number, undone?: FullPlan): Work {
  const status = statusOf(plan, now);
  const body = bodyOf(plan);
  const ending = endingOf(plan);
  const { steps } = undone ? bodyOf(undone) : body;
  const previews = previewsOf(undone ?? plan);
  const isReturned = status === "needs_review" && ending.revised !== undefined;
  const problems = isReturned ? [PREVIEW_CHANGED] : (ending.problems ?? body.problems);
  const { effects = [] } = undone ? endingOf(undone) : ending;
  return {
    id: formatId("plan", plan.id),
    status,
    digest: digestOf(plan),
    steps: steps.map(({ op, input }, i) => {
      const effect = effects[i];
      if (!undone) return { op, input, ...effect };
      return { op, input, ...(status === "applied" && { before: effect?.after, after: effect?.before }) };
    }),
    preview: body.request ?? previews.map((preview) => (undone ? `Undo: ${preview}` : preview)).join("\n"),
    ...(ending.revised && { earlierPreview: ending.revised.earlier.join("\n") }),
    problems: status === "refused" && plan.state !== status ? [REVOKED] : problems,
    scope: plan.scope,
    conversation: plan.contextual === 1 ? plan.name : null,
    user: plan.person,
    agent: plan.agent,
    model: body.model ?? null,
    basis: classesOf(plan.basis),
    group: plan.source,
    approver: plan.source === null ? null : isOfferedToUser(plan) ? "user" : "reviewer",
    unwitnessed: body.unwitnessed ?? [],
    incidents: plan.revokedBy === null ? [] : plan.revokedBy.split(",").map(Number).map(incidentName),
    erased: plan.salt === null,
    undoes: planId(plan.undoes),
    undoneBy: status === "undone" ? planId(plan.undone) : null,
    at: isoTime(plan.seen),
    expires: status === "unknown" ? null : isoTimeOrNull(plan.expires),
    history: historyOf(plan).map(({ digest, approver, ...step }) => ({ ...step, at: isoTime(step.at) })),
    key: plan.receipt ?? "",
    ops: JSON.parse(plan.ops) as string[],
    external: plan.external === 1,
    effects,
    approvedPreviews: wasApproved(plan) ? previews : null,
    remaining: status === "applying" ? Math.max(0, (plan.expires as number) - now) : 0,
    started: false,
    repeat: false,
  };
}

export const readWork = async (reader: Reader, plan: FullPlan, now: number): Promise<Work> =>
  exactView(plan, now, plan.undoes === null ? undefined : await readPlan(reader, plan.undoes));

export const readRecord = async (reader: Reader, plan: FullPlan, now: number): Promise<PlanRecord> =>
  forDisplay(await readWork(reader, plan, now));
