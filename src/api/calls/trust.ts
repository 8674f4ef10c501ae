import * as z from "zod";
import { defineCall } from "../define.js";
import {
  changedTool,
  grantInput,
  grantView,
  inScope,
  pinInput,
  trustList,
  withdrawInput,
  withdrawn,
} from "../trust.js";

export const trustCalls = {
  list: defineCall({
    summary: "List rules, grants, withdrawals and the tools seen",
    input: inScope,
    result: trustList,
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  grant: defineCall({
    summary: "Give a tool a class in a scope",
    input: grantInput,
    result: grantView,
    roles: [],
    retry: "once",
    effects: ["changes-trust"],
    method: "input",
  }),
  withdraw: defineCall({
    summary: "Take a tool's class away, and open an incident for it",
    input: withdrawInput,
    result: withdrawn,
    roles: [],
    retry: "once",
    effects: ["changes-memories", "changes-trust"],
    method: "input",
  }),
  /** Pins each tool to the first revision seen in this scope, and returns those that have changed since. */
  pin: defineCall({
    summary: "Pin tool definitions, and list those that have changed",
    input: pinInput,
    result: z.array(changedTool),
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
};
