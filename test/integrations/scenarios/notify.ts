import * as z from "zod";
import { defineOperation } from "../../../src/sdk/operations/define.js";

/** The operation of the scenarios that ask for one. It lists its inputs in `runs.notify`. */
export const notifying = (runs) =>
  defineOperation({
    name: "notify",
    description: "Send a notice.",
    schema: z.object({ to: z.string() }),
    external: true,
    apply(input) {
      runs.notify = [...(runs.notify ?? []), input];
      return { result: runs.notify.length };
    },
  });
