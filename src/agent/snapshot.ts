import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../core/objects.js";
import { checkDepth } from "../transcripts/values.js";

const isPlain = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** A copy that a host's later edit cannot reach. It shares the strings, so it is small and quick to compare. */
export function snapshot(value: unknown, depth = 0): unknown {
  if (!Array.isArray(value) && !isPlain(value)) return value;
  checkDepth(depth);
  if (Array.isArray(value)) return value.map((item) => snapshot(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([field, child]) => [field, snapshot(child, depth + 1)]));
}

/** Roughly the bytes that a snapshot keeps alive, attachments included. */
export function sizeOf(copy: unknown): number {
  if (typeof copy === "string") return 2 * copy.length;
  if (ArrayBuffer.isView(copy)) return copy.byteLength;
  if (!Array.isArray(copy) && !isPlain(copy)) return 8;
  return Object.values(copy).reduce((sum: number, child) => sum + sizeOf(child), 64);
}

/** This runs over the whole history at each step, where `isDeepStrictEqual` alone would cost more than the commit. */
export function matches(copy: unknown, value: unknown): boolean {
  if (copy === value) return true;
  if (typeof copy !== "object" || typeof value !== "object" || copy === null || value === null) return false;
  if (Array.isArray(copy)) {
    if (!Array.isArray(value) || copy.length !== value.length) return false;
    for (let i = 0; i < copy.length; i++) if (!matches(copy[i], value[i])) return false;
    return true;
  }
  if (copy.constructor !== Object) return isDeepStrictEqual(copy, value);
  let fields = 0;
  for (const field in value) {
    if (!matches((copy as Fields)[field], (value as Fields)[field])) return false;
    fields++;
  }
  for (const _ in copy) fields--;
  return fields === 0;
}
