import { statusInput, storeStatus, swept } from "../audit.js";
import { nothing } from "../common.js";
import { defineCall } from "../define.js";

export const storeCalls = {
  status: defineCall({
    summary: "Report counts, refusal rates and the age of the queue",
    input: statusInput,
    result: storeStatus,
    roles: ["reviewer", "auditor"],
    retry: "fresh",
    effects: [],
  }),
  sweep: defineCall({
    summary: "Do the scheduled work now",
    input: nothing,
    result: swept,
    roles: [],
    retry: "fresh",
    effects: [],
  }),
};
