import * as z from "zod";
import { named } from "./define.js";
import { grantInput } from "./trust.js";

export const draft = named("Draft", () =>
  z.strictObject({
    draft: z.literal(true),
    title: z.string(),
    /** The only part that a model may write. */
    prose: z.string(),
    writtenBy: z.enum(["model", "template"]),
    /** Why a model was given and its prose is not used. */
    discarded: z.string().optional(),
    /** Counts, ids and times, from the code. */
    facts: z.array(z.strictObject({ label: z.string(), value: z.string() })),
    warnings: z.array(z.string()),
    /** All of the above as plain text, headed DRAFT. */
    text: z.string(),
  }),
);
/** Language for a person to read, edit and act on. Nothing stores it. */
export type Draft = z.output<typeof draft>;

export const grantDraft = named("GrantDraft", () =>
  draft.unwrap().extend({
    /** What a person would pass to `trust.grant`. */
    grantInput,
    /** Other known tools that the request might mean. */
    alternatives: z.array(z.string()),
  }),
);
export type GrantDraft = z.output<typeof grantDraft>;
