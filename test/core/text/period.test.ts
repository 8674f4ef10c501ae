import { expect, test } from "vitest";
import { periodIn } from "../../../src/core/text/period.js";

// A Wednesday.
const NOW = Date.parse("2026-01-14T12:00:00Z");
const day = (time: number) => new Date(time).toISOString().slice(0, 10);

test.each([
  ["Last Week", "2026-01-05", "2026-01-12"],
  ["in the last week", "2026-01-07", "2026-01-14"],
  ["the last 3 days", "2026-01-11", "2026-01-14"],
  ["past two weeks", "2025-12-31", "2026-01-14"],
  ["last month", "2025-12-01", "2026-01-01"],
  ["two years ago", "2024-01-01", "2025-01-01"],
  ["yesterday", "2026-01-13", "2026-01-14"],
  ["in March", "2025-03-01", "2025-04-01"],
  ["on 8th of May, 2023", "2023-05-08", "2023-05-09"],
  ["May 8, 2023", "2023-05-08", "2023-05-09"],
  ["December 2023", "2023-12-01", "2024-01-01"],
])("%j names a period", (query, since, until) => {
  const period = periodIn(query, NOW)!;
  expect([day(period.since), day(period.until)]).toEqual([since, until]);
});

test.each(["May I ask?", "the last day of school", "order 2023", "my last name"])("%j names none", (query) =>
  expect(periodIn(query, NOW)).toBeUndefined(),
);
