import * as z from "zod";
import { nothing } from "../common.js";
import { defineCall } from "../define.js";
import { authorityView, policyApplied, policyCheck, policyDiff, policyView } from "../trust.js";

const withPolicy = z.strictObject({ policy: z.record(z.string(), z.unknown()) });

export const policyCalls = {
  current: defineCall({
    summary: "Read the store's policy",
    input: nothing,
    result: policyView,
    roles: ["runtime", "reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  authorities: defineCall({
    summary: "List the authorities that a proposal may claim, each with the classes that can establish it",
    input: nothing,
    result: z.array(authorityView),
    roles: ["runtime", "agent", "reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  apply: defineCall({
    summary: "Install a policy",
    input: withPolicy,
    result: policyApplied,
    roles: [],
    retry: "once",
    effects: ["changes-memories", "changes-trust"],
  }),
  check: defineCall({
    summary: "Find the fields that a policy names and the recorded results lack",
    input: withPolicy,
    result: policyCheck,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
  diff: defineCall({
    summary: "Replay the recorded decisions under another policy",
    input: withPolicy,
    result: policyDiff,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
};
