import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Activity, IncidentReport, SourceSelector } from "../../api/incidents.js";
import { GraphCard } from "../charts/graph.js";
import { sourceText } from "../format.js";
import type { Load } from "../load.js";
import { href } from "../route.js";
import { Badge } from "../ui/parts.js";
import { Loaded } from "../ui/states.js";
import { Counts, Growth, Records, Scopes } from "./damage.js";
import type { Report } from "./report.js";
import { type Window, WindowCard } from "./window.js";

export const RECORDS_SHOWN = 10;

export interface RoomProps {
  selector: SourceSelector;
  activity: Activity;
  window: Window;
  setWindow?(window: Window): void;
  damage: Load<Report>;
  assess(options: { limit: number; growth: boolean }): Promise<Report>;
  /** The incident, while the window on show is its own. */
  incident?: IncidentReport;
  children?: ComponentChildren;
}

export function Room({
  selector,
  activity,
  window,
  setWindow,
  damage,
  assess,
  incident,
  children,
}: RoomProps): JSX.Element {
  // The counts follow the pointer. The graph waits for it to be let go.
  const [held, hold] = useState<Window>();
  const move = (next: Window, dragging: boolean): void => {
    hold(dragging ? (held ?? window) : undefined);
    setWindow?.(next);
  };
  const standing = incident?.status === "standing" ? incident.id : undefined;
  const drawn = incident && !held ? { incident: incident.id } : { ...selector, ...(held ?? window) };
  return (
    <>
      <WindowCard activity={activity} window={window} onChange={setWindow && move} />
      <Loaded from={damage}>
        {(data) => <Counts damage={data} isFact={!data.preview && data.status === "standing"} />}
      </Loaded>
      <GraphCard title="How it spread" of={drawn} />
      {children}
      {damage.data && (
        <>
          <div class="columns">
            <Scopes damage={damage.data} />
            {setWindow && (
              <Growth
                damage={damage.data}
                assess={(growth) => assess({ limit: 0, growth })}
                onStart={(since) => setWindow({ ...window, since })}
              />
            )}
          </div>
          <Records damage={damage.data} incident={standing} />
        </>
      )}
    </>
  );
}

export const titleOf = (selector: SourceSelector, state: string): JSX.Element => (
  <>
    <a class="crumb" href={href("incidents")}>
      Incidents
    </a>
    {sourceText(selector)} <Badge word={state} />
  </>
);
