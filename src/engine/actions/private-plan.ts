import { PLAN_LIMITS, type Problem } from "../../api/actions.js";
import { withoutPrivate } from "../../core/text/private.js";
import type { Hide } from "../conversations/private-words.js";
import type { Body } from "./standing.js";

const HOLDS_PRIVATE =
  "This action is recorded, so it cannot hold text that the user marked private. " +
  "Leave that out, or ask the user to give it without the mark.";

/** A plan runs from its stored steps, so one whose input would have to be changed is refused. */
export function withoutPrivateText(body: Body, hideRepeats: Hide | undefined): Body {
  const hide = (text: string): string => hideRepeats?.(withoutPrivate(text)) ?? withoutPrivate(text);
  const refusals: Problem[] = [];
  const steps = body.steps.map(({ op, input, preview }, step) => {
    const given = JSON.stringify([input]);
    const kept = hide(given);
    if (kept !== given) refusals.push({ step, rule: "invalid", message: HOLDS_PRIVATE });
    return { op, input: kept === given ? input : JSON.parse(kept)[0], preview: hide(preview) };
  });
  const problems = body.problems.map((problem) => ({ ...problem, message: hide(problem.message) }));
  return {
    steps,
    problems: [...refusals, ...problems].slice(0, PLAN_LIMITS.problems),
    model: body.model,
    request: body.request && hide(body.request),
  };
}
