import { DAY } from "../time.js";

/** From `since`, up to but not including `until`. */
export interface Period {
  since: number;
  until: number;
}

export interface NamedPeriod extends Period {
  /** The query without the words that name it. */
  rest: string;
  /** Whether it counts from today. The same words in an old memory then mean another time. */
  relative: boolean;
}

type Unit = "day" | "week" | "month" | "year";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const NUMBERS = "one two three four five six seven eight nine ten".split(" ");
const UNIT = "(day|week|month|year)";
const COUNT = String.raw`(\d{1,3}|an?|${NUMBERS.join("|")})`;
const MONTH = `(${MONTHS.join("|")})`;
const DAY_OF_MONTH = String.raw`(\d\d?)(?:st|nd|rd|th)?`;
const YEAR = String.raw`((?:19|20)\d\d)`;
const DAYS_IN: Record<Unit, number> = { day: 1, week: 7, month: 31, year: 366 };

const countOf = (text = "a"): number => Number(text) || Math.max(1, NUMBERS.indexOf(text) + 1);

/** The calendar unit, in UTC, that lies `back` units before the one that holds `time`. A week starts on Monday. */
function calendar(unit: Unit, time: number, back = 0): Period {
  const date = new Date(time);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  const monday = day - ((date.getUTCDay() + 6) % 7);
  const start = (shift: number): number =>
    ({
      day: Date.UTC(year, month, day + shift),
      week: Date.UTC(year, month, monday + 7 * shift),
      month: Date.UTC(year, month + shift),
      year: Date.UTC(year + shift, 0),
    })[unit];
  return { since: start(-back), until: start(1 - back) };
}

const dateOf = (year = "", month = "", day = "1"): number => Date.UTC(Number(year), MONTHS.indexOf(month), Number(day));

function latestMonth(month: string | undefined, now: number): Period {
  return calendar("month", now, (new Date(now).getUTCMonth() - MONTHS.indexOf(month ?? "") + 12) % 12);
}

interface Form {
  pattern: RegExp;
  relative: boolean;
  read(parts: (string | undefined)[], now: number): Period;
}

const form = (source: string, relative: boolean, read: Form["read"]): Form => ({
  pattern: new RegExp(String.raw`\b${source}\b`, "i"),
  relative,
  read,
});

/** The more exact forms come first. */
const FORMS: readonly Form[] = [
  form(`${DAY_OF_MONTH} (?:of )?${MONTH},? ${YEAR}`, false, ([day, month, year]) =>
    calendar("day", dateOf(year, month, day)),
  ),
  form(`${MONTH} ${DAY_OF_MONTH},? ${YEAR}`, false, ([month, day, year]) => calendar("day", dateOf(year, month, day))),
  form(`${MONTH},? ${YEAR}`, false, ([month, year]) => calendar("month", dateOf(year, month))),
  form(`in ${MONTH}`, false, ([month], now) => latestMonth(month, now)),
  form(`in ${YEAR}`, false, ([year]) => calendar("year", dateOf(year, "january"))),
  form("(?:yesterday|last night)", true, (_, now) => calendar("day", now, 1)),
  form(`${COUNT} ${UNIT}s? ago`, true, ([count, unit], now) => calendar(unit as Unit, now, countOf(count))),
  form(`(?:the last|past|last(?= ${COUNT} )) (?:${COUNT} )?${UNIT}s?(?! of)`, true, ([, count, unit], now) => ({
    since: now - countOf(count) * DAYS_IN[unit as Unit] * DAY,
    until: now + 1,
  })),
  form("(?<!the )last (week|month|year)", true, ([unit], now) => calendar(unit as Unit, now, 1)),
];

const PRESENT = form("(?:today|this (week|month|year))", true, ([unit = "day"], now) => calendar(unit as Unit, now));
/** Without one of these, "today" is about a plan, or is small talk. */
const LOOKS_BACK = /\b(?:did|was|were|said|told|happened|have (?:I|we))\b|^\W{0,8}(?:today|this \w{4,5})\W{0,8}$/i;

/** The stretch of time that an English query names, such as "last week" or "in May 2023". */
export function periodIn(query: string, now: number): NamedPeriod | undefined {
  for (const { pattern, relative, read } of LOOKS_BACK.test(query) ? [...FORMS, PRESENT] : FORMS) {
    const match = pattern.exec(query);
    if (!match) continue;
    const parts = match.slice(1).map((part) => part?.toLowerCase());
    return { ...read(parts, now), rest: query.replace(pattern, " "), relative };
  }
  return undefined;
}
