import type { IncidentSummary, SourceSelector } from "../api/incidents.js";
import { counted } from "../core/wording.js";

const NUMBER = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const DATE = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export const figure = (count: number): string => NUMBER.format(count);
export const compact = (count: number): string => COMPACT.format(count);
export const percent = (share: number): string => `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
export const memories = (count: number): string => counted(count, "memory", "memories");

// Every time is shown in UTC, as the ledger has it, so that colleagues in two zones read the same window.
export const day = (time: string | number): string => DATE.format(new Date(time));
export const clock = (time: string | number): string => new Date(time).toISOString().slice(11, 16);
export const moment = (time: string | number): string =>
  `${day(time)} ${new Date(time).getUTCFullYear()}, ${clock(time)}`;

export function span(seconds: number): string {
  const [unit, length] = UNITS.find(([, each]) => seconds >= each) ?? ["second", 1];
  return counted(Math.max(0, Math.floor(seconds / length)), unit);
}

export const ago = (time: string): string => `${span((Date.now() - Date.parse(time)) / 1000)} ago`;

export const windowText = ({ since, until }: Pick<IncidentSummary, "since" | "until">): string =>
  since && until
    ? `${moment(since)} to ${moment(until)}`
    : since
      ? `From ${moment(since)} on`
      : until
        ? `Until ${moment(until)}`
        : "All time";

export function sourceText({ scope, ...selector }: SourceSelector): string {
  const parts = Object.entries(selector).flatMap(([field, value]) => {
    if (value === undefined) return [];
    const names = [value].flat();
    const shown = names.length > 3 ? counted(names.length, "record") : names.join(", ");
    return ["tool", "url", "id"].includes(field) ? shown : `${field} ${shown}`;
  });
  return `${parts.join(", ")}${scope ? ` in ${scope}` : ""}`;
}
