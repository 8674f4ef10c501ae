import type { DecisionCounts, VerdictCounts } from "../../api/audit.js";
import { groupBy } from "../../core/groups.js";
import { DAY, isoTime } from "../../core/time.js";
import type { DecisionTally } from "../../store/queries/tallies.js";

function verdictsIn(tallies: DecisionTally[]): VerdictCounts {
  const sum = (wanted: string): number =>
    tallies.reduce((total, [, kind, , , count]) => total + (kind === wanted ? count : 0), 0);
  return {
    allowed: sum("ALLOW") + sum("observed"),
    quarantined: sum("QUARANTINE"),
    denied: sum("DENY"),
    observed: sum("observed"),
  };
}

function refusalsIn(tallies: DecisionTally[]): { refused: number; total: number; rate: number } {
  const { allowed, quarantined, denied, observed } = verdictsIn(tallies);
  const [refused, total] = [quarantined + denied + observed, allowed + quarantined + denied];
  return { refused, total, rate: total === 0 ? 0 : refused / total };
}

export function decisionsIn(tallies: DecisionTally[]): DecisionCounts {
  const { total, rate } = refusalsIn(tallies);
  const worstFirst = <T extends { refused: number }>(rows: T[]): T[] =>
    rows.filter(({ refused }) => refused > 0).sort((a, b) => b.refused - a.refused);
  const byRule = [...groupBy(tallies, ([, , , rule]) => rule)].map(([rule, group]) => ({
    rule,
    refused: refusalsIn(group).refused,
  }));
  return {
    ...verdictsIn(tallies),
    refusalRate: rate,
    byRule: worstFirst(byRule.map((row) => ({ ...row, rate: row.refused / total }))),
    bySource: worstFirst(
      [...groupBy(tallies, ([, , source]) => source)].map(([source, group]) => ({ source, ...refusalsIn(group) })),
    ),
    byDay: [...groupBy(tallies, ([day]) => day)].map(([day, group]) => ({
      day: isoTime(day * DAY).slice(0, 10),
      ...verdictsIn(group),
    })),
  };
}
