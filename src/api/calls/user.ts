import { name, paging, reason } from "../../core/fields.js";
import { pageOf, version } from "../common.js";
import { decision } from "../conversation.js";
import { defineCall } from "../define.js";
import { eraseInput } from "../incidents.js";
import {
  typedMemory,
  userExportPage,
  userListInput,
  userMemory,
  userOptions,
  userPlan,
  userPlansInput,
  userReceipt,
  userRuling,
} from "../users.js";

const oneMemory = userOptions.extend({ id: name });
const erasing = {
  /** Why, for the ledger. Default: "The user asked for it." */
  reason: reason.optional(),
  ...eraseInput.pick({ preview: true }).shape,
};

/** What a host does for a user whom it has signed in. An agent's token can make none of them. */
export const userCalls = {
  /** Each fact once, newest first. */
  list: defineCall({
    summary: "List or search what is remembered about a user, a page at a time",
    input: userOptions.extend(userListInput.shape),
    result: pageOf(userMemory),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** Stores what the user typed, as their own words. A refusal by the policy is a result, not an error. */
  add: defineCall({
    summary: "Remember what a user typed, as their own words",
    input: userOptions.extend(typedMemory.shape),
    result: decision,
    roles: ["runtime"],
    retry: "once",
    effects: ["changes-memories", "decides"],
    method: "input",
  }),
  /** Stores what the user typed in place of a memory, which becomes history with its repeats and equal copies. */
  correct: defineCall({
    summary: "Replace a memory with what its user typed",
    input: oneMemory.extend(typedMemory.shape),
    result: decision,
    roles: ["runtime"],
    retry: "once",
    effects: ["changes-memories", "decides"],
    method: "id",
  }),
  /** Destroys one memory for good, with its repeats and equal copies. */
  forget: defineCall({
    summary: "Destroy one of a user's memories for good",
    input: oneMemory.extend(erasing),
    result: userReceipt,
    roles: ["runtime"],
    retry: "once",
    effects: ["changes-memories", "erases-text"],
    method: "id",
  }),
  /** The plans that were held for this user to confirm, newest first. */
  plans: defineCall({
    summary: "List the plans that were held for a user to confirm, a page at a time",
    input: userOptions.extend(userPlansInput.shape),
    result: pageOf(userPlan),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** Admits a held note, restores a forgotten memory, or approves a held plan. Show the user its exact text first. */
  confirm: defineCall({
    summary: "Confirm a held note or plan for its user, or restore a forgotten memory",
    input: oneMemory.extend({
      /** For a plan: the version that the user was shown. Needed if its preview has changed after an approval. */
      version: version.optional(),
    }),
    result: userRuling,
    roles: ["runtime"],
    retry: "harmless",
    effects: ["changes-memories", "changes-trust"],
    method: "id",
  }),
  /** Turns down a note or plan that waits for the user, or that they had confirmed. */
  reject: defineCall({
    summary: "Reject a held note or plan for its user",
    input: oneMemory,
    result: userRuling,
    roles: ["runtime"],
    retry: "harmless",
    effects: ["changes-memories", "changes-trust"],
    method: "id",
  }),
  export: defineCall({
    summary: "Export a user's memories and own messages, a page at a time",
    input: userOptions.extend(paging),
    result: userExportPage,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
  }),
  /** Destroys everything of the user, in this scope and those below it. */
  erase: defineCall({
    summary: "Destroy everything of a user in a scope for good",
    input: userOptions.extend(erasing),
    result: userReceipt,
    roles: ["runtime"],
    retry: "once",
    effects: ["changes-memories", "erases-text", "ends-tokens"],
    method: "input",
  }),
};
