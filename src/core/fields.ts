import * as z from "zod";
import { LIMITS } from "./limits.js";
import { toUrl } from "./urls.js";

const PRINTABLE = /^[^\p{Cc}\p{Cs}]*$/u;
const SEGMENT = "(?!\\.\\.?(?:/|$))[^/*\\s\\p{Cc}\\p{Cs}](?:[^/*\\p{Cc}\\p{Cs}]*[^/*\\s\\p{Cc}\\p{Cs}])?";
const PATH = `${SEGMENT}(?:/${SEGMENT}){0,${LIMITS.scopeSegments - 1}}`;
const SCOPE_FORM = `a path such as acme/sales, of at most ${LIMITS.scopeSegments} segments, none of them empty`;

/** A pattern is not run on text that is already too long, which could overflow its stack. */
const ifShort = (error: string): { error: string; when(payload: z.core.ParsePayload): boolean } => ({
  error,
  when: ({ issues }) => issues.length === 0,
});

export const printable = (maxLength: number): z.ZodString =>
  z.string().max(maxLength).regex(PRINTABLE, ifShort("must hold no control characters"));

/** The name of a tool, agent, user or conversation. */
export const name = printable(LIMITS.nameLength).min(1);

export const scope = z
  .string()
  .max(LIMITS.nameLength)
  .regex(new RegExp(`^${PATH}$`, "u"), ifShort(`must be ${SCOPE_FORM}, with no *`));

export const scopePattern = z
  .string()
  .max(LIMITS.nameLength)
  .regex(new RegExp(`^${PATH}(?:/\\*)?$`, "u"), ifShort(`must be ${SCOPE_FORM}, which may end in /*`));

export const label = z
  .string()
  .max(LIMITS.keyLength)
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:-]*$/u, ifShort("must be one word of letters, digits and - _ . :"));

export const memoryKey = z
  .string()
  .max(LIMITS.keyLength)
  .regex(/^[\p{L}\p{M}\p{N}\p{P}\p{S}]+$/u, ifShort("must hold only letters, digits, punctuation and symbols"));

/** A key holds no spaces, so `Home City` is read as `home-city`. */
export const hyphenated = (key: string): string => key.trim().replace(/\s+/g, "-");

export const webUrl = z
  .string()
  .max(LIMITS.urlLength)
  .refine(
    (text) => toUrl(text) !== undefined && PRINTABLE.test(text),
    ifShort("must be a whole URL, such as https://example.com/docs/"),
  );

export const reason = z.string().trim().min(1, "must say why").max(LIMITS.reasonLength);

export const time = z.union([z.string().max(100), z.number(), z.date()], {
  error: "must be a Date, ISO 8601 text, epoch milliseconds or a span such as 3d",
});

export const paging = {
  limit: z.int().min(1).max(LIMITS.pageSize).optional(),
  /** The `next` of the previous page. */
  after: z.string().max(100).optional(),
};
