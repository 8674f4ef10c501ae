import { CustodyError } from "./errors.js";

/** A `Date`, ISO 8601 text (UTC if it has no zone), epoch milliseconds, `now`, or a span such as `3d`. */
export type TimeInput = Date | string | number;

export const DAY = 86_400_000;
/** Two clocks that differ by more than this are not both right. */
export const CLOCK_TOLERANCE = 60_000;
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY, w: 7 * DAY };
export const LAST_TIME = Date.UTC(9999, 11, 31);
const SPAN = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w)$/i;
const YEAR_FIRST =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(Z|UTC|GMT|([+-])(\d\d):?(\d\d)?)?$/i;

const digits = (value: number, width: number): string => String(Math.floor(value)).padStart(width, "0");
let formatted = { minute: Number.NaN, prefix: "" };

/** As `Date.toISOString`, which is slow enough to show on the write path, so the minute is formatted once. */
export function isoTime(time: number): string {
  const minute = Math.floor(time / 60_000);
  if (minute !== formatted.minute) formatted = { minute, prefix: new Date(time).toISOString().slice(0, -7) };
  const rest = time - minute * 60_000;
  return `${formatted.prefix}${digits(rest / 1000, 2)}.${digits(rest % 1000, 3)}Z`;
}

export const isoTimeOrNull = (time: number | null): string | null => (time === null ? null : isoTime(time));

/** The length in milliseconds of a span such as `5m` or `3d`. */
export function parseSpan(text: string): number | undefined {
  const [, amount, unit] = SPAN.exec(text.trim()) ?? [];
  const length = unit && UNITS[unit.toLowerCase()];
  return length ? Math.round(Number(amount) * length) : undefined;
}

/** Whether this is a calendar date that names no zone, and so is read as UTC. */
export function lacksZone(input: unknown): boolean {
  const match = typeof input === "string" ? YEAR_FIRST.exec(input.trim()) : null;
  return match !== null && match[8] === undefined;
}

function parseCalendarTime(text: string): number {
  const match = YEAR_FIRST.exec(text);
  if (!match) return Number.NaN;
  const part = (index: number): number => Number(match[index] ?? 0);
  const millis = Number((match[7] ?? "").padEnd(3, "0").slice(0, 3));
  const date = new Date(Date.UTC(part(1), part(2) - 1, part(3), part(4), part(5), part(6), millis));
  // Date.UTC would roll 30 February over into March, and read the year 0099 as 1999.
  const isDay =
    date.getUTCFullYear() === part(1) && date.getUTCMonth() === part(2) - 1 && date.getUTCDate() === part(3);
  const exists = isDay && part(5) < 60 && part(6) < 61 && part(10) < 24 && part(11) < 60;
  const offset = (match[9] === "-" ? -1 : 1) * (part(10) * 60 + part(11)) * 60_000;
  return exists ? date.getTime() - offset : Number.NaN;
}

/** Epoch milliseconds. A span counts back from `now`, or forward for an expiry. */
export function parseTime(input: TimeInput, field: string, now: number, spans: "ago" | "ahead" = "ago"): number {
  let time: number;
  if (typeof input === "string") {
    const text = input.trim();
    const span = text.toLowerCase() === "now" ? 0 : parseSpan(text);
    time = span === undefined ? parseCalendarTime(text) : Math.max(0, spans === "ago" ? now - span : now + span);
  } else {
    time = Math.trunc(Number(input));
  }
  if (time >= 0 && time <= LAST_TIME) return time;
  throw new CustodyError(
    "invalid-input",
    `${field}: ${JSON.stringify(String(input).slice(0, 60))} is not a time, or could be read in more than one way. ` +
      "Write it year first, as 2026-08-14 or 2026-08-14T09:30:00Z, or as a span such as 3d.",
  );
}

export function futureTime(input: TimeInput, now: number): number {
  const time = parseTime(input, "expires", now, "ahead");
  if (time > now) return time;
  throw new CustodyError(
    "invalid-input",
    `expires: ${isoTime(time)} has passed. Give a later time, or a span such as 30d.`,
  );
}

/** For a time that must have come already. */
export function requireBegun(time: number, field: string, now: number): void {
  if (time <= now + CLOCK_TOLERANCE) return;
  throw new CustodyError(
    "invalid-input",
    `${field}: ${isoTime(time)} is in the future. It is now ${isoTime(now)}, and a time with no zone is read as UTC. ` +
      "Give an earlier time, now, or a span such as 3d.",
  );
}

const isWord = (input: unknown, word: string): boolean =>
  typeof input === "string" && input.trim().toLowerCase() === word;

export const isNow = (input: unknown): boolean => isWord(input, "now");

const OPEN_END = { since: "always", until: "never" };

/** One end of a window, or `null` where that is open. */
export const parseBound = (input: TimeInput | null, field: keyof typeof OPEN_END, now: number): number | null =>
  input === null || isWord(input, OPEN_END[field]) ? null : parseTime(input, field, now);

export function requireWindow(since: number | null, until: number | null): void {
  if (since === null || until === null || since < until) return;
  throw new CustodyError(
    "invalid-input",
    `The window is empty: since (${isoTime(since)}) must be before until (${isoTime(until)}).`,
  );
}

/** A period to read, either end of which may be open. */
export function parseWindow(
  given: { since?: TimeInput; until?: TimeInput },
  now: number,
): { since: number | null; until: number | null } {
  const since = parseBound(given.since ?? null, "since", now);
  const until = parseBound(given.until ?? null, "until", now);
  requireWindow(since, until);
  return { since, until };
}
