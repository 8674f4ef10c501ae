import type * as z from "zod";
import { draftsCalls } from "./calls/drafts.js";
import { operationsCalls } from "./calls/operations.js";
import { turnsCalls } from "./calls/turns.js";
import { type CallTable, callTable } from "./define.js";

/** The calls that a server answers itself, beside the engine's. */
export const SERVED_CALLS: CallTable<{
  drafts: typeof draftsCalls;
  operations: typeof operationsCalls;
  turns: typeof turnsCalls;
}> = callTable({
  drafts: draftsCalls,
  operations: operationsCalls,
  turns: turnsCalls,
});

export type ServedName = keyof typeof SERVED_CALLS;
export type ServedRequest<Name extends ServedName> = z.output<(typeof SERVED_CALLS)[Name]["input"]>;
export type ServedResult<Name extends ServedName> = z.output<(typeof SERVED_CALLS)[Name]["result"]>;
