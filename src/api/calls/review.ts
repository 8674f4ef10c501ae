import * as z from "zod";
import { byId, pageOf } from "../common.js";
import { defineCall } from "../define.js";
import { inScope, reviewDecision, reviewed, reviewGroup, reviewItem, reviewListInput, reviewRecord } from "../trust.js";

export const reviewCalls = {
  groups: defineCall({
    summary: "Count the review queue by source",
    input: inScope,
    result: z.array(reviewGroup),
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  list: defineCall({
    summary: "List what waits for review, a page at a time",
    input: reviewListInput,
    result: pageOf(reviewRecord),
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  show: defineCall({
    summary: "Show a waiting item with its evidence",
    input: byId,
    result: reviewItem,
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "id",
  }),
  approve: defineCall({
    summary: "Approve waiting items",
    input: reviewDecision,
    result: reviewed,
    roles: ["reviewer"],
    retry: "once",
    effects: ["changes-memories", "changes-trust"],
    method: "input",
  }),
  reject: defineCall({
    summary: "Reject waiting items",
    input: reviewDecision,
    result: reviewed,
    roles: ["reviewer"],
    retry: "once",
    effects: ["changes-memories", "changes-trust"],
    method: "input",
  }),
};
