import * as z from "zod";
import { LIMITS } from "../core/limits.js";

export const metadata = z.record(z.string(), z.unknown(), { error: "must be a JSON object" });

const NOT_A_VALUE = "must be a string, a number, true, false or null, or a list of those";
const scalar = z.union([z.string().max(LIMITS.metadataLength), z.number(), z.boolean(), z.null()]);
const wanted = z.union([scalar, z.array(scalar).max(LIMITS.whereValues)], { error: NOT_A_VALUE });

export const where = z
  .record(z.string().max(LIMITS.keyLength), wanted)
  .refine(
    (fields) =>
      Object.keys(fields).length <= LIMITS.whereValues && Object.values(fields).flat().length <= LIMITS.whereValues,
    `has over ${LIMITS.whereValues} fields or values; pass fewer`,
  );
/** Each field must have its value, or one in its list. A field that is stored as a list has each of its items. */
export type Where = z.input<typeof where>;

/** What the host attaches to a memory. A model can set neither. */
export const rememberOptions = z.strictObject({
  /**
   * Your own JSON, which `where` filters by. It is stored as given, and never put in a prompt. An agent's token cannot
   * set it.
   */
  metadata: metadata.optional(),
  /** It applies in every conversation, as "always answer briefly" does. An agent's token cannot set it. */
  standing: z.boolean().optional(),
});
export type RememberOptions = z.input<typeof rememberOptions>;
