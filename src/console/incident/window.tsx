import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Activity, SourceSelector } from "../../api/incidents.js";
import { messageOf } from "../../core/errors.js";
import { isoTimeOrNull, parseBound, requireWindow } from "../../core/time.js";
import { counted } from "../../core/wording.js";
import { type Bounds, Timeline } from "../charts/timeline.js";
import { Count } from "../counts/counted.js";
import { windowText } from "../format.js";
import { Check } from "../ui/form.js";
import { Card } from "../ui/parts.js";
import { Empty, Notice } from "../ui/states.js";

export interface Window extends Bounds {
  strict: boolean;
}

interface WindowProps {
  source: SourceSelector;
  activity: Activity;
  window: Window;
  onChange?(window: Window, dragging: boolean): void;
  /** Told whether a field holds text that is no time, so that nothing is confirmed on the window from before it. */
  onInvalid(isInvalid: boolean): void;
}

/** The last eighth of a source's activity: most incidents are recent, and it is quick to preview. */
export function recentWindow({ buckets }: Activity): Window {
  const first = Math.floor(buckets.length * (7 / 8));
  return { since: first > 0 ? (buckets[first]?.start ?? null) : null, until: null, strict: false };
}

/** The ends of a window as a person wrote them, in a field or in the address. A blank one is open. */
export function parseBounds(written: Partial<Bounds>): Bounds {
  const since = parseBound(written.since?.trim() || null, "since", Date.now());
  const until = parseBound(written.until?.trim() || null, "until", Date.now());
  requireWindow(since, until);
  return { since: isoTimeOrNull(since), until: isoTimeOrNull(until) };
}

export const strictWindowText = (window: Bounds & { strict?: boolean }): string =>
  `${windowText(window)}${window.strict ? ", strict" : ""}`;

const fieldText = (time: string | null): string => time?.replace("T", " ").replace(/(:00)?\.000Z$|Z$/, "") ?? "";

export function WindowCard({ source, activity, window, onChange, onInvalid }: WindowProps): JSX.Element {
  const { buckets, undated } = activity;
  const [typed, setTyped] = useState<Partial<Bounds>>({});
  const [error, setError] = useState<string>();
  const settle = (): void => {
    setTyped({});
    setError(undefined);
  };
  useEffect(settle, [window.since, window.until]);
  useEffect(() => onInvalid(error !== undefined), [error]);
  const commit = (side: keyof Bounds, text: string): void => {
    try {
      const bounds = parseBounds({ ...window, ...typed, [side]: text });
      settle();
      onChange?.({ ...window, ...bounds }, false);
    } catch (problem) {
      setError(messageOf(problem));
    }
  };
  const bound = (side: keyof Bounds, label: string): JSX.Element => (
    <label class="bound" title="UTC, as 2026-08-14 09:30, or a span such as 3d. Clear it to leave this end open.">
      {label}
      <input
        autocomplete="off"
        placeholder={side === "since" ? "No start" : "No end"}
        value={typed[side] ?? fieldText(window[side])}
        disabled={!onChange}
        onInput={({ currentTarget }) => setTyped({ ...typed, [side]: currentTarget.value })}
        onChange={({ currentTarget }) => commit(side, currentTarget.value)}
      />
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
  const total = buckets.reduce((sum, { events }) => sum + events, undated);
  const note = (
    <>
      <Count title="Matched at any time" shown={total} input={{ ...source, count: "roots" }}>
        {counted(total, "event")}
      </Count>
      , UTC{undated > 0 && `; ${undated} of them have no time, and fall in every window`}
    </>
  );
  return (
    <Card title="Activity" note={note} actions={controls}>
      <Notice tone="bad">{error}</Notice>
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
