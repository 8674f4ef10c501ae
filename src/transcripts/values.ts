import { CustodyError } from "../core/errors.js";
import { name } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { type Fields, isObject } from "../core/objects.js";

export const fieldsOf = (value: unknown): Fields => (isObject(value) ? value : {});
export const stringOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;
export const isAbsent = (value: unknown): value is null | undefined => value === undefined || value === null;
export const invalid = (message: string): CustodyError => new CustodyError("invalid-input", message);

/** A short, printable form of a value, for a message. */
export function describe(value: unknown): string {
  if (isAbsent(value)) return "missing";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "an object";
  return printable(JSON.stringify(typeof value === "string" ? value.slice(0, 60) : value) ?? typeof value);
}

export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cs}]/gu, "\ufffd");

export function expectFields(value: unknown, what: string): Fields {
  if (isObject(value)) return value;
  throw invalid(`${what} is ${describe(value)}. Write it as a JSON object.`);
}

/** An absent list is an empty one. */
export function expectList(value: unknown, field: string): unknown[] {
  if (isAbsent(value)) return [];
  if (Array.isArray(value)) return value;
  throw invalid(`"${field}" is ${describe(value)}. Write it as a list.`);
}

export function expectText(value: unknown, field: string): string {
  if (typeof value === "string") return value;
  throw invalid(`"${field}" is ${describe(value)}. Write it as a string.`);
}

export function expectName(value: unknown, what: string): string {
  // Two long numbers can round to one, which would merge two users.
  const text = Number.isSafeInteger(value) ? String(value) : value;
  const checked = name.safeParse(text);
  if (checked.success) return checked.data;
  throw invalid(
    `${what} is ${describe(value)}. Write it as a string of 1 to ${LIMITS.nameLength} characters, ` +
      "with no control characters.",
  );
}

export const optionalName = (value: unknown, what: string): string | undefined =>
  isAbsent(value) || value === "" ? undefined : expectName(value, what);

export const callIdOf = (value: unknown): string | undefined =>
  typeof value === "number" ? String(value) : stringOf(value);

export function checkDepth(depth: number): void {
  if (depth < LIMITS.nesting) return;
  throw new CustodyError("limit-exceeded", `A value is nested more than ${LIMITS.nesting} levels deep. Flatten it.`);
}

export function checkNesting(value: unknown, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  checkDepth(depth);
  for (const child of Array.isArray(value) ? value : Object.values(value)) checkNesting(child, depth + 1);
}

/** The object or list that a string holds. Anything else, such as a model's broken JSON, stays as it is. */
export function decodeJson(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  let decoded: unknown;
  try {
    decoded = JSON.parse(value);
  } catch {
    return value;
  }
  checkNesting(decoded);
  return decoded;
}

/** The same object without its `undefined` fields. */
export function defined<T extends object>(fields: T): T {
  const kept: Partial<T> = {};
  for (const key in fields) if (fields[key] !== undefined) kept[key] = fields[key];
  return kept as T;
}
