import { DAY, isoTime } from "../core/time.js";

const AMOUNTS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const HOURS: Record<string, number> = {
  hour: 1,
  day: 24,
  week: 168,
  fortnight: 336,
  month: 720,
  quarter: 2160,
  year: 8760,
};
const UNIT = `(${Object.keys(HOURS).join("|")})`;
const AMOUNT = `(\\d{1,3}|an?|${AMOUNTS.join("|")})`;
const SPAN = new RegExp(
  `\\b(?:for|over|during) (?:(?:the )?(?:next|coming) ${AMOUNT}?|(?:another |just |only )?${AMOUNT}) ?(?:more )?${UNIT}(s?)\\b(?! and a)`,
  "i",
);
const LAST_DAY = new RegExp(
  `\\b(?:until|till|through|for) (?:this )?(today|tomorrow|${WEEKDAYS.join("|")}|\\d{4}-\\d\\d-\\d\\d)\\b(?!['’])`,
  "i",
);
/** Words that speak of an end, in a request whose end could not be read. */
const OF_TIME = new RegExp(
  `\\b(?:until|till|through|today|tonight|tomorrow|temporar\\w+|minutes?|weekend|${UNIT}s?)\\b`,
  "i",
);
const DEFAULT_EXPIRY = "90d";

export interface Expiry {
  /** A span from the submission, or a time. */
  expires: string;
  warning?: string;
}

export const withoutExpiry = (request: string): string => request.replace(SPAN, " ").replace(LAST_DAY, " ");

function spanIn(request: string): string | undefined {
  const [, next, plain, unit = "", plural] = SPAN.exec(request) ?? [];
  const amount = (next ?? plain ?? (plural ? "" : "a")).toLowerCase();
  const number = /^an?$/.test(amount) ? 1 : Number(amount) || AMOUNTS.indexOf(amount) + 1;
  const hours = number * (HOURS[unit.toLowerCase()] ?? 0);
  if (hours === 0) return undefined;
  return hours % 24 === 0 ? `${hours / 24}d` : `${hours}h`;
}

function startOfDay(named: string, now: number | undefined): number | undefined {
  if (/^\d/.test(named)) {
    const date = Date.parse(named);
    // 30 February would roll over into March.
    return date >= 0 && isoTime(date).startsWith(named) ? date : undefined;
  }
  if (now === undefined) return undefined;
  const today = now - (now % DAY);
  if (named === "today") return today;
  if (named === "tomorrow") return today + DAY;
  return today + ((WEEKDAYS.indexOf(named) - new Date(today).getUTCDay() + 7) % 7) * DAY;
}

/** The day that is named is included, and ends at midnight in UTC. */
function endOfDayIn(request: string, now: number | undefined): string | undefined {
  const named = LAST_DAY.exec(request)?.[1]?.toLowerCase();
  const start = named === undefined ? undefined : startOfDay(named, now);
  return start !== undefined && start + DAY > (now ?? 0) ? isoTime(start + DAY) : undefined;
}

export function expiryIn(request: string, now: number | undefined): Expiry {
  const expires = spanIn(request) ?? endOfDayIn(request, now);
  if (expires !== undefined) return { expires };
  if (!OF_TIME.test(request)) return { expires: DEFAULT_EXPIRY };
  const warning = `The request seems to name an end, which could not be read. The draft has the default, ${DEFAULT_EXPIRY}: set the right one.`;
  return { expires: DEFAULT_EXPIRY, warning };
}
