import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Activity, GraphInput, IncidentSummary, SourceSelector } from "../../api/incidents.js";
import { GraphCard } from "../charts/graph.js";
import { OpenableCounts } from "../counts/counted.js";
import { sourceText, windowText } from "../format.js";
import type { Load } from "../load.js";
import { href } from "../route.js";
import { Badge, IdLink } from "../ui/parts.js";
import { Loaded, Notice } from "../ui/states.js";
import { Counts, Growth, Plans, Records, Scopes } from "./damage.js";
import { type Report, subjectOf } from "./report.js";
import { type Window, WindowCard } from "./window.js";

export const RECORDS_SHOWN = 10;

/** How much a preview works out. */
export interface Detail {
  limit: number;
  growth: boolean;
}

interface RoomProps {
  selector: SourceSelector;
  /** Its id, if the source has been revoked. */
  incident?: string;
  activity: Activity;
  window: Window;
  setWindow?(window: Window): void;
  onInvalid(isInvalid: boolean): void;
  damage: Load<Report>;
  assess(options: Detail): Promise<Report>;
  /** What can be done about the plans that are reached. */
  planActions?: ComponentChildren;
}

const Standing = ({ incidents }: { incidents: IncidentSummary[] }): JSX.Element => (
  <>
    {incidents.map((incident) => (
      <Notice key={incident.id} tone="info">
        <span>
          <IdLink id={incident.id} /> already stands against {sourceText(incident.selector)}. {windowText(incident)}:{" "}
          {incident.reason}
        </span>
      </Notice>
    ))}
  </>
);

export function Room(props: RoomProps): JSX.Element {
  const { selector, incident, activity, window, setWindow, onInvalid, damage, assess, planActions } = props;
  // The counts follow the pointer. The graph waits for it to be let go.
  const [held, hold] = useState<Window>();
  const move = (next: Window, dragging: boolean): void => {
    hold(dragging ? (held ?? window) : undefined);
    setWindow?.(next);
  };
  const subjectFor = (bounds: Window): GraphInput => subjectOf(incident ? { incident } : selector, bounds);
  const report = damage.data;
  const subject = subjectFor(report ?? window);
  return (
    <OpenableCounts>
      {report?.preview && <Standing incidents={report.standing} />}
      <WindowCard
        source={selector}
        activity={activity}
        window={window}
        onChange={setWindow && move}
        onInvalid={onInvalid}
      />
      <Loaded from={damage}>{(data) => <Counts report={data} subject={subject} />}</Loaded>
      {!damage.error && <GraphCard title="How it spread" of={subjectFor(held ?? window)} />}
      {report && (
        <>
          {report.actions.length > 0 && <Plans report={report} subject={subject} actions={planActions} />}
          <div class="columns">
            <Scopes report={report} subject={subject} />
            {setWindow && (
              <Growth
                damage={report}
                subject={subject}
                assess={(growth) => assess({ limit: 0, growth })}
                onStart={(since) => setWindow({ ...window, since })}
              />
            )}
          </div>
          <Records report={report} subject={subject} />
        </>
      )}
    </OpenableCounts>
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
