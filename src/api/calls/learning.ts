import * as z from "zod";
import { name } from "../../core/fields.js";
import { conversationOptions as conversation } from "../conversation.js";
import { defineCall, named } from "../define.js";
import { HTTP_LIMITS } from "../http.js";
import {
  checkedStatement,
  LEARNING_FAILURES,
  LEARNING_LIMITS,
  learnInput,
  learningBatch,
  learnt,
  statements,
  submission,
} from "../learning.js";

/** How many milliseconds the caller's next call of its learner may take. The lease lasts a little longer. */
const timeout = z.int().min(1).max(LEARNING_LIMITS.longestTimeout);

/** A `stale` statement quotes only earlier messages, which were learnt from before. */
const check = z.union([checkedStatement, z.enum(["refused", "stale"])]);
const pending = named("PendingMessages", () => z.strictObject({ pending: z.int() }));
const held = named("HeldLease", () => z.strictObject({ held: z.boolean() }));

/** All but `run` are for a caller that has a learner of its own. A lease is lost if it runs out, or its user erases anything. */
export const learningCalls = {
  run: defineCall({
    summary: "Run the learner over the queued messages",
    input: learnInput,
    result: learnt,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  pending: defineCall({
    summary: "Count the messages that wait for a learner",
    input: learnInput,
    result: pending,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  queue: defineCall({
    summary: "Queue a conversation's messages for a learner, and count those that wait",
    input: z.strictObject({ conversation }),
    result: pending,
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
  }),
  claim: defineCall({
    summary: "Claim one user's next messages to learn from",
    input: learnInput.extend({
      /** Its messages, and what its user said lately in others. Without it, those of `scope` and `user`. */
      conversation: conversation.optional(),
      skip: z.array(name).max(10_000).optional(),
      timeout,
    }),
    result: named("LearningClaim", () =>
      z.strictObject({
        batch: learningBatch.nullable(),
        /** Ask again, although there is no batch. */
        more: z.boolean(),
        /** The lease that another worker holds on the conversation's user. */
        waitsFor: z.string().nullable(),
      }),
    ),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  renew: defineCall({
    summary: "Extend a lease, before each call of the learner",
    input: z.strictObject({ lease: name, timeout }),
    result: held,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  check: defineCall({
    summary: "Check a learner's quotes, and find the memories to compare each statement to",
    input: statements,
    result: named("CheckedStatements", () =>
      z.strictObject({
        held: z.boolean(),
        facts: z.array(check),
        forget: z.array(check),
      }),
    ),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
  submit: defineCall({
    summary: "Put a learner's facts through the gate, and end the lease",
    input: submission,
    result: named("LearntBatch", () => learnt.unwrap().omit({ failed: true, pending: true })),
    roles: ["runtime"],
    retry: "once",
    effects: ["changes-memories"],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
  release: defineCall({
    summary: "End a lease with nothing learnt",
    input: z.strictObject({ lease: name, failure: z.enum(LEARNING_FAILURES).optional() }),
    result: held,
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
  }),
};
