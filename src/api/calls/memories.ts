import * as z from "zod";
import { pageOf } from "../common.js";
import { defineCall } from "../define.js";
import { eraseInput, erasureReceipt } from "../incidents.js";
import { hit, listInput, memoryRecord, query, recallOptions, viewpoint, why, whyInput } from "../memories.js";

export const memoriesCalls = {
  recall: defineCall({
    summary: "Show what an agent would recall; nothing is witnessed, so never give these hits to a model",
    input: recallOptions.extend({ ...viewpoint.shape, query }),
    result: z.array(hit),
    roles: ["runtime", "auditor"],
    retry: "fresh",
    effects: [],
  }),
  list: defineCall({
    summary: "List or search memories, a page at a time",
    input: listInput,
    result: pageOf(memoryRecord),
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
  why: defineCall({
    summary: "Explain why something is remembered, or why it is not",
    input: whyInput,
    result: why,
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
  }),
  erase: defineCall({
    summary: "Destroy the text of a user, conversation, scope or record for good",
    input: eraseInput,
    result: erasureReceipt,
    roles: [],
    retry: "once",
    effects: ["changes-memories", "erases-text", "ends-tokens"],
  }),
};
