import type { Work } from "../../api/action-calls.js";
import type { PlanRecord, PlanStatus } from "../../api/actions.js";
import { masked } from "../../core/text/mask-json.js";

const FATES: Record<PlanStatus, string> = {
  ready: "Not applied yet: it passed its checks, and waits for the host to apply it.",
  needs_review: "Not applied: it waits for a person's approval.",
  approved: "Not applied yet: a person approved it, and it waits for the host to resume it.",
  refused: "Not applied: it was refused.",
  rejected: "Not applied: a reviewer rejected it.",
  expired: "Not applied: nobody approved or applied it in time.",
  handled: "No model could plan this request, and a person dealt with it.",
  applying: "Started, with no outcome recorded yet. If its worker is lost, recover settles it.",
  applied: "Applied.",
  failed: "Not applied: it failed, and nothing was changed.",
  aborted: "Not applied: its worker was lost before it committed, and is fenced off.",
  unknown: "It may or may not have been applied. Check with the outside service, then settle it.",
  undone: "Applied, and since undone.",
};

export const describePlan = ({ status, problems }: PlanRecord): string =>
  [FATES[status], ...problems.slice(0, 1).map(({ message }) => message)].join(" ");

export const whyNotUndone = ({ status, problems }: Pick<PlanRecord, "status" | "problems">): string =>
  problems.map(({ message }) => message).join(" ") || `Its undo was ${status}.`;

export function forDisplay(work: Work): PlanRecord {
  const { key, ops, external, effects, remaining, started, repeat, ...record } = work;
  return { ...record, steps: masked(work.steps), preview: masked(work.preview), problems: masked(work.problems) };
}
