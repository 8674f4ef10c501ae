import { type Effect, PLAN_LIMITS, type Problem } from "../../api/actions.js";
import type { Change, Findings, MaybePromise } from "../../api/operations.js";
import { jsonText } from "../../core/decode.js";
import { messageOf } from "../../core/errors.js";

/** Code that yields each value that may be a promise, and gets it back settled. */
export type Routine<T> = Generator<unknown, T, unknown>;

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | null)?.then === "function";

export function* wait<T>(value: MaybePromise<T>): Routine<T> {
  return (yield value) as T;
}

/**
 * Runs a routine without giving way until it meets a promise. An `await` would let whatever an operation has queued
 * write on a shared SQLite connection in the middle of our transaction, and a rollback would then take that with it.
 */
export function drive<T>(routine: Routine<T>, from: IteratorResult<unknown, T> = routine.next()): MaybePromise<T> {
  let step = from;
  while (!step.done && !isThenable(step.value)) step = routine.next(step.value);
  if (step.done) return step.value;
  return Promise.resolve(step.value).then(
    (value) => drive(routine, routine.next(value)),
    (error: unknown) => drive(routine, routine.throw(error)),
  );
}

/** Thrown to roll the host's transaction back. */
export class Stop {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    this.problems = problems;
  }
}

export function stopIfAny(problems: Problem[]): void {
  if (problems.length > 0) throw new Stop(problems.slice(0, PLAN_LIMITS.problems));
}

export const clip = (text: string): string =>
  text.length > PLAN_LIMITS.messageLength ? `${text.slice(0, PLAN_LIMITS.messageLength - 1).toWellFormed()}…` : text;

export const problemOf = (step: number | null, rule: Problem["rule"], message: string): Problem => ({
  step,
  rule,
  message: clip(message),
});

export const errorProblem = (step: number | null, error: unknown): Problem =>
  problemOf(step, "error", messageOf(error));

/** Anything but text in a list, or nothing, is a mistake in the operation: `return false` must not read as consent. */
export function problemsIn(step: number, rule: Problem["rule"], findings: Findings): Problem[] {
  if (findings === undefined || findings === null) return [];
  const messages: unknown[] = Array.isArray(findings) ? findings.filter(Boolean) : [findings];
  return messages.map((message) =>
    typeof message === "string"
      ? problemOf(step, rule, message)
      : problemOf(step, "error", "validate, check and undo must return text, a list of texts, or nothing."),
  );
}

export const asJson = <T>(value: T, field: string): T =>
  JSON.parse(jsonText(value, field, PLAN_LIMITS.effectsLength)) as T;

const CHANGE_FIELDS = ["before", "after", "result", "refused"];

/** Plain data that names none of a change's fields is the result itself. A driver's own result object is not. */
function isBareResult(value: unknown): boolean {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return true;
  const keys = Object.getPrototypeOf(value) === Object.prototype ? Object.keys(value) : [];
  return keys.length > 0 && !keys.some((key) => CHANGE_FIELDS.includes(key));
}

export function effectOf(step: number, returned: unknown): Effect {
  const change = (isBareResult(returned) ? { result: returned } : returned) as Change & { refused?: unknown };
  const { before = null, after = null, result = null, refused = null } = change;
  if (refused !== null && refused !== false) throw new Stop([problemOf(step, "check-failed", String(refused))]);
  return asJson({ before, after, result }, "What apply returned");
}
