import * as z from "zod";
import { label, name, reason } from "../../core/fields.js";
import { nothing } from "../common.js";
import { conversationOptions as conversation } from "../conversation.js";
import { defineCall, named } from "../define.js";
import { chatRecallOptions, hit, recallOptions, viewpoint } from "../memories.js";
import {
  claim,
  MIRROR_LIMITS,
  mirrorIdentity,
  mirrorStatus,
  outsideCopies,
  searched,
  shelf,
  taskOutcome,
} from "../mirrors.js";

export const mirrorsCalls = {
  attach: defineCall({
    summary: "Name an outside store that the caller keeps in step",
    input: mirrorIdentity,
    result: named("AttachedMirror", () => z.strictObject({ scopes: z.array(z.string()).nullable() })),
    roles: ["runtime"],
    retry: "harmless",
    effects: [],
  }),
  claim: defineCall({
    summary: "Claim a batch of the writes and deletes that are pending for a mirror",
    input: z.strictObject({
      name: label,
      /** Makes what is backing off due now. */
      retry: z.boolean().optional(),
      deletesOnly: z.boolean().optional(),
    }),
    result: claim,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  settle: defineCall({
    summary: "Record the outcome of a claimed batch",
    input: z.strictObject({ name: label, lease: name, outcomes: z.array(taskOutcome).max(MIRROR_LIMITS.batch) }),
    result: named("SettledBatch", () => z.strictObject({ recorded: z.int() })),
    roles: ["runtime"],
    retry: "once",
    effects: [],
  }),
  /** The conversation's own scope comes first. */
  shelves: defineCall({
    summary: "List where in a mirror a conversation may search",
    input: viewpoint,
    result: z.array(shelf),
    roles: ["runtime", "auditor"],
    retry: "fresh",
    effects: [],
  }),
  recall: defineCall({
    summary: "Recall with the ids that mirrors found, and witness what is returned",
    input: chatRecallOptions.extend({ ...searched, conversation }),
    result: z.array(hit),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  peek: defineCall({
    summary: "Show what an agent would recall with those ids, and witness nothing",
    input: recallOptions.extend({ ...searched, ...viewpoint.shape }),
    result: z.array(hit),
    roles: ["runtime", "auditor"],
    retry: "fresh",
    effects: [],
  }),
  copies: defineCall({
    summary: "Count the outside copies that are left of an erasure",
    input: z.strictObject({ entry: z.int().min(0) }),
    result: z.array(outsideCopies),
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
  /** Sends the attached mirrors all that is pending, retrying failures now, and reports on every mirror. */
  sync: defineCall({
    summary: "Bring the server's mirrors up to date, and report on every mirror",
    input: nothing,
    result: z.array(mirrorStatus),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  forget: defineCall({
    summary: "Stop tracking an outside store",
    input: z.strictObject({ name: label, reason }),
    result: named("ForgottenMirror", () => z.strictObject({ untracked: z.int() })),
    roles: [],
    retry: "once",
    effects: [],
  }),
};
