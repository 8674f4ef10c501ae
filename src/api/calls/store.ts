import { statusInput, storeStatus, swept } from "../audit.js";
import { nothing } from "../common.js";
import { defineCall } from "../define.js";

export const storeCalls = {
  status: defineCall({
    summary: "Report open alerts, counts, refusal rates and backlogs",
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
