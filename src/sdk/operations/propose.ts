import * as z from "zod";
import {
  PLAN_LIMITS,
  type Plan,
  type Problem,
  type Proposed,
  type ProposeOptions,
  type Step,
} from "../../api/actions.js";
import { decode } from "../../core/decode.js";
import { hasCode, messageOf } from "../../core/errors.js";
import { problemOf } from "./routine.js";

const bounds = z.object({
  ask: z.custom((value) => typeof value === "function", "must be a function"),
  request: z.string().min(1),
  attempts: z.int().min(1).max(20).default(3),
  timeout: z.int().min(1).max(PLAN_LIMITS.timeout).default(30_000),
});

const NO_STEPS = problemOf(
  null,
  "malformed",
  `Answer with a list of 1 to ${PLAN_LIMITS.steps} steps, each { op, input }.`,
);
const isPlannable = (steps: unknown): steps is Step[] =>
  Array.isArray(steps) && steps.length > 0 && steps.length <= PLAN_LIMITS.steps;

/** The model, then the fallback, then a person. The model is only ever asked, so a late answer changes nothing. */
export async function propose(
  options: ProposeOptions,
  plan: (steps: Step[]) => Promise<Plan>,
  queue: (request: string) => Promise<Plan>,
): Promise<Proposed> {
  const { attempts, timeout, request } = decode(bounds, options, "propose");
  const failures: string[] = [];
  let problems: Problem[] = [];

  async function tryOut(source: () => unknown): Promise<Plan | undefined> {
    let steps: unknown;
    try {
      steps = await source();
    } catch (error) {
      failures.push(messageOf(error));
      return undefined;
    }
    const made = isPlannable(steps)
      ? await plan(steps).catch((error: unknown) =>
          hasCode(error, "limit-exceeded") ? undefined : Promise.reject(error),
        )
      : undefined;
    if (made && made.status !== "refused") return made;
    problems = made?.problems ?? [NO_STEPS];
    failures.push(problems.map(({ message }) => message).join(" "));
    return undefined;
  }

  const controller = new AbortController();
  const { signal } = controller;
  const timer = setTimeout(
    () => controller.abort(new Error(`The model gave no usable answer within ${timeout} ms.`)),
    timeout,
  );
  const outOfTime = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  outOfTime.catch(() => {});
  try {
    // No rewording gets past a revocation.
    const hopeless = (): boolean => signal.aborted || problems.some(({ rule }) => rule === "revoked-source");
    for (let attempt = 1; attempt <= attempts && !hopeless(); attempt++) {
      const made = await tryOut(() => Promise.race([outOfTime, options.ask({ attempt, problems, signal })]));
      if (made) return { by: "model", plan: made, failures };
    }
  } finally {
    clearTimeout(timer);
  }
  const made = options.fallback && (await tryOut(() => options.fallback?.()));
  return made ? { by: "fallback", plan: made, failures } : { by: "person", plan: await queue(request), failures };
}
