import type * as z from "zod";
import type { Call } from "../../api/calls.js";
import { LEARNING_LIMITS, type Learner, type LearnerCallOptions, type LearningFailure } from "../../api/learning.js";
import { formatPath } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";

/** Its message quotes no user. Whatever the learner threw may, so that goes along only as the cause. */
export class LearnerError extends CustodyError {
  readonly failure: LearningFailure;

  constructor(failure: LearningFailure, what: string, cause?: unknown) {
    super("learner-failed", `The learner ${what}.`, { cause });
    this.failure = failure;
  }
}

/** The batch is not to be finished: its lease is lost, or the handle is closing. */
export class Interrupted extends Error {}

export const timeoutOf = (learner: Learner): number => learner.timeout ?? LEARNING_LIMITS.timeout;

export function decodeAnswer<Schema extends z.ZodType>(schema: Schema, answer: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(answer);
  if (!error) return data;
  const [issue] = error.issues;
  const place = formatPath(issue?.path ?? []) || "its top level";
  throw new LearnerError("malformed", `gave an answer of the wrong shape (${issue?.code} at ${place})`, error);
}

/** One worker's hold on one batch. */
export interface Lease {
  id: string;
  call: Call;
  learner: Learner;
  closed: AbortSignal;
}

/** Makes one call of the learner, within its time limit, and only while the lease shows that no text has been erased. */
export async function ask<Schema extends z.ZodType>(
  { id, call, learner, closed }: Lease,
  schema: Schema,
  question: (options: LearnerCallOptions) => Promise<unknown>,
): Promise<z.output<Schema>> {
  const timeout = timeoutOf(learner);
  if (!(await call("learning.renew", { lease: id, timeout })).held || closed.aborted) throw new Interrupted();
  const controller = new AbortController();
  const { signal } = controller;
  const interrupt = (): void => controller.abort(new Interrupted());
  const expire = (): void => controller.abort(new LearnerError("timeout", `gave no answer in ${timeout} ms`));
  const timer = setTimeout(expire, timeout);
  closed.addEventListener("abort", interrupt);
  // A learner may ignore its signal.
  const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  try {
    return decodeAnswer(schema, await Promise.race([aborted, question({ signal })]));
  } catch (error) {
    if (signal.aborted) throw signal.reason;
    if (error instanceof LearnerError) throw error;
    throw new LearnerError(
      "error",
      `threw ${error instanceof Error ? error.name : "something that is not an Error"}`,
      error,
    );
  } finally {
    clearTimeout(timer);
    closed.removeEventListener("abort", interrupt);
  }
}
