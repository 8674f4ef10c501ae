import { hasCode } from "../core/errors.js";
import type { Fields } from "../core/objects.js";
import { parseTime } from "../core/time.js";
import { describe, invalid, isAbsent } from "./values.js";

/** Each unit puts the years 1973 to 5138 in a range of its own, so the size tells the unit. */
function epochMilliseconds(count: number): number {
  if (count < 1e11) return count * 1000;
  if (count < 1e14) return count;
  return count < 1e17 ? count / 1e3 : count / 1e6;
}

/** Epoch milliseconds of a recorded time. A span such as `3d` is refused: it would move with each reading. */
export function recordedTime(value: unknown, field: string): number | undefined {
  if (isAbsent(value) || value === "") return undefined;
  const time = typeof value === "string" && /^\s*\d{9,}(?:\.\d+)?\s*$/.test(value) ? Number(value) : value;
  try {
    if (typeof time === "number") return parseTime(epochMilliseconds(time), field, Number.NaN);
    if (typeof time === "string" || time instanceof Date) return parseTime(time, field, Number.NaN);
  } catch (error) {
    if (!hasCode(error, "invalid-input")) throw error;
  }
  throw invalid(
    `"${field}" is ${describe(value)}, which is not a time, or could be read in more than one way. ` +
      "Write it year first, as 2026-08-14T09:30:00Z, or as epoch seconds or milliseconds.",
  );
}

export function messageTime(message: Fields): number | undefined {
  const field = ["timestamp", "created_at", "createdAt", "create_time"].find((key) => !isAbsent(message[key]));
  return field === undefined ? undefined : recordedTime(message[field], field);
}
