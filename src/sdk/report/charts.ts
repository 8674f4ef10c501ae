import type { AuditReport } from "../../api/report.js";
import { DAY } from "../../core/time.js";
import { counted, figure } from "../../core/wording.js";
import { type Html, html } from "./html.js";

const VERDICTS = ["allowed", "quarantined", "denied"] as const;
const MOST_BARS = 100;
/** A few days' bars would otherwise each be as wide as a hand. */
const FEWEST_PLACES = 14;

type Bar = Record<(typeof VERDICTS)[number], number>;

const totalOf = (bar: Bar): number => bar.allowed + bar.quarantined + bar.denied;

function stack(bar: Bar, place: number, most: number): Html[] {
  let top = most;
  return VERDICTS.filter((verdict) => bar[verdict] > 0).map((verdict) => {
    top -= bar[verdict];
    return html`<rect class="${verdict}" x="${place * 10 + 1}" width="8" y="${top}" height="${bar[verdict]}"><title>${figure(bar[verdict])} ${verdict}</title></rect>`;
  });
}

/** The labels are outside the drawing, which stretches to any width. */
export function verdictsByDay(days: AuditReport["decisions"]["byDay"]): Html | undefined {
  const first = days[0]?.day;
  const last = days.at(-1)?.day;
  if (first === undefined || last === undefined) return undefined;
  const daysIn = (day: string): number => (Date.parse(day) - Date.parse(first)) / DAY;
  const daysPerBar = Math.ceil((daysIn(last) + 1) / MOST_BARS);
  const placeOf = (day: string): number => Math.floor(daysIn(day) / daysPerBar);
  const bars = Array.from({ length: placeOf(last) + 1 }, (): Bar => ({ allowed: 0, quarantined: 0, denied: 0 }));
  for (const counts of days)
    for (const verdict of VERDICTS) (bars[placeOf(counts.day)] as Bar)[verdict] += counts[verdict];

  const most = Math.max(...bars.map(totalOf));
  const places = Math.max(bars.length, FEWEST_PLACES);
  const title = daysPerBar === 1 ? "Decisions each day" : `Decisions every ${counted(daysPerBar, "day")}`;
  const keys = VERDICTS.map(
    (verdict) =>
      html`<svg class="key" aria-hidden="true"><rect class="${verdict}" width="100%" height="100%"/></svg>${verdict}`,
  );
  const axis =
    bars.length < places
      ? html`<div class="muted">${first}${last !== first && ` to ${last}`}</div>`
      : html`<div class="spread muted"><span>${first}</span><span>${last}</span></div>`;
  return html`<figure>
<figcaption>${title}, at most ${figure(most)}. From the bottom:${keys}</figcaption>
<svg class="days" role="img" aria-label="${title}" viewBox="0 0 ${places * 10} ${most}" preserveAspectRatio="none">${bars.map((bar, place) => stack(bar, place, most))}</svg>
${axis}</figure>`;
}

export interface Share {
  name: string;
  count: number;
  /** Shown in place of the count. */
  label?: string;
}

/** A bar for each row. A count of `most` fills the width. */
export function shares(rows: Share[], most = Math.max(1, ...rows.map(({ count }) => count))): Html {
  return html`${rows.map(
    ({ name, count, label }) =>
      html`<div class="spread"><bdi>${name}</bdi><span>${label ?? figure(count)}</span></div><svg class="share" aria-hidden="true"><rect width="${((count / most) * 100).toFixed(1)}%" height="100%"/></svg>\n`,
  )}`;
}
