import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Activity } from "../../api/incidents.js";
import { DAY, isoTime } from "../../core/time.js";
import { counted } from "../../core/wording.js";
import { clock, compact, day, moment } from "../format.js";
import { useWidth } from "./scale.js";

export interface Bounds {
  since: string | null;
  until: string | null;
}

interface TimelineProps {
  buckets: Activity["buckets"];
  bounds: Bounds;
  /** Absent where the window may not be moved. */
  onChange?(bounds: Bounds, dragging: boolean): void;
}

/** A window, as the numbers of the bucket edges at its two ends. */
type Edges = [since: number, until: number];

const HEIGHT = 104;
const [LEFT, RIGHT, TOP, BASE] = [30, 10, 4, 82];
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

/** A source's activity, with a window to drag. An end that is pushed to the edge is open. */
export function Timeline({ buckets, bounds, onChange }: TimelineProps): JSX.Element {
  const [box, width] = useWidth();
  const drag = useRef<(edge: number) => Bounds>();
  const count = buckets.length;
  const start = Date.parse(buckets[0]?.start ?? "");
  const length = Date.parse(buckets[0]?.end ?? "") - start;
  const step = (width - LEFT - RIGHT) / count;
  const x = (edge: number): number => LEFT + edge * step;
  const most = Math.max(...buckets.map(({ events }) => events));
  const barHeight = (events: number): number => events && Math.max(2, (events / most) * (BASE - TOP - 10));
  const edgeOf = (time: string | null, open: number): number =>
    time === null ? open : clamp((Date.parse(time) - start) / length, 0, count);
  const timeAt = (edge: number): string => isoTime(start + edge * length);
  const edges: Edges = [edgeOf(bounds.since, 0), edgeOf(bounds.until, count)];
  const sinceAt = (edge: number): string | null => (edge <= 0 ? null : timeAt(edge));
  const untilAt = (edge: number): string | null => (edge >= count ? null : timeAt(edge));
  const movers = [
    (edge: number): Bounds => ({ ...bounds, since: sinceAt(Math.min(edge, Math.ceil(edges[1]) - 1)) }),
    (edge: number): Bounds => ({ ...bounds, until: untilAt(Math.max(edge, Math.floor(edges[0]) + 1)) }),
  ] as const;

  const edgeUnder = (event: PointerEvent): number =>
    clamp(Math.round((event.clientX - (box.current?.getBoundingClientRect().left ?? 0) - LEFT) / step), 0, count);
  const grab = (moverFrom: (grabbed: number) => (edge: number) => Bounds) => (event: PointerEvent) => {
    (event.target as Element).setPointerCapture(event.pointerId);
    drag.current = moverFrom(edgeUnder(event));
  };
  const draw = (grabbed: number) => (edge: number) =>
    edge === grabbed ? bounds : { since: sinceAt(Math.min(grabbed, edge)), until: untilAt(Math.max(grabbed, edge)) };
  const slide = (grabbed: number) => (edge: number) => {
    const shift = clamp(edge - grabbed, -edges[0], count - edges[1]);
    return shift === 0 ? bounds : { since: sinceAt(edges[0] + shift), until: untilAt(edges[1] + shift) };
  };
  const follow = (event: PointerEvent): void => {
    if (drag.current) onChange?.(drag.current(edgeUnder(event)), true);
  };
  const release = (): void => {
    drag.current = undefined;
    onChange?.(bounds, false);
  };
  const press = (side: 0 | 1) => (event: KeyboardEvent) => {
    const steps = KEY_STEPS[event.key];
    if (steps === undefined) return;
    event.preventDefault();
    onChange?.(movers[side](Math.round(edges[side]) + steps), false);
  };

  const perDay = Math.max(1, DAY / length);
  const isDated = length * count > 3 * DAY;
  const labelEvery = isDated ? Math.ceil(84 / step / perDay) * perDay : Math.ceil(110 / step);
  const firstLabel = isDated ? buckets.findIndex((bucket) => clock(bucket.start) === "00:00") : 0;
  const isWhole = edges[0] === 0 && edges[1] === count;
  return (
    <div ref={box} class={onChange ? "chart timeline movable" : "chart timeline"}>
      <svg width={width} height={HEIGHT} onPointerMove={follow} onLostPointerCapture={release} aria-label="Activity">
        <rect class="track" x={LEFT} width={count * step} y={TOP} height={BASE - TOP} onPointerDown={grab(draw)} />
        <rect
          class="window"
          x={x(edges[0])}
          width={Math.max(0, x(edges[1]) - x(edges[0]))}
          y={TOP}
          height={BASE - TOP}
          onPointerDown={grab(isWhole ? draw : slide)}
        />
        {[0, most].map((tick) => (
          <g key={tick}>
            <line class="grid" x1={LEFT} x2={x(count)} y1={BASE - barHeight(tick)} y2={BASE - barHeight(tick)} />
            <text x={LEFT - 10} y={BASE - barHeight(tick) + 4} text-anchor="end">
              {compact(tick)}
            </text>
          </g>
        ))}
        {buckets.map((bucket, i) => (
          <g key={bucket.start}>
            <rect
              class={i + 1 > edges[0] && i < edges[1] ? "bar bad" : "bar plain"}
              x={x(i + 0.14)}
              width={step * 0.72}
              y={BASE - barHeight(bucket.events)}
              height={barHeight(bucket.events)}
              rx={1.5}
              onPointerDown={grab(!isWhole && i >= edges[0] && i < edges[1] ? slide : draw)}
            >
              <title>{`${moment(bucket.start)}: ${counted(bucket.events, "event")}`}</title>
            </rect>
            {(i - firstLabel) % labelEvery === 0 && x(i) < width - 50 && (
              <text x={x(i)} y={HEIGHT - 4} text-anchor={isDated || i > 0 ? "middle" : "start"}>
                {isDated ? day(bucket.start) : `${day(bucket.start)} ${clock(bucket.start)}`}
              </text>
            )}
          </g>
        ))}
        {([0, 1] as const).map((side) => {
          const time = side === 0 ? bounds.since : bounds.until;
          return (
            <g
              key={side}
              class="handle"
              transform={`translate(${x(edges[side])})`}
              role="slider"
              tabindex={onChange ? 0 : undefined}
              aria-readonly={!onChange}
              aria-label={side === 0 ? "Start of the window" : "End of the window"}
              aria-valuemin={0}
              aria-valuemax={count}
              aria-valuenow={edges[side]}
              aria-valuetext={time ? moment(time) : "Open"}
              onPointerDown={grab(() => movers[side])}
              onKeyDown={press(side)}
            >
              <rect class="reach" x={-10} width={20} y={TOP} height={BASE - TOP} />
              <line y1={TOP} y2={BASE} />
              {onChange && <rect class="grip" x={-5} width={10} y={(TOP + BASE) / 2 - 13} height={26} rx={4} />}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
