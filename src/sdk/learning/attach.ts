import * as z from "zod";
import type { Call, CallName, Input, Results } from "../../api/calls.js";
import type { ConversationOptions } from "../../api/conversation.js";
import { LEARNING_LIMITS, type Learner, type Learnt, nothingLearnt } from "../../api/learning.js";
import type { UserOptions } from "../../api/users.js";
import { CustodyError } from "../../core/errors.js";
import { idNumber } from "../../core/ids.js";
import { isObject } from "../../core/objects.js";
import { withDeadline } from "../../platform/deadline.js";
import { reportTo } from "../../platform/warn.js";
import { LearningWorker } from "./worker.js";

export interface AttachedLearner {
  /** One caller's calls, with their users' messages queued, and the learner run where a call asks for it. */
  around(call: Call): Call;
  inBackground(call: Call, conversation: ConversationOptions, delay: number): void;
  /** Gives the learning under way a few seconds to finish. */
  close(): Promise<void>;
}

type Overrides = { [Name in CallName]?: (call: Call, input: Input<Name>) => Promise<Results[Name]> };

export const NO_LEARNER: AttachedLearner = { around: (call) => call, inBackground() {}, close: async () => {} };

const COMPARISON_WAIT = 3000;

const method = z.custom((value) => typeof value === "function");
const learnerShape = z.object({
  extract: method,
  compare: method,
  timeout: z.int().min(1).max(LEARNING_LIMITS.longestTimeout).optional(),
});

export const isLearner = (value: unknown): value is Learner => learnerShape.safeParse(value).success;

export function checkLearner(learner: unknown, call: string): Learner | undefined {
  if (learner === undefined || isLearner(learner)) return learner;
  throw new CustodyError(
    "invalid-input",
    `${call}: learner must have the methods extract and compare, and any timeout must be from 1 ms to an hour. ` +
      'To use a model, pass modelLearner(model) from "agent-custody/ai-sdk".',
  );
}

export function attachLearner(learner: Learner | undefined, onError: (error: unknown) => void): AttachedLearner {
  if (!learner) return NO_LEARNER;
  const report = (error: unknown): void => reportTo(onError, error);
  const worker = new LearningWorker(learner, report);
  const delayed = new Map<string, { start(): void; timer: NodeJS.Timeout }>();
  let hasSaidNoUser = false;

  function teaches({ user, parent, learn }: ConversationOptions): boolean {
    if (learn === false || parent !== undefined) return false;
    if (user === undefined && !hasSaidNoUser) {
      hasSaidNoUser = true;
      const fix = "Give it a user, or set learn: false if it serves nobody.";
      report(new CustodyError("invalid-input", `Nothing is learnt from a conversation that has no user. ${fix}`));
    }
    return user !== undefined;
  }

  async function learnFrom(call: Call, input: Input<"conversation.learn">): Promise<Learnt> {
    await call("learning.queue", input);
    const learnt = teaches(input.conversation) ? await worker.learnFrom(call, input.conversation) : nothingLearnt();
    return { ...learnt, ...(await call("learning.queue", input)) };
  }

  async function learnAll(call: Call, filter: Input<"learning.run">): Promise<Learnt> {
    const learnt = await worker.learnAll(call, filter);
    return { ...learnt, ...(await call("learning.pending", filter)) };
  }

  /** A settings page lists the memories next, and should not show the old beside the new, so it waits a little. */
  async function awaitComparison(call: Call, { scope, user }: UserOptions): Promise<void> {
    if (!worker.closing)
      await withDeadline(COMPARISON_WAIT, worker.track(worker.learnAll(call, { scope, user })).catch(report));
  }

  async function storeTyped<Name extends "user.add" | "user.correct">(
    call: Call,
    name: Name,
    input: Input<Name>,
  ): Promise<Results[Name]> {
    const { learn = true } = input;
    const decision = await call(name, { ...input, learn });
    if (learn) await awaitComparison(call, input);
    return decision;
  }

  const overrides: Overrides = {
    "user.add": (call, input) => storeTyped(call, "user.add", input),
    "user.correct": (call, input) => storeTyped(call, "user.correct", input),
    async "user.confirm"(call, input) {
      const ruling = await call("user.confirm", input);
      if (idNumber(ruling.id, "mem")) await awaitComparison(call, input);
      return ruling;
    },
    "conversation.witness"(call, input) {
      const conversation = input?.conversation;
      const queues = isObject(conversation) && conversation.learn === undefined;
      return call(
        "conversation.witness",
        queues ? { ...input, conversation: { ...conversation, learn: true } } : input,
      );
    },
    "conversation.learn": (call, input) => worker.track(learnFrom(call, input)),
    "learning.run": (call, input) => worker.track(learnAll(call, input)),
    async "store.sweep"(call, input) {
      const swept = await call("store.sweep", input);
      return worker.closing ? swept : { ...swept, learnt: await worker.track(learnAll(call, {})) };
    },
  };

  return {
    around: (call) => (name, input) => overrides[name]?.(call, input) ?? call(name, input),
    inBackground(call, conversation, delay) {
      if (worker.closing || !teaches(conversation)) return;
      const key = JSON.stringify([conversation.scope, conversation.user, conversation.id]);
      clearTimeout(delayed.get(key)?.timer);
      const start = (): void => {
        clearTimeout(delayed.get(key)?.timer);
        delayed.delete(key);
        worker.track(worker.learnFrom(call, conversation)).catch(report);
      };
      if (delay > 0) delayed.set(key, { start, timer: setTimeout(start, delay).unref() });
      else start();
    },
    close() {
      for (const { start } of delayed.values()) start();
      return worker.close();
    },
  };
}
