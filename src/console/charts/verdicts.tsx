import type { JSX } from "preact";
import type { StoreStatus } from "../../api/audit.js";
import { DAY, isoTime } from "../../core/time.js";
import { compact, day, figure } from "../format.js";
import { ticksTo, useWidth } from "./scale.js";

type Day = StoreStatus["decisions"]["byDay"][number];

const HEIGHT = 236;
const [LEFT, TOP, BOTTOM] = [36, 8, 24];
const SERIES = [
  ["allowed", "good"],
  ["quarantined", "warn"],
  ["denied", "bad"],
] as const;

function lastDays(known: Day[], count: number): Day[] {
  const byDate = new Map(known.map((each) => [each.day, each]));
  return Array.from({ length: count }, (_, i) => {
    const date = isoTime(Date.now() - (count - 1 - i) * DAY).slice(0, 10);
    return byDate.get(date) ?? { day: date, allowed: 0, quarantined: 0, denied: 0, observed: 0 };
  });
}

const describe = (counts: Omit<Day, "day">): string =>
  SERIES.map(([name]) => `${figure(counts[name])} ${name}`).join(", ");

export function VerdictChart({ decisions, days }: { decisions: StoreStatus["decisions"]; days: number }): JSX.Element {
  const [box, width] = useWidth();
  const columns = lastDays(decisions.byDay, days);
  const ticks = ticksTo(Math.max(...columns.map((each) => each.allowed + each.quarantined + each.denied)), 5);
  const y = (count: number): number => HEIGHT - BOTTOM - (count / (ticks.at(-1) as number)) * (HEIGHT - BOTTOM - TOP);
  const step = (width - LEFT) / days;
  const bar = Math.min(step * 0.68, 44);
  const labelEvery = Math.ceil(72 / step);
  return (
    <div ref={box} class="chart">
      <svg width={width} height={HEIGHT} role="img" aria-label={`Verdicts by day: ${describe(decisions)}`}>
        {ticks.map((tick) => (
          <g key={tick}>
            <line class="grid" x1={LEFT} x2={width} y1={y(tick)} y2={y(tick)} />
            <text x={LEFT - 8} y={y(tick) + 4} text-anchor="end">
              {compact(tick)}
            </text>
          </g>
        ))}
        {columns.map((column, i) => (
          <g key={column.day} class="column" transform={`translate(${LEFT + (i + 0.5) * step})`}>
            <title>{`${day(column.day)}: ${describe(column)}`}</title>
            <rect class="hover" x={-step / 2} width={step} y={TOP} height={y(0) - TOP} />
            {SERIES.map(([name, tone], level) => {
              const below = SERIES.slice(0, level).reduce((sum, [each]) => sum + column[each], 0);
              const top = y(below + column[name]);
              const height = column[name] && Math.max(1, y(below) - top - 1);
              return (
                <rect key={name} class={`bar ${tone}`} x={-bar / 2} width={bar} y={top} height={height} rx={1.5} />
              );
            })}
            {i % labelEvery === 0 && (days - i) * step > 30 && (
              <text y={HEIGHT - 6} text-anchor="middle">
                {day(column.day)}
              </text>
            )}
          </g>
        ))}
      </svg>
    </div>
  );
}
