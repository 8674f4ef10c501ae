import type { Work } from "../../api/action-calls.js";
import type { PlanRecord, PlanStatus, Problem } from "../../api/actions.js";
import { masked } from "../../core/text/mask-json.js";

const FATES: Record<PlanStatus, string> = {
  ready: "Not applied yet: it passed its checks, and waits for the host to apply it.",
  needs_review: "Not applied: it waits for a person's approval.",
  approved: "Not applied yet: a person approved it, and it waits for the host to resume it.",
  refused: "Not applied: it was refused.",
  rejected: "Not applied: a reviewer rejected it.",
  expired: "Not applied: nobody approved or applied it in time.",
  handled: "No model could plan this request, and a person dealt with it.",
  applying: "Started, with no outcome recorded yet. If its worker is lost, actions.recover resolves it.",
  applied: "Applied.",
  failed: "Not applied: it failed, and nothing was changed.",
  aborted: "Not applied: its worker was lost before it committed, and can no longer commit it.",
  unknown: "It may or may not have been applied. Check with the outside service, then settle it.",
  undone: "Applied, and since undone.",
};

export const PREVIEW_CHANGED: Problem = {
  step: null,
  rule: "changed-since",
  message: "Its preview has changed since it was approved, so it waits for a person again.",
};

const PATHS_NAMED = 5;

function fateOf({ status, approver, history }: PlanRecord): string {
  if (status === "needs_review" && approver === "user") return "Not applied: it waits for its user or a reviewer.";
  const ruling = history.findLast((step) => step.status === "approved" || step.status === "rejected");
  if (!ruling?.byUser || status === "needs_review") return FATES[status];
  if (status === "rejected") return "Not applied: its user rejected it.";
  return `${FATES[status]} Its user confirmed it, through ${ruling.by}.`;
}

export function describePlan(plan: PlanRecord): string {
  const paths = plan.status === "needs_review" ? plan.unwitnessed.slice(0, PATHS_NAMED).map(({ path }) => path) : [];
  const doubt = paths.length > 0 && `No allowed source gave the value of ${paths.join(", ")}.`;
  return [fateOf(plan), doubt, plan.problems[0]?.message].filter(Boolean).join(" ");
}

export const whyNotUndone = ({ status, problems }: Pick<PlanRecord, "status" | "problems">): string =>
  problems.map(({ message }) => message).join(" ") || `Its undo was ${status}.`;

export function forDisplay(work: Work): PlanRecord {
  const { key, ops, external, effects, approvedPreviews, remaining, started, repeat, ...record } = work;
  return {
    ...record,
    steps: masked(work.steps),
    preview: masked(work.preview),
    ...(work.earlierPreview && { earlierPreview: masked(work.earlierPreview) }),
    problems: masked(work.problems),
    unwitnessed: masked(work.unwitnessed),
  };
}
