import type * as z from "zod";
import { CustodyError } from "./errors.js";
import { LIMITS } from "./limits.js";

export const formatPath = (path: readonly PropertyKey[]): string =>
  path.map((step, i) => (typeof step === "number" ? `[${step}]` : `${i ? "." : ""}${String(step)}`)).join("");

export function describeIssue(issue: z.core.$ZodIssue): string {
  const place = issue.path.length > 0 ? `${formatPath(issue.path)}: ` : "";
  if (issue.code === "too_big" && issue.origin === "string")
    return `${place}is over ${issue.maximum} characters; pass a shorter one`;
  if (issue.code === "too_big" && issue.origin === "array")
    return `${place}has over ${issue.maximum} items; pass fewer at a time`;
  if (issue.code !== "unrecognized_keys") return place + issue.message.replace(/^Invalid input: /, "");
  const fields = issue.keys.slice(0, 10).map((key) => JSON.stringify(key.slice(0, 60)));
  return `${place}unknown field ${fields.join(", ")}; remove it, or fix its spelling`;
}

export const describeIssues = (error: z.ZodError): string => error.issues.slice(0, 10).map(describeIssue).join("; ");

const FIRST_FAULT = { async: false, abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>;
const FEW_VALUES = 2000;

function holdsFewValues(input: unknown): boolean {
  const values = [input];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    const members = Array.isArray(value) ? value : Object.values(value);
    if (values.length + members.length > FEW_VALUES) return false;
    values.push(...members);
  }
  return true;
}

export function decode<Schema extends z.ZodType>(schema: Schema, input: unknown, call: string): z.output<Schema> {
  const result = schema.safeParse(input, FIRST_FAULT);
  if (result.success) return result.data;
  // Listing every fault of a large input would take seconds, and far more memory than the input does.
  const error = (holdsFewValues(input) && schema.safeParse(input).error) || result.error;
  const oversized = error.issues.some((issue) => issue.code === "too_big" && issue.origin !== "number");
  throw new CustodyError(oversized ? "limit-exceeded" : "invalid-input", `${call}: ${describeIssues(error)}.`);
}

function nestsDeeper(given: unknown, depth: number): boolean {
  // An ORM's row has cycles inside that its JSON leaves out.
  const toJson = (given as { toJSON?: unknown } | null | undefined)?.toJSON;
  const value: unknown = typeof toJson === "function" ? toJson.call(given) : given;
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((member) => nestsDeeper(member, depth - 1));
}

/** A host's value as JSON text, within the limits. */
export function jsonText(value: unknown, field: string, maxLength: number): string {
  let text: string;
  try {
    text = JSON.stringify(value) ?? "null";
  } catch (cause) {
    const fix = `Pass plain data: no cycles, no BigInt, and at most ${LIMITS.nesting} levels.`;
    throw new CustodyError("invalid-input", `${field} cannot be written as JSON. ${fix}`, { cause });
  }
  if (text.length > maxLength) {
    throw new CustodyError("limit-exceeded", `${field} is over ${maxLength} characters as JSON. Pass a shorter one.`);
  }
  if (text.length > 2 * LIMITS.nesting && nestsDeeper(value, LIMITS.nesting)) {
    throw new CustodyError("limit-exceeded", `${field} nests deeper than ${LIMITS.nesting} levels. Flatten it.`);
  }
  return text;
}
