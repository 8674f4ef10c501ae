import * as z from "zod";
import { name } from "../../core/fields.js";
import { LIMITS } from "../../core/limits.js";
import { checkedPlan, citationIds, work } from "../action-calls.js";
import { citations } from "../actions.js";
import {
  conversationOptions as conversation,
  decision,
  eventInput,
  imported,
  importInput,
  modelContext,
  reset,
  resetOptions,
  shortened,
  witnessed,
} from "../conversation.js";
import { defineCall, named } from "../define.js";
import { HTTP_LIMITS } from "../http.js";
import { learnt } from "../learning.js";
import { chatRecallOptions, hit, query, recalled, whyForModel, whyQuestion } from "../memories.js";
import { rememberOptions } from "../metadata.js";

export const conversationCalls = {
  witness: defineCall({
    summary: "Record what the runtime saw, whole or not at all",
    input: z.strictObject({ conversation, events: z.array(eventInput).max(LIMITS.eventsPerCall) }),
    result: witnessed,
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
    idsFromKey: "events",
  }),
  known: defineCall({
    summary: "Say whether an event with this id and content was witnessed, and record nothing",
    input: z.strictObject({ conversation, event: eventInput }),
    result: named("KnownEvent", () =>
      z.strictObject({
        known: z.boolean(),
        /** The reply that it was witnessed under, or else the newest one before it. */
        reply: z.string().optional(),
      }),
    ),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** States that the model's context holds only the events in `keep`. Own words then depend on those, and on what follows. */
  reset: defineCall({
    summary: "State that the model's context holds only these events",
    input: resetOptions.extend({ conversation }),
    result: reset,
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
    method: "input",
  }),
  /** Adds to the context what incidents by `item` leave of a result. Keep it in a `reset`, and drop the whole one. */
  shorten: defineCall({
    summary: "Get a witnessed result without its revoked items, to show to the model instead",
    input: z.strictObject({
      conversation,
      /** The result's id, from `shortenable` in `context`. */
      event: name,
      /** Its value, as it was witnessed. */
      result: z.unknown(),
    }),
    result: named("ShortenedResult", () =>
      z.strictObject({
        /** Absent if it is not revoked, or must go whole. */
        shortened: shortened.optional(),
      }),
    ),
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
    method: "input",
  }),
  context: defineCall({
    summary: "List what the model's context holds, and which events are revoked",
    input: z.strictObject({ conversation }),
    result: modelContext,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  // The gate decodes the proposal itself, so that a malformed one is a recorded denial and not an error.
  remember: defineCall({
    summary: "Put a model's proposal through the gate; a refusal is a result",
    input: rememberOptions.extend({ conversation, proposal: z.unknown() }),
    result: decision,
    roles: ["runtime", "agent"],
    retry: "harmless",
    effects: ["changes-memories", "decides"],
    hostOnly: Object.keys(rememberOptions.shape),
  }),
  recall: defineCall({
    summary: "Search the live memories, and witness what is returned",
    input: chatRecallOptions.extend({ conversation, query }),
    result: z.array(hit),
    roles: ["runtime", "agent"],
    retry: "fresh",
    effects: [],
  }),
  recalled: defineCall({
    summary: "List what this conversation recalled and may still be shown",
    input: z.strictObject({
      conversation,
      /** The `cursor` of an earlier answer. */
      after: z.string().max(LIMITS.nameLength).optional(),
    }),
    result: recalled,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** Resolves when the user's messages so far have been learnt from, or tried. A learner's failure is a result. */
  learn: defineCall({
    summary: "Run the learner over the user's new messages",
    input: z.strictObject({ conversation }),
    result: learnt,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** Safe to show to a model. */
  why: defineCall({
    summary: "Explain a decision to a model: ids, rules and times, never text",
    input: whyQuestion.extend({ conversation }),
    result: whyForModel,
    roles: ["runtime", "agent"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  import: defineCall({
    summary: "Witness a past conversation; a second import adds only what is new",
    input: importInput,
    result: imported,
    roles: ["runtime"],
    retry: "harmless",
    effects: ["changes-memories"],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
  citations: defineCall({
    summary: "Check that the memories which an answer cites were recalled, and are still valid",
    input: z.strictObject({ conversation, ids: citationIds }),
    result: citations,
    roles: ["runtime", "agent"],
    retry: "fresh",
    effects: [],
  }),
  plan: defineCall({
    summary: "Record a model's plan, as checked by the caller's own operations",
    input: checkedPlan.extend({ conversation }),
    result: work,
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
    bodyLimit: HTTP_LIMITS.largeBodyBytes,
  }),
};
