import * as z from "zod";
import { pageOf } from "../common.js";
import { defineCall } from "../define.js";
import {
  evidenceText,
  readInput,
  reviewDecision,
  reviewed,
  reviewFilter,
  reviewGroup,
  reviewItem,
  reviewListInput,
  reviewRecord,
  showInput,
} from "../review.js";

export const reviewCalls = {
  groups: defineCall({
    summary: "Count the review queue by source",
    input: reviewFilter,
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
    input: showInput,
    result: reviewItem,
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "id",
  }),
  /** The whole text of one event of an item's evidence. If it is folded, the ledger records who read it. */
  read: defineCall({
    summary: "Read one event of an item's evidence in full; reading a user's text is recorded",
    input: readInput,
    result: evidenceText,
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
