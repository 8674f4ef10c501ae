import type { JSX } from "preact";
import type { Activity } from "../../api/incidents.js";
import { counted } from "../../core/wording.js";
import { type Bounds, Timeline } from "../charts/timeline.js";
import { Check } from "../ui/form.js";
import { Card } from "../ui/parts.js";
import { Empty } from "../ui/states.js";

export interface Window extends Bounds {
  strict: boolean;
}

interface WindowProps {
  activity: Activity;
  window: Window;
  onChange?(window: Window, dragging: boolean): void;
}

/** The last eighth of a source's activity: most incidents are recent, and it is quick to preview. */
export function recentWindow({ buckets }: Activity): Window {
  const first = Math.floor(buckets.length * (7 / 8));
  return { since: first > 0 ? (buckets[first]?.start ?? null) : null, until: null, strict: false };
}

export function WindowCard({ activity: { buckets, undated }, window, onChange }: WindowProps): JSX.Element {
  const bound = (side: keyof Bounds, label: string): JSX.Element => (
    <label class="bound" title="UTC. Clear it to leave this end open.">
      {label}
      <input
        type="datetime-local"
        class={window[side] ? undefined : "open"}
        max="9999-12-31T00:00"
        value={window[side]?.slice(0, 16) ?? ""}
        disabled={!onChange}
        onChange={({ currentTarget: { value, validity } }) =>
          !validity.badInput && onChange?.({ ...window, [side]: value ? `${value.slice(0, 16)}:00.000Z` : null }, false)
        }
      />
      {!window[side] && <span aria-hidden="true">{side === "since" ? "No start" : "No end"}</span>}
    </label>
  );
  const controls = (
    <>
      {bound("since", "Since")}
      {bound("until", "Until")}
      <Check
        label="Strict"
        title="Also withdraw the exposed records"
        checked={window.strict}
        disabled={!onChange}
        onChange={({ currentTarget }) => onChange?.({ ...window, strict: currentTarget.checked }, false)}
      />
    </>
  );
  const total = counted(
    buckets.reduce((sum, { events }) => sum + events, 0),
    "event",
  );
  const note = `${total}, UTC${undated > 0 ? `; ${undated} more with no time fall in every window` : ""}`;
  return (
    <Card title="Activity" note={note} actions={controls}>
      {buckets.length > 0 ? (
        <Timeline
          buckets={buckets}
          bounds={window}
          onChange={onChange && ((bounds, dragging) => onChange({ ...window, ...bounds }, dragging))}
        />
      ) : (
        <Empty title="No dated activity">An incident still stands against whatever comes later.</Empty>
      )}
    </Card>
  );
}
